"""Launches the kernels of raw.cu, with the textures that they read."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from cupy.cuda import runtime, texture

from ..compilers import compile_module
from ..oracle import FLOAT32_POSITIONS, SHORT_WEIGHTS
from ..problem import Problem
from ..race import Contender

BLOCKS = {1: (256,), 2: (32, 8), 3: (16, 4, 4)}  # by the output's rank, as raw.cu assumes
OUTPUTS_PER_THREAD = (1, 4)
ADDRESSES = {"clamp": runtime.cudaAddressModeClamp, "border": runtime.cudaAddressModeBorder}
ARRAY_LAYERED, ARRAY_GATHER = 0x01, 0x08  # cudaMalloc3DArray's flags, which CuPy does not name
# How each problem is read at full precision.
FULL = {
    "field2": "loads",
    "formula2": "loads",
    "affine2": "gather",
    "affine3": "gather",
    "points3": "gather",
}


def version() -> str:
    return ""


@cache
def _module(outputs: int) -> Any:
    source = Path(__file__).with_suffix(".cu")
    return compile_module(source, f"-DOUTPUTS={outputs}")


def _texture(problem: Problem, flags: int) -> Any:
    texels = problem.texels
    if texels.dtype.kind == "f":
        kind, read = runtime.cudaChannelFormatKindFloat, runtime.cudaReadModeElementType
    else:
        kind, read = runtime.cudaChannelFormatKindUnsigned, runtime.cudaReadModeNormalizedFloat
    bits = [8 * texels.itemsize if channel < problem.channels else 0 for channel in range(4)]
    array = texture.CUDAarray(
        texture.ChannelFormatDescriptor(*bits, kind), *problem.size, flags=flags
    )
    array.copy_from(texels.reshape(*texels.shape[:-2], -1))
    return texture.TextureObject(
        texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=array),
        texture.TextureDescriptor(
            (ADDRESSES[problem.address],) * problem.rank, runtime.cudaFilterModeLinear, read
        ),
    )


def source_for(problem: Problem, reading: str) -> Any:
    if reading == "loads":
        return problem.texels
    if reading == "gather":
        return _texture(problem, ARRAY_GATHER if problem.rank == 2 else ARRAY_LAYERED)
    return _texture(problem, 0)


def _map_arguments(problem: Problem) -> tuple[Any, ...]:
    if problem.matrix is not None:
        matrix = np.zeros(1, [("m", np.float32, 12)])  # CuPy passes a lone record by value
        matrix["m"][0, : problem.matrix.size] = problem.matrix.ravel()
        return (matrix,)
    return () if problem.kind == "formula" else (problem.positions,)


def _grid(problem: Problem, block: tuple[int, ...], outputs: int) -> tuple[int, ...]:
    tile = (*block[:-1], block[-1] * outputs)
    grid, remainders = zip(*map(divmod, reversed(problem.shape), tile), strict=True)
    assert not any(remainders), "blocks must tile the output"
    return grid


def contenders(problem: Problem) -> Iterator[Contender]:
    family = f"{problem.kind}{problem.rank}"
    if family not in FULL or problem.filter != "linear":
        return
    block = BLOCKS[len(problem.shape)]
    for precision, reading, accuracy in (
        ("fast", "filter", SHORT_WEIGHTS),
        ("full", FULL[family], FLOAT32_POSITIONS),
    ):
        source, side = source_for(problem, reading), np.int32(problem.size[0])
        arguments = (source, side, problem.output, *_map_arguments(problem))
        for outputs in OUTPUTS_PER_THREAD:
            kernel = _module(outputs).get_function(f"{family}_{reading}")
            run = partial(kernel, _grid(problem, block, outputs), block, arguments)
            setting = f"{precision}: {reading}, {outputs} a thread"
            yield Contender(setting, run, accuracy, precision=precision)
