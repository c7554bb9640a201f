"""The ndimage interface, which SciPy and CuPy share."""

from collections.abc import Callable, Iterator
from types import ModuleType

import numpy as np

from ..machines import Array
from ..oracle import rounded_positions
from ..problem import Problem
from ..race import Contender

MODES = {"clamp": "nearest", "border": "grid-constant"}
ORDERS = {"linear": 1, "bspline": 3}


def _float_type(problem: Problem) -> np.dtype:
    return np.promote_types(problem.texels.dtype, np.float32)


def _contender(
    problem: Problem, function: Callable[..., Array], where: Array, mode: str, padding: int
) -> Contender:
    """ndimage has no channels, so it gets planes."""
    machine, xp = problem.machine, problem.machine.xp
    planes = [
        machine.packed(xp.pad(problem.texels[..., c], padding), _float_type(problem))
        for c in range(problem.channels)
    ]
    outputs = problem.output.reshape(problem.channels, *problem.shape)
    pairs = [(plane, outputs[c]) for c, plane in enumerate(planes)]
    order = ORDERS[problem.filter]
    shape = {"output_shape": problem.shape} if padding else {}

    def run() -> None:
        for plane, output in pairs:
            function(plane, where, output=output, order=order, mode=mode, prefilter=False, **shape)

    def values() -> Array:
        run()
        return xp.moveaxis(outputs, 0, -1)

    setting = f"{function.__name__}, {mode}" + (", padded" if padding else "")
    return Contender(setting, run, rounded_positions(problem), values)


def contenders(ndimage: ModuleType, problem: Problem) -> Iterator[Contender]:
    """ndimage puts x last. A rim of zeros lets its cheaper modes stand in for a border."""
    machine, xp = problem.machine, problem.machine.xp
    mode = MODES[problem.address]
    if problem.matrix is None:
        where = machine.packed(xp.moveaxis(problem.positions, -1, 0)[::-1], _float_type(problem))
        yield _contender(problem, ndimage.map_coordinates, where, mode, 0)
        return
    rimmed = [("constant", problem.reach), ("nearest", 1)]
    settings = [(mode, 0), *(rimmed if mode == MODES["border"] else [])]
    for mode, padding in settings:
        matrix = problem.matrix[::-1, [*reversed(range(problem.rank)), problem.rank]].copy()
        matrix[:, -1] += padding
        where = machine.packed(xp.asarray(np.ascontiguousarray(matrix)))
        yield _contender(problem, ndimage.affine_transform, where, mode, padding)
