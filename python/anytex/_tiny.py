"""Short ways through the commonest tiny calls of `ndimage`, whose time is mostly Python's.

Each gives None to leave a call to the general code, and otherwise that code's result to rounding.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np

from . import _core, _scipy
from ._arrays import HOST, Array
from ._maps import AFFINE

MOST_TEXELS = 1024
_FLOATS = (np.dtype("float32"), np.dtype("float64"))
_TYPES = {*_FLOATS, *map(np.dtype, ("uint8", "uint16", "int16"))}


def _image(input: Any) -> _core.ImageHandle | None:
    is_plain = type(input) is np.ndarray and input.dtype in _TYPES
    if is_plain and 0 < input.size <= MOST_TEXELS and 0 < input.ndim <= 3:
        return _core.image(HOST.handle, _core.array(input))
    return None


@lru_cache(256)
def _sampler(order: int, mode: str, cval: float, prefilter: bool) -> _core.SamplerHandle | None:
    rules = _scipy.rules_of(order, mode, cval, prefilter)
    if _scipy.needs_skew(rules) or not math.isfinite(cval):
        return None
    return _scipy.sampler(_scipy.filter_of(rules), mode, cval)


def _texture(input: Any, *rules: Any) -> _core.TextureHandle | None:
    try:
        image, sampler = _image(input), _sampler(*rules)
        return _core.texture(image, sampler) if image and sampler else None
    except (TypeError, ValueError):  # the general code words these, or takes a wider argument
        return None


def map_coordinates(input: Any, points: Any, *rules: Any) -> Array | None:
    if type(points) is not np.ndarray or points.dtype not in _FLOATS or not 1 < points.ndim < 5:
        return None
    texture = _texture(input, *rules)
    if not texture or len(points) != input.ndim:
        return None
    out = np.empty(points.shape[1:], input.dtype)
    _core.sample(texture, _core.array(points, 0, True), _core.array(out), None)
    return out


def _warp(
    texture: _core.TextureHandle, input: Array, numbers: list[float], order: int, mode: str
) -> Array:
    out = np.empty(input.shape, input.dtype)
    chain = ((AFFINE, numbers, 0, False, _scipy.jumps(order, mode)),)
    _core.warp(texture, chain, _core.array(out), None)
    return out


def affine_transform(input: Any, matrix: Any, offset: Any, *rules: Any) -> Array | None:
    texture = type(matrix) is np.ndarray and matrix.dtype in _FLOATS and _texture(input, *rules)
    if not texture:
        return None
    rank, numbers = input.ndim, []
    if matrix.shape == (rank, rank + 1):
        for row in matrix.tolist()[::-1]:
            numbers += row[-2::-1] + row[-1:]
    elif matrix.shape == (rank, rank):
        for row, last in zip(
            matrix.tolist()[::-1], _scipy.sequence(offset, rank)[::-1], strict=True
        ):
            numbers += [*row[::-1], float(last)]
    return _warp(texture, input, numbers, *rules[:2]) if numbers else None


def shift(input: Any, shift: Any, *rules: Any) -> Array | None:
    texture = _texture(input, *rules)
    if not texture:
        return None
    rank = input.ndim
    numbers = [0.0] * (rank * (rank + 1))
    numbers[:: rank + 2] = [1.0] * rank
    numbers[rank :: rank + 1] = [-float(each) for each in _scipy.sequence(shift, rank)[::-1]]
    return _warp(texture, input, numbers, *rules[:2])


def spline_filter(input: Any, mode: str) -> Array | None:
    image = mode in ("mirror", "constant", "wrap", "grid-wrap") and _image(input)
    if not image:
        return None
    out = np.empty(input.shape)
    try:
        _core.prefilter(image, _scipy.sampler("spline", mode), _core.array(out), None)
    except ValueError:
        return None
    return out
