"""Dask graphs in which each task gets one region of a larger array."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, product
from typing import Any, TypeAlias

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from ._arrays import Array, Shape

Box: TypeAlias = tuple[slice, ...]
Chunks: TypeAlias = tuple[Shape, ...]
Graph: TypeAlias = dict[Any, Any]


def blocks(chunks: Chunks) -> Iterator[tuple[Shape, Box]]:
    """The index and the box of each."""
    spans = [
        [slice(end - n, end) for n, end in zip(each, accumulate(each), strict=True)]
        for each in chunks
    ]
    return zip(product(*(range(len(each)) for each in chunks)), product(*spans), strict=True)


def size_of(box: Box) -> Shape:
    return tuple(each.stop - each.start for each in box)


def _cut(box: Box, block: Array) -> Array:
    """A copy, so that the rest of the block can be freed."""
    return block if size_of(box) == block.shape else block[box].copy()


def _assemble(shape: Shape, places: Sequence[Box], *pieces: Array) -> Array:
    if len(pieces) == 1:
        return pieces[0]
    region = np.empty_like(pieces[0], shape=shape)
    for place, piece in zip(places, pieces, strict=True):
        region[place] = piece
    return region


def _read(box: Box, store: Any) -> Array:
    return np.asarray(store[box])


def _with_region(
    work: Callable[..., Array], read: Callable[..., Array], count: int, *inputs: Any
) -> Array:
    return work(partial(read, *inputs[:count]), *inputs[count:])


class Source:
    """A Dask array, whose blocks come through the graph; or a store, which each task reads."""

    def __init__(self, array: Any) -> None:
        if isinstance(array, (np.ndarray, list, tuple)):
            array = da.from_array(np.asarray(array))
        if not all(hasattr(array, name) for name in ("shape", "dtype", "__getitem__")):
            raise TypeError(f"a {type(array).__name__} is not an array that can be read in parts")
        self.array, self.is_dask = array, isinstance(array, da.Array)
        if any(n != n for n in array.shape):
            raise ValueError(
                "the array's chunk sizes are unknown; call compute_chunk_sizes() first"
            )
        self.shape: Shape = tuple(array.shape)
        self.dtype = np.dtype(array.dtype).newbyteorder("=")
        self.chunks: Chunks = da.core.normalize_chunks(
            getattr(array, "chunks", None) or "auto", self.shape, dtype=self.dtype
        )
        self._edges = [[0, *accumulate(each)] for each in self.chunks]
        self.token = tokenize(array)
        self.graph: Graph = {} if self.is_dask else {f"store-{self.token}": array}

    def _overlaps(self, span: slice, axis: int) -> list[tuple[int, slice, slice]]:
        """Each block along an axis, and what it shares with the span: in the block, and in that."""
        edges, found = self._edges[axis], []
        for block in range(bisect_right(edges, span.start) - 1, bisect_left(edges, span.stop)):
            first, end = max(span.start, edges[block]), min(span.stop, edges[block + 1])
            found.append(
                (block, *(slice(first - at, end - at) for at in (edges[block], span.start)))
            )
        return found  # type: ignore[return-value]

    def task(self, work: Callable[..., Array], box: Box, *keys: Any) -> tuple[Any, ...]:
        """Calls `work` with a function that gives the region, and then the values of `keys`."""
        if not self.is_dask:
            return (
                partial(_with_region, work, partial(_read, box), 1),
                f"store-{self.token}",
                *keys,
            )
        pieces, places = [], []
        for overlap in product(*(self._overlaps(span, axis) for axis, span in enumerate(box))):
            index, within, place = zip(*overlap, strict=True)
            key = (
                f"piece-{self.token}",
                *index,
                *(end for each in within for end in (each.start, each.stop)),
            )
            self.graph[key] = (partial(_cut, within), (self.array.name, *index))
            pieces.append(key)
            places.append(place)
        read = partial(_assemble, size_of(box), places)
        return (partial(_with_region, work, read, len(pieces)), *pieces, *keys)

    def result(self, name: str, graph: Graph, chunks: Chunks, dtype: Any, *others: Any) -> da.Array:
        needed = [self.array] * self.is_dask + list(others)
        layers = HighLevelGraph.from_collections(name, self.graph | graph, dependencies=needed)
        like = self.array._meta if self.is_dask else np.empty(0)
        return da.Array(
            layers, name, chunks, meta=np.empty_like(like, dtype, shape=(0,) * len(chunks))
        )
