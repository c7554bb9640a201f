"""Lazy warps and samples of arrays that are larger than memory.

The source is a Dask array, or a store that can be sliced, such as a Zarr array or an HDF5 dataset.
Each task reads only the region that its result depends on. Under the precision "full" the result
has the bits of one call on the whole array; a spline's is within 1e-10 of the data's range, beside
its type's rounding.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize

from . import _core, _maps, _scipy
from ._arrays import Array, Shape, adopt, dtype_name
from ._dask_points import sample
from ._layout import PLAIN, Layout, check_dtype
from ._maps import Map, Part
from ._plan import Plan, plan_of
from ._regions import Box, Chunks, Source, blocks, size_of
from ._sampler import Sampler

__all__ = ["affine_transform", "sample", "warp"]

_FIELDS = ("field", "displacement")


def _output_chunks(given: Any, source: Source, layout: Layout, shape: Shape, dtype: Any) -> Chunks:
    """The source's by default. The channels stay together."""
    usual = (*map(max, source.chunks), -1)[: len(shape)]
    if isinstance(given, (tuple, list)) and len(given) == len(layout.axes) != len(shape):
        own = dict(zip(layout.axes, given, strict=True))
        given = tuple(own.get(axis, each) for axis, each in enumerate(usual))
    chunks = da.core.normalize_chunks(
        usual if given is None else given, shape, dtype=np.dtype(dtype)
    )
    filtered = (*layout.axes, layout.layer_axis)
    return tuple(each if axis in filtered else (shape[axis],) for axis, each in enumerate(chunks))


def _warped(
    name: str,
    source: Source,
    layout: Layout,
    chunks: Chunks,
    dtype: Any,
    bounds: Callable[[Box, Shape, Part], Box],
    work: Callable[[Box, Box, Callable[[], Array]], Array],
) -> da.Array:
    """`work` gets a box of the output, the box of the source that it reads, and that region."""
    if len(layout.size) > _core.VIEW_RANK:
        raise NotImplementedError(
            f"a warp in parts of more than {_core.VIEW_RANK} axes is not implemented"
        )
    shape = tuple(map(sum, chunks))
    if 0 in shape:
        return da.empty(shape, dtype=dtype, chunks=chunks)
    whole, graph = tuple(shape[axis] for axis in layout.axes), {}
    for index, box in blocks(chunks):
        own = tuple(box[axis] for axis in layout.axes)
        found = dict(
            zip(
                layout.axes,
                bounds(box, size_of(own), Part([each.start for each in own], whole)),
                strict=True,
            )
        )
        read = tuple(
            found.get(axis, box[axis] if axis == layout.layer_axis else slice(0, n))
            for axis, n in enumerate(layout.shape)
        )
        graph[name, *index] = source.task(partial(work, box, read), read)
    return source.result(name, graph, chunks, dtype)


def _maps_for(box: Box, layout: Layout, maps: list[Map]) -> list[Map]:
    """A matrix or a field for each layer is cut to the layers of one chunk."""
    if layout.layer_axis is None:
        return maps
    layered = {"affine": 3, "perspective": 3} | dict.fromkeys(_FIELDS, len(layout.size) + 2)

    def cut(each: Map) -> Map:
        if np.ndim(each.value) != layered.get(each.kind):
            return each
        if len(each.value) != layout.layers:
            raise ValueError(f"{each.kind} has {len(each.value)} layers; it needs {layout.layers}")
        return each._replace(value=each.value[layers])

    layers = box[layout.layer_axis]
    return list(map(cut, maps))


def _warp_block(
    plan: Plan,
    maps: list[Map],
    whole: Shape,
    dtype: Any,
    box: Box,
    read: Box,
    region: Callable[[], Array],
) -> Array:
    size = [size_of(box)[axis] for axis in plan.layout.axes]
    return plan.texture(region()).warp(
        size,
        maps=_maps_for(box, plan.layout, maps),
        source_part=plan.source_part(read),
        output_part=plan.part(box, whole),
        dtype=dtype,
        threads=plan.threads,
    )


def warp(
    array: Any,
    shape: Sequence[int] | None = None,
    *,
    affine: Any = None,
    perspective: Any = None,
    field: Any = None,
    displacement: Any = None,
    formula: str | None = None,
    maps: Map | Sequence[Map] = (),
    chunks: Any = None,
    dtype: Any = None,
    threads: int | None = 1,
    **settings: Any,
) -> da.Array:
    """`Texture(array, **settings).warp(...)`, a chunk at a time.

    `chunks` are the result's, by default the source's, and `threads` are for each task. Only a
    matrix bounds what a chunk reads; under any other map each reads the whole source, so give
    positions to `sample` instead.
    """
    source = Source(array)
    plan = plan_of(source, settings, threads)
    layout, sampler = plan.layout, plan.sampler
    chain = _maps.chain_of(
        maps,
        affine=affine,
        perspective=perspective,
        field=field,
        displacement=displacement,
        formula=formula,
    )
    has_field = any(each.kind in _FIELDS for each in chain)
    if shape is None and chain and chain[0].kind in _FIELDS:
        shape = np.shape(chain[0].value)[-1 - len(layout.size) : -1]
    size = layout.size if shape is None else layout.read_size(shape, "shape")
    name = layout.dtype if dtype is None else dtype_name(dtype)
    check_dtype(name, "dtype")
    whole_shape = layout.with_size(size) if name == layout.dtype else layout.shape_of_values(size)
    rules = sampler.handle(len(size))
    lowered = _maps.lower(chain, len(size), layout.layers, sampler.flips, lambda _: None)

    def bounds(box: Box, box_size: Shape, part: Part) -> Box:
        own = lowered
        if layout.layer_axis is not None:
            own_maps, layers = _maps_for(box, layout, chain), size_of(box)[layout.layer_axis]
            own = _maps.lower(own_maps, len(size), layers, sampler.flips, lambda _: None)
        if has_field:
            return tuple(slice(0, n) for n in layout.size)
        try:
            return _maps.bounds(own, rules, box_size, part, layout.size)
        except ValueError as error:
            raise layout.reworded(error) from None

    own = _output_chunks(chunks, source, layout, whole_shape, name)
    key = "warp-" + tokenize(source.token, settings, chain, own, name)
    return _warped(
        key, source, layout, own, name, bounds, partial(_warp_block, plan, chain, size, name)
    )


def _transform_block(
    layout: Layout,
    rules: _scipy.Rules,
    chain: _maps.Chain,
    whole: Shape,
    dtype: str,
    box: Box,
    read: Box,
    region: Callable[[], Array],
) -> Array:
    array, home = adopt(region())
    array = _scipy.readable(array, home)
    if _scipy.needs_skew(rules):
        array = _scipy.skewed(array, [a for a, n in enumerate(layout.shape) if array.shape[a] == n])
    plan = Plan(layout, Sampler(), {}, 1)
    source_part, output_part = (
        _maps.x_first(plan.part(each, size), tuple(size_of(each)[axis] for axis in layout.axes))
        for each, size in ((read, layout.size), (box, whole))
    )
    options = _core.options(home.stream(), 1, source_part=source_part, output_part=output_part)
    out = home.empty(size_of(box), dtype)
    written = out if dtype in PLAIN and dtype != "bool" else home.empty(out.shape, "float64")
    axes = _scipy.Axes(layout.channel_axis, layout.layer_axis)
    one_thread = _core.options(home.stream(), 1)
    texture = _scipy.texture(array, home, rules, home.dtype_of(written), axes, one_thread)
    _core.warp(
        texture, chain, _core.array(home.export(written), axes.channel, False, axes.layer), options
    )
    if written is not out:
        _scipy.store(written, out)
    return out


def affine_transform(
    input: Any,
    matrix: Any,
    offset: Any = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
    *,
    output_chunks: Any = None,
) -> da.Array:
    """`anytex.ndimage.affine_transform`, a chunk at a time. `output` may be a type."""
    rules = _scipy.rules_of(order, mode, cval, prefilter)
    source = Source(input)
    shape = source.shape if output_shape is None else tuple(output_shape)
    if hasattr(output, "shape") and not isinstance(output, (type, np.dtype)):
        raise TypeError("output must be a type, as the result is lazy; store that to fill an array")
    dtype = source.dtype if output is None else np.dtype(output)
    if len(shape) != len(source.shape) or "c" in (source.dtype.kind, dtype.kind):
        raise NotImplementedError(
            "complex numbers, and an output of another rank, are not implemented"
        )
    affine = _scipy.read_affine(matrix, offset, len(shape), len(shape))
    axes = affine.carried(source.shape, shape, rules)
    layout = Layout(source.shape, "float64", axes.channel, axes.layer)
    chain = affine.without(axes).chain(_scipy.jumps(rules.order, rules.mode))
    sampler = _scipy.sampler(_scipy.filter_of(rules), mode)
    chunks = _output_chunks(output_chunks, source, layout, shape, dtype)
    if (
        axes.layer is not None
        and _scipy.needs_skew(rules)
        and shape[axes.layer] <= _scipy.LONGEST_SKEWED
    ):
        chunks = tuple((shape[a],) if a == axes.layer else each for a, each in enumerate(chunks))
    whole = tuple(shape[axis] for axis in layout.axes)
    return _warped(
        "affine_transform-" + tokenize(source.token, rules, chain, chunks, dtype),
        source,
        layout,
        chunks,
        dtype,
        lambda _, size, part: _maps.bounds(chain, sampler, size, part, layout.size),
        partial(_transform_block, layout, rules, chain, whole, dtype.name),
    )
