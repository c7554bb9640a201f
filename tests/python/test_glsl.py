"""Texture.glsl, as far as it can be tested with no driver. tests/glsl runs the source."""

import itertools
import locale
import re

import anytex
import numpy as np
import pytest
from anytex import _core
from support import noise

FLAT, CUBE = noise(8, 9), noise(7, 8, 9)
MOST_BYTES = 10_000
FILTERS = [
    *({"filter": name} for name in ("nearest", "linear", "catmull-rom")),
    {"filter": "keys", "keys_a": -0.123456789},
    *({"filter": "lanczos", "lobes": lobes} for lobes in (3, 4)),
    *({"filter": name, "degree": n} for name in ("bspline", "spline") for n in (2, 3, 4, 5)),
]


@pytest.mark.parametrize(
    ("shape", "layer_axis", "sampler", "position", "jacobian", "index"),
    [
        ((9,), None, "sampler2D", "float", "vec4", "int"),
        ((2, 9), 0, "sampler2DArray", "vec2", "vec4", "ivec2"),
        ((8, 9), None, "sampler2D", "vec2", "mat2x4", "ivec2"),
        ((2, 8, 9), 0, "sampler2DArray", "vec3", "mat2x4", "ivec3"),
        ((7, 8, 9), None, "sampler3D", "vec3", "mat3x4", "ivec3"),
        ((2, 7, 8, 9), 0, "sampler3D", "vec4", "mat3x4", "ivec4"),
    ],
)
def test_the_interface(shape, layer_axis, sampler, position, jacobian, index):
    source = anytex.Texture(noise(*shape), layer_axis=layer_axis).glsl("wind")
    assert f"\nuniform highp {sampler} wind_texels;" in source
    assert f"vec4 wind({position} p)" in source
    assert f"vec4 wind_gradient({position} p, out {jacobian} jacobian)" in source
    assert f"vec4 wind_fetch({index} p)" in source


def test_every_name_that_is_defined_starts_with_the_function_s():
    source = anytex.Texture(CUBE, ["spline", "linear", "lanczos"], "border").glsl("wind")
    defined = re.findall(r"^(?:struct (\w+)|[\w\[\]]+ (\w+)\()", source, re.MULTILINE)
    assert len(defined) > 15
    assert {"".join(each).split("_")[0] for each in defined} == {"wind"}


def test_a_binding_and_a_set():
    texture = anytex.Texture(FLAT)
    assert "layout" not in texture.glsl()
    assert "layout(binding = 0) uniform" in texture.glsl(binding=0)
    assert "layout(set = 2, binding = 7) uniform" in texture.glsl(binding=np.int64(7), set=2)


def test_the_source_has_neither_the_size_nor_the_indexing():
    other = anytex.Texture(noise(1, 300), "keys", "extrapolate", indexing="xy")
    assert anytex.Texture(FLAT, "keys", "extrapolate").glsl() == other.glsl()


def test_only_what_the_sampler_uses_is_written():
    source = anytex.Texture(FLAT, "nearest", "wrap").glsl()
    assert not re.search("mirror|border_value|lerp|divide|rescue|[$@]", source)


@pytest.mark.parametrize("settings", FILTERS, ids=str)
def test_one_filter_takes_under_10_kb_whatever_else_is_set(settings):
    is_spline = settings["filter"] == "spline"
    modes = [each for each in _core.ADDRESSES if not (is_spline and each == "extrapolate")]
    texture = anytex.Texture(
        noise(2, 7, 8, 9, 4, dtype="uint8"),
        layer_axis=0,
        channel_axis=-1,
        border=[0.123456789, np.nan, np.inf, -1.234567e-20],
        **settings | ({"ends": "address"} if is_spline else {"format": "srgb8"}),
    )
    for address in itertools.combinations_with_replacement(modes, 3):
        for coords in {"coords": "normalized"}, {"origin": 100.3, "step": -0.37}:
            source = texture.with_sampler(address=address, **coords).glsl(binding=10, set=1)
            assert len(source) < MOST_BYTES, address


@pytest.mark.parametrize("settings", FILTERS, ids=str)
def test_a_usual_sampler_keeps_its_comments_and_indentation(settings):
    for address in "clamp", "mirror", "border":
        source = anytex.Texture(CUBE, address=address, coords="normalized", **settings).glsl()
        assert "\n  return" in source and source.count("\n// ") > 3


def test_numbers_keep_their_bits():
    border = np.float32([0.1, 16777216, -1e-30, 3.4e38])
    source = anytex.Texture(noise(8, 4), channel_axis=-1, border=border).glsl()
    written = re.search(r"field_border_value\(\) { return vec4\((.*)\); }", source)[1].split(", ")
    assert all(re.search("[.e]", each) for each in written)
    assert np.array_equal(np.float32(written), border)


def test_a_locale_with_a_decimal_comma_changes_nothing():
    texture = anytex.Texture(FLAT, "keys", border=0.25)
    source, before = texture.glsl(), locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "de_DE.UTF-8")
    except locale.Error:
        pytest.skip("the locale de_DE.UTF-8 is not installed")
    try:
        assert texture.glsl() == source
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, "not an identifier") for name in ("", "2d", "a b", "a-b", "é", "f(){}", "$_")),
        *((name, "two underscores") for name in ("a__b", "tail_", "_")),
        *((name, "gl_ or GL_") for name in ("gl", "gl_x", "GL_x")),
        *((name, "word that GLSL reserves") for name in ("float", "sample", "mat3x4", "sampler2D")),
        *((name, "own functions") for name in ("texture", "mix", "noise3", "texture2DLod")),
        ("a" * 65, "longer than 64"),
    ],
)
def test_a_name_that_would_not_compile_is_refused(name, cause):
    with pytest.raises(ValueError, match=f"^name is '.*{cause}"):
        anytex.Texture(FLAT).glsl(name)


@pytest.mark.parametrize(
    "name", ["_a", "glow", "noise", "image", "textured", "vec", "A1", "a" * 64]
)
def test_a_name_that_is_only_like_a_reserved_one_is_taken(name):
    assert f"vec4 {name}(" in anytex.Texture(FLAT).glsl(name)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"name": None}, TypeError, "name must be a string"),
        ({"name": "a\0b"}, ValueError, "null"),
        ({"binding": -1}, ValueError, "binding is -1"),
        ({"binding": 2**31}, ValueError, "binding is 2147483648"),
        ({"binding": 1.0}, TypeError, "binding must be a whole number"),
        ({"set": 1}, ValueError, "set is 1, and there is no binding"),
        ({"slices": True}, ValueError, "slices is for a volume, and the texels are 2-D"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        anytex.Texture(FLAT).glsl(**options)


@pytest.mark.parametrize(
    ("texels", "settings", "message"),
    [
        (noise(3, 3, 3, 3), {}, "4 axes.*at most 3; make one of them the layers"),
        (noise(3, 5), {"channel_axis": 1}, "5 channels.*at most 4; make them layers"),
        (FLAT.astype(float), {}, "f64.*convert them to f32"),
        (FLAT.astype("int32"), {}, "i32.*blends in float64.*use the precision fast"),
        (FLAT.astype("uint32"), {"filter": "nearest", "step": 2}, "u32.*places on a grid"),
        (FLAT[0], {"knots": np.arange(9) ** 2}, "knots is set.*use an origin and step"),
        (FLAT, {"filter": "pchip"}, "pchip.*use catmull-rom"),
        (FLAT, {"filter": "label"}, "label.*use nearest"),
        (FLAT, {"filter": "area"}, "area, which is only for resizing"),
        (FLAT, {"nodata": 3}, "skips missing texels.*fill the gaps"),
        (np.ma.masked_less(FLAT, 0.5), {}, "skips missing texels"),
        (FLAT, {"filter": "spline", "step": 2}, "table's ends.*use the ends address"),
        (FLAT, {"filter": "spline", "address": "extrapolate"}, "table's ends"),
        (FLAT, {"precision": "texture-unit"}, "texture-unit.*use full, or fast"),
        (FLAT, {"step": [1e-60, 1]}, r"step\[0\] is 1e-60.*use other units"),
        (FLAT, {"origin": [0, 1e60]}, r"origin\[1\] is 1e\+60"),
        (FLAT[0], {"origin": np.datetime64("2020"), "step": np.timedelta64(1, "Y")}, "dates"),
    ],
)
def test_what_glsl_cannot_do_is_refused_with_a_remedy(texels, settings, message):
    texture = anytex.Texture(texels, **settings)
    for call in texture.glsl, texture.glsl_info, texture.glsl_texels:
        with pytest.raises(ValueError, match=message):
            call()


def test_the_parameters_of_the_hardware_s_sampler():
    texture = anytex.Texture(CUBE, address=["border", "mirror", "wrap"], precision="fast")
    info = texture.glsl_info()
    assert (info.hardware_filter, info.gl_filter, info.vk_filter) == (True, 0x2601, 1)
    assert (info.gl_wrap, info.vk_address_mode) == ((0x2901, 0x8370, 0x812F), (0, 1, 2))
    assert "GL_R32F, GL_LINEAR, GL_REPEAT, GL_MIRRORED_REPEAT, GL_CLAMP_TO_EDGE" in texture.glsl()
    full = texture.with_sampler(precision="full")
    assert (full.glsl_info().hardware_filter, full.glsl_info().gl_filter) == (False, 0x2600)
    assert "textureLod" in texture.glsl() and "textureLod" not in full.glsl()


def test_texels_come_packed_with_layers_first_and_channels_last():
    array = noise(3, 8, 2, 9, dtype="uint8")
    texels = anytex.Texture(array, channel_axis=0, layer_axis=2).glsl_texels()
    assert texels.shape == (2, 8, 9, 4) and texels.flags.c_contiguous
    assert np.array_equal(texels[..., :3], array.transpose(2, 1, 3, 0))
    assert anytex.Texture(FLAT, layer_axis=1).glsl_texels().shape == (9, 1, 8, 1)


def test_a_spline_s_texels_are_its_coefficients():
    texture = anytex.Texture(noise(8, 9, dtype="int16"), "spline", "wrap")
    assert texture.glsl_info().type == "f32"
    assert np.array_equal(texture.glsl_texels()[0, ..., 0], texture.prefilter())


def test_bfloat16_is_uploaded_as_its_bits():
    torch = pytest.importorskip("torch")
    texture = anytex.Texture(torch.tensor([1, -2.5], dtype=torch.bfloat16))
    assert texture.glsl_info().type == "bf16"
    assert texture.glsl_texels().ravel().tolist() == [0x3F80, 0xC020]
