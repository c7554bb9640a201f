"""Stands in for OpenCV's `remap`, `resize`, `warpAffine` and `warpPerspective`, and constants.

They take NumPy arrays, or those of CuPy or PyTorch. Positions are never rounded to 1/32 pixel.
The transparent border raises NotImplementedError.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from . import _core, _cv_resize, _once, _windows
from ._arrays import HOST, Array, Home, Shape, adopt, adopt_table, dtype_name, hides, matrix_on_host
from ._layout import LONG, PLAIN, library_dtype
from ._maps import AFFINE, DISPLACEMENT, PERSPECTIVE
from ._once import Fill, Job, Sampling
from ._results import Kind, Result, destination, needs_no_result

__all__ = [
    "ALGO_HINT_ACCURATE",
    "ALGO_HINT_APPROX",
    "ALGO_HINT_DEFAULT",
    "BORDER_CONSTANT",
    "BORDER_DEFAULT",
    "BORDER_ISOLATED",
    "BORDER_REFLECT",
    "BORDER_REFLECT101",
    "BORDER_REFLECT_101",
    "BORDER_REPLICATE",
    "BORDER_TRANSPARENT",
    "BORDER_WRAP",
    "INTER_AREA",
    "INTER_CUBIC",
    "INTER_LANCZOS4",
    "INTER_LINEAR",
    "INTER_LINEAR_EXACT",
    "INTER_MAX",
    "INTER_NEAREST",
    "INTER_NEAREST_EXACT",
    "WARP_FILL_OUTLIERS",
    "WARP_INVERSE_MAP",
    "WARP_RELATIVE_MAP",
    "remap",
    "resize",
    "warpAffine",
    "warpPerspective",
]

INTER_NEAREST, INTER_LINEAR, INTER_CUBIC, INTER_AREA, INTER_LANCZOS4 = range(5)
INTER_LINEAR_EXACT, INTER_NEAREST_EXACT, INTER_MAX = 5, 6, 7
WARP_FILL_OUTLIERS, WARP_INVERSE_MAP, WARP_RELATIVE_MAP = 8, 16, 32
BORDER_CONSTANT, BORDER_REPLICATE, BORDER_REFLECT, BORDER_WRAP, BORDER_REFLECT_101 = range(5)
BORDER_REFLECT101 = BORDER_DEFAULT = BORDER_REFLECT_101
BORDER_TRANSPARENT, BORDER_ISOLATED = 5, 16
ALGO_HINT_DEFAULT, ALGO_HINT_ACCURATE, ALGO_HINT_APPROX = range(3)

_FILTERS = {
    INTER_NEAREST: "nearest",
    INTER_LINEAR: "linear",
    INTER_CUBIC: "keys",
    INTER_AREA: "linear",
    INTER_LANCZOS4: "lanczos",
}
_UNIMPLEMENTED = {
    INTER_LINEAR_EXACT: "INTER_LINEAR_EXACT",
    INTER_NEAREST_EXACT: "INTER_NEAREST_EXACT",
}
_ADDRESSES = ("border", "clamp", "mirror", "wrap", "mirror-101")
_LONGEST_SIDE = 10**9
_SUBPIXELS = 32  # of a map in fixed point
_PLAIN_SAMPLER = _core.sampler(_core.FILTERS["linear"], ())


@lru_cache(256)
def _sampling(
    flags: int,
    mode: int,
    value: tuple[float, ...],
    dtype: str,
    channels: int,
    masks: bool,
    ties: str,
) -> Sampling:
    interpolation, mode = flags & INTER_MAX, mode & ~BORDER_ISOLATED
    if interpolation in _UNIMPLEMENTED or mode == BORDER_TRANSPARENT:
        raise NotImplementedError(
            f"{_UNIMPLEMENTED.get(interpolation, 'BORDER_TRANSPARENT')} is not implemented"
        )
    if interpolation not in _FILTERS or not 0 <= mode < len(_ADDRESSES) or len(value) > 4:
        raise ValueError(
            f"the flags {flags}, borderMode {mode} or borderValue {value} are not valid"
        )
    # OpenCV has newer code for the commonest pictures, which always rounds to even.
    if dtype in ("uint8", "uint16", "float32") and channels in (1, 3, 4):
        ties = "even"
    # A lone number is the first channel's, and the others get 0.
    border = np.resize([*value, 0.0, 0.0, 0.0, 0.0][:4], channels)
    if "int" in dtype:
        border = border.round().clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    filter, address = _FILTERS[interpolation], _ADDRESSES[mode]
    ties = ties if interpolation == INTER_NEAREST else "up"
    settings = {"border": tuple(border.tolist()), "nan_is_outside": True}
    return _windows.sampling(
        filter, address, masks, ties, **settings, **_cv_resize.shape_of(filter)
    )


class _Plan(NamedTuple):
    """All that follows from the source's type and shape, and a call's settings."""

    kind: Kind
    dtype: str
    written: str  # the type that `fill` writes
    channels: Shape  # of the result, which has no axis for just one
    channel_axis: int | None
    is_direct: bool  # a new result is just what `fill` writes
    fill: Fill


def _channels_of(shape: Shape) -> Shape:
    """Checks the source's shape."""
    if not 2 <= len(shape) <= 3 or 0 in shape:
        raise ValueError(f"src has shape {tuple(shape)}; it must be (H, W) or (H, W, C), not empty")
    return () if shape[2:] == (1,) else tuple(shape[2:])


def _check_type(dtype: str) -> None:
    if dtype not in PLAIN:
        raise TypeError(f"src is {dtype}; use floats of up to 64 bits, or integers of up to 32")


def _plan_with(fill: Fill, kind: Kind, dtype: str, shape: Shape) -> _Plan:
    channels = _channels_of(shape)

    def without_axis(array: Array, values: Array, job: Job) -> None:
        fill(array[..., 0], values, job)

    # Only `nearest` takes 64-bit integers, and moves them whole.
    is_whole = dtype in LONG and not kind.masks
    written = dtype if is_whole else library_dtype(dtype, kind.home, kind.masks)
    is_direct = written == dtype != "bool" and not kind.masks
    own = fill if len(shape) == 2 + len(channels) else without_axis
    return _Plan(kind, dtype, written, channels, -1 if channels else None, is_direct, own)


@lru_cache(256)
def _plan(
    home: Home, dtype: Any, masks: bool, shape: Shape, flags: int, mode: int, value: Any, ties: str
) -> _Plan:
    name, count = dtype_name(dtype), math.prod(_channels_of(shape))
    _check_type(name)
    sampling = _sampling(
        flags, mode, value if type(value) is tuple else (value or 0,), name, count, masks, ties
    )
    return _plan_with(_once.filler(home, dtype, masks, sampling), Kind(home, masks), name, shape)


def _border(value: Any) -> Any:
    """A key for a cache, which a list or an array is not."""
    return value if value is None or type(value) is tuple or np.isscalar(value) else tuple(value)


def _run(
    plan: _Plan, array: Array, size: Shape, dst: Any, job: Job, maps: Sequence[Array] = ()
) -> Array:
    kind, dtype, written, channels, _, is_direct, fill = plan
    shape = size + channels
    if is_direct and (dst is None or needs_no_result(dst, shape, dtype, kind.home, (array, *maps))):
        values = kind.home.empty(shape, dtype) if dst is None else dst
        fill(array, values, job)
        return values
    out = destination(dst, "dst")
    if out and out.dtype == dtype and tuple(out.array.shape) in (shape, size + (channels or (1,))):
        shape = tuple(out.array.shape)
    else:
        out = None  # OpenCV too gives a new array in place of one that does not fit
    result = Result(kind, shape, dtype, written, out, (array, *maps))
    fill(array, result.array if shape == size + channels else result.array[..., 0], job)
    return result.finish()


def _with_gaps(plan: _Plan, masks: list[Array]) -> _Plan:
    """Masks the result where the maps are masked."""

    def fill(array: Array, values: Array, job: Job) -> None:
        plan.fill(array, values, job)
        for mask in masks:
            values[mask.any(2) if mask.ndim == 3 else mask] = np.nan

    kind, written = plan.kind._replace(masks=True), library_dtype(plan.dtype, HOST, True)
    return plan._replace(kind=kind, written=written, is_direct=False, fill=fill)


def _taken(maps: list[Any], plan: _Plan) -> tuple[list[Array], _Plan]:
    """The maps where the source is, and a plan that masks the result where they are masked."""
    masks = [each.mask for each in maps if hides(each)]
    convert = plan.kind.home.convert
    maps = [convert(adopt(each.filled(0) if hides(each) else each)[0]) for each in maps]
    return maps, _with_gaps(plan, masks) if masks else plan


def _decoded(cells: Array, fractions: Array, rounds: bool, home: Home) -> Array:
    """Maps in fixed point as floats, where the extension cannot read them."""
    positions = home.convert(cells, "float32")
    if fractions is not None:
        both = home.convert(fractions, "int32")
        parts = home.xp.stack([both % _SUBPIXELS, both // _SUBPIXELS % _SUBPIXELS], -1)
        positions += parts >= _SUBPIXELS // 2 if rounds else parts / _SUBPIXELS
    return positions


def _in_fixed_point(cells: Array, fractions: Array, rounds: bool, home: Home) -> tuple[Any, ...]:
    if fractions is None:
        return _core.array(home.export(cells), -1), None, rounds
    if fractions.itemsize != 2:
        fractions = home.convert(fractions, "int16")
    return _core.array(home.export(cells), -1), _core.array(home.export(fractions)), rounds


def _split_positions(xs: Array, ys: Array, home: Home) -> _core.ArrayHandle:
    if xs.shape != ys.shape or xs.dtype != ys.dtype:
        raise TypeError("map1 and map2 must have the same shape and type")
    if xs.ndim == 2 and getattr(xs, "strides", 0) == getattr(ys, "strides", 1):
        return _core.as_channels(_core.array(home.export(xs)), _core.array(home.export(ys)))
    return _core.array(home.export(home.xp.stack([xs, ys], -1).reshape(*xs.shape[:2], 2)), -1)


def _remapping(first: Array, second: Array, flags: int, plan: _Plan, array: Array) -> Job:
    home, shape, dtype = plan.kind.home, first.shape, dtype_name(first.dtype)
    is_pair = len(shape) == 3 and shape[2] == 2
    if is_pair and dtype == "int16":
        rounds = flags & INTER_MAX == INTER_NEAREST
        if second is not None and second.ndim != 2:
            second = second.reshape(shape[:2])
        is_plain = not flags & WARP_RELATIVE_MAP and plan.is_direct and home.device == "cpu"
        if is_plain and getattr(array.dtype, "isnative", True):
            maps = _in_fixed_point(first, second, rounds, home)
            return _core.ONCE_FIXED_POINT, maps, plan.channel_axis, None
        positions = _core.array(home.export(_decoded(first, second, rounds, home)), -1)
    elif dtype != "float32" or is_pair == (second is not None):
        raise TypeError(
            "the maps must be float32 of (H, W, 2), two of (H, W), or those of convertMaps"
        )
    elif is_pair:
        positions = _core.array(home.export(first), -1)
    else:
        positions = _split_positions(first, second, home)
    if flags & WARP_RELATIVE_MAP:
        field = _core.texture(_core.image(home.handle, positions, home.options()), _PLAIN_SAMPLER)
        return _core.ONCE_WARP, ((DISPLACEMENT, field),), plan.channel_axis, None
    return _core.ONCE_SAMPLE, positions, plan.channel_axis, None


def remap(
    src: Any,
    map1: Any,
    map2: Any,
    interpolation: int,
    dst: Any = None,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Any = 0,
    hint: int = ALGO_HINT_DEFAULT,
) -> Array:
    """Fills each pixel from `src` at the (x, y) that the maps hold for it."""
    array, home, masks = adopt_table(src)
    value = borderValue if type(borderValue) is int else _border(borderValue)
    plan = _plan(home, array.dtype, masks, array.shape, interpolation, borderMode, value, "even")
    maps = [map1] if map2 is None or 0 in map2.shape else [map1, map2]
    for each in maps:
        if home is not HOST or type(each) is not np.ndarray or not each.dtype.isnative:
            maps, plan = _taken(maps, plan)
            break
    first, second = maps[0], maps[1] if len(maps) == 2 else None
    shape = first.shape
    if not 2 <= len(shape) <= 3 or 0 in shape:
        raise ValueError(
            f"map1 has shape {tuple(shape)}; it must be (H, W) or (H, W, 2), not empty"
        )
    job = _remapping(first, second, interpolation, plan, array)
    return _run(plan, array, shape[:2], dst, job, maps)


def _warp(
    src: Any,
    matrix: Any,
    rows: int,
    dsize: Sequence[int] | None,
    dst: Any,
    flags: int,
    mode: int,
    value: Any,
) -> Array:
    matrix = matrix_on_host(matrix)
    if matrix.shape != (rows, 3):
        raise ValueError(f"M has shape {matrix.shape}; it must be {(rows, 3)}")
    array, home, masks = adopt_table(src)
    value, ties = value if type(value) is int else _border(value), "up" if rows == 2 else "even"
    plan = _plan(home, array.dtype, masks, array.shape, flags, mode, value, ties)
    if dsize is None or dsize[0] <= 0 or dsize[1] <= 0:
        size = array.shape[:2]
    else:
        size = dsize[1], dsize[0]
    numbers = matrix if flags & WARP_INVERSE_MAP else _core.inverse_of(matrix)
    chain = ((AFFINE if rows == 2 else PERSPECTIVE, numbers),)
    return _run(plan, array, size, dst, (_core.ONCE_WARP, chain, plan.channel_axis, None))


def warpAffine(
    src: Any,
    M: Any,
    dsize: Sequence[int] | None,
    dst: Any = None,
    flags: int = INTER_LINEAR,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Any = 0,
    hint: int = ALGO_HINT_DEFAULT,
) -> Array:
    """Moves `src` by the 2x3 matrix `M` into a picture of `dsize`, which is (width, height)."""
    return _warp(src, M, 2, dsize, dst, flags, borderMode, borderValue)


def warpPerspective(
    src: Any,
    M: Any,
    dsize: Sequence[int] | None,
    dst: Any = None,
    flags: int = INTER_LINEAR,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Any = 0,
    hint: int = ALGO_HINT_DEFAULT,
) -> Array:
    """Moves `src` by the 3x3 matrix `M` into a picture of `dsize`, which is (width, height)."""
    return _warp(src, M, 3, dsize, dst, flags, borderMode, borderValue)


def _resized_axes(shape: Shape, dsize: Any, fx: float, fy: float) -> list[_cv_resize.Axis]:
    if dsize is not None and len(dsize) != 2:
        raise ValueError(f"dsize is {dsize}; give (width, height), or None")
    size = [0, 0] if dsize is None else [operator.index(each) for each in dsize[::-1]]
    if min(size) > 0:
        return [_cv_resize.Axis(n, m, m / n) for n, m in zip(shape, size, strict=False)]
    scales = float(fy or 0), float(fx or 0)
    if not all(0 < each < math.inf for each in scales):
        raise ValueError(f"dsize is {dsize}, so fx and fy must be positive, not {fx} and {fy}")
    axes = [
        _cv_resize.Axis(n, round(n * each), each) for n, each in zip(shape, scales, strict=False)
    ]
    if not all(axis.m for axis in axes):
        raise ValueError(f"fx {fx} and fy {fy} leave no pixel of {shape[1]}x{shape[0]}")
    return axes


@lru_cache(256, typed=True)
def _resizing(
    home: Home, dtype: Any, masks: bool, shape: Shape, dsize: Any, fx: float, fy: float, flags: int
) -> tuple[_Plan, Shape, Job]:
    source = _cv_resize.Source(home, dtype, masks, -1 if _channels_of(shape) else None)
    axes = _resized_axes(shape, dsize, fx, fy)
    if max(axis.m for axis in axes) > _LONGEST_SIDE:
        raise ValueError(f"the result is {axes[1].m}x{axes[0].m}; a side may have {_LONGEST_SIDE}")
    is_copy = all(axis.m == axis.n for axis in axes)
    name = dtype_name(dtype)
    moves_bits = is_copy or flags in (INTER_NEAREST, INTER_NEAREST_EXACT)
    if name not in LONG or not moves_bits:
        _check_type(name)
    if is_copy:
        fill, job = _cv_resize.copied(source, axes)
    elif flags in (INTER_NEAREST, INTER_NEAREST_EXACT):
        fill, job = _cv_resize.nearest(source, axes, flags == INTER_NEAREST_EXACT)
    elif flags in (INTER_LINEAR, INTER_LINEAR_EXACT, INTER_CUBIC, INTER_LANCZOS4):
        fill, job = _cv_resize.blended(source, _FILTERS.get(flags, "linear"), axes)
    elif flags == INTER_AREA:
        fill, job = _cv_resize.by_area(source, axes)
    else:
        raise ValueError(f"interpolation is {flags}; use one of the INTER_ constants")
    return _plan_with(fill, Kind(home, masks), name, shape), (axes[0].m, axes[1].m), job


def resize(
    src: Any,
    dsize: Sequence[int] | None,
    dst: Any = None,
    fx: float = 0,
    fy: float = 0,
    interpolation: int = INTER_LINEAR,
) -> Array:
    """Scales `src` to `dsize`, which is (width, height), or if that is empty by `fx` and `fy`."""
    array, home, masks = adopt_table(src)
    if array.ndim == 1:
        array = array[None]
    dsize = dsize if dsize is None else tuple(dsize)
    plan, size, job = _resizing(home, array.dtype, masks, array.shape, dsize, fx, fy, interpolation)
    return _run(plan, array, size, dst, job)
