"""The tutorial and the recipes print what they show, and their results are right.

Each result is held to a computation that does not use Anytex.
"""

import shutil
from functools import cache
from types import SimpleNamespace

import anytex
import nibabel
import numpy as np
import pytest
import zarr
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import integrate, ndimage
from walkthrough import PAGES, Session, examples_of

BY_NAME = {page.stem: page for page in PAGES}


@pytest.fixture(scope="module")
def followed(build, tmp_path_factory):
    """Runs a page once, and gives its variables, with its `session` and what it `printed`."""

    @cache
    def follow(name):
        session = Session(tmp_path_factory.mktemp(name), build)
        printed = list(session.follow(BY_NAME[name]))
        return SimpleNamespace(**session.names, session=session, printed=printed)

    return follow


@pytest.mark.parametrize("name", BY_NAME)
def test_a_page_prints_what_it_shows(name, followed):
    printed = followed(name).printed
    assert any(output for _, output in printed)
    for example, output in printed:
        assert output == example.shown, example.code


def test_the_tutorial_s_warps_are_scipy_s(followed):
    made = followed("tutorial")
    picture = made.picture.astype(float)
    turned = ndimage.rotate(picture, 30, reshape=False, order=1, mode="grid-constant")
    assert_allclose(made.turned, turned, atol=0.51)
    row, column, channel = np.indices(picture.shape)
    positions = [row, column + 192 * 0.03 * np.sin(20 * (row + 0.5) / 192), channel]
    waves = ndimage.map_coordinates(picture, positions, order=1, mode="grid-constant")
    assert_allclose(made.waves, waves, atol=0.52)
    assert_array_equal(Image.open(made.session.folder / "waves-2.png"), made.waves)


def test_the_fall_is_that_of_the_formula_behind_the_table(followed):
    made = followed("ode-table")

    def motion(t, state):
        height, speed = state
        drag = 0.004 * np.exp(-height / 7000) * (1 + 0.6 * np.exp(-(((speed - 330) / 80) ** 2)))
        return [-speed, 9.81 - drag * speed**2]

    def exact(start):
        return integrate.solve_ivp(motion, (0, 200), [start, 0], t_eval=made.times, rtol=1e-9).y

    assert_allclose(made.fall.y, exact(39_000), rtol=2e-3)
    assert_allclose(made.falls.y[[999, 1999]], exact(39_000), rtol=2e-3)
    assert_allclose(made.top_speeds[0], exact(20_000)[1].max(), rtol=2e-3)


def test_the_fall_s_jacobian_is_that_of_its_motion(followed):
    made, state = followed("ode-table"), np.array([25_300.0, 287.0])
    differences = [
        np.subtract(made.motion(0, state + step), made.motion(0, state - step)) / 2e-3
        for step in 1e-3 * np.eye(2)
    ]
    assert_allclose(made.jacobian(0, state), np.transpose(differences), rtol=1e-6)


@pytest.mark.parametrize("item", range(6))
def test_a_picture_and_its_labels_take_their_own_bend_and_matrix(item, followed):
    made = followed("augment")
    pixels = np.indices((96, 96))
    on_controls = (pixels + 0.5) * 5 / 96 - 0.5
    bend = [
        ndimage.map_coordinates(each, on_controls, mode="nearest", prefilter=False)
        for each in made.controls[item].transpose(2, 0, 1)[::-1]
    ]
    positions = np.tensordot(made.matrices[item], [*(pixels + bend), np.ones((96, 96))], 1)

    def read(plane):
        return ndimage.map_coordinates(plane.astype(float), positions, order=1, mode="reflect")

    assert_allclose(made.new_batch[item], [read(each) for each in made.batch[item]], atol=0.51)
    votes = np.array([read(made.labels[item] == label) for label in range(8)])
    won = np.take_along_axis(votes, made.new_labels[item][None], 0)[0]
    assert_allclose(won, votes.max(0), atol=1e-4)
    assert_array_equal(made.targets[item], made.new_labels[item])


def test_registration_finds_the_true_transform(followed):
    made = followed("register")
    assert_allclose(made.matrix[:, :3], made.turn, atol=1e-3)
    assert_allclose(made.matrix[:, 3], made.shift, atol=0.01)
    assert_allclose(made.aligned, made.fixed, atol=0.02)  # the edges leave the moving scan
    by_command = nibabel.load(made.session.folder / "aligned.nii").get_fdata()
    assert_allclose(by_command, made.fixed, atol=0.02)


def test_the_finer_grid_has_the_true_temperature_at_sea_and_none_on_land(followed):
    made = followed("regrid")
    true = made.temperature(made.month, made.new_lat, made.new_lon).where(made.sea)
    true = true.transpose(*made.fine.dims)
    assert_allclose(made.fine, true, atol=2.5)  # at a coast, the nearest sea may be 5° away
    inner = ~np.isnan(made.plain) & made.sea.values[..., None]
    assert_allclose(made.fine.values[inner], true.values[inner], atol=0.15)


def test_the_coarser_grid_has_the_weighted_means_of_the_sea(followed):
    made = followed("regrid")

    def sums(field):
        return field.coarsen(lat=3, lon=3).sum()

    means = sums(made.sst * made.weights) / sums(made.weights)
    assert means.isnull().any()
    assert_allclose(made.coarse, means, atol=1e-9)


def test_the_large_volume_s_results_are_those_in_memory(followed):
    made = followed("large-volume")
    scan, turned, half = (
        zarr.open_array(made.session.folder / f"{name}.zarr")[:]
        for name in ("scan", "turned", "half")
    )
    assert_array_equal(turned, anytex.Texture(scan, address="border").warp(affine=made.matrix))
    scan = scan.astype(float)
    expected = ndimage.rotate(scan[47], -20, reshape=False, order=1, mode="grid-constant")
    assert_allclose(turned[47], expected, atol=0.51)
    assert_allclose(half, scan.reshape(48, 2, 80, 2, 80, 2).mean((1, 3, 5)), atol=0.5)
    assert_allclose(made.profile, ndimage.map_coordinates(scan, made.track.T, order=1), atol=0.01)


def test_the_port_rounds_its_weights_to_eight_bits(followed):
    rows = np.pad((np.arange(16**3) ** 2 % 251).reshape(16, 16, 16)[:, 4], [(0, 0), (1, 0)])
    z = np.arange(16)
    first, share = np.divmod(np.floor(256 * (np.arange(4)[:, None] + z / 3) + 0.5) - 128, 256)
    first = first.astype(int) + 1  # past the border that was padded on
    sums = (rows[z, first] * (256 - share) + rows[z, first + 1] * share).sum(1) / 256
    assert followed("port-tex3d").printed[-1][1].split() == [f"{each:.4f}" for each in sums]


@pytest.fixture(scope="module")
def built_for_cuda(followed):
    if not shutil.which("nvcc"):
        pytest.skip("there is no nvcc")
    made = followed("port-tex3d")
    [example] = [each for each in examples_of(BY_NAME["port-tex3d"]) if each.needs_nvcc]
    made.session.run(example)
    return made


@pytest.mark.parametrize("program", ["original", "on-gpu"])
def test_a_cuda_program_holds_its_kernel(program, built_for_cuda):
    assert b"_Z4draw" in (built_for_cuda.session.folder / program).read_bytes()


@pytest.mark.parametrize("program", ["original", "on-gpu"])
def test_a_cuda_program_prints_what_the_cpu_does(program, built_for_cuda):
    if not any(each.name == "cuda:0" and each.available for each in anytex.devices()):
        pytest.skip("there is no CUDA device")
    assert built_for_cuda.session.shell(f"./{program}") == built_for_cuda.printed[-1][1]
