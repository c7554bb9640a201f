"""anytex render, against closed forms. This file needs only NumPy and pytest."""

import re

import numpy as np
import pytest
from command import assert_same, fails, noise, run, saved, succeeds

MODES = ["composite", "mip", "iso"]
SIZE = 64
FILL = 0.96  # the share of the picture that the box spans
each_mode = pytest.mark.parametrize("mode", MODES)


def words_for(volumes, options):
    names = [saved(f"in{i}.npy", volume) for i, volume in enumerate(volumes)]
    size = [] if "--size" in options else ["--size", f"{SIZE}x{SIZE}"]
    return ["render", *names, "-o", "out.npy", *size, *options.split()]


def render(*volumes, options=""):
    assert succeeds(*words_for(volumes, options)) == ""
    picture = np.load("out.npy")
    assert picture.dtype == np.uint8
    return picture.astype(int)


def distance(shape=(48, 48, 48), centre=(0, 0, 0)):
    """From a point (x, y, z) to each texel, in a box that spans -0.5 to 0.5."""
    z, y, x = np.meshgrid(*[(np.arange(n) + 0.5) / n - 0.5 for n in shape], indexing="ij")
    return np.sqrt((x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2)


def ball(radius=0.35, **where):
    """Falls from 1 to 0 over a tenth of the box, and is 0.5 at the radius."""
    return np.clip(0.5 + 10 * (radius - distance(**where)), 0, 1).astype("f4")


def pixel_centres(view=(0, 0)):
    """Each pixel's place, right and down from the middle, in units of a cubic box."""
    azimuth, elevation = np.radians(view)
    width = abs(np.sin(azimuth)) + abs(np.cos(azimuth))
    height = width * abs(np.sin(elevation)) + np.cos(elevation)
    places = ((np.arange(SIZE) + 0.5) / SIZE - 0.5) * max(width, height) / FILL
    return np.meshgrid(places, places)


def centroid(weights):
    return [np.average(axis, weights=weights) for axis in pixel_centres()]


def assert_close(actual, expected, levels=1):
    assert np.abs(actual - expected).max() <= levels


# ---- An analytic sphere ----

VIEWS = pytest.mark.parametrize("view", [(0, 0), (35, 15), (-110, -50)], ids=str)


@VIEWS
def test_a_projection_shows_the_value_nearest_the_centre(view):
    options = "--mode mip --window 0,1 --view {},{}".format(*view)
    picture = render(1 - (distance() / 0.45) ** 2, options=options)
    expected = 255 * (1 - (np.hypot(*pixel_centres(view)) / 0.45) ** 2)
    assert_close(picture[expected > 30], expected[expected > 30, None], 1.5)
    assert not picture[expected < -30].any()


def lit_sphere(x, y, radius, colour):
    """The lighting that docs/render.md states."""
    inward = np.stack([-x, -y, np.sqrt(np.maximum(radius**2 - x**2 - y**2, 0))], -1) / radius
    light = np.array([0.36, 0.48, 0.8])
    halfway = np.add(light, [0, 0, 1])
    facing = np.maximum(inward @ light, 0)[..., None]
    glint = np.maximum(inward @ halfway / np.linalg.norm(halfway), 0)[..., None] ** 32
    return 255 * np.minimum(np.multiply(colour, 0.2 + 0.8 * facing) + 0.2 * glint, 1)


@VIEWS
@pytest.mark.parametrize("radius", [0.25, 0.4])
def test_a_surface_has_the_outline_and_shading_of_its_level(view, radius):
    options = "--mode iso --level {} --view {},{}".format(-(radius**2), *view)
    picture = render(-(distance() ** 2), options=options)  # whose central differences are exact
    x, y = pixel_centres(view)
    pixel = x[0, 1] - x[0, 0]
    assert not picture[np.hypot(x, y) > radius + 0.6 * pixel].any()
    assert picture.all(-1)[np.hypot(x, y) < radius].all()
    inner = np.hypot(x, y) < radius - 2 * pixel
    within = pixel * np.array([-3, -1, 1, 3]) / 8
    lit = [lit_sphere(x + a, y + b, radius, [1, 0.902, 0.792]) for a in within for b in within]
    assert_close(picture[inner], np.mean(lit, 0)[inner], 2)


@VIEWS
def test_a_faint_cloud_absorbs_by_the_length_of_its_chord(view):
    strength, radius, texels = 20 / 255, 0.4, 96
    cloud = np.clip(0.5 + texels * (radius - distance((texels,) * 3)), 0, 1)
    picture = render(cloud, options="--window 0,{} --view {},{}".format(1 / strength, *view))
    rise = (strength - 0.04) / 0.7
    extinction = 1.5 * rise**2 * (3 - 2 * rise) * texels
    offset = np.hypot(*pixel_centres(view))
    chord = 2 * np.sqrt(np.maximum((radius - 0.5 / texels) ** 2 - offset**2, 0))
    colour = np.add([0.72, 0.4, 0.3], np.multiply(2 * strength, [0.28, 0.46, 0.42]))
    expected = 255 * 0.7 * -np.expm1(-extinction * chord)[..., None] * colour
    inner = offset < 0.85 * radius
    assert expected[inner].max() > 60
    assert_close(picture[inner], expected[inner], 3)  # the closed form leaves out the lit rim
    assert not picture[offset > radius + 0.03].any()


def test_a_dense_cloud_is_lit_as_a_surface_and_hides_what_is_behind():
    picture = render(ball(0.3), options="--view 0,0 --window 0,1")
    x, y = pixel_centres()
    inner = np.hypot(x, y) < 0.25
    lit = lit_sphere(x, y, 0.3, [1, 0.9, 0.8])
    assert np.corrcoef(picture[inner][:, 0], lit[inner][:, 0])[0, 1] > 0.99
    behind = np.maximum(ball(0.3), ball(0.05, centre=(0, -0.42, 0)))
    assert_close(render(behind, options="--view 0,0 --window 0,1"), picture)


# ---- The camera ----


@pytest.mark.parametrize(
    ("options", "right", "down"),
    [
        ("--view 0,0", -0.3, -0.1),
        ("--view 90,0", 0.2, -0.1),
        ("--view -180,0", 0.3, -0.1),
        ("--view 630,0", -0.2, -0.1),
        ("--view 180,90", 0.3, -0.2),
        ("--view 180,-90", 0.3, 0.2),
        ("--view 0,0 --spacing 2,2,1", -0.3, -0.05),
        ("--view 0,0 --spacing 3", -0.3, -0.1),
        ("--view 0,0 --spacing -1,1,1", 0.3, -0.1),
    ],
)
def test_a_point_appears_where_the_view_puts_it(options, right, down):
    picture = render(ball(0.08, centre=(0.3, 0.2, 0.1)), options=f"--mode mip {options}")
    assert centroid(picture[..., 0]) == pytest.approx([right, down], abs=0.003)


@pytest.mark.parametrize("mode", ["composite", "iso"])
def test_the_nearer_of_two_things_is_in_front(mode):
    volume = np.zeros((48, 48, 48, 3), "f4")
    volume[..., 0], volume[..., 2] = (
        ball(0.15, centre=(0, 0.25, 0)),
        ball(0.15, centre=(0, -0.25, 0)),
    )
    for view, channel in ("0,0", 0), ("180,0", 2):
        picture = render(volume, options=f"--mode {mode} --view {view}")
        assert picture[SIZE // 2, SIZE // 2].argmax() == channel


@pytest.mark.parametrize(("width", "height"), [(75, 41), (21, 50), (1, 1)])
def test_any_size_holds_the_whole_box_with_square_pixels(width, height):
    picture = render(np.ones((4, 4, 4)), options=f"--mode mip --view 0,0 --size {width}x{height}")
    assert picture.shape == (height, width, 3)
    side = FILL * min(width, height)
    assert picture[height // 2, :, 0].sum() / 255 == pytest.approx(side, abs=0.3)
    assert picture[:, width // 2, 0].sum() / 255 == pytest.approx(side, abs=0.3)


# ---- Several sources ----


def hues(picture):
    """Where it is plainly orange, blue and green."""
    red, green, blue = np.moveaxis(picture, -1, 0)
    return red > blue + 25, blue > np.maximum(red, green) + 12, green > np.maximum(red, blue) + 12


def four_sources():
    return [
        (ball(0.45, shape=(40, 40, 40)) * 2000 - 1000).astype("i2"),
        ball(0.08, shape=(23, 31, 37), centre=(-0.2, 0, 0)).astype("f2"),
        (ball(0.08, shape=(64, 30, 50), centre=(0.2, 0.1, 0)) * 255).astype("u1"),
        ball(0.08, shape=(33, 33, 33), centre=(0, -0.1, 0.2)).astype("f8") * 1e-3,
    ]


@each_mode
def test_sources_of_any_size_and_type_share_one_box_and_show_through_the_largest(mode):
    picture = render(*four_sources(), options=f"--mode {mode} --view 180,0")
    for mask, place in zip(hues(picture), [(-0.2, 0), (0.2, 0), (0, -0.2)], strict=True):
        assert centroid(mask) == pytest.approx(place, abs=0.025)
    grey = picture[3 * SIZE // 4, SIZE // 2]
    assert grey.min() == grey.max() > 30


@each_mode
def test_a_small_source_shows_whichever_comes_first(mode):
    picture = render(ball(0.1), ball(0.4), options=f"--mode {mode} --view 0,0")
    assert picture[SIZE // 2, SIZE // 2, 2] > picture[SIZE // 2, SIZE // 4, 2] + 50


@pytest.mark.parametrize("options", ["--window auto,auto,2,3", "--mode iso --level auto,2"])
def test_each_input_has_its_own_window_and_level(options):
    result = run(*words_for([ball(), ball(0.1)], options))
    assert result.returncode == 0
    assert re.fullmatch(r"anytex: warning: in1.npy does not show.*\n", result.stderr)
    picture = np.load("out.npy")
    assert picture.max() > 200
    assert_same(picture[..., 0], picture[..., 2])


# ---- Defaults, on awkward data ----


def padded_ct(volume):
    return np.where(distance() > 0.6, -3024, volume * 2000 - 1000).astype("i2")


def spiked(volume, value):
    volume = volume.copy()
    volume[24, 24, 24] = value
    return volume


@each_mode
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda v: (v * 60000).astype(">u2"), id="big-endian u16"),
        pytest.param(lambda v: np.asfortranarray(v * 100 - 500), id="negative, in Fortran order"),
        pytest.param(lambda v: (v * 1000).astype("i4") + 2_000_000_000, id="a large offset"),
        pytest.param(lambda v: v.astype("f8") * 1e-200, id="tiny"),
        pytest.param(lambda v: v.astype("f8") * 1e200, id="huge"),
        pytest.param(lambda v: np.where(distance() > 0.45, np.nan, v), id="NaN outside"),
        pytest.param(lambda v: np.where(distance() > 0.45, -np.inf, v), id="-inf outside"),
        pytest.param(lambda v: spiked(v, 3e38), id="an outlier"),
        pytest.param(lambda v: spiked(v, np.inf), id="an infinity"),
        pytest.param(lambda v: v[..., None], id="one channel"),
    ],
)
def test_the_default_picture_does_not_depend_on_units_or_stray_values(mode, change):
    expected = render(ball(), options=f"--mode {mode}")
    assert expected.max() > 200
    # A change of 1/1000 in the level can move one of a pixel's four rays off the outline.
    difference = np.abs(render(change(ball()), options=f"--mode {mode}") - expected)
    assert np.percentile(difference, 99.5) <= 2


@each_mode
@pytest.mark.parametrize(
    "volume",
    [
        pytest.param(lambda: distance() < 0.35, id="a mask"),
        pytest.param(lambda: np.where(distance() < 0.35, 1, np.nan), id="a mask of NaN"),
        pytest.param(lambda: padded_ct(ball()), id="a padded CT"),
        pytest.param(lambda: ball() + 0.1 * noise(48, 48, 48, dtype="f4"), id="noise"),
    ],
)
def test_the_default_window_parts_the_subject_from_its_background(mode, volume):
    picture = render(volume(), options=f"--mode {mode} --view 0,0").max(-1)
    offset = np.hypot(*pixel_centres())
    assert picture[offset < 0.25].min() > 45  # ambient light alone gives 51
    assert picture[offset > 0.42].max() < (30 if mode == "mip" else 1)


@each_mode
def test_infinity_is_solid_and_gets_no_warning(mode):
    result = run(*words_for([np.where(distance() < 0.3, np.inf, 0)], f"--mode {mode}"))
    assert (result.returncode, result.stderr) == (0, "")
    assert np.load("out.npy").max() > 100


def test_a_window_in_other_units_gets_a_warning():
    result = run(*words_for([1.0 * (distance() < 0.3)], "--window 0,1000"))
    assert result.returncode == 0
    assert "warning: the picture is black" in result.stderr


def test_one_bright_texel_does_not_darken_the_other_colours():
    volume = (distance() < 0.35)[..., None] * np.array([0.8, 0.4, 0.2, 1], "f4")
    spoilt = volume.copy()
    spoilt[tuple(size // 2 for size in volume.shape[:3])][0] = 1000
    assert_close(render(spoilt), render(volume))


def test_a_surface_beside_nan_is_shaded():
    masked = np.where(distance() < 0.35, 1, np.nan)
    assert_close(render(masked), render(distance() < 0.35))


@each_mode
def test_a_single_bright_texel_shows(mode):
    volume = np.zeros((70, 70, 70), "u1")
    volume[35, 35, 35] = 9
    assert render(volume, options=f"--mode {mode} --size 128x128").max() > 40


@each_mode
@pytest.mark.parametrize("shape", [(1, 1, 1), (20, 20, 20), (1, 30, 30), (30, 1, 30), (30, 30, 2)])
def test_a_constant_is_a_solid_box_and_a_slab_shows_its_face(mode, shape):
    picture = render(np.full(shape, -7, "i1"), options=f"--mode {mode}")
    assert 0.5 < (picture.max(-1) > 30).mean() < 0.85


@each_mode
@pytest.mark.parametrize("value", [0, np.nan])
def test_a_volume_of_nothing_gives_black_and_a_warning(mode, value):
    result = run(*words_for([np.full((5, 5, 5), value, "f4")], f"--mode {mode}"))
    assert result.returncode == 0
    assert "warning: in0.npy does not show" in result.stderr
    assert not np.load("out.npy").any()


def test_colour_volumes_keep_their_colours():
    colour = np.array([40, 200, 120])
    rgb = (ball()[..., None] * colour).round().astype("u1")
    middle = SIZE // 2, SIZE // 2
    assert_close(render(rgb, options="--mode mip --window 0,255")[middle], colour)
    rgba = np.full((48, 48, 48, 4), 255, "u1")
    rgba[distance() < 0.45, :3] = colour
    rgba[..., 3] = ball() * 255
    picture = render(rgba, options="--mode mip --view 0,0")
    assert_close(picture[middle], colour)
    assert not picture[np.hypot(*pixel_centres()) > 0.42].any()


# ---- One picture everywhere ----


def rough_sources():
    """Noise puts many rays at the thresholds, and the types take each of a GPU's paths."""
    holed = noise(9, 30, 17, dtype="f4") * ball(0.3, shape=(9, 30, 17))
    holed[4, 10:13] = np.nan
    colours = noise(12, 11, 10, 4)
    colours[distance((12, 11, 10), (0.2, 0.2, 0)) > 0.25, 3] = 0
    return [noise(21, 22, 23, dtype="i2"), holed, colours, noise(1, 5, 4, dtype="u4")]


SCENES = {
    "sphere": lambda: [ball()],
    "noise": lambda: [noise(40, 50, 60)],
    "rgb": lambda: [noise(14, 15, 16, 3)],
    "four": four_sources,
    "rough": rough_sources,
}


@each_mode
def test_threads_and_instruction_sets_do_not_change_the_picture(mode, monkeypatch):
    monkeypatch.setenv("ANYTEX_NUM_THREADS", "5")
    options = f"--mode {mode} --size 27x21"
    expected = render(*rough_sources(), options=f"{options} --threads 1")
    assert expected.std() > 20
    assert_same(render(*rough_sources(), options=options), expected)
    monkeypatch.setenv("ANYTEX_ISA", "scalar")
    assert_same(render(*rough_sources(), options=options), expected)


def test_opencl_has_no_ray_caster_and_says_so():
    if not re.search(r"^opencl:0 ", succeeds("devices"), re.MULTILINE):
        pytest.skip("there is no OpenCL device")
    words = words_for([np.ones((4, 4, 4), np.float32)], "--device opencl --window 0,2")
    assert "opencl:0 has no ray caster" in fails(*words)


@pytest.fixture(scope="module")
def gpu():
    if not re.search(r"^cuda:0 ", succeeds("devices"), re.MULTILINE):
        pytest.skip("there is no GPU")
    return "cuda:0"


@each_mode
@pytest.mark.parametrize("view", ["35,15", "90,0"])
@pytest.mark.parametrize("scene", SCENES)
def test_cuda_agrees_with_the_cpu_within_one_level(gpu, scene, view, mode):
    options = f"--mode {mode} --view {view} --size 203x150"
    expected = render(*SCENES[scene](), options=f"{options} --device cpu")
    assert expected.std() > 20
    assert_close(render(*SCENES[scene](), options=f"{options} --device {gpu}"), expected)


# ---- Errors ----


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--size 64", "give a width and a height"),
        ("--size 4x4x4", "give a width and a height"),
        ("--size 0x4", "is not a size"),
        ("--size 20000x4", "1 to 16384 pixels"),
        ("--view 30", "--view has 1 number and needs two"),
        ("--view left,up", "'left' is not a number"),
        ("--view auto,0", "'auto' is not a number"),
        ("--view nan,0", "finite azimuth"),
        ("--view 0,91", "from -90 to 90"),
        ("--mode xray", "use one of composite, mip, iso"),
        ("--window 1", "--window has 1 value and needs 2"),
        ("--window 0,1,0,1", "--window has 4 values"),
        ("--window 3,3", "lower value first"),
        ("--window 0,inf", "must be finite"),
        ("--level 1", "add --mode iso"),
        ("--mode iso --level 1,2", "--level has 2 values and needs 1"),
        ("--spacing 1,1", "three numbers"),
        ("--spacing 1,0,1", "within a factor of 1000"),
        ("--spacing 1,nan,1", "is not a texel's size"),
        ("--threads 0", "is not a count"),
        ("--device cuda:99", "cannot open the device"),
        ("absent.npy", "absent.npy"),
        ("in0.npy " * 5, "6 inputs, and a picture holds at most 4"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    assert cause in fails(*words_for([noise(3, 4, 5)], options))


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ((4, 5), "in1.npy: it is 2-D"),
        ((3, 4, 5, 6), "in1.npy: it is 4-D"),
        ((3, 4, 5, 2), "in1.npy: it has 2 channels"),
        ((3, 0, 5), "in1.npy: it is empty"),
    ],
)
def test_an_input_that_is_no_volume_is_named(shape, cause):
    assert cause in fails(*words_for([noise(3, 4, 5), noise(*shape)], ""))
