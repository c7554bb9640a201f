"""Dr.Jit's textures, on its LLVM back end.

Results land in memory from Dr.Jit's own cache, which is quicker than scattering to a given array.
"""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import metadata
from typing import Any

import drjit as dr
import numpy as np

from ..machines import Array
from ..oracle import FLOAT32_POSITIONS
from ..problem import Problem
from ..race import Contender

jit: Any = dr.llvm


def version() -> str:
    if not dr.has_backend(dr.JitBackend.LLVM):
        raise ImportError("no LLVM library; set DRJIT_LIBLLVM_PATH")
    return metadata.version("drjit")


def _texture(texels: Array) -> Any:
    rank = texels.ndim - 1
    if texels.dtype == np.uint8:
        return getattr(jit, f"Texture{rank}f8u")(jit.TensorXu8(texels))
    return getattr(jit, f"Texture{rank}f")(jit.TensorXf(texels))


def _transformed(matrix: list[list[float]], problem: Problem) -> list[Any]:
    """Traces an affine map, which Dr.Jit then fuses with the look-up."""
    rest = dr.arange(jit.UInt32, problem.samples)
    position = [jit.Float(row[-1]) for row in matrix]
    for axis, size in enumerate(reversed(problem.shape)):
        index, rest = jit.Float(jit.Int32(rest % size)), rest // size
        position = [dr.fma(index, row[axis], p) for row, p in zip(matrix, position, strict=True)]
    return position


def _contender(setting: str, problem: Problem, look_up: Callable[[], Any]) -> Contender:
    def run() -> Any:
        channels = look_up()
        if problem.texels.dtype == np.uint8:
            levels = [jit.UInt32(jit.Int32(dr.fma(each, 255, 0.5))) for each in channels]
            result = sum(level << 8 * channel for channel, level in enumerate(levels))
        else:
            (result,) = channels
        dr.eval(result)
        dr.sync_thread()
        return result

    def values() -> Array:
        return np.array(run()).view(problem.texels.dtype).reshape(-1, problem.channels)

    return Contender(setting, run, FLOAT32_POSITIONS, values, dr.set_thread_count)


def contenders(problem: Problem) -> Iterator[Contender]:
    if problem.is_table:
        return
    # Dr.Jit has no border mode, so a rim of zeros stands in for it.
    rim = int(problem.address == "border")
    texture = _texture(np.pad(problem.texels, [(rim, rim)] * problem.rank + [(0, 0)]))
    vector = getattr(jit, f"Array{problem.rank}f")
    shift, size = rim + 0.5, np.array(problem.size) + 2 * rim

    normalized = (problem.positions.reshape(-1, problem.rank) + shift) / size.astype(np.float32)
    points = vector(np.ascontiguousarray(normalized.T))
    dr.eval(points)
    if problem.filter == "bspline":
        for name in "eval_cubic", "eval_cubic_helper":  # by linear look-ups, and tap by tap
            yield _contender(name, problem, partial(getattr(texture, name), points))
        return
    yield _contender("stored positions", problem, lambda: texture.eval(points))

    if problem.matrix is not None:
        shifted = problem.matrix + shift * np.eye(problem.rank + 1)[-1]
        matrix = (shifted / size[:, None]).tolist()
        yield _contender(
            "fused map", problem, lambda: texture.eval(vector(*_transformed(matrix, problem)))
        )
