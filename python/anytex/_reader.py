"""A texture's batch calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from . import _core, _maps
from ._arrays import HOST, Array, Home, Shape, adopt, as_floats, dtype_name, in_stream
from ._devices import open_device
from ._image import Image, options_for
from ._layout import check_dtype
from ._maps import Map, Part
from ._sampler import Sampler


@cache
def _field_sampler() -> _core.SamplerHandle:
    return _core.sampler(_core.FILTERS["linear"], ())


def _antialias(wanted: bool) -> int:
    return _core.ANTIALIAS_ON if wanted else _core.ANTIALIAS_OFF


def output(
    out: Array | None, home: Home, shape: Shape, dtype: Any, usual: str
) -> tuple[Array, Home]:
    """Checks `out`, or makes it."""
    if out is None and dtype is None:
        return home.empty(shape, usual), home
    if out is None:
        check_dtype(dtype_name(dtype), "dtype")
        return home.empty(shape, dtype_name(dtype)), home
    array, home = adopt(out)
    if array is not out and (
        isinstance(out, (list, tuple)) or getattr(out, "dtype", array.dtype) != array.dtype
    ):
        raise TypeError("out must be an array, in this machine's byte order")
    if tuple(array.shape) != shape:
        raise ValueError(f"out has shape {tuple(array.shape)}, and the result has {shape}")
    if dtype is not None and dtype_name(dtype) != home.dtype_of(array):
        raise TypeError(f"out is {home.dtype_of(array)}, and dtype is {dtype_name(dtype)}")
    return array, home


class Reader:
    """Each call takes `out`, an array to fill; `dtype`, the type of a new one; `stream`; and
    `threads`, the most to use on a CPU."""

    def _attach(
        self, image: Image, sampler: Sampler, handle: _core.TextureHandle | None = None
    ) -> None:
        layout = image.layout
        rules = sampler.handle(len(layout.size))
        try:
            self._handle = handle or _core.texture(image.handle, rules)
        except ValueError as error:
            raise layout.reworded(error) from None
        self._image, self._layout, self._sampler, self._rules = image, layout, sampler, rules
        self._numbers = (len(layout.size) + bool(layout.layers),)
        self._channel_axis = -1 if layout.channels else None
        self._blend_dtype = layout.blend_dtype

    def _call(self, function: Callable[..., None], *arguments: Any) -> None:
        try:
            function(self._handle, *arguments)
        except ValueError as error:
            if error.__traceback__ and error.__traceback__.tb_next:
                raise  # it is a callback's own
            raise self._layout.reworded(error) from None

    def _points(self, given: Any) -> tuple[_core.ArrayHandle, Shape, Home]:
        """Also gives the shape of the list, and the home of its results."""
        points, home = adopt(given)
        shape = tuple(points.shape)
        if shape[-1:] != self._numbers:
            raise ValueError(
                f"points has shape {shape}; its last axis must be {self._numbers[0]}, one number "
                "for each axis of the texture"
                + " and one for the layer" * bool(self._layout.layers)
                + "; if an axis holds channels, give the texture channel_axis"
                * (not self._layout.channels and shape[-1:] == (self._numbers[0] - 1,))
            )
        self._check_reach(home, "points")
        handle = _core.array(
            home.export(as_floats(points, home, "points")), -1, self._sampler.flips
        )
        return handle, shape[:-1], self._image.home if home is HOST else home

    def _check_reach(self, home: Home, name: str) -> None:
        if home is not HOST and home.device not in ("cpu", self._image.device):
            raise ValueError(f"{name} is on {home.device}, and the texture on {self._image.device}")

    def _values(self, array: Array, home: Home) -> _core.ArrayHandle:
        kind = self._layout.type_of_values(home.dtype_of(array))
        return _core.array(home.export(array), self._channel_axis, False, None, kind)

    def _given_values(self, given: Any, shape: Shape) -> tuple[Array, Home]:
        values, home = adopt(given)
        if tuple(values.shape) != shape + self._layout.channels:
            raise ValueError(
                f"values has shape {tuple(values.shape)}, and the points' samples have "
                f"{shape + self._layout.channels}"
            )
        self._check_reach(home, "values")
        return as_floats(values, home, "values"), home

    def _options(
        self, home: Home, stream: Any, threads: int | None, **more: Any
    ) -> _core.OptionsHandle:
        return options_for(
            self._image.home if home.device == "cpu" else home, stream, threads, **more
        )

    def _part(self, part: Part | None) -> Any:
        return part and _maps.x_first(part, self._layout.size)

    @in_stream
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

        The result is float32, or float64 from texels of float64 or 32-bit integers. With mip
        levels, `lod` gives a level for all points or for each, or `derivatives` a footprint to
        average over: shape ([...,] rank, rank), a row for each of its sides.
        """
        handle, shape, home = self._points(points)
        out, home = output(out, home, shape + self._layout.channels, dtype, self._blend_dtype)
        if stream is None and threads is None and source_part is None:
            options = (
                self._image.home.options() if home is HOST else self._options(home, None, None)
            )
        else:
            options = self._options(home, stream, threads, source_part=self._part(source_part))
        if lod is None and derivatives is None:
            self._call(_core.sample, handle, self._values(out, home), options)
        elif lod is not None and derivatives is not None:
            raise ValueError("give lod or derivatives, not both")
        else:
            function = _core.sample_grad if lod is None else _core.sample_lod
            detail = self._footprints(lod, derivatives, shape)
            self._call(function, handle, detail, self._values(out, home), options)
        return out

    def _footprints(self, lod: Any, derivatives: Any, shape: Shape) -> _core.ArrayHandle:
        name, each = ("derivatives", (len(self._layout.size),) * 2) if lod is None else ("lod", ())
        array, home = adopt(derivatives if lod is None else lod)
        given = tuple(array.shape)
        if given not in (each, shape + each):
            raise ValueError(f"{name} has shape {given}; it needs {each} or {shape + each}")
        flat = as_floats(array, home, name).reshape(
            *given[: len(given) - len(each)], each[0] ** 2 if each else 1
        )
        return _core.array(home.export(flat), -1, self._sampler.flips)

    @in_stream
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
        """The slopes at the points, of shape (...[, channels], rank), per unit of position.

        An array given as `values_out` is filled with the samples, from the same taps.
        """
        handle, shape, home = self._points(points)
        channels, rank = self._layout.channels, len(self._layout.size)
        samples = (
            None
            if values_out is None
            else self._values(*output(values_out, home, shape + channels, None, ""))
        )
        out, home = output(out, home, (*shape, *channels, rank), dtype, self._blend_dtype)
        options = self._options(home, stream, threads)
        if not channels:
            jacobian = _core.array(home.export(out), -1, self._sampler.flips)
            self._call(_core.gradient, handle, samples, jacobian, options)
            return out
        flat = home.empty((*shape, channels[0] * rank), home.dtype_of(out))
        self._call(_core.gradient, handle, samples, _core.array(home.export(flat), -1), options)
        slopes = flat.reshape(out.shape)
        out[...] = home.flip(slopes, -1) if self._sampler.flips else slopes
        return out

    @in_stream
    def adjoint(
        self,
        points: Any,
        values: Any,
        *,
        deterministic: bool = False,
        out: Array | None = None,
        dtype: Any = None,
        stream: Any = None,
        threads: int | None = None,
    ) -> Array:
        """The transpose of `sample`: spreads each value onto the texels that its point reads.

        The result is floats of the texture's shape. On a GPU its last bits vary from run to run,
        unless `deterministic`.
        """
        handle, shape, home = self._points(points)
        given = self._values(*self._given_values(values, shape))
        layout = self._layout
        out, home = output(out, home, layout.shape_of_values(layout.size), dtype, self._blend_dtype)
        options = self._options(home, stream, threads, deterministic=deterministic)
        self._call(_core.adjoint, handle, given, layout.values(out, home), options)
        return out

    @in_stream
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
        """The slopes of ``sum(values * sample(points))`` by the points, of shape (..., rank)."""
        handle, shape, home = self._points(points)
        given = self._values(*self._given_values(values, shape))
        out, home = output(out, home, (*shape, len(self._layout.size)), dtype, self._blend_dtype)
        slopes = _core.array(home.export(out), -1, self._sampler.flips)
        self._call(_core.point_adjoint, handle, given, slopes, self._options(home, stream, threads))
        return out

    def _field(self, given: Map, stream: Any) -> _core.TextureHandle:
        if isinstance(given.value, Reader):
            field = given.value
            if field._sampler.flips and len(field._layout.size) > 1:
                raise ValueError(
                    f"a Texture given as {given.kind} must have indexing='xy', with its "
                    "channels x first"
                )
            return field._handle
        array, home = adopt(given.value)
        rank, layers = len(self._layout.size), self._layout.layers
        shape = tuple(array.shape)
        is_layered = len(shape) == rank + 2 and shape[0] == layers
        if len(shape) != rank + 1 + is_layered or shape[-1] != rank:
            raise ValueError(
                f"{given.kind} has shape {shape}; it needs {rank} axes and a last one of {rank}"
                + (", after any of the layers" if layers else "")
            )
        self._check_reach(home, given.kind)
        exported = home.export(as_floats(array, home, given.kind))
        texels = _core.array(exported, -1, self._sampler.flips, 0 if is_layered else None)
        device, copies = self._image.device, home.device != self._image.device
        options = self._options(home, stream, None)
        image = _core.image(open_device(device)[0], texels, options, stream is None, copies)
        return _core.texture(image, _field_sampler())

    def _size_for(self, shape: Any, out: Array | None, maps: Sequence[Map]) -> Shape:
        layout = self._layout
        if shape is not None:
            return layout.read_size(shape, "shape")
        if out is not None and len(getattr(out, "shape", ())) >= len(layout.shape):
            return tuple(out.shape[axis] for axis in layout.axes)
        if maps and maps[0].kind in ("field", "displacement"):
            field = maps[0].value
            size = field._layout.size if isinstance(field, Reader) else adopt(field)[0].shape[:-1]
            return (
                tuple(size[-len(layout.size) :]) if len(size) >= len(layout.size) else layout.size
            )
        return layout.size

    def _grid(
        self, size: Shape, out: Array | None, dtype: Any
    ) -> tuple[Array, Home, _core.ArrayHandle]:
        """An output that is stored as the texels are, unless it is to have another type."""
        layout, home = self._layout, self._image.home
        wanted = dtype if out is None else getattr(out, "dtype", None)
        if wanted is None or dtype_name(wanted) == layout.dtype:
            if layout.dtype == "bool" and self._sampler.filter != "nearest":
                raise TypeError("a blend of booleans is not one; give a dtype, or filter='nearest'")
            out, home = output(out, home, layout.with_size(size), dtype, layout.dtype)
            return out, home, layout.texels(out, home)
        out, home = output(out, home, layout.shape_of_values(size), dtype, "")
        return out, home, layout.values(out, home)

    def _chain(self, maps: Sequence[Map], stream: Any) -> _maps.Chain:
        layout = self._layout
        return _maps.lower(
            maps,
            len(layout.size),
            layout.layers,
            self._sampler.flips,
            lambda each: self._field(each, stream),
        )

    @in_stream
    def warp(
        self,
        shape: int | Sequence[int] | None = None,
        *,
        affine: Any = None,
        perspective: Any = None,
        field: Any = None,
        displacement: Any = None,
        formula: str | None = None,
        callback: Callable[[Any], Any] | None = None,
        maps: Map | Sequence[Map] = (),
        antialias: bool = False,
        source_part: Part | None = None,
        output_part: Part | None = None,
        out: Array | None = None,
        dtype: Any = None,
        stream: Any = None,
        threads: int | None = None,
    ) -> Array:
        """Fills a grid of `shape` from the positions that a map gives for its texels.

        The result has the texels' type, channels and layers. `shape` defaults to that of `out`,
        of a field, or of the texture. With no map, each texel reads its own position; `resize`
        stretches.

        Parameters
        ----------
        affine, perspective : matrix, or one for each layer
            From an output position to the texture's: (rank, rank + 1), or (rank + 1, rank + 1).
        field, displacement : array of shape (..., rank), or Texture
            Positions f(p), or offsets for p + d(p). One of another size spans the output. A
            displacement may go with a matrix A, for A(p + d(p)).
        formula : str
            Such as "u + 0.03*sin(20*v), v". It means the same as in C under either indexing: u,
            x and its first result go along the array's last axis. Results are normalized; for
            indexes, use ``maps=[Map("formula", "x + 1, y", "index")]``.
        callback : function
            From an (n, rank) array of output positions to the texture's. CPU only.
        maps : list of Map
            Any chain of those, each applied to the result of the one before.
        antialias : bool
            Averages over each texel's footprint, which needs mip levels to be quick.
        source_part, output_part : Part
            The texture and the result are parts of larger ones.
        """
        chain = _maps.chain_of(
            maps,
            affine=affine,
            perspective=perspective,
            field=field,
            displacement=displacement,
            formula=formula,
            callback=callback,
        )
        size = self._size_for(shape, out, chain)
        lowered = self._chain(chain, stream)
        out, home, handle = self._grid(size, out, dtype)
        options = self._options(
            home,
            stream,
            threads,
            antialias=_antialias(antialias),
            source_part=self._part(source_part),
            output_part=output_part and _maps.x_first(output_part, size),
        )
        if 0 not in size:
            self._call(_core.warp, lowered, handle, options)
        return out

    @in_stream
    def resize(
        self,
        shape: int | Sequence[int] | None = None,
        *,
        antialias: bool = True,
        source_part: Part | None = None,
        output_part: Part | None = None,
        out: Array | None = None,
        dtype: Any = None,
        stream: Any = None,
        threads: int | None = None,
    ) -> Array:
        """Stretches the texture over a grid of `shape`, and antialiases each axis that shrinks."""
        size = self._size_for(shape, out, ())
        out, home, handle = self._grid(size, out, dtype)
        options = self._options(
            home,
            stream,
            threads,
            antialias=_antialias(antialias),
            source_part=self._part(source_part),
            output_part=output_part and _maps.x_first(output_part, size),
        )
        if 0 not in size:
            self._call(_core.resize, handle, options)
        return out

    def bounds(
        self,
        shape: int | Sequence[int],
        *,
        output_part: Part | None = None,
        affine: Any = None,
        perspective: Any = None,
        maps: Map | Sequence[Map] = (),
    ) -> tuple[slice, ...]:
        """The box of the texture that `warp` reads with the same arguments."""
        size = self._layout.read_size(shape, "shape")
        chain = self._chain(_maps.chain_of(maps, affine=affine, perspective=perspective), None)
        part = Part(*output_part) if output_part else Part((0,) * len(size), size)
        return _maps.bounds(chain, self._rules, size, part, self._layout.size)

    @in_stream
    def prefilter(
        self,
        *,
        out: Array | None = None,
        dtype: Any = None,
        stream: Any = None,
        threads: int | None = None,
    ) -> Array:
        """The coefficients of the cubic spline through the texels, under these address modes."""
        layout, image = self._layout, self._image
        out, home = output(out, image.home, layout.shape, dtype, self._blend_dtype)
        handle = _core.array(home.export(out), layout.channel_axis, False, layout.layer_axis)
        try:
            _core.prefilter(image.handle, self._rules, handle, self._options(home, stream, threads))
        except ValueError as error:
            raise layout.reworded(error) from None
        return out
