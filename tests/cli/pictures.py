"""PNG files through pypng, as the values that a viewer shows."""

from pathlib import Path

import numpy as np
import png


def write_png(name, samples, **layout):
    height, width = samples.shape[:2]
    with open(name, "wb") as file:
        png.Writer(width, height, **layout).write(file, samples.reshape(height, -1).tolist())
    return name


def read_png(path):
    """Palettes are looked up, tRNS becomes alpha, and grey of under 8 bits is scaled to 8."""
    width, height, rows, info = png.Reader(bytes=Path(path).read_bytes()).read()
    samples = np.array([list(row) for row in rows]).reshape(height, width, info["planes"])
    if info["planes"] == 1 and not info["greyscale"]:
        return np.array(info["palette"], np.uint8)[samples[..., 0]]
    most = 2 ** info["bitdepth"] - 1
    if "transparent" in info:
        opaque = (samples != info["transparent"]).any(axis=-1, keepdims=True)
        samples = np.concatenate([samples, most * opaque], axis=-1)
    values = samples.astype(np.uint16) if most > 255 else (samples * 255 // most).astype(np.uint8)
    return values[..., 0] if values.shape[-1] == 1 else values
