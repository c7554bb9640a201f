"""Cubic filters, grid coordinates, knots, tables of many axes, and slopes."""

import numpy as np
import pytest
from command import assert_same, fails, noise, ramp, run, sample, saved, succeeds, warp, written

SPIKE = np.float32([0, 0, 6, 0, 0])
ROW = np.float32([2, 4, 10])


def refusal(texels, *options):
    points = saved("points.npy", np.zeros((1, texels.ndim)))
    return fails("sample", saved("in.npy", texels), points, *options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--filter bspline", [4, 2.875]),
        ("--filter catmull-rom", [6, 3.375]),
        ("--filter keys", [6, 3.375]),
        ("--filter keys --keys-a -0.75", [6, 3.5625]),
        ("--keys-a -0.75", [6, 3.5625]),
        ("--keys-a 0", [6, 3]),
    ],
)
def test_each_cubic_filter(options, expected):
    np.testing.assert_allclose(sample(SPIKE, [2, 2.5], *options.split()), expected, 4e-6)


def test_spline_passes_through_the_texels_and_follows_a_wave():
    wave, between = np.sin(np.arange(32) * np.pi / 16), np.arange(32) + 0.5
    options = ["--filter", "spline", "--address", "wrap"]
    np.testing.assert_allclose(sample(wave, np.arange(32), *options), wave, 0, 1e-14)
    np.testing.assert_allclose(
        sample(wave, between, *options), np.sin(between * np.pi / 16), 0, 4e-6
    )


def test_warp_takes_a_cubic_filter():
    assert warp(SPIKE, "--affine", "1 0.5", "--keys-a=-0.75")[2] == 3.5625


def test_extrapolate_continues_the_edge_cells():
    assert sample(ROW, [-3, 4.5], "--address", "extrapolate").tolist() == [-4, 25]


@pytest.mark.parametrize(
    ("options", "point"),
    [
        ("--coords grid", [1.5, 2]),
        ("--origin 10", [11.5, 12]),
        ("--step 2,-0.5", [3, -1]),
        ("--coords grid --origin -1,7 --step 2", [2, 11]),
    ],
)
def test_origin_and_step_are_for_all_axes_or_for_each(options, point):
    assert sample(ramp(3, 4), [point], *options.split()).tolist() == [21.5]


@pytest.mark.parametrize("shift", [("--affine", "1 2"), ("--formula", "100 + 4*x + 2")])
def test_a_map_works_in_grid_units(shift):
    assert warp(ROW, "--origin", 100, "--step", 4, *shift).tolist() == [3, 7, 10]


@pytest.mark.parametrize(
    "text",
    [
        "-1\n0.5\n8.5\n",
        "-1,0.5,8.5",
        "-1, 0.5, 8.5,\r\n",
        "  -1   0.5\t8.5\n",
        "-1;0,5;8,5\n",
        '-1\n"0,5"\n"8,5"\n',
        "\ufeffWind tunnel\n\nMach\n-1\n0.5\n\n# the last\n8.5\n",
        "Mach,-1,0.5,8.5\n",
        "Mach,note\n-1,checked\n0.5,\n8.5,from the wind tunnel\n",
        ",Mach\n0,-1\n1,0.5\n2,8.5\n",
        ",0\n0,-1\n1,0.5\n2,8.5\n",
        '"","x"\n"1",-1\n"2",0.5\n"3",8.5\n',
        "[-1, 0.5, 8.5]\n",
        "[-1.   0.5  8.5]\n",
        "[ -1.   0.5  8.5 ]\n",
        ",Mach\n,-1\n,0.5\n,8.5\n",
        "-1\n0.5\n8.5\n".encode("utf-16"),
    ],
)
def test_knots_as_people_type_them(text):
    assert sample(ROW, [-0.25, 4.5], "--knots", written("k.csv", text)).tolist() == [3, 7]


@pytest.mark.parametrize("shape", [(3,), (3, 1), (1, 3)])
@pytest.mark.parametrize("dtype", ["f4", ">f8", "i8"])
def test_falling_knots_from_npy(shape, dtype):
    knots = saved("k.npy", np.array([9, 7, -1], dtype).reshape(shape))
    assert sample(ROW, [8, 3], "--knots", knots).tolist() == [3, 7]


def test_one_axis_has_knots_and_another_a_step():
    knots = f"-,{written('y.txt', '1 2 10')}"
    values = sample(ramp(3, 4), [[3, 6]], "--knots", knots, "--step", 2, "--gradient")
    assert values.tolist() == [[16.5, 0.5, 1.25]]


def test_one_knot_file_serves_every_axis():
    assert sample(ramp(3, 3), [[1.5, 6]], "--knots", written("k", "1 2 10")).tolist() == [15.5]


def test_a_step_that_nothing_reads_is_warned_of():
    words = [saved("in.npy", ROW), written("p.csv", "2"), "--knots", written("k", "1 2 3")]
    result = run("sample", *words, "--step", 2)
    assert (result.returncode, result.stdout) == (0, "4\n")
    assert "--step has no effect" in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\n2\n", "k.csv: the file has 2 knots and axis 0 has 3"),
        ("1 2 3 4", "has 4 knots"),
        ("Mach\n", "has 0 knots"),
        ("1\n2x\n3\n", "k.csv:2: '2x'"),
        ("1\n2\nthree\n", "k.csv:3: 'three'"),
        ("1,,2,3", "column 2 is empty"),
        ("0,5\n1,5\n2,5\n", "k.csv:2: the numbers fill several rows and several columns"),
        ("1 2\n3\n", "several rows"),
        ("1 3 2", "k.csv: --knots for x at index 2 is 2, after 3"),
        ("1 2 2", "knots"),
        ("1 2 inf", "knots"),
        ("1 nan 3", "knots"),
    ],
)
def test_bad_knots_are_refused(text, cause):
    assert cause in refusal(ROW, "--knots", written("k.csv", text))


def test_a_combination_that_is_not_implemented_exits_with_1():
    words = [saved("in.npy", ROW), written("p.csv", "2"), "--knots", written("k", "1 2 4")]
    assert "catmull-rom" in fails("sample", *words, "--filter", "catmull-rom", status=1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--knots k,k,k", "--knots has 3 files"),
        ("--knots k,", "empty name"),
        ("--knots absent", "absent"),
        ("--knots in.npy", "not one row or one column"),
        ("--knots k --filter bspline", "bspline"),
        ("--knots k --address wrap", "wrap"),
        ("--knots k --coords index", "leave out --coords index"),
        ("--origin 1 --coords texel", "leave out --coords texel"),
        ("--origin 1,2,3", "--origin has 3 numbers"),
        ("--origin nan", "finite"),
        ("--step 1,0", "other than 0"),
        ("--keys-a -0.5 --filter spline", "leave out --filter spline"),
        ("--keys-a -0,75", "not one finite number"),
        ("--filter area", "only for resizing"),
        ("--gradient --type u8", "f32 or f64"),
    ],
)
def test_settings_that_do_not_fit_are_refused(options, cause):
    written("k", "1 2 3")
    assert cause in refusal(ramp(3, 3), *options.split())


def test_spline_refuses_a_nan_texel():
    assert "finite" in refusal(np.float32([1, np.nan]), "--filter", "spline")


@pytest.mark.parametrize("rank", range(4, 9))
def test_a_table_gives_all_its_outputs_and_their_slopes(rank):
    plane = ramp(*[2] * (rank - 1), 3, dtype=float)
    point, slopes = np.arange(1, rank + 1) / 8, 10.0 ** np.arange(rank)
    value = point @ slopes
    assert sample(plane, [point]).tolist() == [value]
    rows = sample(np.stack([plane, -2 * plane], -1), [point], "--channels", "--gradient")
    assert_same(rows, np.array([[value, -2 * value, *slopes, *(-2 * slopes)]]))


def test_nine_axes_suggest_channels():
    assert "--channels" in refusal(np.zeros((1,) * 9))


def test_a_table_is_warped_by_a_perspective_or_a_displacement():
    table = noise(2, 3, 4, 5)
    shifted = table[..., [1, 2, 3, 4, 4]]
    matrix = " ".join(map(str, (2 * (np.eye(5) + np.eye(5, k=4))).ravel()))
    assert_same(warp(table, "--perspective", matrix), shifted)
    field = saved("field.npy", np.zeros((*table.shape, 4), np.float32) + np.float32([1, 0, 0, 0]))
    assert_same(warp(table, "--displacement", field), shifted)


def test_a_table_is_warped_by_a_matrix_and_not_by_a_formula():
    table = noise(2, 3, 4, 5)
    swap = "0 1 0 0 0; 1 0 0 0 0; 0 0 1 0 0; 0 0 0 1 0"
    assert_same(warp(table, "--size", "4x5x3x2", "--affine", swap), table.swapaxes(2, 3))
    assert "use a matrix" in fails("warp", "in.npy", "out.npy", "--formula", "u, v, w, u")


@pytest.mark.parametrize("heading", ["mach,alpha,beta,height", "x,y,z,t", "# x y z t"])
def test_a_table_s_columns_are_read_in_order(heading):
    points = written("p.csv", f"{heading}\n1,0,1,1\n")
    assert succeeds("sample", saved("in.npy", ramp(2, 2, 2, 2)), points) == "1101\n"


@pytest.mark.parametrize("heading", ["t,z,y,x", "# t,z,y,x"])
def test_a_heading_cannot_reorder_a_table(heading):
    points = written("p.csv", f"{heading}\n1,0,1,1\n")
    assert "read in order" in fails("sample", saved("in.npy", ramp(2, 2, 2, 2)), points)


def test_slopes_are_printed_after_the_value():
    words = [saved("in.npy", ramp(3, 4)), written("p.csv", "0.5,1\n-2,1.5"), "--gradient"]
    assert succeeds("sample", *words) == "10.5,1,10\n15,0,10\n"


def test_no_points_give_no_slopes():
    assert sample(ramp(3, 4), np.zeros((0, 2)), "--gradient").shape == (0, 3)
