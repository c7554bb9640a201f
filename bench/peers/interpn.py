"""interpn's multilinear look-up on a regular grid, which has threads. It puts x last."""

from collections.abc import Iterator
from importlib import metadata

import interpn
import numpy as np

from ..oracle import rounded_positions
from ..problem import Problem
from ..race import Contender


def version() -> str:
    return metadata.version("interpn")


def contenders(problem: Problem) -> Iterator[Contender]:
    """It extrapolates where others clamp, so it gets only tables, whose points are all inside."""
    if not problem.is_table:
        return
    dtype = problem.texels.dtype
    grids = [np.arange(size, dtype=dtype) for size in reversed(problem.size)]
    planes = [problem.machine.packed(plane, dtype) for plane in problem.positions.T[::-1]]
    texels, output = problem.texels.ravel(), problem.output.ravel()
    threads = [1]

    def run() -> None:
        interpn.interpn(
            planes, grids, texels, out=output, grid_kind="regular", max_threads=threads[0]
        )

    def set_threads(count: int) -> None:
        threads[0] = count

    yield Contender("regular grid", run, rounded_positions(problem), set_threads=set_threads)
