"""Maps from an output's texels to positions, and parts of a larger grid."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._arrays import Shape, to_host
from ._layout import choose

AFFINE, PERSPECTIVE, FIELD, DISPLACEMENT, FORMULA, CALLBACK = range(1, 7)
KINDS = {
    "affine": AFFINE,
    "perspective": PERSPECTIVE,
    "field": FIELD,
    "displacement": DISPLACEMENT,
    "formula": FORMULA,
    "callback": CALLBACK,
}

Chain: TypeAlias = tuple[tuple[Any, ...], ...]


class Map(NamedTuple):
    """One map of a chain, for `Texture.warp(maps=...)`.

    `kind` and `value` are as that method's keywords. `coords` names the map's own kind of
    coordinates, and `stepwise` makes an affine map round as a plain loop in float64 does.
    """

    kind: str
    value: Any
    coords: str | None = None
    stepwise: bool = False


class Part(NamedTuple):
    """Where an array lies in a larger grid: its first index there, and that grid's size."""

    offset: Sequence[int]
    whole: Sequence[int]


def x_first(part: Part, size: Shape) -> tuple[Shape, Shape, Shape]:
    offset, whole = part
    if not len(offset) == len(whole) == len(size):
        raise ValueError(f"a part needs an offset and a whole size for each of {len(size)} axes")
    return tuple(offset)[::-1], size[::-1], tuple(whole)[::-1]


def chain_of(maps: Sequence[Map], **named: Any) -> list[Map]:
    """The keywords of a warp. A displacement comes before a matrix."""
    chain = [Map(kind, value) for kind, value in named.items() if value is not None]
    kinds = [each.kind for each in chain]
    if (
        (chain and maps)
        or len(set(kinds) - {"displacement"}) > 1
        or (len(chain) > 1 and not {"affine", "perspective"} & set(kinds))
    ):
        given = " and ".join(kinds + ["maps"] * bool(maps))
        raise ValueError(f"{given} cannot be combined; list them in order, as maps=[Map(...), ...]")
    return sorted(chain, key=lambda each: each.kind != "displacement") or [
        Map(*each) for each in maps
    ]


def _matrix(given: Map, rank: int, layers: int, flips: bool) -> tuple[list[float], bool]:
    """The numbers in the library's order, and whether each layer has its own."""
    matrix = np.asarray(to_host(given.value), float)
    rows = rank + (given.kind == "perspective")
    is_square = matrix.shape[-2:] == (rank + 1, rank + 1)
    if rows == rank and is_square and (matrix[..., rank, :] == np.eye(rank + 1)[rank]).all():
        matrix = matrix[..., :rank, :]
    if matrix.shape not in ((rows, rank + 1), (layers or -1, rows, rank + 1)):
        raise ValueError(
            f"{given.kind} has shape {matrix.shape}; it needs {(rows, rank + 1)}"
            + (", or that for each layer" if layers else "")
            + (", or a last row of 0s and a 1" if rows == rank else "")
        )
    if not np.isfinite(matrix).all():
        raise ValueError(
            f"{given.kind}{np.argwhere(~np.isfinite(matrix))[0].tolist()} is not finite"
        )
    if flips:
        order = [*range(rank - 1, -1, -1), rank]
        matrix = matrix.take(order[:rows], -2).take(order, -1)
    return matrix.ravel().tolist(), matrix.ndim == 3


def _callback(function: Callable[[Any], Any], flips: bool) -> Callable[..., None]:
    def replace(*buffers: memoryview) -> None:
        axes = [np.frombuffer(each) for each in (buffers[::-1] if flips else buffers)]
        given = np.stack(axes, -1)
        positions = np.asarray(function(given))
        if positions.shape != given.shape:
            raise ValueError(f"callback returned shape {positions.shape} for {given.shape}")
        for axis, column in zip(axes, positions.T, strict=True):
            axis[:] = column

    return replace


def lower(
    maps: Sequence[Map], rank: int, layers: int, flips: bool, field_of: Callable[[Map], object]
) -> Chain:
    """The chain as the extension takes it. `field_of` makes a field's texture."""
    chain = []
    for each in maps:
        kind, value, per_layer = choose(KINDS, each.kind, "a map's kind"), each.value, False
        if kind in (AFFINE, PERSPECTIVE):
            value, per_layer = _matrix(each, rank, layers, flips)
        elif kind in (FIELD, DISPLACEMENT):
            value = field_of(each)
        elif kind == CALLBACK:
            value = _callback(value, flips)
        coords = choose(_core.COORDS, each.coords or "default", "a map's coords")
        chain.append((kind, value, coords, per_layer, each.stepwise))
    return tuple(chain)


def bounds(
    chain: Chain, sampler: _core.SamplerHandle, size: Shape, part: Part, whole: Shape
) -> tuple[slice, ...]:
    """The box of a source of size `whole` that the output's `part`, of `size`, reads."""
    offset, lengths = _core.map_bounds(chain, sampler, x_first(part, size), ((), (), whole[::-1]))
    return tuple(slice(first, first + n) for first, n in zip(offset, lengths, strict=True))[::-1]
