"""The OpenCL back end beside the CUDA one, on the same card."""

import ctypes
import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack
from ctypes import byref, c_size_t, c_uint64, c_void_p
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from . import ours
from .binding import Device
from .costs import Ratio
from .machines import Array, Call, Machine
from .oracle import Oracle
from .problem import Problem
from .race import Result, check, repeated
from .workloads import WORKLOADS

NAMES = ("sine-warp", "rotate", "volume-affine", "scatter")
LIMITS = {"fast": 1.25, "full": 1.6}
LAUNCHES, ROUNDS = 50, 5
QUEUE_CONTEXT, MEM_COPY_HOST_PTR = 0x1090, 32


class OpenCl:
    """Buffers on the first OpenCL device, which `describe` takes as it takes CuPy's arrays."""

    def __init__(self, like: Device) -> None:
        self.device = Device(like.library, "opencl")
        self.api = ctypes.CDLL("libOpenCL.so.1")
        self.api.clCreateBuffer.restype = c_void_p
        self.queue, self.context = c_void_p(), c_void_p()
        self.device.check(self.device.api.atx_opencl_queue(self.device.handle, byref(self.queue)))
        self.api.clGetCommandQueueInfo(
            self.queue, QUEUE_CONTEXT, c_size_t(8), byref(self.context), None
        )

    def upload(self, host: np.ndarray, handles: ExitStack) -> Array:
        content = c_size_t(host.nbytes), c_void_p(host.ctypes.data)
        made = self.api.clCreateBuffer(self.context, c_uint64(MEM_COPY_HOST_PTR), *content, None)
        buffer, address = c_void_p(made), c_void_p()
        self.device.check(self.device.api.atx_opencl_address(buffer, byref(address)))
        handles.callback(self.api.clReleaseMemObject, buffer)
        return SimpleNamespace(
            **{name: getattr(host, name) for name in ("flags", "dtype", "ndim", "shape")},
            __cuda_array_interface__=None,
            data=SimpleNamespace(ptr=address.value),
            buffer=buffer,
        )

    def download(self, array: Array) -> np.ndarray:
        host = np.empty(array.shape, array.dtype)
        content = c_size_t(host.nbytes), c_void_p(host.ctypes.data)
        self.api.clEnqueueReadBuffer(
            self.queue, array.buffer, 1, c_size_t(0), *content, 0, None, None
        )
        return host

    def finish(self) -> None:
        self.api.clFinish(self.queue)


def _seconds(call: Call, finish: Call) -> float:
    """The two have no clock in common, so the host's times a long queue of calls."""
    finish()
    start = time.perf_counter()
    repeated(call, LAUNCHES)()
    finish()
    return (time.perf_counter() - start) / LAUNCHES


def _compare(name: str, device: Device, cl: OpenCl, problem: Problem) -> Iterator[Ratio]:
    machine, oracle = problem.machine, Oracle.of(problem)
    with ExitStack() as handles:
        moved = replace(problem, texels=cl.upload(machine.to_host(problem.texels), handles))
        if problem.kind in ("field", "points"):
            moved.positions = cl.upload(machine.to_host(problem.positions), handles)
        for precision, limit in LIMITS.items():
            variant, result = ours.Variant(precision, "owned"), Result(ours.NAME)
            moved.output = cl.upload(np.zeros_like(machine.to_host(problem.output)), handles)
            on_cuda = ours.contender(device, problem, variant, handles)
            on_opencl = ours.contender(cl.device, moved, variant, handles)
            on_opencl.run()
            values = machine.xp.asarray(cl.download(moved.output))
            check(on_cuda, result, oracle)
            check(replace(on_opencl, values=values.view), result, oracle)
            if result.complaint:
                raise RuntimeError(f"{name}, {precision}: {result.complaint}")
            pairs = [
                (_seconds(on_opencl.run, cl.finish), _seconds(on_cuda.run, machine.settle))
                for _ in range(ROUNDS)
            ]
            amount, base = (statistics.median(each) for each in zip(*pairs, strict=True))
            yield Ratio(f"{name}, {precision}: OpenCL ({result.path}) / CUDA", amount, base, limit)


def measure(device: Device, machine: Machine) -> Iterator[Ratio]:
    if machine.name != "cuda":
        return
    cl = OpenCl(device)
    for name, workload in WORKLOADS.items():
        if name.startswith(NAMES) and workload.cuda:
            yield from _compare(name, device, cl, workload.make(machine, workload.cuda.size))
