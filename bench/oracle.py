"""Holds an output to plain float64 interpolation, at a random subset of its samples."""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from .machines import Array
from .problem import IMAGE_RANKS, Problem

CHECKED_SAMPLES = 20_000


@dataclass(frozen=True)
class Accuracy:
    """How far from the oracle a contender's arithmetic may take it."""

    blend: float = 2e-6  # as a share of the texels' range
    position: float = 0.0  # on each axis, as a share of the texture's size
    steps: float = 0.5  # for rounding to an integer output
    edges: bool = True  # False where only samples with every tap inside are defined


EXACT_POSITIONS = Accuracy()
FLOAT32_POSITIONS = Accuracy(position=2**-21)
SHORT_WEIGHTS = Accuracy(blend=1 / 64, steps=1)  # `fast`, and a texture unit


def full_precision(problem: Problem) -> Accuracy:
    """What Anytex promises under `full`, or EXACT_POSITIONS where that is more."""
    if problem.texels.dtype == np.float64:
        return Accuracy(blend=2e-14)
    further = max(problem.rank - IMAGE_RANKS, 0)
    promised = 1e-6 + 4e-7 * further if problem.filter == "linear" else 4e-6 + 2e-6 * further
    return Accuracy(blend=max(promised, EXACT_POSITIONS.blend))


def rounded_positions(problem: Problem) -> Accuracy:
    """The same, for a peer that works on its positions in the texels' floating-point type."""
    wide = problem.texels.dtype == np.float64
    return replace(full_precision(problem), position=2**-50 if wide else FLOAT32_POSITIONS.position)


def _kernel(problem: Problem, distance: np.ndarray) -> np.ndarray:
    if problem.filter == "linear":
        return 1 - distance
    return ((2 - distance) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3) / 6


def interpolate(problem: Problem, positions: np.ndarray) -> np.ndarray:
    """Blends at each row of positions."""
    last = np.array(problem.size) - 1
    cell = np.floor(positions).astype(np.int64)
    fraction = positions - cell
    total = np.zeros((len(positions), problem.channels))
    offsets = range(1 - problem.reach, 1 + problem.reach)
    for corner in itertools.product(offsets, repeat=problem.rank):
        tap = cell + corner
        nearest = np.clip(tap, 0, last)
        weight = _kernel(problem, np.abs(fraction - corner)).prod(axis=1)
        if problem.address == "border":
            weight *= (tap == nearest).all(axis=1)
        flat = np.ravel_multi_index(tuple(nearest.T[::-1]), problem.size[::-1])
        total += weight[:, None] * problem.machine.take(problem.texels, flat)
    return total


@dataclass
class Oracle:
    problem: Problem
    outputs: np.ndarray  # flat indices
    expected: np.ndarray
    inside: np.ndarray  # which of them have every tap inside

    @classmethod
    def of(cls, problem: Problem) -> "Oracle":
        chosen = np.random.default_rng().integers(problem.samples, size=CHECKED_SAMPLES)
        outputs = np.append(chosen, [0, problem.samples - 1])
        positions = problem.exact_positions(outputs)
        inside = ((positions >= 1) & (positions <= np.array(problem.size) - 2)).all(axis=1)
        return cls(problem, outputs, interpolate(problem, positions), inside)

    @property
    def integers(self) -> bool:
        return self.problem.texels.dtype.kind != "f"

    def poison(self) -> None:
        """Spoils the output, so that what another contender wrote there cannot pass."""
        self.problem.output.fill(0 if self.integers else np.nan)

    def error(self, values: Array, accuracy: Accuracy) -> float:
        """The largest difference, in the units of the values; NaN if any value is."""
        errors = np.abs(self.problem.machine.take(values, self.outputs) - self.expected)
        return float((errors if accuracy.edges else errors[self.inside]).max())

    def tolerance(self, accuracy: Accuracy) -> float:
        share = accuracy.blend + accuracy.position * sum(self.problem.size)
        if self.integers:
            return share * int(np.iinfo(self.problem.texels.dtype).max) + accuracy.steps
        return share
