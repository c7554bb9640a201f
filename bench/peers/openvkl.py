"""Open VKL's structured volumes, on its CPU device. It leaves threads to the caller.

OPENVKL_PREFIX names the folder in which it is installed.
"""

import ctypes
import os
import re
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_float, c_size_t, c_void_p
from functools import cache
from pathlib import Path

import numpy as np

from ..oracle import FLOAT32_POSITIONS
from ..problem import Problem
from ..race import Contender

VKL_FLOAT = 6000
PIECE = 1 << 16  # points in one call


class Handle(ctypes.Structure):
    _fields_ = (("host", c_void_p), ("device", c_void_p))


def _installed(name: str) -> Path:
    path = Path(os.environ.get("OPENVKL_PREFIX", "/usr"), name)
    if not path.exists():
        raise ImportError(f"no {path}; set OPENVKL_PREFIX, or install micromamba")
    return path


def version() -> str:
    return re.findall(r'VERSION "(.*)"', _installed("include/openvkl/version.h").read_text())[0]


@cache
def _open() -> tuple[ctypes.CDLL, c_void_p]:
    api = ctypes.CDLL(str(_installed("lib/libopenvkl_module_cpu_device.so")), ctypes.RTLD_GLOBAL)
    api.vklNewDevice.restype = c_void_p
    for maker in api.vklNewData, api.vklNewVolume, api.vklNewSampler:
        maker.restype = Handle
    api.vklInit()
    device = c_void_p(api.vklNewDevice(b"cpu"))
    api.vklCommitDevice(device)
    return api, device


def _sampler(texels: np.ndarray, origin: float) -> Handle:
    """It holds a copy of the texels, and gives 0 outside them."""
    api, device = _open()
    count, address = c_size_t(texels.size), c_void_p(texels.ctypes.data)
    data = api.vklNewData(device, count, VKL_FLOAT, address, 0, c_size_t(0))
    volume = api.vklNewVolume(device, b"structuredRegular")
    api.vklSetVec3i(volume, b"dimensions", *texels.shape[::-1])
    api.vklSetVec3f(volume, b"gridOrigin", *[c_float(origin)] * 3)
    api.vklSetFloat(volume, b"background", c_float(0))
    api.vklSetData(volume, b"data", data)
    api.vklCommit(volume)
    sampler = api.vklNewSampler(volume)
    api.vklCommit(sampler)
    api.vklRelease(data)
    api.vklRelease(volume)
    weakref.finalize(sampler, api.vklRelease, Handle(sampler.host, sampler.device))
    return sampler


def contenders(problem: Problem) -> Iterator[Contender]:
    """The clamped workloads stay inside, and a rim of zeros stands in for a border."""
    if problem.rank != 3 or problem.filter != "linear":
        return
    rim = int(problem.address == "border")
    sampler, sample = (
        _sampler(np.pad(problem.texels[..., 0], rim), -rim),
        _open()[0].vklComputeSampleN,
    )
    points, output = problem.positions.ctypes.data, problem.output.ctypes.data
    pools = [ThreadPoolExecutor(1)]

    def sample_from(first: int) -> None:
        count = min(PIECE, problem.samples - first)
        at, to = c_void_p(points + 12 * first), c_void_p(output + 4 * first)
        sample(byref(sampler), count, at, to, 0, None)

    def run() -> None:
        list(pools[0].map(sample_from, range(0, problem.samples, PIECE)))

    def set_threads(count: int) -> None:
        pools[0] = ThreadPoolExecutor(count)

    yield Contender("streams of points", run, FLOAT32_POSITIONS, set_threads=set_threads)
