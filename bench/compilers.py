"""Compiles the benchmark's own C and CUDA, as a user of the headers would."""

import ctypes
import hashlib
import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

BENCH = Path(__file__).parent
INCLUDE = BENCH.parent / "include"


def compile_library(source: Path, *flags: str | Path) -> ctypes.CDLL:
    command = [*shlex.split(os.environ.get("CC", "cc")), "-O2", "-shared", "-fPIC", f"-I{INCLUDE}"]
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/{source.stem}.so"
        subprocess.run([*command, source, *flags, "-o", library], check=True)
        return ctypes.CDLL(library)


def compile_module(source: Path, *flags: str) -> Any:
    """CuPy's cache does not see a header change, so the headers' digest goes into the code."""
    import cupy

    headers = sorted([*INCLUDE.rglob("*.h"), *BENCH.rglob("*.h"), *BENCH.rglob("*.cuh")])
    digest = hashlib.sha256(b"".join(each.read_bytes() for each in headers)).hexdigest()
    options = ("-std=c++17", f"-I{INCLUDE}", f"-I{source.parent}", *flags)
    return cupy.RawModule(code=f"{source.read_text()}\n// {digest}\n", options=options)
