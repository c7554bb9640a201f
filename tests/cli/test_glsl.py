"""anytex glsl. tests/glsl runs the source."""

import numpy as np
import pytest
from command import fails, noise, run, saved, succeeds, warns, written


@pytest.fixture
def volume():
    return saved("volume.npy", noise(6, 7, 8, dtype="f4"))


def test_the_file_gives_the_type_the_axes_and_the_channels(volume):
    assert "\nuniform highp sampler3D field_texels;" in succeeds("glsl", volume)
    assert "sampler2DArray field_texels" in succeeds("glsl", volume, "--layers")
    assert "sampler2DArray field_texels" in succeeds("glsl", volume, "--slices")
    picture = saved("rgb.npy", noise(6, 8, 3))
    assert "usampler2D field_texels" in succeeds("glsl", picture, "--channels")
    assert "GL_RGBA8, GL_NEAREST" in succeeds("glsl", picture, "--channels", "--normalize")
    raw = written("scan.raw", bytes(2 * 4 * 5))
    assert "GL_R16I" in succeeds("glsl", raw, "--raw", "4x5:i16")


def test_the_options_reach_the_source(volume):
    options = "--name wind --binding 3 --set 1 --filter keys,linear,nearest --keys-a -0.625"
    more = "--address wrap,border,mirror --border 12.5 --origin 7.25 --step 0.125"
    source = succeeds("glsl", volume, *options.split(), *more.split())
    assert "layout(set = 1, binding = 3) uniform highp sampler3D wind_texels;" in source
    assert "x = wind_keys_wrap(wind_index(p.x, vec2(7.25, 0.0), 0.125, 8.0)" in source
    assert "y = wind_linear_border(" in source and "z = wind_nearest_mirror(" in source
    assert "-0.625" in source and "vec4(12.5)" in source
    assert "GL_LINEAR, GL_REPEAT" in succeeds("glsl", volume, "--precision=fast", "--address=wrap")


def test_a_spline_s_coefficients_give_back_the_texels():
    texels = noise(7, 8, 2, dtype="u2")
    options = "--channels", "--filter", "spline,linear", "--address", "wrap,extrapolate"
    source = succeeds("glsl", saved("in.npy", texels), *options, "--coefficients", "out.npy")
    assert "GL_RG32F coefficients" in source
    found = np.load("out.npy")
    assert found.dtype == np.float32
    blended = (np.roll(found, 1, 1) + 4 * found + np.roll(found, -1, 1)) / 6
    assert np.allclose(blended, texels, rtol=0, atol=0.1)


def test_a_spline_with_no_coefficients_gets_a_warning(volume):
    assert "--coefficients writes them" in warns("glsl", volume, "--filter", "spline")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--name 2d", "'2d', which is not an identifier"),
        ("--name texture", "one of GLSL's own functions"),
        ("--binding -1", "--binding: '-1' is not allowed"),
        ("--binding 1.5", "--binding: '1.5' is not allowed"),
        ("--set 1", "--set needs --binding"),
        ("--layers --slices", "slices is for a volume"),
        ("--filter pchip", "pchip, which GLSL lacks"),
        ("--missing skip", "skips missing texels"),
        ("--filter spline --step 2", "use the ends address"),
        ("--channels", "8 channels"),
        ("--coefficients out.npy", "is for the filter spline"),
        ("--filter spline --coefficients -", "name a file"),
        ("--filter spline --coefficients volume.npy", "volume.npy"),
    ],
)
def test_a_refusal_names_its_cause(volume, options, message):
    assert message in fails("glsl", volume, *options.split())


def test_a_fourth_axis_may_be_the_channels():
    assert "add --channels" in fails("glsl", saved("in.npy", noise(5, 6, 7, 8, dtype="f4")))


def test_a_texel_that_the_prefilter_refuses_leaves_no_source():
    name = saved("in.npy", np.float32([1, np.inf, 2]))
    result = run("glsl", name, "--filter", "spline", "--coefficients", "out.npy")
    assert (result.returncode, result.stdout) == (1, "")
