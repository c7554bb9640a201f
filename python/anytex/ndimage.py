"""Stands in for the interpolation in `scipy.ndimage`, for NumPy and CuPy arrays.

The signatures, defaults and results are SciPy's.
"""

from __future__ import annotations

import math
import operator
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from . import _core, _scipy, _scipy_fills
from ._arrays import (
    HOST,
    Array,
    Home,
    Shape,
    adopt_table,
    as_floats,
    check_unrounded,
    dtype_name,
    float_for,
    joined_lengths,
    to_host,
    unmasked,
)
from ._degrees import cosine_and_sine
from ._layout import MOST_AXES
from ._once import Fill, Job
from ._results import Kind, Result, destination, needs_no_result
from ._scipy import Affine
from ._scipy_fills import COEFFICIENTS, PLANES, WHOLE
from ._scipy_mappings import positions_from

__all__ = [
    "affine_transform",
    "geometric_transform",
    "map_coordinates",
    "rotate",
    "shift",
    "spline_filter",
    "spline_filter1d",
    "zoom",
]


class _Plan(NamedTuple):
    """All that follows from a call's types and settings."""

    kind: Kind
    dtype: str  # of the result
    fill: Fill
    carries: bool  # an axis that is only copied needs no filtering
    jumps: bool  # positions must be rounded as SciPy's are


def _written(dtype: str, masks: bool) -> str:
    """Masks need NaN."""
    return float_for(dtype) if masks and np.dtype(dtype).kind in "biu" else dtype


@lru_cache(256)
def _plan(
    work: str,
    home: Home,
    source: np.dtype[Any],
    masks: bool,
    target: str | None,
    order: int,
    mode: str,
    cval: Any,
    prefilter: bool,
    masks_points: bool = False,
) -> _Plan:
    rules = _scipy.rules_of(order, mode, cval, prefilter)
    dtype, kind = target or dtype_name(source), Kind(home, masks or masks_points)
    written = _written(dtype, kind.masks)
    fill = _scipy_fills.filler(work, home, source, masks, np.dtype(written), rules)
    jumps = bool(_scipy.jumps(order, mode) and (home is HOST or order == 0))
    return _Plan(kind, dtype, fill, not rules.blurs, jumps)


def _input(given: Any) -> tuple[Array, Home, bool]:
    """Also gives whether it is a masked array that hides anything."""
    array, home, _ = adopted = adopt_table(given)
    if home is not HOST and home.xp.__name__ == "torch":
        return np.asarray(array), HOST, False  # as in SciPy, it may not require grad or be on a GPU
    return adopted


def _check_ranks(rank: int, out_rank: int) -> None:
    if rank < 1 or out_rank < 1:
        raise RuntimeError("input and output rank must be > 0")
    if rank > MOST_AXES or out_rank > MOST_AXES:
        raise NotImplementedError(f"more than {MOST_AXES} axes are not implemented")


def _output(output: Any, array: Array, home: Home) -> tuple[Array | None, str | None]:
    """The array to fill, if there is one, and the result's type, unless it is the input's."""
    if output is None:
        return None, None
    if isinstance(output, (type, np.dtype, str)):
        return None, _scipy.result_dtype(output, array.dtype)
    if type(output) is np.ndarray:
        is_here, dtype = home is HOST, dtype_name(output.dtype)
    elif out := destination(output, "output"):
        is_here, dtype = home is HOST or out.home is home, out.dtype
    if not is_here:
        raise TypeError("output must be on the same device as the input")
    if array.dtype.kind == "c" and "complex" not in dtype:
        raise RuntimeError("output must have complex dtype")
    return output, dtype


def _number(cval: Any) -> Any:
    """A key for a cache, which an array is not."""
    return cval if isinstance(cval, (float, int)) else np.asarray(to_host(cval)).item()


def _result(kind: Kind, shape: Shape, dtype: str, output: Array | None, *inputs: Array) -> Result:
    out = destination(output, "output")
    if out and tuple(out.array.shape) != shape:
        raise RuntimeError("output shape not correct")
    return Result(kind, shape, dtype, _written(dtype, kind.masks), out, inputs)


def _copy(array: Array, home: Home, masks: bool, output: Any) -> Array:
    out, dtype = _output(output, array, home)
    result = _result(Kind(home, masks), array.shape, dtype or home.dtype_of(array), out)
    result.array[...] = unmasked(array, home)
    return result.finish()


def _run(
    plan: _Plan,
    fill: Fill,
    array: Array,
    out: Array | None,
    shape: Shape,
    job: Job,
    *inputs: Array,
) -> Array:
    """`inputs` are any other arrays that the job reads."""
    kind, result = plan.kind, None
    if out is None and not kind.masks:
        values = kind.home.empty(shape, plan.dtype)
    elif not kind.masks and needs_no_result(out, shape, plan.dtype, kind.home, (array, *inputs)):
        values = out
    else:
        result = _result(kind, shape, plan.dtype, out, array, *inputs)
        values = result.array
    if values.size:
        if not array.size:
            raise NotImplementedError("sampling an empty input is not implemented")
        fill(array, values, job)
    return result.finish() if result else values


def _transform(plan: _Plan, array: Array, out: Array | None, shape: Shape, affine: Affine) -> Array:
    if array.ndim == len(shape):
        job = _core.scipy_map(affine, array.shape, shape, plan.carries, plan.jumps)
        return _run(plan, plan.fill, array, out, shape, job)
    rank = len(affine[1])
    array, padded = array[(None,) * (rank - array.ndim)], (1,) * (rank - len(shape)) + shape
    job = _core.scipy_map(affine, array.shape, padded, plan.carries, plan.jumps)
    added = (None,) * (rank - len(shape))
    return _run(plan, lambda a, values, j: plan.fill(a, values[added], j), array, out, shape, job)


def _with_gaps(fill: Fill, hidden: Array, dtype: str) -> Fill:
    """Gives NaN at masked points. The result passes through floats, which may round `dtype`."""

    def gapped(array: Array, values: Array, job: Job) -> None:
        fill(array, values, job)
        values[hidden] = np.nan
        check_unrounded(values, dtype)

    return gapped


def map_coordinates(
    input: Any,
    coordinates: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Array:
    """Reads `input` at `coordinates`, of shape (input.ndim, ...)."""
    array, home, masks = _input(input)
    out, dtype = _output(output, array, home)
    points, place, gaps = adopt_table(coordinates)
    plan = _plan(
        WHOLE, home, array.dtype, masks, dtype, order, mode, _number(cval), prefilter, gaps
    )
    fill = plan.fill
    if gaps:
        fill = _with_gaps(fill, points.mask.any(0), home.dtype_of(array))
        points = unmasked(points, place)
    points = as_floats(points if place is home else home.convert(points), home, "coordinates")
    shape = points.shape
    _check_ranks(array.ndim, len(shape) > 1)
    if shape[0] != array.ndim:
        raise RuntimeError("invalid shape for coordinate array")
    job = _core.ONCE_SAMPLE, _core.array(home.export(points), 0, True), None, None
    return _run(plan, fill, array, out, shape[1:], job, points)


def geometric_transform(
    input: Any,
    mapping: Callable[..., Sequence[float]],
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
    extra_arguments: tuple[Any, ...] = (),
    extra_keywords: dict[str, Any] | None = None,
) -> Array:
    """Fills each output index k, a tuple, from `input` at ``mapping(k)``."""
    _scipy.rules_of(order, mode, cval, prefilter)
    array = _input(input)[0]
    shape = array.shape if output_shape is None else tuple(map(operator.index, output_shape))
    _check_ranks(array.ndim, len(shape))
    positions = positions_from(mapping, shape, array.ndim, extra_arguments, extra_keywords or {})
    return map_coordinates(
        array, np.moveaxis(positions, -1, 0), output, order, mode, cval, prefilter
    )


def affine_transform(
    input: Any,
    matrix: Any,
    offset: Any = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Array:
    """Fills each output index k from `input` at ``matrix @ k + offset``."""
    array, home, masks = _input(input)
    out, dtype = _output(output, array, home)
    plan = _plan(WHOLE, home, array.dtype, masks, dtype, order, mode, _number(cval), prefilter)
    if output_shape is None:
        output_shape = array.shape if out is None else np.shape(out)
    shape = tuple(output_shape)
    _check_ranks(array.ndim, len(shape))
    if home is not HOST:
        matrix, offset = to_host(matrix), to_host(offset)
    affine = _scipy.read_affine(matrix, offset, array.ndim, len(shape))
    return _transform(plan, array, out, shape, affine)


def shift(
    input: Any,
    shift: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Array:
    """Moves `input` by `shift` texels, along every axis or along each."""
    array, home, masks = _input(input)
    out, dtype = _output(output, array, home)
    plan = _plan(WHOLE, home, array.dtype, masks, dtype, order, mode, _number(cval), prefilter)
    rank = array.ndim
    _check_ranks(rank, rank)
    offset = [-float(each) for each in _scipy.sequence(shift, rank)]
    return _transform(plan, array, out, array.shape, ((1.0,) * rank, offset, ()))


def zoom(
    input: Any,
    zoom: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Array:
    """Scales `input`. The end texels' centres stay in place, or under `grid_mode` their edges."""
    array, home, masks = _input(input)
    rank = array.ndim
    _check_ranks(rank, rank)
    factors = _scipy.sequence(zoom if home is HOST else to_host(zoom), rank)
    shape = tuple([int(round(n * factor)) for n, factor in zip(array.shape, factors, strict=True)])  # noqa: RUF046
    if prefilter and factors.count(1) == rank:
        _scipy.rules_of(order, mode, cval, prefilter)
        return _copy(array, home, masks, output)
    if grid_mode and mode in ("constant", "wrap"):
        warnings.warn(
            f"It is recommended to use mode = grid-{mode} instead of {mode} when grid_mode is "
            "True.",
            stacklevel=2,
        )
    mode = mode if grid_mode else _scipy.within_centres(order, mode)
    out, dtype = _output(output, array, home)
    plan = _plan(WHOLE, home, array.dtype, masks, dtype, order, mode, _number(cval), prefilter)
    less, half = (0, 0.5) if grid_mode else (1, 0.0)
    scales = [
        (n - less) / (m - less) if m != less else 1.0
        for n, m in zip(array.shape, shape, strict=True)
    ]
    return _transform(plan, array, out, shape, (scales, (-half,) * rank, (half,) * rank))


def _plane(axes: Sequence[int], rank: int) -> list[int]:
    if rank < 2:
        raise ValueError("input array should be at least 2D")
    if len(axes) != 2:
        raise ValueError("axes should contain exactly two values")
    if not all(float(axis).is_integer() for axis in axes):
        raise ValueError("axes should contain only integer values")
    if not all(-rank <= axis < rank for axis in axes) or (axes[0] - axes[1]) % rank == 0:
        raise ValueError("invalid rotation plane specified")
    return sorted(int(axis) % rank for axis in axes)


def rotate(
    input: Any,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Array:
    """Turns `input` by `angle` degrees in the plane of two axes, about its centre."""
    array, home, masks = _input(input)
    out, dtype = _output(output, array, home)
    plan = _plan(PLANES, home, array.dtype, masks, dtype, order, mode, _number(cval), prefilter)
    plane = _plane(tuple(axes), array.ndim)
    c, s = cosine_and_sine(float(angle))
    height, width = size = [array.shape[axis] for axis in plane]
    if reshape:
        size = [
            math.floor(abs(c) * a + abs(s) * b + 0.5) for a, b in ((height, width), (width, height))
        ]
    # NumPy's product, as in SciPy, decides the ties that the centre of an even size makes.
    centre = (
        np.array([[c, s], [-s, c]]) @ np.array([(size[0] - 1) / 2, (size[1] - 1) / 2])
    ).tolist()
    turn = (c, s, -s, c), ((height - 1) / 2 - centre[0], (width - 1) / 2 - centre[1]), ()
    shape = list(array.shape)
    shape[plane[0]], shape[plane[1]] = size
    fill = plan.fill if array.ndim == 2 else _by_planes(plan.fill, plane)
    job = _core.scipy_map(turn, (), (), False, plan.jumps)
    return _run(plan, fill, array, out, tuple(shape), job)


def _by_planes(fill: Fill, plane: list[int]) -> Fill:
    """The axes after the plane's go as channels, and the rest as layers. Where strides keep some of
    them apart, that takes several jobs."""

    def by_planes(array: Array, out: Array, job: Job) -> None:
        after = range(plane[1] + 1, array.ndim)
        before = [axis for axis in range(plane[1]) if axis != plane[0]]
        layers, channels = joined_lengths(before, array, out), joined_lengths(after, array, out)
        outer, channels = layers + channels[:-1], channels[-1:]
        array, out = (
            each.transpose(*before, *after, *plane).reshape(
                *outer, *channels, each.shape[plane[0]], each.shape[plane[1]]
            )
            for each in (array, out)
        )
        job = job[0], job[1], -3 if channels else None, 0 if outer else None
        for index in product(*map(range, outer[:-1])):
            fill(array[index], out[index], job)

    return by_planes


def _along_lines(fill: Fill, home: Home, axis: int) -> Fill:
    """The axes before that one go as layers, and those after it as channels."""

    def along_lines(array: Array, out: Array, job: Job) -> None:
        lines = (math.prod(array.shape[:axis]), array.shape[axis], -1)
        is_direct = out.flags.c_contiguous and out.dtype.kind == "f"
        target = out if is_direct else home.empty(out.shape, np.result_type(out.dtype, float))
        fill(array.reshape(lines), target.reshape(lines), (job[0], None, 2, 0))
        if target is not out:
            out[...] = target

    return along_lines


def _filter(input: Any, output: Any, order: int, mode: str, axis: int | None) -> Array:
    array, home, masks = _input(input)
    if array.ndim == 0:
        _scipy.rules_of(order, mode, 0, True)
        return _copy(array, home, masks, output)
    out, dtype = _output(output, array, home)
    plan = _plan(COEFFICIENTS, home, array.dtype, masks, dtype, order, mode, 0, True)
    _check_ranks(array.ndim, array.ndim)
    fill = plan.fill if axis is None else _along_lines(plan.fill, home, axis)
    return _run(plan, fill, array, out, array.shape, (_core.ONCE_PREFILTER, None, None, None))


def spline_filter(
    input: Any, order: int = 3, output: Any = np.float64, mode: str = "mirror"
) -> Array:
    """The coefficients of the spline through `input`."""
    if order < 2:
        raise RuntimeError("spline order not supported")
    return _filter(input, output, order, mode, None)


def spline_filter1d(
    input: Any, order: int = 3, axis: int = -1, output: Any = np.float64, mode: str = "mirror"
) -> Array:
    """The coefficients of the spline through `input` along one axis. Orders 0 and 1 give a copy."""
    array, home, masks = _input(input)
    if 2 <= order <= 5:
        if not -array.ndim <= operator.index(axis) < array.ndim:
            raise getattr(np, "exceptions", np).AxisError(axis, array.ndim)  # NumPy 1.25 moved it
        return _filter(array, output, order, mode, axis % array.ndim)
    _scipy.rules_of(order, mode, 0, True)
    return _copy(array, home, masks, output)
