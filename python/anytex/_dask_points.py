"""Lazy samples. Points are sorted by their blocks, read there, and put back in order."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize

from . import _maps
from ._arrays import Array, Shape, dtype_name, to_host
from ._layout import check_dtype
from ._maps import Part
from ._plan import Plan, plan_of
from ._regions import Box, Chunks, Graph, Source, blocks, size_of
from ._sampler import Sampler, per_axis
from ._texture import Texture


def _axis_sampler(plan: Plan, axis: int, **changes: Any) -> Sampler:
    """The sampler of one filtered axis alone."""
    rank, sampler = len(plan.layout.size), plan.sampler
    own: dict[str, Any] = {
        name: [per_axis(getattr(sampler, name), rank, name)[axis]]
        for name in ("address", "origin", "step", "knots")
        if getattr(sampler, name) is not None
    }
    return replace(sampler, **own | changes)


def _owners(plan: Plan, chunks: Chunks, points: Array) -> Array:
    """The number of each point's block, among those of the filtered axes and the layers."""
    layout = plan.layout
    columns = points if plan.sampler.flips else points[:, ::-1]
    owners = np.zeros(len(points), np.int64)
    if layout.layer_axis is not None:
        layers = np.nan_to_num(columns[:, 0]).round().clip(0, layout.layers - 1).astype(int)
        owners, columns = (
            _block_numbers(chunks[layout.layer_axis])[layers].astype(np.int64),
            columns[:, 1:],
        )
    for place, axis in enumerate(layout.axes):
        sampler = _axis_sampler(
            plan, place, filter="nearest", keys_a=None, flat_ends=False, border=0
        )
        if sampler.address[0] in ("border", "fill", "crop", "extrapolate"):
            sampler = replace(sampler, address="clamp")
        settings = {each.name: getattr(sampler, each.name) for each in fields(sampler) if each.init}
        numbers = Texture(_block_numbers(chunks[axis]), **settings)
        owners = owners * len(chunks[axis]) + numbers.sample(
            columns[:, place, None], dtype=np.int32, threads=1
        )
    return owners


def _block_numbers(lengths: Shape) -> Array:
    return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)


def _sort(plan: Plan, chunks: Chunks, points: Array) -> dict[int, tuple[Array, Array]]:
    """For each block that has any: its points' places in the list, and the points."""
    points = np.asarray(points).reshape(-1, points.shape[-1])
    owners = _owners(plan, chunks, points)
    order = np.argsort(owners, kind="stable")
    numbers, starts = np.unique(owners[order], return_index=True)
    groups = np.split(order, starts[1:])
    return {
        int(number): (places, points[places])
        for number, places in zip(numbers, groups, strict=False)
    }


def _sample_block(
    plan: Plan,
    dtype: str,
    number: int,
    read: Box,
    region: Callable[[], Array],
    *groups: dict[int, Any],
) -> list[Any]:
    texture, layer_axis = None, plan.layout.layer_axis
    found: list[Any] = []
    for group in groups:
        if number not in group:
            found.append(None)
            continue
        places, points = group[number]
        if layer_axis is not None:
            points, column = (
                points.astype(np.result_type(points, np.float32)),
                0 if plan.sampler.flips else -1,
            )
            points[:, column] = points[:, column].round() - read[layer_axis].start
        texture = texture or plan.texture(region())
        values = texture.sample(
            points, source_part=plan.source_part(read), dtype=dtype, threads=plan.threads
        )
        found.append((places, to_host(values)))
    return found


def _collect(shape: Shape, channels: Shape, dtype: str, which: int, *results: list[Any]) -> Array:
    values = np.empty((int(np.prod(shape)), *channels), dtype)
    for found in results:
        if found[which] is not None:
            values[found[which][0]] = found[which][1]
    return values.reshape(shape + channels)


def _neighbourhood(plan: Plan, place: int, span: slice) -> slice:
    """What a point may read if its nearest texel is in the span."""
    whole = plan.layout.size[place]
    if plan.sampler.knots is not None:
        return slice(0, whole)
    sampler = _axis_sampler(plan, place, coords="index", origin=None, step=None, border=0)
    ends = ((_maps.AFFINE, [span.stop - span.start + 0.5, span.start - 0.75]),)
    return _maps.bounds(ends, sampler.handle(1), (2,), Part([0], [2]), (whole,))[0]


def sample(
    array: Any, points: Any, *, dtype: Any = None, threads: int | None = 1, **settings: Any
) -> da.Array:
    """`Texture(array, **settings).sample(points)`, a block of the source at a time.

    `points`, of shape (..., rank), may be a Dask array. If it is not, blocks of a Dask source that
    hold no point are never computed.
    """
    source = Source(array)
    plan = plan_of(source, settings, threads)
    layout = plan.layout
    name = layout.blend_dtype if dtype is None else dtype_name(dtype)
    check_dtype(name, "dtype")
    is_lazy = isinstance(points, da.Array)
    points = points.rechunk({-1: -1}) if is_lazy else np.asarray(to_host(points))
    numbers = len(layout.size) + bool(layout.layers)
    if points.shape[-1:] != (numbers,):
        raise ValueError(f"points has shape {points.shape}; its last axis must be {numbers}")
    token = tokenize(source.token, points, settings, name)
    list_chunks = points.chunks[:-1] if is_lazy else tuple((n,) for n in points.shape[:-1])
    lists = list(blocks(list_chunks))
    keys = [(f"sort-{token}", *index) for index, _ in lists] if is_lazy else [f"sort-{token}"]
    known = None if is_lazy else _sort(plan, source.chunks, points)
    graph: Graph = {
        key: (partial(_sort, plan, source.chunks), (points.name, *key[1:], 0))
        for key in keys
        if is_lazy
    }

    owned = [axis for axis in (layout.layer_axis, *layout.axes) if axis is not None]
    results = []
    for number, (_, box) in enumerate(blocks(tuple(source.chunks[axis] for axis in owned))):
        if 0 in size_of(box) or (known is not None and number not in known):
            continue
        spans = dict(zip(owned, box, strict=True))
        spans |= {
            axis: _neighbourhood(plan, place, spans[axis]) for place, axis in enumerate(layout.axes)
        }
        read = tuple(spans.get(axis, slice(0, n)) for axis, n in enumerate(layout.shape))
        work = partial(_sample_block, plan, name, number, read)
        results.append((f"sample-block-{token}", number))
        if known is None:
            graph[results[-1]] = source.task(work, read, *keys)
        else:
            graph[results[-1]] = source.task(partial(_given, work, {number: known[number]}), read)
    for which, (index, box) in enumerate(lists):
        collect = partial(_collect, size_of(box), layout.channels, name, which)
        graph[f"sample-{token}", *index, *(0 for _ in layout.channels)] = (collect, *results)
    chunks = list_chunks + tuple((n,) for n in layout.channels)
    return source.result(f"sample-{token}", graph, chunks, name, *([points] if is_lazy else []))


def _given(work: Callable[..., Any], group: dict[int, Any], region: Callable[[], Array]) -> Any:
    return work(region, group)
