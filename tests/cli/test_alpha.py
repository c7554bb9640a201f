"""warp and resize weight colour by alpha."""

import numpy as np
import pytest
from command import assert_same, needs, noise, saved, succeeds, warns
from pictures import read_png, write_png
from scans import load_scan, save_scan
from scipy import ndimage

pytestmark = needs("PNG")


def on_png(command, texels, *options):
    layout = {"greyscale": texels.shape[2] == 2, "alpha": True, "bitdepth": 8 * texels.itemsize}
    succeeds(command, write_png("in.png", texels, **layout), "out.png", *options)
    return read_png("out.png")


def on_array(command, texels, *options):
    succeeds(command, saved("in.npy", texels), "out.npy", "--channels", *options)
    return np.load("out.npy")


def weighted(texels, filtered):
    """What `filtered`, a linear function of floats, gives with weighting."""
    values = texels.astype(float)
    straight, alpha = filtered(values), filtered(values[..., -1:])
    colours = filtered(values * values[..., -1:]) / np.maximum(alpha, 1e-30)
    colours[..., -1:] = alpha
    return np.where(alpha.round() > 0, colours, straight)


def assert_rounded(result, exact):
    assert np.abs(result - exact).max() <= 0.5 + 1e-6 * np.iinfo(result.dtype).max


@pytest.mark.parametrize("options", [(), ("--normalize",)])
@pytest.mark.parametrize("channels", [2, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_resize_weights_colour_except_where_nothing_shows(dtype, channels, options):
    texels = noise(6, 9, channels, dtype=dtype)
    texels[:3, :3, -1] = 0
    result = on_png("resize", texels, "--size", "3x2", "--filter", "area", *options)
    assert result.dtype == dtype
    assert_rounded(result, weighted(texels, lambda v: v.reshape(2, 3, 3, 3, -1).mean(axis=(1, 3))))


def test_a_warp_weights_colour_in_every_band():
    texels = noise(700, 600, 4)
    texels[..., 3] *= texels[..., 3] > 100
    result = on_png("warp", texels, "--affine", "1 0 0.25; 0 1 0.5")
    shift = (-0.5, -0.25, 0)
    assert_rounded(
        result, weighted(texels, lambda v: ndimage.shift(v, shift, order=1, mode="nearest"))
    )


@pytest.mark.parametrize("options", ["", "--srgb", "--antialias", "--filter catmull-rom"])
@pytest.mark.parametrize("channels", [2, 4])
def test_the_identity_keeps_every_colour_even_hidden_ones(options, channels):
    texels = noise(20, 30, channels)
    texels[:5, :, -1] = 0
    assert_same(on_png("warp", texels, *options.split()), texels)


@pytest.mark.parametrize(
    "line",
    [
        "resize --size 13x13 --filter lanczos",
        "resize --size 13x13 --srgb",
        "warp --rotate 30",
        "warp --rotate 30 --filter spline",
        "warp --size 7x7 --antialias",
    ],
)
def test_hidden_colour_leaves_no_fringe(line):
    texels = np.full((40, 40, 4), (0, 0, 255, 0), np.uint8)
    texels[11:29, 11:29] = (250, 240, 200, 255)
    command, *options = line.split()
    result = on_png(command, texels, *options)
    assert ((result[..., 3] > 0) & (result[..., 3] < 255)).any()
    assert (result[result[..., 3] > 0][:, :3] == (250, 240, 200)).all()


def test_an_opaque_picture_gets_no_fringe_from_a_clear_border():
    texels = np.full((20, 20, 4), 255, np.uint8)
    result = on_png("warp", texels, "--rotate", "20", "--address", "border")
    assert len(np.unique(result[..., 3])) > 2
    assert (result[result[..., 3] > 0][:, :3] == 255).all()


@pytest.mark.parametrize(("border", "edge"), [("200,0", [100, 30]), ("120", [110, 60])])
def test_the_border_is_weighted_too(border, edge):
    options = ("--size", "2x1", "--address", "border", "--border", border)
    assert_same(on_png("resize", np.uint8([[[100, 40]]]), *options)[0, 0], np.uint8(edge))


@pytest.mark.parametrize("command", ["warp", "resize"])
def test_straight_is_the_default_of_an_array_and_weighted_that_of_a_picture(command):
    texels, size = noise(20, 30, 4), ("--size", "11x7")
    straight, by_alpha = on_array(command, texels, *size), on_png(command, texels, *size)
    assert (straight != by_alpha).any()
    assert_same(on_png(command, texels, *size, "--alpha", "straight"), straight)
    assert_same(on_array(command, texels, *size, "--alpha", "weighted"), by_alpha)


def test_an_order_says_which_channel_is_alpha():
    texels, size = noise(8, 9, 4), ("--size", "5x4")
    options = (*size, "--order", "abgr", "--alpha", "weighted")
    assert_same(on_array("warp", texels[..., ::-1], *options), on_png("warp", texels, *size))


def test_each_layer_of_floats_is_weighted():
    texels = np.float32([[[[8, 0.5], [100, 0]]], [[[2, 0.25], [6, 0.75]]]])
    result = on_array("resize", texels, "--layers", "--size", "1x1", "--alpha", "weighted")
    assert_same(result, np.float32([[[[8, 0.25]]], [[[5, 0.5]]]]))


def test_weighting_with_no_alpha_warns():
    assert "no alpha" in warns("warp", saved("in.npy", noise(4, 5)), "o.npy", "--alpha", "weighted")


@needs("NIFTI")
def test_resample_weights_the_colours_of_a_scan():
    colours = noise(4, 5, 6, 4)
    scan = save_scan("in.nii", colours.view([(name, "u1") for name in "RGBA"])[..., 0].T, np.eye(4))

    def halved(values):
        return (values[:, :, ::2] + values[:, :, 1::2]) / 2

    expected = {"weighted": weighted(colours, halved), "straight": halved(colours.astype(float))}
    for alpha, exact in expected.items():
        succeeds("resample", scan, "out.nii", "--size", "3x5x4", "--alpha", alpha)
        assert_rounded(load_scan("out.nii")[0].T.view(np.uint8).reshape(exact.shape), exact)
