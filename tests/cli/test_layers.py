"""--layers, in warp, resize and sample."""

import numpy as np
import pytest
from command import assert_same, fails, noise, ramp, sample, saved, succeeds, warp, written

STACK = noise(3, 4, 5, dtype="f4")


def each_layer(*options):
    """The stack, warped one layer at a time with that layer's options."""
    return np.stack([warp(layer, *words) for layer, words in zip(STACK, options, strict=True)])


@pytest.mark.parametrize(
    "options",
    [
        ("--size", "7x3"),
        ("--size", "2x2", "--antialias"),
        ("--affine", "1 0 0.5; 0.25 1 0", "--address", "wrap,mirror", "--filter", "spline"),
        ("--formula", "v, u*u"),
    ],
)
def test_one_map_serves_every_layer(options):
    assert_same(warp(STACK, "--layers", *options), each_layer(*[options] * 3))


@pytest.mark.parametrize(
    ("option", "pattern"),
    [("--affine", "1 0 {0}; 0 1 0.5"), ("--perspective", "1 0 {0}; 0 1 0; 0.{0} 0 1")],
)
def test_each_layer_may_have_a_matrix(option, pattern):
    matrices = [pattern.format(layer) for layer in range(3)]
    expected = each_layer(*[(option, matrix) for matrix in matrices])
    assert_same(warp(STACK, "--layers", option, "; ".join(matrices)), expected)


def test_a_long_stack_takes_as_many_matrices():
    shifts = np.arange(200) % 5
    result = warp(
        ramp(200, 5), "--layers", "--size=1", "--affine", " ".join(f"1 {s}" for s in shifts)
    )
    assert_same(result[:, 0], np.float32(10 * np.arange(200) + shifts))


@pytest.mark.parametrize("option", ["--field", "--displacement"])
def test_a_field_is_shared_or_has_layers(option):
    fields = 3 * noise(3, 2, 6, 2, dtype="f4")
    each = [(option, saved(f"field{i}.npy", field)) for i, field in enumerate(fields)]
    assert_same(warp(STACK, "--layers", option, saved("all.npy", fields)), each_layer(*each))
    assert_same(warp(STACK, "--layers", *each[1]), each_layer(*[each[1]] * 3))


@pytest.mark.parametrize("size", [("--scale", "0.5"), ("--size", "3x2")])
def test_resize_keeps_the_layers_apart(size):
    texels = noise(5, 4, 6, 2)
    options = ("--layers", "--channels", "--filter", "area", "--type", "f32")
    succeeds("resize", saved("in.npy", texels), "out.npy", *size, *options)
    means = texels.reshape(5, 2, 2, 3, 2, 2).mean(axis=(2, 4), dtype=np.float32)
    assert_same(np.load("out.npy"), means)


def test_a_point_s_layer_is_rounded_and_clamped():
    points = [[1.5, 2, layer] for layer in (0.4, 0.6, 1.5, 9, -3)]
    assert_same(sample(ramp(3, 4, 5), points, "--layers"), np.float32([0, 100, 200, 200, 0]) + 21.5)


def test_slopes_and_steps_leave_out_the_layer():
    result = sample(ramp(3, 4, 5), [[3, 1, 2]], "--layers", "--step", "2,0.5", "--gradient")
    assert_same(result, np.float32([[221.5, 0.5, 20]]))


@pytest.mark.parametrize(
    ("shape", "text", "value"),
    [
        ((3, 4, 5), "1,3,2\n", 231),
        ((3, 4, 5), "layer,y,x\n2,3,1\n", 231),
        ((3, 4, 5), "# layer,y,x\n2,3,1\n", 231),
        ((2, 3, 4, 5), "Layer,z,y,x\n1,2,3,4\n", 1234),
    ],
)
def test_a_csv_header_may_name_the_layer(shape, text, value):
    words = ["sample", saved("in.npy", ramp(*shape)), written("points.csv", text), "--layers"]
    assert succeeds(*words) == f"{value}\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("warp row.npy out.npy", "--layers needs an axis for the layers and 1 to 3 more"),
        ("warp table.npy out.npy", "the input is 5-D"),
        ("warp in.npy out.npy --size 5x4x3", "the input is 3 layers, each 2-D (5x4"),
        ("resize in.npy out.npy --scale 1,1,2", "--scale has 3 factors"),
        ("warp in.npy out.npy --affine 1,0,0,0,1,0,1,0,0,0,1,0", "once or for each layer"),
        ("warp in.npy out.npy --field field.npy", "the field has 2 layers and the input has 3"),
        ("sample in.npy points.npy", "shape (n, 3), as a point ends with its layer"),
        ("sample in.npy points.csv", "needs 3, as a point ends with its layer"),
    ],
)
def test_bad_shapes_are_named(line, cause):
    saved("in.npy", STACK)
    saved("row.npy", noise(4))
    saved("table.npy", noise(2, 2, 2, 2, 2))
    saved("field.npy", np.zeros((2, 4, 5, 2)))
    saved("points.npy", np.zeros((1, 2)))
    written("points.csv", "1,2\n")
    assert cause in fails(*line.split(), "--layers")
