"""Public files that other programs wrote, PngSuite among them. They are not in the repository:
ANYTEX_TEST_DATA names a folder that holds png/ and npy/."""

import numpy as np
from command import assert_same, each_public_file, needs, values_of, warp_file
from pictures import read_png


@needs("PNG")
@each_public_file("png/*.png")
def test_a_png_reads_as_in_pypng(path):
    assert_same(values_of(path), read_png(path))
    assert_same(warp_file(path), read_png(path))


@each_public_file("npy/*.npy")
def test_an_npy_reads_as_in_numpy(path):
    expected = np.load(path)
    assert_same(values_of(path), expected.astype("i4") if expected.dtype == "i8" else expected)
