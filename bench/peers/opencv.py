"""OpenCV's remap and warpAffine, on pictures."""

from collections.abc import Callable, Iterator
from functools import partial

import cv2

from ..oracle import FLOAT32_POSITIONS, Accuracy
from ..problem import Problem
from ..race import Contender

BORDERS = {"clamp": cv2.BORDER_REPLICATE, "border": cv2.BORDER_CONSTANT}
FIVE_BIT_POSITIONS = Accuracy(blend=1 / 32, steps=1)


def version() -> str:
    return cv2.__version__


def _calls(problem: Problem) -> Iterator[tuple[str, Callable[..., object], Accuracy]]:
    if problem.matrix is not None:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        warp = partial(cv2.warpAffine, M=problem.matrix, dsize=problem.shape[::-1], flags=flags)
        yield "warpAffine", warp, FLOAT32_POSITIONS
        return
    x, y = (problem.machine.packed(problem.positions[..., axis]) for axis in (0, 1))
    for setting, (first, second), accuracy in (
        ("one float map", (problem.positions, None), FLOAT32_POSITIONS),
        ("two float maps", (x, y), FLOAT32_POSITIONS),
        ("fixed-point maps", cv2.convertMaps(x, y, cv2.CV_16SC2), FIVE_BIT_POSITIONS),
    ):
        remap = partial(cv2.remap, map1=first, map2=second, interpolation=cv2.INTER_LINEAR)
        yield f"remap, {setting}", remap, accuracy


def contenders(problem: Problem) -> Iterator[Contender]:
    if problem.rank != 2 or problem.kind == "points":
        return
    common = {"src": problem.texels, "dst": problem.output, "borderMode": BORDERS[problem.address]}
    hints = {"": cv2.ALGO_HINT_ACCURATE, ", approximate": cv2.ALGO_HINT_APPROX}
    for setting, call, accuracy in _calls(problem):
        for suffix, hint in hints.items():
            yield Contender(
                setting + suffix,
                partial(call, **common, hint=hint),
                FIVE_BIT_POSITIONS if suffix else accuracy,
                set_threads=cv2.setNumThreads,
            )
