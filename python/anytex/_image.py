"""Texel storage, which several textures may share."""

from __future__ import annotations

import copy
import operator
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from . import _core
from ._arrays import Array, Home, Shape, adopt, stream_pointer
from ._devices import open_device
from ._layout import Layout


def options_for(home: Home, stream: Any, threads: int | None, **more: Any) -> _core.OptionsHandle:
    if threads is not None and operator.index(threads) < 1:
        raise ValueError(f"threads is {threads}; give 1 or more, or None for every core")
    pointer = home.stream() if stream is None else stream_pointer(stream)
    return _core.options(pointer, threads or 0, **more)


class Image:
    """`array` is the caller's if that is read in place, and None if the image has a copy."""

    def __init__(
        self,
        array: Array,
        home: Home,
        layout: Layout,
        device: str | None,
        copies: bool | None,
        precision: int,
        writable: bool,
        levels: int | str | Sequence[Array],
        scattered: bool,
        stream: Any,
        threads: int | None,
    ) -> None:
        handle, self.device = open_device(device or home.device)
        if copies is False and self.device != home.device:
            raise ValueError(f"copy is False, and the array is on {home.device}, not {self.device}")
        if copies is False and scattered:
            raise ValueError("copy is False, and scattered asks for a copy in another layout")
        # Results go where the work is done, if the caller's library can hold them there.
        self.home = home if home.device in ("cpu", self.device) else home.on_host(array[:0])[1]
        self.layout, self.writable, self.scattered = layout, writable, scattered
        self.threads = threads
        copies = bool(copies or scattered) or self.device != home.device
        self.array = None if copies else array
        if not isinstance(levels, Iterable):
            levels = operator.index(levels)
        self.supplies_levels = not isinstance(levels, (int, str))
        if isinstance(levels, (int, str)):
            if levels != "all" and (isinstance(levels, str) or levels < 1):
                raise ValueError(f"levels is {levels!r}; give a count, 'all', or a list of arrays")
            given: Any = _core.ALL_LEVELS if levels == "all" else levels
        else:
            given = tuple(self._readable(*adopt(each)) for each in levels)
        options = options_for(home, stream, threads)
        self.texels = self._readable(array, home)
        self.handle = _core.image(
            handle, self.texels, options, False, copies, precision, writable, given, scattered
        )
        if copies:
            del self.texels

    def _readable(self, array: Array, home: Home) -> _core.ArrayHandle:
        if home.dtype_of(array) != self.layout.dtype or array.ndim != len(self.layout.shape):
            raise TypeError(
                f"the array is {home.dtype_of(array)} with {array.ndim} axes, and the texture's is "
                f"{self.layout.dtype} with {len(self.layout.shape)}"
            )
        if home.device not in ("cpu", self.device):
            array, home = home.on_host(array)
        return self.layout.texels(array, home)

    def level(self, number: int) -> Image:
        one = copy.copy(self)
        one.handle = _core.level(self.handle, number)
        if number > 0:
            size = [max(length >> number, 1) for length in self.layout.size]
            one.layout = replace(self.layout, shape=self.layout.with_size(size))
            one.array, one.supplies_levels = None, False
        return one

    def start_of(self, offset: Sequence[int] | None) -> Shape:
        """An offset has a number for each axis of the array, but may leave out the channels'."""
        ndim, channels = len(self.layout.shape), self.layout.channel_axis
        start = (0,) * ndim if offset is None else tuple(map(operator.index, offset))
        if channels is not None and len(start) == ndim - 1:
            return (*start[:channels], 0, *start[channels:])
        return start

    def _corner(self, offset: Sequence[int] | None, shape: Shape) -> Shape:
        """Checks a region."""
        whole, channels, start = self.layout.shape, self.layout.channel_axis, self.start_of(offset)
        fits = len(start) == len(shape) == len(whole) and all(
            0 <= first <= most - length < most and (length == most or axis != channels)
            for axis, (first, length, most) in enumerate(zip(start, shape, whole, strict=True))
        )
        if not fits or (offset is None and shape != whole):
            raise ValueError(
                f"a region of shape {shape} at {start} does not fit the texture's {whole}"
                + ("; give an offset to update a part" if fits else "")
            )
        return self.layout.x_first(start)

    def is_view_of(self, array: Array, home: Home) -> bool:
        return self.array is not None and _core.same_memory(
            self.texels, self._readable(array, home)
        )

    def write(
        self, array: Array, home: Home, offset: Sequence[int] | None, options: _core.OptionsHandle
    ) -> None:
        corner = self._corner(offset, tuple(array.shape))
        _core.update(self.handle, corner, self._readable(array, home), options)

    def read(
        self, out: Array, home: Home, offset: Sequence[int] | None, options: _core.OptionsHandle
    ) -> None:
        corner = self._corner(offset, tuple(out.shape))
        _core.read_back(self.handle, corner, self._readable(out, home), options)
