"""Turns arrays into the manual's pictures: small PNG files, and curves in SVG."""

from typing import Any

import anytex
import numpy as np
from PIL import Image

Array = np.ndarray[Any, Any]

SHADES = 250
RAMP = [[18, 20, 80], [24, 92, 168], [38, 170, 168], [170, 216, 100], [255, 244, 170]]
BLACK, GREY, WHITE = SHADES, SHADES + 1, SHADES + 2
INK, DOT = "#1c63b7", "#d9541e"


def indexed(indices: Array, colours: Any) -> Image.Image:
    picture = Image.fromarray(indices.astype(np.uint8))
    picture.putpalette(np.asarray(colours, np.uint8).tobytes())
    return picture


def shaded(values: Array, low: float, high: float, marks: Array | int = 0) -> Image.Image:
    """Values from blue to yellow, and NaN in black. Nonzero `marks` are drawn over them."""
    ramp = anytex.Texture(RAMP, "pchip", channel_axis=-1)(np.linspace(0, len(RAMP) - 1, SHADES))
    shades = np.clip((values - low) / (high - low), 0, 1) * (SHADES - 1)
    indices = np.where(marks, marks, np.where(np.isnan(values), BLACK, shades.round()))
    return indexed(indices, [*ramp.round(), [0, 0, 0], [190, 190, 190], [255, 255, 255]])


def direct(values: Array) -> Image.Image:
    """Grey or RGB, from 0 to 255."""
    return Image.fromarray(np.clip(values, 0, 255).round().astype(np.uint8))


def curve(
    positions: Array, values: Array, limits: tuple[float, float], texels: Array | None = None
) -> str:
    """A plot of samples. Any texels are dots at their indices, on a band that is their extent."""
    width, height = 220, 130

    def x_of(position: Any) -> Any:
        return (position - positions[0]) / (positions[-1] - positions[0]) * width

    def y_of(value: Any) -> Any:
        return (limits[1] - value) / (limits[1] - limits[0]) * height

    band, dots = "", ""
    if texels is not None:
        left, right = x_of(-0.5), x_of(len(texels) - 0.5)
        band = f'<rect x="{left:.1f}" width="{right - left:.1f}" height="{height}" fill="#e6edf6"/>'
        dots = "".join(
            f'<circle cx="{x_of(i):.1f}" cy="{y_of(value):.1f}" r="3.5" fill="{DOT}"/>'
            for i, value in enumerate(texels)
        )
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(x_of(positions), y_of(values), strict=True))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">\n'
        f'<rect width="{width}" height="{height}" fill="#fafbfc"/>{band}\n'
        f'<polyline points="{line}" fill="none" stroke="{INK}" stroke-width="2" '
        f'stroke-linejoin="round"/>\n{dots}\n</svg>\n'
    )
