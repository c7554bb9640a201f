"""Under `full`, GLSL has the batch calls' bits if the driver fuses fma, and else their bound."""

import itertools

import numpy as np
import pytest
from judge import MODES, Case, assert_agree, check_fetch, check_full, evaluate, noise

FILTERS = {
    "nearest": {"filter": "nearest"},
    "linear": {"filter": "linear"},
    "catmull-rom": {"filter": "catmull-rom"},
    "keys": {"filter": "keys", "keys_a": -0.75},
    "lanczos3": {"filter": "lanczos"},
    "lanczos4": {"filter": "lanczos", "lobes": 4},
    **{
        f"{name}{degree}": {"filter": name, "degree": degree}
        for name in ("bspline", "spline")
        for degree in (2, 3, 4, 5)
    },
}
COORDS = {
    "index": {},
    "texel": {"coords": "texel"},
    "normalized": {"coords": "normalized"},
    "grid": {"origin": 100.3, "step": -0.37},
}
TYPES = {
    "f32": ("float32", {}),
    "f16": ("float16", {}),
    **{f"{kind[0]}{bits}": (f"{kind}{bits}", {}) for kind in ("uint", "int") for bits in (8, 16)},
    **{
        f"{name}{bits}": (f"{kind}{bits}", {"normalize": True})
        for name, kind in (("unorm", "uint"), ("snorm", "int"))
        for bits in (8, 16)
    },
    "srgb8": ("uint8", {"format": "srgb8"}),
}
PACKED = {
    "unorm565": "uint16",
    "unorm555": "uint16",
    "unorm101010": "uint32",
    "unorm1010102": "uint32",
    "unorm2101010": "uint32",
}
SHAPES = {1: (11,), 2: (7, 12), 3: (6, 5, 9)}


def settings_of(filter, address, coords="index", **more):
    settings = FILTERS[filter] | COORDS[coords] | {"address": address, "border": 0.3} | more
    has_ends = settings["filter"] == "spline" and coords == "grid"
    return settings | {"ends": "address"} if has_ends else settings


def pairs(filters, modes):
    """A spline that extrapolates is a table, which GLSL refuses."""
    return [
        (filter, mode)
        for filter, mode in itertools.product(filters, modes)
        if not (filter.startswith("spline") and mode == "extrapolate")
    ]


@pytest.mark.parametrize(("filter", "address"), pairs(FILTERS, MODES))
def test_each_filter_under_each_mode(target, filter, address):
    """One source serves every size, so the driver compiles it once."""
    coords = list(COORDS)[(list(FILTERS).index(filter) + MODES.index(address)) % len(COORDS)]
    cases = [Case(noise((n, 1)), settings_of(filter, address, coords)) for n in (1, 2, 3, 4, 13)]
    assert len({case.source() for case in cases}) == 1
    for case in cases:
        check_full(target, case)


@pytest.mark.parametrize("coords", COORDS)
@pytest.mark.parametrize("address", MODES)
def test_linear_in_each_kind_of_coordinates(target, address, coords):
    for shape in (7, 12, 1), (1, 2, 1), (3, 4099, 1):
        check_full(target, Case(noise(shape), settings_of("linear", address, coords)))


@pytest.mark.parametrize("layered", [False, True])
@pytest.mark.parametrize("filter", ["nearest", "linear", "keys", "spline3", "lanczos3"])
@pytest.mark.parametrize("rank", SHAPES)
def test_each_rank_with_a_mode_for_each_axis(target, rank, filter, layered):
    modes = [["border", "wrap", "mirror-101"], ["fill", "clamp", "mirror"]][layered][:rank]
    texels = noise((*[3] * layered, *SHAPES[rank], 1 if rank == 3 else 2))
    check_full(target, Case(texels, settings_of(filter, modes, "texel"), layered))


@pytest.mark.parametrize("layered", [False, True])
@pytest.mark.parametrize(
    ("shape", "slices"), [((7, 12), False), ((6, 5, 9), True), ((1, 2, 1), True)]
)
@pytest.mark.parametrize("coords", ["index", "normalized", "grid"])
def test_gathers(target, shape, slices, layered, coords):
    modes = ["clamp", "clamp", "clamp" if coords == "index" else "wrap"][-len(shape) :]
    texels = noise((*[3] * layered, *shape, 1))
    case = Case(texels, settings_of("linear", modes, coords), layered, slices)
    assert "textureGather" in case.source()
    check_full(target, case, gradient=False)


@pytest.mark.parametrize(
    "settings",
    [
        {"filter": ["nearest", "spline", "linear"], "address": ["border", "clamp", "extrapolate"]},
        {"filter": ["lanczos", "nearest", "bspline"], "address": ["wrap", "fill", "crop"]},
        {"filter": ["linear", "keys", "nearest"], "address": ["mirror", "border", "wrap-101"]},
        {"filter": "spline", "degree": [2, 5, 3], "address": ["border", "fill", "border"]},
    ],
)
def test_a_filter_for_each_axis(target, settings):
    check_full(target, Case(noise((*SHAPES[3], 1)), settings | {"border": -2}))


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("type", TYPES)
def test_each_type(target, type, channels):
    dtype, settings = TYPES[type]
    border = [0.5, -1, 0.25, 2][:channels]
    settings = settings | {"address": "border", "border": border}
    check_full(target, Case(noise((16, 19, channels), dtype), settings), gradient=False)


@pytest.mark.parametrize("type", ["unorm8", "snorm8", "srgb8", "unorm16", "snorm16"])
def test_every_code_has_its_value(driver, type):
    dtype, settings = TYPES[type]
    codes = np.arange(2**16).astype(dtype).reshape(16, 4096, 1)
    case = Case(codes if codes.itemsize > 1 else codes.repeat(4, -1), settings)
    columns = np.arange(4096, dtype=np.float32)[:, None]
    got = case.run((driver, "comp"), columns, [f"field_fetch(ivec2(p.x, {y}))" for y in range(16)])
    expected = [case.expected(np.insert(columns, 1, y, 1))[0] for y in range(16)]
    assert_agree(got, np.array(expected), 0 if driver.fuses else 1e-6, columns)


@pytest.mark.parametrize("format", PACKED)
def test_packed_types(target, format):
    texels = noise((64, 64, 1), PACKED[format])
    check_full(target, Case(texels, {"format": format, "filter": "nearest"}), gradient=False)
    check_full(target, Case(texels, {"format": format}), gradient=False)


def test_bf16(target):
    bits = (noise((7, 12, 2)).view(np.uint32) >> 16).astype(np.uint16)
    check_full(target, Case(bits, {"format": "bf16"}))


@pytest.mark.parametrize("dtype", ["uint32", "int32"])
def test_nearest_of_long_integers(target, dtype):
    check_full(target, Case(noise((7, 12, 2), dtype), {"filter": "nearest", "address": "wrap"}))


@pytest.mark.parametrize(
    ("order", "channels"),
    [("a", 1), ("luminance", 1), ("ra", 2), ("bgr", 3), ("argb", 4), ("bgrx", 4)],
)
def test_channel_orders(target, order, channels):
    settings = {"order": order, "address": "border", "border": [1, 2, 3, 4]}
    check_full(target, Case(noise((7, 12, channels), "uint8"), settings))


@pytest.mark.parametrize("filter", ["linear", "catmull-rom", "bspline2", "lanczos3"])
@pytest.mark.parametrize("address", ["clamp", "border"])
def test_texels_that_are_not_finite_matter_only_with_some_weight(target, filter, address):
    """At a centre, rounding decides whether Lanczos's slope gives that texel a weight of 0."""
    texels = noise((17, 22, 1))
    texels.flat[::37], texels.flat[5::71], texels.flat[9::83] = np.nan, np.inf, -np.inf
    case = Case(texels, settings_of(filter, address, border=np.nan))
    check_full(target, case, gradient=target[0].fuses or filter != "lanczos3")


@pytest.mark.parametrize("border", [np.nan, np.inf])
@pytest.mark.parametrize("filter", ["spline3", "spline5"])
def test_a_spline_beside_a_border_that_is_not_finite(target, filter, border):
    """Far out, the border's weight in a slope is only rounding, even in its sign."""
    case = Case(noise((9, 2)), settings_of(filter, "border", border=[border, 1]))
    check_full(target, case, gradient=target[0].fuses)


def test_a_spline_of_texels_with_an_order(target):
    settings = settings_of("spline3", "border", order="bgr", border=[1, 2, 3, 4])
    check_full(target, Case(noise((9, 3), "uint8"), settings))


def test_source_that_was_made_compact(driver):
    settings = settings_of("spline5", ["border", "wrap-101"], "normalized")
    case = Case(noise((7, 12, 1)), settings | {"degree": [4, 5]})
    assert "  " not in case.source()
    check_full((driver, "frag"), case)


def test_a_cubic_stops_at_the_largest_float(target):
    texels = np.float32([0, 1, 1, 0, -1, -1, 1, 1, 1, 1])[:, None] * np.finfo(np.float32).max
    check_full(target, Case(texels, {"filter": "catmull-rom"}), gradient=False)


@pytest.mark.parametrize("address", ["clamp", "wrap", "mirror", "mirror-101", "fill", "wrap-101"])
@pytest.mark.parametrize("ties", ["down", "even", "folded-up", "folded-even", "grid-sample"])
def test_ties(target, ties, address):
    grid = {"origin": [-1, -1 + 1 / 8], "step": [2 / 4, 2 / 8]} if ties == "grid-sample" else {}
    case = Case(noise((5, 8, 1)), settings_of("nearest", address, ties=ties, **grid))
    check_full(target, case, gradient=False)


@pytest.mark.parametrize("address", MODES)
def test_flat_ends_and_nan_outside(target, address):
    settings = settings_of("linear", address, flat_ends=True, nan_is_outside=True)
    check_full(target, Case(noise((2, 6, 1)), settings))


def test_an_origin_keeps_its_digits_far_from_zero(target):
    check_full(target, Case(noise((40, 1)), {"origin": 1e6 + 0.01, "step": 0.3}))


@pytest.mark.parametrize("address", MODES)
@pytest.mark.parametrize(("rank", "layered"), [(1, False), (2, True), (3, False), (3, True)])
def test_a_fetch_follows_the_address_modes(target, address, rank, layered):
    texels = noise((*[3] * layered, *SHAPES[rank], 3))
    check_fetch(target, Case(texels, settings_of("keys", address, "normalized"), layered))


@pytest.mark.parametrize("stage", ["comp", "frag"])
def test_several_textures_share_a_shader(driver, stage):
    cases = {
        "size": Case(noise((7, 12, 4), "uint8"), {"normalize": True, "filter": "catmull-rom"}),
        "x": Case(noise((7, 12, 1)), {"address": "wrap"}),
        "x2": Case(noise((5, 3, 2), "int16"), {"filter": "catmull-rom", "address": "mirror"}),
    }
    source = "".join(case.source(name, n) for n, (name, case) in enumerate(cases.items()))
    points, uploads = cases["x"].points(), [case.upload() for case in cases.values()]
    got = evaluate((driver, stage), source, uploads, points, [f"{name}(p.xy)" for name in cases])
    expected = np.array([case.expected(points)[0] for case in cases.values()])
    bound = 0 if driver.fuses else np.array([case.bounds(points)[0] for case in cases.values()])
    assert_agree(got, expected, bound, points)
