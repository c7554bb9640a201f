"""The benchmark: Anytex beside its peers. `bench/run` installs the peers and starts it."""

import ctypes
import os
from pathlib import Path

# Open VKL may need a newer C++ library than the system's. A process keeps the first one that it
# loads, so this comes before NumPy.
if (_prefix := os.environ.get("OPENVKL_PREFIX")) and (
    _library := Path(_prefix, "lib/libstdc++.so.6")
).exists():
    ctypes.CDLL(str(_library))
