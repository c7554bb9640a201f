"""anytex warp --rotate."""

import numpy as np
import pytest
from command import assert_same, fails, needs, noise, saved, succeeds, warp
from scans import load_scan, save_scan
from scipy import ndimage


@pytest.mark.parametrize("quarters", [-5, -1, 0, 1, 2, 3, 4])
def test_quarter_turns_are_anticlockwise_and_exact(quarters):
    texels = noise(6, 6, dtype="f8")
    assert_same(warp(texels, "--rotate", 90 * quarters), np.rot90(texels, quarters))


@pytest.mark.parametrize("degrees", [2.5, -30, 200])
def test_any_angle_turns_about_the_centre_and_keeps_the_size(degrees):
    texels = noise(20, 31, dtype="f8")
    expected = ndimage.rotate(texels, degrees, reshape=False, order=1, mode="nearest")
    np.testing.assert_allclose(warp(texels, "--rotate", degrees), expected, atol=1e-12)


def test_another_size_has_the_same_centre():
    assert_same(warp(noise(4, 7), "--rotate", 90, "--size", "4x7"), np.rot90(noise(4, 7)))


@pytest.mark.parametrize("options", [(), ("--layers",), ("--coords", "normalized")])
def test_each_slice_turns(options):
    texels = noise(3, 5, 5)
    assert_same(warp(texels, "--rotate", 90, *options), np.rot90(texels, axes=(1, 2)))


@needs("NIFTI")
def test_texels_that_are_not_square_keep_a_circle_round():
    x, y = np.meshgrid(np.arange(-40, 41.0), 2 * np.arange(-20, 21.0), indexing="ij")
    bump = np.exp(-(x * x + y * y) / 200)[..., None]
    succeeds("warp", save_scan("in.nii", bump, np.diag([1, 2, 1, 1])), "out.nii", "--rotate", 50)
    np.testing.assert_allclose(load_scan("out.nii")[0], bump, atol=0.01)


@pytest.mark.parametrize(
    ("shape", "options", "cause"),
    [
        ((4, 4), ("1,2",), "not an angle"),
        ((4, 4), ("inf",), "not an angle"),
        ((4,), ("90",), "2 or 3 axes"),
        ((4, 4), ("90", "--formula", "u,v"), "cannot be combined"),
    ],
)
def test_bad_rotations_are_refused(shape, options, cause):
    assert cause in fails("warp", saved("in.npy", noise(*shape)), "o.npy", "--rotate", *options)
