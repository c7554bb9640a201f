"""A texture's calls that fill a grid: warps, resizes and the prefilter."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from . import _core, _maps
from ._arrays import (
    Array,
    Shape,
    adopt,
    adopt_masked,
    as_floats,
    dtype_name,
    hides,
    to_host,
)
from ._devices import open_device
from ._errors import reword
from ._maps import Map, Part
from ._reader import Reader, batch_call
from ._results import Destination, Kind, Result, destination


@cache
def _field_sampler() -> _core.SamplerHandle:
    return _core.sampler(_core.FILTERS["linear"], ())


def _antialias(wanted: bool) -> int:
    return _core.ANTIALIAS_ON if wanted else _core.ANTIALIAS_OFF


def _is_in_grid_units(each: Map) -> bool:
    """For a texture that is on a grid."""
    return each.coords == "grid" or (each.coords is None and each.kind != "formula")


def _positions_from(callback: Callable[[Any], Any], given: Array) -> Array:
    """One that is masked becomes NaN."""
    return to_host(callback(given))


class GridCalls(Reader):
    def _field(self, given: Map, stream: Any) -> _core.TextureHandle:
        if isinstance(given.value, Reader):
            field = given.value
            if field._sampler.flips and len(field._layout.size) > 1:
                raise ValueError(
                    f"a Texture given as {given.kind} must have indexing='xy', with its "
                    "channels x first"
                )
            return field._current()
        array, home = adopt(given.value)
        rank, layers = len(self._layout.size), self._layout.layers
        layer_axis = _maps.field_layer_axis(given.kind, tuple(array.shape), rank, layers)
        self._check_reach(home, given.kind)
        exported = home.export(as_floats(array, home, given.kind))
        texels = _core.array(exported, -1, self._sampler.flips, layer_axis)
        device, copies = self._image.device, home.device != self._image.device
        options = self._options(home, stream, None)
        image = _core.image(open_device(device)[0], texels, options, stream is None, copies)
        return _core.texture(image, _field_sampler())

    def _size_for(self, shape: Any, out: Destination | None, maps: Sequence[Map]) -> Shape:
        layout = self._layout
        if shape is not None:
            return layout.read_size(shape, "shape")
        if out and len(out.array.shape) >= len(layout.shape):
            return tuple(out.array.shape[axis] for axis in layout.axes)
        if maps and maps[0].kind in ("field", "displacement"):
            field = maps[0].value
            size = field._layout.size if isinstance(field, Reader) else field.shape[:-1]
            return (
                tuple(size[-len(layout.size) :]) if len(size) >= len(layout.size) else layout.size
            )
        return layout.size

    def _grid(
        self, size: Shape, out: Destination | None, dtype: Any, kind: Kind
    ) -> tuple[Result, _core.ArrayHandle]:
        """An output that is stored as the texels are, unless it is to have another type."""
        layout = self._layout
        wanted = out.dtype if out else layout.dtype if dtype is None else dtype_name(dtype)
        if wanted == layout.dtype:
            if layout.dtype == "bool" and self._sampler.blends:
                raise TypeError(
                    "a blend of booleans is not one; give a dtype, or filter='nearest' or 'label'"
                )
            result = self._result(out, kind, layout.with_size(size), dtype, layout.dtype)
            return result, layout.texels(*result.exported())
        result = self._result(out, kind, layout.shape_of_values(size), dtype, "")
        return result, layout.values(*result.exported())

    def _with_fields(self, maps: Sequence[Map]) -> tuple[list[Map], Kind]:
        """The maps with each field as an array or a texture, and the kind of their result."""
        kind, taken = self._image.kind, []
        for each in maps:
            if each.kind in ("field", "displacement"):
                if isinstance(each.value, Reader):
                    masks = each.value._image.kind.masks
                else:
                    each = each._replace(value=adopt_masked(each.value)[0])
                    masks = hides(each.value)
                kind = kind._replace(masks=True) if masks else kind
            elif each.kind == "callback":
                each = each._replace(value=partial(_positions_from, each.value))
            taken.append(each)
        return taken, kind

    def _chain(self, maps: Sequence[Map], stream: Any) -> _maps.Chain:
        layout = self._layout
        has_zero = self._scales and any(each and each.zero for each in self._scales)
        if has_zero and any(map(_is_in_grid_units, maps)):
            raise ValueError(
                "a map works in float64, which would round the positions on this texture's axes; "
                "use sample(), count them from a nearer zero, or give the Map coords='index'"
            )
        return _maps.lower(
            maps,
            len(layout.size),
            layout.layers,
            self._sampler.flips,
            lambda each: self._field(each, stream),
        )

    @batch_call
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
            Averages over the area that each output texel covers, unless "nearest" or "label".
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
        chain, kind = self._with_fields(chain)
        target = destination(out)
        size = self._size_for(shape, target, chain)
        lowered = self._chain(chain, stream)
        result, handle = self._grid(size, target, dtype, kind)
        options = self._options(
            result.home,
            stream,
            threads,
            antialias=_antialias(antialias),
            source_part=self._part(source_part),
            output_part=output_part and _maps.x_first(output_part, size),
        )
        if 0 not in size:
            self._call(_core.warp, lowered, handle, options)
        return self._finish_values(result)

    @batch_call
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
        target = destination(out)
        size = self._size_for(shape, target, ())
        result, handle = self._grid(size, target, dtype, self._image.kind)
        options = self._options(
            result.home,
            stream,
            threads,
            antialias=_antialias(antialias),
            source_part=self._part(source_part),
            output_part=output_part and _maps.x_first(output_part, size),
        )
        if 0 not in size:
            self._call(_core.resize, handle, options)
        return self._finish_values(result)

    def bounds(
        self,
        shape: int | Sequence[int],
        *,
        output_part: Part | None = None,
        affine: Any = None,
        perspective: Any = None,
        maps: Map | Sequence[Map] = (),
    ) -> tuple[slice, ...]:
        """The slices of the texture that `warp` would read, given the same arguments."""
        size = self._layout.read_size(shape, "shape")
        chain = self._chain(_maps.chain_of(maps, affine=affine, perspective=perspective), None)
        part = Part(*output_part) if output_part else Part((0,) * len(size), size)
        return _maps.bounds(chain, self._rules, size, part, self._layout.size)

    @batch_call
    def prefilter(
        self,
        *,
        out: Array | None = None,
        dtype: Any = None,
        stream: Any = None,
        threads: int | None = None,
    ) -> Array:
        """The spline's coefficients for these texels, with this texture's degree and modes."""
        layout, image = self._layout, self._image
        result = self._result(destination(out), image.kind, layout.shape, dtype, self._blend_dtype)
        exported = result.home.export(result.array)
        handle = _core.array(exported, layout.channel_axis, False, layout.layer_axis)
        options = self._options(result.home, stream, threads)
        try:
            _core.prefilter(self._texels, self._rules, handle, options)
        except ValueError as error:
            reword(error, layout)
            raise
        return result.finish()
