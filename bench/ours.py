"""Anytex as a contender."""

from collections.abc import Sequence
from contextlib import ExitStack
from ctypes import c_double
from typing import NamedTuple

from .binding import MAP_KINDS, ArrayDescriptor, Device, Map, Options, Texture, describe
from .oracle import SHORT_WEIGHTS, Accuracy, full_precision
from .problem import Problem
from .race import Contender

NAME = "anytex"
IMAGES = ("owned", "wrapped")
HINTED = "scattered"  # owned, with that hint
FLOAT32_FORMULA = Accuracy(position=2**-23)


class Variant(NamedTuple):
    precision: str
    image: str

    def __str__(self) -> str:
        return f"{self.precision} {self.image}"


def variants(precisions: Sequence[str], images: Sequence[str]) -> list[Variant]:
    return [Variant(precision, image) for precision in precisions for image in images]


def create_texture(device: Device, problem: Problem, variant: Variant) -> Texture:
    return Texture(
        device,
        problem.texels,
        owned=variant.image != "wrapped",
        scattered=variant.image == HINTED,
        precision=variant.precision,
        address=problem.address,
        filter_name=problem.filter,
    )


def source_of(device: Device, problem: Problem, handles: ExitStack) -> Map | ArrayDescriptor:
    if problem.kind == "points":
        return describe(problem.positions)
    source = Map(kind=MAP_KINDS[problem.kind])
    if problem.matrix is not None:
        source.matrix = (c_double * problem.matrix.size)(*problem.matrix.flat)
    elif problem.kind == "formula":
        source.formula = problem.formula.encode()
    else:
        source.field = handles.enter_context(Texture(device, problem.positions, owned=False)).handle
    return source


def _accuracy(problem: Problem, variant: Variant) -> Accuracy:
    if variant.precision == "fast":
        return SHORT_WEIGHTS
    return FLOAT32_FORMULA if problem.kind == "formula" else full_precision(problem)


def contender(device: Device, problem: Problem, variant: Variant, handles: ExitStack) -> Contender:
    """The contender works until `handles` is closed."""
    texture = handles.enter_context(create_texture(device, problem, variant))
    options = Options()
    return Contender(
        str(variant),
        texture.prepare(source_of(device, problem, handles), describe(problem.output), options),
        _accuracy(problem, variant),
        set_threads=lambda threads: setattr(options, "threads", threads),
        path=texture.last_path,
        precision=variant.precision,
    )
