"""What a tiny call on CUDA costs the host, beside a bare cuLaunchKernel of an empty kernel."""

import ctypes
import statistics
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .binding import Device, Texture, describe
from .compilers import compile_library
from .costs import Ratio
from .machines import Call, Machine
from .workloads import scatter

CALLS = 200  # in one timing: too few to fill the driver's queue and wait for the GPU
ROUNDS = 25
LIMIT = 2  # times a bare launch


def _host_seconds(machine: Machine, loop: Call) -> float:
    machine.settle()
    start = time.perf_counter()
    status = loop()
    seconds = time.perf_counter() - start
    if status != 0:
        raise RuntimeError(f"a call returned {status}")
    return seconds / CALLS


def measure(device: Device, machine: Machine) -> Iterator[Ratio]:
    if machine.name != "cuda":
        return
    loops = compile_library(Path(__file__).with_suffix(".c"))
    empty = machine.xp.RawKernel('extern "C" __global__ void nothing() {}', "nothing")
    launch = ctypes.CDLL("libcuda.so.1").cuLaunchKernel
    bare = partial(loops.repeat_launch, CALLS, launch, ctypes.c_void_p(empty.kernel.ptr))
    problem = scatter(64, machine, 16)
    arrays = [ctypes.byref(describe(each)) for each in (problem.positions, problem.output)]
    with Texture(device, problem.texels, owned=True) as texture:
        call = partial(loops.repeat_sample, CALLS, device.api.atx_sample, texture.handle, *arrays)
        rounds = [[_host_seconds(machine, loop) for loop in (call, bare)] for _ in range(ROUNDS)]
    call_seconds, bare_seconds = map(statistics.median, zip(*rounds, strict=True))
    yield Ratio("a tiny call on the host, against a bare launch", call_seconds, bare_seconds, LIMIT)
