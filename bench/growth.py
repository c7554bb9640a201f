"""How the time of a call grows with ten times the points, or ten times the output texels."""

import statistics
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from . import ours
from .binding import Device
from .costs import Ratio
from .machines import Machine
from .problem import Problem
from .workloads import scatter, stretch

FACTOR, LIMIT = 10, 11
ROUNDS = 9
FEWER_SAMPLES = {"cpu": 2**21, "cuda": 2**24}  # enough that their values outgrow the near caches
VARIANT = ours.Variant("full", "owned")


def _ratio(
    what: str, make: Callable[[Machine, int], Problem], device: Device, machine: Machine
) -> Ratio:
    fewer = FEWER_SAMPLES[machine.name]
    problems = [make(machine, FACTOR * fewer), make(machine, fewer)]
    with ExitStack() as handles:
        calls = [ours.contender(device, problem, VARIANT, handles).run for problem in problems]
        _warm_up, *rounds = [[machine.seconds(call) for call in calls] for _ in range(ROUNDS + 1)]
    seconds, base = map(statistics.median, zip(*rounds, strict=True))
    return Ratio(f"{FACTOR} times the {what}, against {fewer}", seconds, base, LIMIT)


def measure(device: Device, machine: Machine) -> Iterator[Ratio]:
    yield _ratio("points", partial(scatter, 64), device, machine)
    yield _ratio("output texels", partial(stretch, 1024), device, machine)
