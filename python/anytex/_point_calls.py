"""A texture's calls at lists of points: samples, derivatives and adjoints."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from . import _core, _times
from ._arrays import (
    HOST,
    Array,
    Shape,
    adopt_masked,
    as_floats,
    hides,
    unmasked,
)
from ._errors import reword
from ._maps import Part
from ._reader import Reader, batch_call
from ._results import Destination, Kind, Result, converter_for, destination

# An adjoint with more points than this for each texel sums in float64, which is several times
# slower on a CPU. In float32, a million terms of 0.1 add up to 1% too much.
_MOST_FLOAT32_POINTS = 1 << 10
_POSITION_TYPES = (np.dtype("float64"), np.dtype("float32"))
_ARE_PLAIN = frozenset((float, int, np.float64, np.int64)).issuperset
_PLAIN_KIND = Kind(HOST)


class _Columns(NamedTuple):
    """Points as one array for each of their numbers. The arrays broadcast."""

    numbers: tuple[Any, ...]


class _Derivatives:
    """The library writes those of a point as one row, x first. `finish` puts them in `result`."""

    def __init__(self, result: Result, shape: Shape, order: int, flips: bool) -> None:
        home, array = result.home, result.array
        self._result, self._reversed = result, range(-order * flips, 0)
        row = math.prod(array.shape[len(shape) :])
        has_channels = array.ndim > len(shape) + order
        if not (has_channels and flips) and (result.is_new or array.ndim == len(shape) + 1):
            self._rows = None
            rows = array if array.ndim == len(shape) + 1 else array.reshape((*shape, row))
            self.handle = _core.array(home.export(rows), -1, flips)
        else:
            self._rows = home.empty((*shape, row), home.dtype_of(array))
            self.handle = _core.array(home.export(self._rows), -1)

    def finish(self) -> Array:
        result = self._result
        if self._rows is not None:
            values = self._rows.reshape(tuple(result.array.shape))
            for axis in self._reversed:
                values = result.home.flip(values, axis)
            result.array[...] = values
        return result.finish()


class PointCalls(Reader):
    def _points(self, given: Any) -> tuple[_core.ArrayHandle, Shape, Kind]:
        """Also gives the shape of the list, and the kind of its results."""
        kind = self._image.kind
        if type(given) in (list, tuple, str):
            given = _times.mixed(given) if self._scales else adopt_masked(given)[0]
        is_plain = type(given) is np.ndarray and given.dtype in _POSITION_TYPES
        if is_plain and given.shape[-1:] == self._numbers and not self._scales:
            return _core.array(given, -1, self._sampler.flips), given.shape[:-1], kind
        if type(given) is _Columns:
            return self._stacked(given.numbers)
        points, home = adopt_masked(given)
        if home is not HOST:
            self._check_reach(home, "points")
            kind = Kind(home, kind.masks)
        if points is not given and (convert := converter_for(given)):
            kind = Kind(home, kind.masks, convert)
        if tuple(points.shape)[-1:] != self._numbers:
            points = self._with_last_axis(points)
        hidden = points.mask.any(-1) if home is HOST and hides(points) else None
        points = unmasked(points, home)
        if self._scales and (home is HOST or any(each and each.zero for each in self._scales)):
            points, home = _times.point_numbers(_times.mixed(points), self._scales), HOST
        points = as_floats(points, home, "points")
        if hidden is not None:
            points[hidden], kind = np.nan, kind._replace(masks=True)
        handle = _core.array(home.export(points), -1, self._sampler.flips)
        return handle, tuple(points.shape[:-1]), kind

    def _stacked(self, numbers: tuple[Any, ...]) -> tuple[_core.ArrayHandle, Shape, Kind]:
        kind, home, columns, hidden = self._image.kind, HOST, [], []
        for given, scale in zip(numbers, self._scales or [None] * len(numbers), strict=True):
            column, own = (np.asarray(given), HOST) if type(given) is str else adopt_masked(given)
            if own is not HOST:
                self._check_reach(own, "a position")
                kind, home = Kind(own, kind.masks), own
            if column is not given and (convert := converter_for(given)):
                kind = Kind(own, kind.masks, convert)
            hidden.append(hides(column))
            column = unmasked(column, own)
            if scale and (own is HOST or scale.zero):
                column, own = np.asarray(scale.numbers(column)), HOST
            columns.append((as_floats(column, own, "a position"), own))
        try:
            shape = np.broadcast_shapes(*(tuple(column.shape) for column, _ in columns))
        except ValueError:
            shapes = ", ".join(str(tuple(column.shape)) for column, _ in columns)
            raise ValueError(f"the positions' shapes, {shapes}, do not broadcast") from None
        dtype = max(own.dtype_of(column) for column, own in columns)
        points = home.empty((*shape, len(columns)), dtype)
        for number, (column, _) in enumerate(columns):
            points[..., number] = home.convert(column, dtype)
        if any(hidden):
            points[home.xp.isnan(points).any(-1)], kind = np.nan, kind._replace(masks=True)
        return _core.array(home.export(points), -1, self._sampler.flips), shape, kind

    def _with_last_axis(self, points: Array) -> Array:
        """Positions along a texture's only axis need none for their one number."""
        if self._numbers == (1,):
            return points[..., None]
        shape, layout = tuple(points.shape), self._layout
        raise ValueError(
            f"points has shape {shape}; its last axis must be {self._numbers[0]}, one number "
            "for each axis of the texture"
            + " and one for the layer" * bool(layout.layers)
            + "; if an axis holds channels, give the texture channel_axis"
            * (not layout.channels and shape[-1:] == (self._numbers[0] - 1,))
        )

    def _values(self, exported: object, dtype: str) -> _core.ArrayHandle:
        kind = self._layout.type_of_values(dtype)
        return _core.array(exported, self._channel_axis, False, None, kind)

    def _given_values(self, given: Any, shape: Shape) -> _core.ArrayHandle:
        values, home = adopt_masked(given)
        values = values.filled(0) if hides(values) else unmasked(values, home)
        if tuple(values.shape) != shape + self._layout.channels:
            raise ValueError(
                f"values has shape {tuple(values.shape)}, and the points' samples have "
                f"{shape + self._layout.channels}"
            )
        self._check_reach(home, "values")
        values = as_floats(values, home, "values")
        return self._values(home.export(values), home.dtype_of(values))

    @batch_call
    def sample(
        self,
        points: Any,
        *,
        lod: Any = None,
        derivatives: Any = None,
        source_part: Part | None = None,
        out: Array | None = None,
        dtype: Any = None,
        stream: Any = None,
        threads: int | None = None,
    ) -> Array:
        """Reads the texture at points of shape (..., rank), and gives shape (...[, channels]).

        At rank 1 the last axis may be left out, so a number or a plain list will do. The result
        is float32, or float64 from texels of float64 or of integers over 16 bits. With mip
        levels, `lod` gives a level for all points or for each, or `derivatives` a footprint to
        average over: shape ([...,] rank, rank), a row for each of its sides.
        """
        handle, shape, kind = self._points(points)
        whole = shape + self._layout.channels
        result = self._result(destination(out), kind, whole, dtype, self._blend_dtype)
        home, values = result.home, self._values(*result.exported())
        if stream is None and threads is None and source_part is None:
            options = (self._image.kind.home if home.device == "cpu" else home).options()
        else:
            options = self._options(home, stream, threads, source_part=self._part(source_part))
        if lod is None and derivatives is None:
            self._call(_core.sample, handle, values, options)
        elif lod is not None and derivatives is not None:
            raise ValueError("give lod or derivatives, not both")
        else:
            function = _core.sample_grad if lod is None else _core.sample_lod
            detail = self._footprints(lod, derivatives, shape)
            self._call(function, handle, detail, values, options)
        return self._finish_values(result)

    def __call__(self, *position: Any, **keywords: Any) -> Array:
        """`sample`, with each number of a point as an argument: numbers, or arrays that broadcast.

        ``tex(i, j)`` is ``tex.sample([i, j])``, and it takes the same keywords. One point with no
        channels gives a NumPy scalar.
        """
        if len(position) != self._numbers[0]:
            raise TypeError(
                f"a position has {self._numbers[0]} numbers here, one for each axis"
                + " and one for the layer" * bool(self._layout.layers)
                + f", and {len(position)} came; an array of whole points goes to sample()"
            )
        handle, is_plain = self._current(), self._image.kind == _PLAIN_KIND
        if is_plain and not (keywords or self._scales) and _ARE_PLAIN(map(type, position)):
            values = np.empty(self._layout.channels, self._blend_dtype)
            try:
                _core.sample_point(handle, position, self._sampler.flips, values)
            except ValueError as error:
                reword(error, self._layout)
                raise
        else:
            values = self.sample(_Columns(position), **keywords)
        is_new = isinstance(values, np.ndarray) and values is not keywords.get("out")
        return values[()] if is_new and not values.ndim else values

    def _footprints(self, lod: Any, derivatives: Any, shape: Shape) -> _core.ArrayHandle:
        name, each = ("derivatives", (len(self._layout.size),) * 2) if lod is None else ("lod", ())
        array, home = adopt_masked(derivatives if lod is None else lod)
        if hides(array):
            raise ValueError(f"{name} has masked values; fill them, and mask those points")
        given = tuple(array.shape)
        if given not in (each, shape + each):
            raise ValueError(f"{name} has shape {given}; it needs {each} or {shape + each}")
        flat = as_floats(unmasked(array, home), home, name).reshape(
            *given[: len(given) - len(each)], each[0] ** 2 if each else 1
        )
        return _core.array(home.export(flat), -1, self._sampler.flips)

    @batch_call
    def gradient(
        self,
        points: Any,
        *,
        values_out: Array | None = None,
        out: Array | None = None,
        dtype: Any = None,
        stream: Any = None,
        threads: int | None = None,
    ) -> Array:
        """The derivatives at the points, of shape (...[, channels], rank), per unit of position.

        An array given as `values_out` is filled with the samples, from the same taps.
        """
        handle, shape, kind = self._points(points)
        values = self._values_out(values_out, shape, kind)
        result = self._derivative_result(destination(out), shape, kind, dtype, 1)
        slopes = _Derivatives(result, shape, 1, self._sampler.flips)
        samples = values and self._values(*values.exported())
        options = self._options(result.home, stream, threads)
        self._call(_core.gradient, handle, samples, slopes.handle, options)
        if values:
            self._finish_values(values)
        return slopes.finish()

    @batch_call
    def hessian(
        self,
        points: Any,
        *,
        values_out: Array | None = None,
        gradient_out: Array | None = None,
        out: Array | None = None,
        dtype: Any = None,
        stream: Any = None,
        threads: int | None = None,
    ) -> Array:
        """The second derivatives at the points, of shape (...[, channels], rank, rank).

        Arrays given as `values_out` and `gradient_out` are filled with the samples and the first
        derivatives, from the same taps.
        """
        handle, shape, kind = self._points(points)
        values, slopes = self._values_out(values_out, shape, kind), None
        if wanted := destination(gradient_out, "gradient_out"):
            first = self._derivative_result(wanted, shape, kind, None, 1)
            slopes = _Derivatives(first, shape, 1, self._sampler.flips)
        result = self._derivative_result(destination(out), shape, kind, dtype, 2)
        curves = _Derivatives(result, shape, 2, self._sampler.flips)
        samples = values and self._values(*values.exported())
        options = self._options(result.home, stream, threads)
        self._call(_core.hessian, handle, samples, slopes and slopes.handle, curves.handle, options)
        if values:
            self._finish_values(values)
        if slopes:
            slopes.finish()
        return curves.finish()

    def _values_out(self, given: Array | None, shape: Shape, kind: Kind) -> Result | None:
        wanted = destination(given, "values_out")
        return wanted and self._result(wanted, kind, shape + self._layout.channels, None, "")

    def _derivative_result(
        self, out: Destination | None, shape: Shape, kind: Kind, dtype: Any, order: int
    ) -> Result:
        whole = shape + self._layout.channels + (len(self._layout.size),) * order
        return self._result(out, kind, whole, dtype, self._blend_dtype)

    @batch_call
    def adjoint(
        self,
        points: Any,
        values: Any,
        *,
        deterministic: bool = False,
        accumulate: bool = False,
        out: Array | None = None,
        dtype: Any = None,
        stream: Any = None,
        threads: int | None = None,
    ) -> Array:
        """The transpose of `sample`: spreads each value onto the texels that its point reads.

        The result is floats of the texture's shape. Sums are in the type of `out` or `dtype`; with
        neither, they are in float64 if there are over 1,024 points for each texel. On a GPU their
        last bits vary from run to run, unless `deterministic`. With `accumulate` they are added to
        what `out` holds.
        """
        if accumulate and out is None:
            raise ValueError("accumulate adds to out, and there is none; give an array as out")
        handle, shape, kind = self._points(points)
        given = self._given_values(values, shape)
        layout, kind, usual = self._layout, kind._replace(masks=False), self._blend_dtype
        whole = layout.shape_of_values(layout.size)
        is_crowded = math.prod(shape) > _MOST_FLOAT32_POINTS * math.prod(layout.size)
        if out is None and dtype is None and is_crowded:
            result = Result(kind, whole, usual, "float64", None)
        else:
            result = self._result(destination(out), kind, whole, dtype, usual)
        if accumulate:
            result.start_from_out()
        options = self._options(
            result.home, stream, threads, deterministic=deterministic, accumulate=accumulate
        )
        self._call(_core.adjoint, handle, given, layout.values(*result.exported()), options)
        return result.finish()

    @batch_call
    def point_adjoint(
        self,
        points: Any,
        values: Any,
        *,
        out: Array | None = None,
        dtype: Any = None,
        stream: Any = None,
        threads: int | None = None,
    ) -> Array:
        """The gradient of ``sum(values * sample(points))`` with respect to the points.

        It has shape (..., rank).
        """
        handle, shape, kind = self._points(points)
        given = self._given_values(values, shape)
        whole = (*shape, len(self._layout.size))
        result = self._result(destination(out), kind, whole, dtype, self._blend_dtype)
        slopes = _core.array(result.home.export(result.array), -1, self._sampler.flips)
        options = self._options(result.home, stream, threads)
        self._call(_core.point_adjoint, handle, given, slopes, options)
        return result.finish()
