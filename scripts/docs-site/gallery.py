"""Draws the manual's pictures with the library itself: gallery.py BUILD FOLDER

Those of the tutorial and the recipes show the arrays that their own examples compute.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import anytex
import numpy as np
from drawing import GREY, WHITE, Array, curve, direct, indexed, shaded
from PIL import Image
from walkthrough import ROOT, Session

Pictures = Iterator[tuple[str, Image.Image | str]]

FILTERS: dict[str, dict[str, Any]] = {
    "nearest": {"filter": "nearest"},
    "linear": {"filter": "linear"},
    "catmull-rom": {"filter": "catmull-rom"},
    "keys": {"filter": "keys", "keys_a": -0.75},
    "lanczos": {"filter": "lanczos"},
    "spline": {"filter": "spline"},
    "spline-5": {"filter": "spline", "degree": 5},
    "bspline": {"filter": "bspline"},
    "pchip": {"filter": "pchip"},
}
MODES = "clamp wrap mirror mirror-101 border fill extrapolate crop wrap-101"


def centres(start: float, stop: float, count: int) -> Array:
    """Those of `count` pixels that span a range."""
    return start + (np.arange(count) + 0.5) * (stop - start) / count


def enlarged(tex: anytex.Texture, times: int) -> Array:
    rows, columns = (centres(-0.5, n - 0.5, n * times) for n in tex.shape[:2])
    return tex(rows[:, None], columns)


def filters() -> Pictures:
    line = np.array([0, 0, 1, 0, 0, 0, 1, 1, 1, 0.5])
    plane = np.zeros((10, 10))
    plane[1:5, 1:5] = plane[2, 7] = 1
    plane[[8, 7, 6, 5], [5, 6, 7, 8]] = 1
    plane[7, 1:3] = 0.5
    along = np.linspace(-0.5, 9.5, 221)
    for name, settings in FILTERS.items():
        values = anytex.Texture(line, **settings)(along)
        yield f"filter-{name}.svg", curve(along, values, (-0.4, 1.3), line)
        picture = enlarged(anytex.Texture(plane, **settings), 13)
        yield f"filter-{name}.png", shaded(picture, -0.3, 1.3)


def address_modes() -> Pictures:
    line = np.array([0.4, 0.5, 0.95, 0.8])
    plane = np.array([[3, 4, 5, 6], [4, 10, 10, 7], [5, 10, 6, 8], [6, 7, 8, 9]]) / 10
    along, across = np.linspace(-4.5, 7.5, 241), centres(-4.5, 7.5, 132)
    outline = np.zeros((132, 132), int)
    outline[43:89, 43:89] = WHITE
    outline[44:88, 44:88] = 0
    for mode in MODES.split():
        values = anytex.Texture(line, address=mode)(along)
        yield f"address-{mode}.svg", curve(along, values, (-0.15, 1.1), line)
        picture = anytex.Texture(plane, address=mode)(across[:, None], across)
        yield f"address-{mode}.png", shaded(picture, 0, 1.1, outline)


def precisions() -> Pictures:
    cell = np.array([[0, 1], [0.5, 1.5]], np.float32)
    span = 8 / 256
    along, across = np.linspace(0, span, 221), centres(0, span, 130)
    for name in "full", "fast", "texture-unit":
        tex = anytex.Texture(cell, precision=name)
        yield f"precision-{name}.svg", curve(along, tex(0, along), (-0.1 * span, 1.1 * span))
        yield f"precision-{name}.png", shaded(tex(across[:, None], across), 0, 1.5 * span)


def antialiasing() -> Pictures:
    row, column = np.indices((64, 64))
    floor = np.where((row // 32 + column // 32) % 2, 235, 25).astype(np.float32)
    view = [[0, 0, 6000], [0.2, 24, -2400], [0.1, 0, 0.6]]
    ways: dict[str, tuple[int | str, bool]] = {
        "off": (1, False),
        "on": (1, True),
        "levels": ("all", True),
    }
    for name, (levels, antialias) in ways.items():
        tex = anytex.Texture(floor, address="wrap", levels=levels)
        seen = tex.warp((130, 200), perspective=view, antialias=antialias)
        yield f"antialias-{name}.png", direct(seen)

    y, x = np.indices((900, 900)) + 0.5
    rings = 128 + 110 * np.cos((x * x + y * y) * np.pi / 4000)
    yield "resize-off.png", direct(anytex.Texture(rings).resize((150, 150), antialias=False))
    for name in "area", "linear", "lanczos":
        yield f"resize-{name}.png", direct(anytex.Texture(rings, name).resize((150, 150)))


def missing_data() -> Pictures:
    row, column = np.indices((12, 12))
    field = np.sin(row / 2.5) + np.cos(column / 2)
    field[[2, 3, 8, 9], [2, 8, 2, 5]] = field[7:10, 8:11] = np.nan
    yield "missing-texels.png", shaded(enlarged(anytex.Texture(field, "nearest"), 14), -2, 2)
    for name, filter, missing in [
        ("linear", "linear", "propagate"),
        ("cubic", "catmull-rom", "propagate"),
        ("skip", "linear", "skip"),
    ]:
        tex = anytex.Texture(field, filter, missing=missing)
        yield f"missing-{name}.png", shaded(enlarged(tex, 14), -2, 2)


def labels() -> Pictures:
    row, column = np.indices((16, 16))
    classes = np.where(row + 0.6 * column > 17, 1, 0).astype(np.uint8)
    classes[np.hypot(row - 6.6, column - 7.3) < 4.7] = 4
    colours = [[226, 232, 240], [30, 110, 190], [40, 170, 90], [200, 40, 140], [240, 140, 40]]
    for name in "nearest", "linear", "label":
        tex = anytex.Texture(classes, name)
        yield f"labels-{name}.png", indexed(enlarged(tex, 12).round(), colours)


def maps() -> Pictures:
    row, column = np.indices((150, 150))
    board = np.where((row // 15 + column // 15) % 2, 0.35 + (row + column) / 460, 0.1)
    tex = anytex.Texture(board, border=0)
    bumps = 9 * np.cos(np.arange(32.0) ** 2).reshape(4, 4, 2)
    bend = anytex.Texture(bumps, "spline", channel_axis=-1, indexing="xy")
    polar = "0.5 + atan2(v - 0.5, u - 0.5) / (2*pi), 2 * sqrt((u - 0.5)^2 + (v - 0.5)^2)"
    warps: dict[str, dict[str, Any]] = {
        "affine": {"affine": [[1.3, 0.45, -56], [-0.3, 1.3, 0]]},
        "perspective": {"perspective": [[2.6, 0, -30], [0.55, 2.2, -90], [0.0075, 0, 1]]},
        "displacement": {"displacement": bend},
        "formula": {"formula": polar},
    }
    for name, given in warps.items():
        yield f"map-{name}.png", shaded(tex.warp((150, 150), antialias=True, **given), 0, 1)


def computed(page: str, last: str, build: Path) -> dict[str, Any]:
    """The variables of a page's examples, which run until one has set `last`."""
    with tempfile.TemporaryDirectory() as folder:
        session = Session(Path(folder), build)
        next(_ for _ in session.follow(ROOT / "docs" / page) if last in session.names)
        return session.names


def tutorial(build: Path) -> Pictures:
    made = computed("tutorial.md", "waves", build)
    along = np.linspace(-0.5, 3.5, 221)
    for name in "nearest", "linear", "spline":
        values = anytex.Texture(made["texels"], name)(along)
        yield f"tutorial-{name}.svg", curve(along, values, (3, 47), made["texels"])
    for name in "picture", "turned", "waves":
        yield f"tutorial-{name}.png", direct(made[name])


def recipes(build: Path) -> Pictures:
    made = computed("recipes/augment.md", "new_batch", build)
    rows = made["new_batch"].transpose(0, 2, 3, 1), made["colours"][made["new_labels"]]
    sheet = np.pad(rows, [(0, 0), (0, 0), (2, 2), (2, 2), (0, 0)], constant_values=255)
    yield "augment.png", direct(np.vstack([np.hstack(each) for each in sheet]))

    made = computed("recipes/register.md", "aligned", build)
    for name, moving in (
        ("before", made["scan"].sample(made["centres"])),
        ("after", made["aligned"]),
    ):
        one, other = made["fixed"][:, :, 24], moving[:, :, 24]
        both = np.dstack([one, (one + other) / 2, other]) * 255 / one.max()
        tex = anytex.Texture(both, "catmull-rom", channel_axis=-1)
        yield f"register-{name}.png", direct(enlarged(tex, 4))

    made = computed("recipes/regrid.md", "plain", build)
    source = made["sst"].transpose("lat", "lon", "month").values[:, :, 0]
    source = enlarged(anytex.Texture(np.roll(source, 36, axis=1), "nearest"), 5)
    yield "regrid-source.png", shaded(source, 0, 31, np.isnan(source) * GREY)
    land = ~made["sea"].values[::-1] * GREY
    for name, values in ("propagate", made["plain"]), ("skip", made["fine"].values):
        yield f"regrid-{name}.png", shaded(values[::-1, :, 0], 0, 31, land)


def draw(build: Path, folder: Path) -> None:
    groups = [filters, address_modes, precisions, antialiasing, missing_data, labels, maps]
    for pictures in [*(group() for group in groups), tutorial(build), recipes(build)]:
        for name, picture in pictures:
            if isinstance(picture, str):
                (folder / name).write_text(picture)
            else:
                picture.save(folder / name, optimize=True)


if __name__ == "__main__":
    draw(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
