"""Public files that other programs wrote, PngSuite among them. They are not in the repository:
ANYTEX_TEST_DATA names a folder that holds png/ and npy/."""

import os
from pathlib import Path

import numpy as np
import pytest
from command import HAVE_PNG, ROOT, assert_same, warp_file
from pictures import read_png

DATA = Path(os.environ.get("ANYTEX_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()

if not DATA.is_dir():
    pytest.skip(f"{DATA} is absent", allow_module_level=True)


def each_file(pattern):
    return pytest.mark.parametrize("path", sorted(DATA.glob(pattern)), ids=lambda path: path.name)


@pytest.mark.skipif(not HAVE_PNG, reason="built without libpng")
@each_file("png/*.png")
def test_a_png_reads_as_in_pypng(path):
    assert_same(warp_file(path), read_png(path))


@each_file("npy/*.npy")
def test_an_npy_reads_as_in_numpy(path):
    expected = np.load(path)
    assert_same(warp_file(path), expected.astype("i4") if expected.dtype == "i8" else expected)
