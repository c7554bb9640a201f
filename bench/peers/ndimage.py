"""The ndimage interface, which SciPy and CuPy share."""

from collections.abc import Iterator
from types import ModuleType

import numpy as np

from ..machines import Array
from ..oracle import FLOAT32_POSITIONS
from ..problem import Problem
from ..race import Contender

MODES = {"clamp": "nearest", "border": "grid-constant"}


def contenders(ndimage: ModuleType, problem: Problem) -> Iterator[Contender]:
    """ndimage has no channels and puts x last, so it gets planes and reversed axes."""
    machine, xp = problem.machine, problem.machine.xp
    planes = [machine.packed(problem.texels[..., c]) for c in range(problem.channels)]
    outputs = problem.output.reshape(problem.channels, *problem.shape)
    pairs = [(plane, outputs[c]) for c, plane in enumerate(planes)]
    if problem.matrix is not None:
        setting, function = "affine_transform", ndimage.affine_transform
        columns = [*reversed(range(problem.rank)), problem.rank]
        where = machine.packed(xp.asarray(np.ascontiguousarray(problem.matrix[::-1, columns])))
    else:
        setting, function = "map_coordinates", ndimage.map_coordinates
        where = machine.packed(xp.moveaxis(problem.positions, -1, 0)[::-1])

    def run() -> None:
        for plane, output in pairs:
            function(plane, where, output=output, order=1, mode=MODES[problem.address])

    def values() -> Array:
        run()
        return xp.moveaxis(outputs, 0, -1)

    yield Contender(setting, run, FLOAT32_POSITIONS, values)
