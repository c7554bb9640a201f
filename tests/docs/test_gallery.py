"""The manual's pictures are what the library draws today, and the gallery leaves nothing out."""

import re

import gallery
import numpy as np
import pytest
from anytex import _core
from numpy.testing import assert_allclose
from PIL import Image
from walkthrough import ROOT

KEPT = ROOT / "docs/pictures"
REDRAW = "run scripts/docs-gallery"


@pytest.fixture(scope="module")
def drawn(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    gallery.draw(build, folder)
    return folder


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_script_draws_every_picture_and_no_other(drawn):
    assert names_in(drawn) == names_in(KEPT), REDRAW


@pytest.mark.parametrize("name", names_in(KEPT))
def test_a_picture_is_up_to_date(name, drawn):
    """NumPy makes the data, and its last bits vary between machines, so a few pixels may too."""
    if name.endswith(".svg"):
        new, old = (re.split(r"(-?\d+\.\d)", (at / name).read_text()) for at in (drawn, KEPT))
        assert new[::2] == old[::2], REDRAW
        assert_allclose(np.float64(new[1::2]), np.float64(old[1::2]), atol=0.11, err_msg=REDRAW)
    else:
        new, old = (np.int16(Image.open(at / name).convert("RGB")) for at in (drawn, KEPT))
        assert new.shape == old.shape, REDRAW
        assert np.mean(abs(new - old) > 1) < 0.001, REDRAW


def test_the_pictures_stay_small():
    assert sum(path.stat().st_size for path in KEPT.iterdir()) < 1_000_000


@pytest.mark.parametrize("name", [*_core.FILTERS, *_core.ADDRESSES, *_core.PRECISIONS])
def test_the_gallery_shows_each_setting(name):
    assert re.search(rf"\(pictures/[a-z]+-{name}\.png\)", (ROOT / "docs/gallery.md").read_text())
