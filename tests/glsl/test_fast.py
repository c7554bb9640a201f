"""Under `fast`, GLSL uses the hardware's filter where it can, and stays within its bound."""

import itertools

import numpy as np
import pytest
from judge import MODES, Case, assert_agree, check_fetch, check_full, noise
from test_full import COORDS, SHAPES, TYPES, pairs, settings_of

FILTERS = ["linear", "bspline3", "spline3"]


def smooth(shape, dtype="float32"):
    """Neighbours differ by little, so the bound is small beside the range of the texels."""
    waves = sum(np.sin(0.4 * index + a) for a, index in enumerate(np.indices(shape))) / len(shape)
    if np.dtype(dtype).kind == "f":
        return waves.astype(dtype)
    return np.interp(waves, [-1, 1], [np.iinfo(dtype).min, np.iinfo(dtype).max]).astype(dtype)


def cells_of(case, points):
    """Less whole periods, as float64 could not tell a huge cell from its neighbours."""
    origin, step = case.units
    places = points[:, : case.rank]
    if "step" in case.settings:  # a grid's index is rounded to float32 before it is split
        high = np.float32(origin)
        places, origin, step = (places - high - np.float32(origin - high)) / np.float32(step), 0, 1
    repeats = [mode.startswith(("wrap", "mirror")) for mode in case.per_axis("address", "clamp")]
    periods = 2.0 * case.size * np.maximum(case.size - 1, 1)
    return np.floor((np.where(repeats, np.fmod(places, periods), places) - origin) / step)


def spread_around(case, points):
    """Of the taps and those next to them: texels, coefficients or the border."""
    cells = cells_of(case, points)
    modes = [mode.replace("extrapolate", "clamp") for mode in case.per_axis("address", "clamp")]
    taps = case.texture
    if case.settings.get("filter") == "spline":
        taps = Case(taps.prefilter(), {"border": case.settings["border"]}, case.layered).texture
    taps = taps.with_sampler(
        filter="nearest", coords="index", address=modes[::-1], precision="full"
    )
    reach = 1 if case.settings.get("filter", "linear") == "linear" else 2
    around = [
        taps.sample(np.column_stack([cells + offset, points[:, case.rank :]]), dtype="float64")
        for offset in itertools.product(range(-reach, reach + 2), repeat=case.rank)
    ]
    return np.pad(np.ptp(around, axis=0), [(0, 0), (0, 4 - around[0].shape[1])])


def step_of_type(case):
    dtype, format = case.texels.dtype, case.settings.get("format")
    if dtype.kind == "f":
        return np.finfo(dtype).eps * case.largest_tap()
    if format == "srgb8":  # the last, which is the largest
        return 1 - ((254 / 255 + 0.055) / 1.055) ** 2.4
    return 1 / np.iinfo(dtype).max if case.settings.get("normalize") else 1


def check_fast(target, case):
    assert case.texture.glsl_info().hardware_filter
    points = case.points(tame=True)
    expected = case.expected(points, case.texture.with_sampler(precision="full"))[:1]
    bound = spread_around(case, points) / 64 + step_of_type(case)
    if case.settings.get("filter", "linear") != "linear" or not target[0].fuses:
        bound += case.bounds(points)[0]
    assert_agree(case.run(target, points, [f"field(p.{case.numbers})"]), expected, bound, points)


@pytest.mark.parametrize(("filter", "address"), pairs(FILTERS, MODES))
def test_each_filter_under_each_mode(target, filter, address):
    coords = list(COORDS)[(FILTERS.index(filter) + MODES.index(address)) % len(COORDS)]
    settings = settings_of(filter, address, coords, precision="fast")
    for shape in (23, 30, 1), (1, 2, 1):
        check_fast(target, Case(smooth(shape), settings))


@pytest.mark.parametrize("coords", ["index", "normalized"])
@pytest.mark.parametrize("filter", FILTERS[:2])
@pytest.mark.parametrize(("rank", "layered"), [(1, False), (1, True), (2, True), (3, False)])
def test_each_rank_with_a_mode_for_each_axis(target, rank, layered, filter, coords):
    settings = settings_of(filter, ["wrap", "clamp", "mirror"][:rank], coords, precision="fast")
    check_fast(target, Case(smooth((*[3] * layered, *SHAPES[rank], 2)), settings, layered))


@pytest.mark.parametrize("type", [each for each in TYPES if each[0] != "i"])
def test_each_type(target, type):
    dtype, settings = TYPES[type]
    check_fast(target, Case(smooth((16, 19, 3), dtype), settings | {"precision": "fast"}))


@pytest.mark.parametrize("type", ["f32", "u8", "u16", "snorm8"])
def test_a_fetch_is_exact(target, type):
    dtype, settings = TYPES[type]
    settings = settings | {"precision": "fast", "address": "mirror"}
    check_fetch(target, Case(noise((7, 12, 2), dtype), settings))


def test_a_gradient_is_that_of_full(target):
    case = Case(noise((7, 12, 1), "uint8"), {"precision": "fast"})
    points = case.points()
    statements = "mat2x4 slopes; vec4 value = field_gradient(p.xy, slopes);"
    got = case.run(target, points, ["value", "slopes[0]", "slopes[1]"], statements)
    assert_agree(got, case.expected(points), 0 if target[0].fuses else case.bounds(points), points)


@pytest.mark.parametrize(
    ("shape", "dtype", "settings", "layered", "slices"),
    [
        ((7, 12, 1), "float32", {"filter": "catmull-rom"}, False, False),
        ((7, 12, 1), "int16", {}, False, False),
        ((6, 5, 9, 1), "float32", {}, False, True),
        ((2, 6, 5, 9, 1), "float32", {}, True, False),
    ],
)
def test_what_the_hardware_cannot_filter_runs_as_full(
    target, shape, dtype, settings, layered, slices
):
    case = Case(noise(shape, dtype), settings | {"precision": "fast"}, layered, slices)
    assert not case.upload()[1].hardware_filter
    check_full(target, case, gradient=False)


@pytest.mark.parametrize("dtype", ["uint32", "int32"])
def test_long_integers_are_blended_as_floats(target, dtype):
    case = Case(noise((7, 12, 1), dtype), {"precision": "fast"})
    points = case.points(tame=True)
    got = case.run(target, points, ["field(p.xy)"])
    assert_agree(got, case.expected(points)[:1], case.bounds(points)[0], points)
