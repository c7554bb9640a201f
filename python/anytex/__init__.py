"""Textures for compute code: arrays read at fractional positions, on CPUs and GPUs.

`Texture` is the library's own interface. The modules `ndimage`, `interpolate`, `torch` and `cv`
stand in for those of SciPy, PyTorch and OpenCV, and `dask` is for arrays larger than memory. The
modules `numba` and `taichi` put a texture inside those compilers' kernels.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from . import _core
from ._devices import Device, devices
from ._glsl import GlslInfo
from ._maps import Map, Part
from ._texture import Texture, TextureInfo

__all__ = ["Device", "GlslInfo", "Map", "Part", "Texture", "TextureInfo", "devices", "get_include"]
__version__: str = _core.VERSION
_MODULES = ("cv", "dask", "interpolate", "ndimage", "numba", "taichi", "torch")
_EXTRAS = {"dask", "numba", "taichi", "torch"}


def get_include() -> str:
    """The folder that holds `anytex/kernel.h` and the other headers, for a compiler's `-I`."""
    return str(Path(__file__).parent / "include")


def __dir__() -> list[str]:
    """Tools such as `help` import all that is listed, so the modules with other needs are not."""
    return sorted({*__all__, *_MODULES, "__version__"} - (_EXTRAS - globals().keys()))


def __getattr__(name: str) -> ModuleType:
    if name in _EXTRAS and not (sys.modules.get(name) or find_spec(name)):
        raise AttributeError(f"anytex.{name} needs the package {name}; install it")
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
