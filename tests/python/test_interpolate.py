"""anytex.interpolate against scipy.interpolate."""

import pickle

import numpy as np
import pytest
from anytex import interpolate
from hypothesis import given
from hypothesis import strategies as st
from scipy import interpolate as original
from support import assert_close, assert_same, assert_same_signature, noise

GRID = (np.array([0.0, 1, 3]), np.array([10.0, 8, 7, 2]))


@st.composite
def tables(draw):
    """Axes, values, and points that include knots and the ties between them."""
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    size = draw(st.lists(st.integers(2, 6), min_size=1, max_size=5))
    axes, columns = [], []
    for n in size:
        knots = draw(
            st.sampled_from(
                [
                    np.linspace(-1, 2, n),
                    np.cumsum(random.integers(1, 5, n)),
                    np.cumsum(random.random(n) + 0.1) + 1000,
                ]
            )
        )
        near = random.uniform(knots[0] - 0.5, knots[-1] + 0.5, 8)
        ties = (knots[1:] + knots[:-1]) / 2 if knots.dtype.kind == "i" else []
        columns.append(random.choice(np.concatenate([knots, near, ties]), (4, 10)))
        axes.append(knots[:: draw(st.sampled_from([1, -1]))])
    carried = draw(st.sampled_from([(), (), (3,), (2, 2)]))
    # SciPy leaves integers as they are if an axis falls, and then cannot fill with NaN.
    integers = ["uint8"] * all(knots[0] < knots[1] for knots in axes)
    dtype = draw(st.sampled_from(["float64", "float32", "complex128", *integers]))
    return axes, noise(*size, *carried, dtype=dtype), np.stack(columns, -1)


def both(*arguments, **settings):
    return (
        each.RegularGridInterpolator(*arguments, **settings) for each in (interpolate, original)
    )


def test_signatures_are_the_originals():
    assert_same_signature(interpolate.interpn, original.interpn)
    for name in "__init__", "__call__":
        assert_same_signature(
            *(getattr(each.RegularGridInterpolator, name) for each in (interpolate, original))
        )


@given(tables(), st.sampled_from(["linear", "nearest"]), st.sampled_from([np.nan, None, 2.5]))
def test_interpn(table, method, fill):
    got, expected = (each.interpn(*table, method, False, fill) for each in (interpolate, original))
    assert_close(got, expected, 1e-5 * max(np.nanmax(np.abs(expected), initial=0), 1))


@pytest.mark.parametrize("method", ["linear", "nearest"])
@pytest.mark.parametrize(
    "xi",
    [
        [1.5, 7.5],
        (1.5, 7.5),
        [[0, 2], [3, 10]],
        (np.array([[0.2], [2]]), np.array([3, 9.5])),
        np.float32([[1, 3]]),
        np.empty((0, 2)),
    ],
)
def test_every_form_of_points(xi, method):
    ours, theirs = both(GRID, noise(3, 4, dtype=float))
    assert_close(ours(xi, method), theirs(xi, method), 1e-12)


@pytest.mark.parametrize("method", ["linear", "nearest"])
def test_one_axis_and_an_axis_of_one_point(method):
    for axes, values, xi in [
        (GRID[:1], noise(3), [0.5, 2]),
        (([2.0], GRID[1]), noise(1, 4), [[2, 5], [2.1, 5]]),
    ]:
        ours, theirs = both(axes, values, method, False)
        assert_close(ours(xi), theirs(xi), 1e-6)


@pytest.mark.parametrize("fill", [np.nan, None, 3.0])
@pytest.mark.parametrize("method", ["linear", "nearest"])
def test_nan_points_give_nan(method, fill):
    ours, theirs = both(GRID, noise(3, 4), method, False, fill)
    assert_close(ours([[np.nan, 5], [1, 5]]), theirs([[np.nan, 5], [1, 5]]), 1e-6)


def test_the_grid_and_values_are_given_rising():
    ours, theirs = both(GRID, noise(3, 4))
    assert_same(ours.values, theirs.values)
    assert_same(ours.grid[1], theirs.grid[1])


def test_a_change_to_the_values_or_settings_shows():
    values = noise(3, 4, dtype=float)
    table = interpolate.RegularGridInterpolator(GRID, values, bounds_error=False)
    assert table([1, 8]) == values[1, 1]
    values[1, 1], table.fill_value = 5, -1.0
    assert table([[1, 8], [9, 9]]).tolist() == [5, -1]
    assert pickle.loads(pickle.dumps(table))([1, 8]) == 5


def test_nan_values_are_not_out_of_bounds():
    assert np.isnan(interpolate.interpn(GRID, np.full((3, 4), np.nan), [1, 5]))


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda m: m.interpn(GRID, noise(3, 4), [1, 10.001]), "out of bounds in dimension 1"),
        (lambda m: m.interpn(GRID, noise(3, 4), [np.nan, 5]), "out of bounds in dimension 0"),
        (lambda m: m.interpn(GRID, noise(3, 5), [1, 5]), "4 points and 5 values in dimension 1"),
        (lambda m: m.interpn(([0, 2, 1],), noise(3), [1]), "ascending or descending"),
        (lambda m: m.interpn(GRID, noise(3, 4), [[1, 2, 3]]), "dimension 3"),
        (lambda m: m.RegularGridInterpolator(GRID, noise(3, 4), "best"), "not defined"),
    ],
)
def test_errors_are_the_originals(call, says):
    for module in original, interpolate:
        with pytest.raises(ValueError, match=says):
            call(module)


def test_a_spline_is_named_as_not_implemented():
    with pytest.raises(NotImplementedError, match="'cubic'"):
        interpolate.interpn(GRID, noise(3, 4), [1, 5], "cubic")


def test_a_fill_value_that_changes_in_place_is_seen():
    fill = np.array(1.0)
    table = interpolate.RegularGridInterpolator(
        ([0, 1],), np.zeros(2), bounds_error=False, fill_value=fill
    )
    assert table([5]) == 1
    fill[...] = 2
    assert table([5]) == 2
