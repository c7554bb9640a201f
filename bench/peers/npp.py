"""NVIDIA's NPP, on pictures, through ctypes."""

import ctypes
import shutil
import sys
from collections.abc import Iterator
from ctypes import c_double, c_int, c_size_t, c_uint, c_void_p
from functools import cache
from pathlib import Path

import numpy as np

from ..machines import Array, Cuda
from ..oracle import Accuracy
from ..problem import Problem
from ..race import Contender

LINEAR = 2
# NPP states no precision, and writes nothing where the position is outside the picture.
ACCURACY = Accuracy(blend=1 / 64, steps=1, edges=False)


class Size(ctypes.Structure):
    _fields_ = (("width", c_int), ("height", c_int))


class Rect(ctypes.Structure):
    _fields_ = (("x", c_int), ("y", c_int), ("width", c_int), ("height", c_int))


class StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", c_void_p),
        ("device", c_int),
        ("multiProcessorCount", c_int),
        ("maxThreadsPerMultiProcessor", c_int),
        ("maxThreadsPerBlock", c_int),
        ("sharedMemPerBlock", c_size_t),
        ("major", c_int),
        ("minor", c_int),
        ("stream_flags", c_uint),
        ("reserved", c_int),
    )
    PROPERTIES = tuple(name for name, _ in _fields_[2:8])  # named as in cudaDeviceProp


@cache
def _library() -> ctypes.CDLL:
    """Looks on the loader's path, in the CUDA toolkit and among pip's packages."""
    paths = ["libnppig.so.13", "libnppig.so.12"]
    for nvcc in filter(None, (shutil.which("nvcc"), "/usr/local/cuda/bin/nvcc")):
        paths += map(str, Path(nvcc).resolve().parents[1].glob("lib*/libnppig.so*"))
    paths += (str(path) for each in sys.path for path in Path(each).glob("nvidia/*/lib/libnppig.*"))
    for path in paths:
        try:
            return ctypes.CDLL(path)
        except OSError:
            continue
    raise ImportError("no libnppig; install nvidia-npp, or add its folder to LD_LIBRARY_PATH")


def version() -> str:
    get_version = _library().nppGetLibVersion
    get_version.restype = ctypes.POINTER(c_int * 3)
    return ".".join(map(str, get_version().contents))


def _rows(array: Array) -> tuple[c_void_p, int]:
    return c_void_p(array.data.ptr), array.strides[0]


def _contender(name: str, problem: Problem, *arguments: object, keep: object = None) -> Contender:
    """`arguments` go between the source and the filter; `keep` is the memory that they point at."""
    assert isinstance(problem.machine, Cuda)
    properties = problem.machine.properties
    context = StreamContext(**{key: properties[key] for key in StreamContext.PROPERTIES})
    function = getattr(_library(), f"{name}_Ctx")
    texels, pitch = _rows(problem.texels)
    source = (texels, Size(*problem.size), pitch, Rect(0, 0, *problem.size))

    def run() -> object:
        status = function(*source, *arguments, LINEAR, context)
        if status < 0:
            raise RuntimeError(f"{name} returned {status}")
        return keep

    return Contender(name, run, ACCURACY)


def contenders(problem: Problem) -> Iterator[Contender]:
    if problem.rank != 2:
        return
    machine, size, output = problem.machine, problem.shape[::-1], _rows(problem.output)
    texel = (problem.texels.dtype.name, problem.channels)
    if problem.matrix is not None and texel == ("float32", 1):
        backward = problem.matrix
        forward = np.linalg.inv(np.vstack([backward, [0, 0, 1]]))[:2]
        for name, matrix in (("nppiWarpAffine", forward), ("nppiWarpAffineBack", backward)):
            numbers = (c_double * 6)(*matrix.flat)
            yield _contender(f"{name}_32f_C1R", problem, *output, Rect(0, 0, *size), numbers)
    elif problem.address == "clamp" and texel == ("uint8", 4):
        x, y = (
            machine.packed(problem.positions[..., axis].clip(0, texels - 1))
            for axis, texels in enumerate(problem.size)
        )
        arguments = (*_rows(x), *_rows(y), *output, Size(*size))
        yield _contender("nppiRemap_8u_C4R", problem, *arguments, keep=(x, y))
