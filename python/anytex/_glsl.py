"""A texture's GLSL, and what a shader needs beside it."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import Array, adopt, to_host
from ._layout import Layout


@dataclass(frozen=True)
class GlslInfo:
    """The texture and sampler that the GLSL expects, as OpenGL's and Vulkan's own constants.

    `type` and `channels` are those of the numbers to upload. `gl_filter` is both the minification
    and the magnification filter. The address modes are x first, and matter only if
    `hardware_filter` is true.
    """

    type: str
    channels: int
    hardware_filter: bool
    gl_target: int
    gl_internal_format: int
    gl_format: int
    gl_type: int
    gl_filter: int
    gl_wrap: tuple[int, int, int]
    vk_view_type: int
    vk_format: int
    vk_filter: int
    vk_address_mode: tuple[int, int, int]


def source_options(name: str, binding: int | None, set: int) -> tuple[str, bool, int, int]:
    """The last arguments of `_core.glsl_source`."""
    if not isinstance(name, str):
        raise TypeError(f"name must be a string, not {name!r}")
    for what, number in ("binding", 0 if binding is None else binding), ("set", set):
        if not hasattr(number, "__index__"):
            raise TypeError(f"{what} must be a whole number, not {number!r}")
        if not 0 <= operator.index(number) < 2**31:
            raise ValueError(f"{what} is {number}; give 0 to {2**31 - 1}")
    return name, binding is not None, binding or 0, set


def arranged(texels: Array, layout: Layout, info: GlslInfo) -> np.ndarray[Any, Any]:
    """Texels that have that layout, as packed host memory of (depth, height, width, channels)."""
    array, home = adopt(texels)
    if home.dtype_of(array) == "bfloat16":  # which NumPy lacks, so it is given as its bits
        wide = np.asarray(to_host(home.convert(array, "float32")))
        array = (wide.view(np.uint32) >> 16).astype(np.uint16)
    array = np.asarray(to_host(array))
    order = (layout.layer_axis, *layout.axes, layout.channel_axis)
    height, width = (1, *layout.size)[-2:]
    stored = 1 if layout.channel_axis is None else layout.shape[layout.channel_axis]
    array = array.transpose([axis for axis in order if axis is not None])
    array = array.reshape(-1, height, width, stored)
    padded = np.zeros((*array.shape[:-1], info.channels), array.dtype)
    padded[..., :stored] = array
    return padded
