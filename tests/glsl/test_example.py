"""examples/shaders.py draws what the batch calls would."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("moderngl")

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "shaders.py"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("example")
    pixels = np.random.default_rng(0).integers(0, 256, (30, 41, 3), np.uint8)
    Image.fromarray(pixels).save(made / "in.png")
    subprocess.run([sys.executable, EXAMPLE, made / "in.png", made], check=True)
    return made


def test_the_warp_is_the_formula_s_to_one_step(folder):
    picture = runpy.run_path(EXAMPLE)["picture"](folder / "in.png")
    expected = picture.warp((500, 1000), formula="u + 0.03*sin(20*v), v + 0.02*sin(30*u)")
    assert np.abs(np.asarray(Image.open(folder / "warp.png"), int) - expected).max() <= 1


def test_the_volume_covers_the_rays_that_meet_its_surface(folder):
    way = -np.array([0.6, 0.45, 1]) / np.linalg.norm([0.6, 0.45, 1])
    right = np.cross(way, [0, 1, 0]) / np.hypot(way[0], way[2])
    places = 2.1 * ((np.arange(0, 400, 8) + 0.5) / 400 - 0.5)
    grid = np.stack(np.meshgrid(places, places, np.arange(-1, 1, 0.02), indexing="ij"), -1)
    points = grid @ np.array([np.cross(way, right), right, way])
    most = runpy.run_path(EXAMPLE)["volume"]().sample(points[..., ::-1]).max(-1)
    drawn = np.asarray(Image.open(folder / "volume.png"))[::8, ::8]
    is_covered = (drawn != drawn[0, 0]).any(-1)
    assert 0.2 < is_covered.mean() < 0.8
    assert (is_covered == (most >= 0))[np.abs(most) > 1e-3].all()
