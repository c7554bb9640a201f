"""`render` on scans: their places in the world, and `--mode slices`."""

import nibabel
import numpy as np
import pytest
from command import fails, needs, saved, succeeds, warns
from scans import placed, save_scan

pytestmark = needs("NIFTI")

CENTRE = np.array([6.0, -8, 4])
STRAIGHT = placed(shift=(-23.5, -23.5, -23.5))
TURNED = placed((1.5, -1, 1.25), (0.3, 0.2, 2), (0, 0, 0))
TURNED[:3, 3] = CENTRE - TURNED[:3, :3] @ [12, 12, 12]
SLICES = ["--mode", "slices", "--size", "300x100", "--at", "6,-8,4"]


def ball(name, affine, side, centre=CENTRE):
    """One of radius 9 in the world, with a soft edge."""
    world = np.moveaxis(np.indices([side] * 3), 0, -1) @ affine[:3, :3].T + affine[:3, 3]
    values = np.clip(0.5 + (9 - np.linalg.norm(world - centre, axis=-1)) / 3, 0, 1)
    return save_scan(name, values.astype("f4"), affine)


def render(*words):
    succeeds("render", *words, "-o", "out.npy")
    return np.load("out.npy").astype(int)


def middle_of(mask):
    return np.argwhere(mask).mean(0)[::-1] + 0.5


def test_slices_are_sagittal_coronal_and_axial_with_right_on_the_right():
    picture = render(ball("a.nii", STRAIGHT, 48), *SLICES)
    assert (picture == picture[..., :1]).all()
    for panel, (across, up) in zip(np.split(picture, 3, 1), [(1, 2), (0, 2), (0, 1)], strict=True):
        lit = panel[..., 0] > 127
        np.testing.assert_allclose(
            middle_of(lit), [50 + 2 * CENTRE[across], 50 - 2 * CENTRE[up]], atol=0.1
        )
        assert lit.sum() == pytest.approx(np.pi * 18**2, rel=0.03)


def test_a_tall_picture_stacks_the_same_slices():
    scan = ball("a.nii", STRAIGHT, 48)
    wide = render(scan, *SLICES)
    tall = render(scan, "--mode", "slices", "--size", "100x300", "--at", "6,-8,4")
    assert np.abs(np.concatenate(np.split(wide, 3, 1)) - tall).max() <= 1


def test_an_overlay_on_another_grid_is_outlined_where_it_lies():
    scans = ball("a.nii", STRAIGHT, 48), ball("b.nii", TURNED, 25)
    axial = render(*scans, *SLICES, "--level", "0.5")[:, 200:]
    outline = np.argwhere((axial[..., 0] == 255) & (axial[..., 2] < 20))[:, ::-1]
    assert len(outline) > 90
    np.testing.assert_allclose(np.linalg.norm(outline - [62, 66], axis=1), 18, atol=1.2)
    assert axial[66, 62, 0] > axial[66, 62, 2] + 50


def test_every_label_has_an_outline():
    labels = np.zeros((48, 48, 48), "u1")
    labels[8:40, 8:18, 8:40], labels[8:40, 28:40, 8:40] = 2, 41
    overlay = nibabel.Nifti1Image(labels, STRAIGHT)
    overlay.header.set_intent("label")
    nibabel.save(overlay, "labels.nii")
    axial = render(ball("a.nii", STRAIGHT, 48), "labels.nii", *SLICES)[:, 200:]
    is_outline = (axial[:, 30, 0] == 255) & (axial[:, 30, 2] < 20)
    assert np.flatnonzero(is_outline).tolist() == [18, 42, 62, 82]


def test_rays_meet_an_overlay_where_it_lies():
    scans = ball("a.nii", STRAIGHT, 48), ball("b.nii", TURNED, 25)
    picture = render(*scans, "--mode", "mip", "--size", "120x120", "--view", "20,30")
    first = render(
        *scans,
        "--mode",
        "mip",
        "--size",
        "120x120",
        "--view",
        "20,30",
        "--window",
        "auto,auto,0.999999,9999",
    )
    tinted = picture[..., 0] - picture[..., 2] > 40
    np.testing.assert_allclose(middle_of(tinted), middle_of(first[..., 2] > 100), atol=0.5)


def test_the_order_of_a_files_axes_does_not_show():
    turned = STRAIGHT @ [[0, 0, -1, 47], [1, 0, 0, 0], [0, -1, 0, 47], [0, 0, 0, 1]]
    options = ["--size", "64x64", "--window", "0,1"]
    one, other = (render(ball("a.nii", affine, 48), *options) for affine in (STRAIGHT, turned))
    assert one.max() > 150
    assert np.abs(one - other).max() <= 2


def test_colours_are_shown_as_they_are():
    colours = np.zeros((8, 8, 8, 3), "u1") + np.uint8([200, 100, 0])
    picture = render(saved("a.npy", colours), "--mode", "slices", "--window", "0,255")
    assert picture.shape == (400, 1200, 3)
    assert picture[200, 600].tolist() == [200, 100, 0]


def test_what_may_mislead_gets_a_warning():
    scan, far = ball("a.nii", STRAIGHT, 48), placed(shift=(500, 500, 500))
    words = ["render", "-o", "out.npy", *SLICES, scan]
    assert "no slice meets it" in warns(*words, ball("b.nii", far, 12, far[:3, 3]))
    assert "b.npy has no place in the world" in warns(*words, saved("b.npy", np.ones((2, 2, 2))))
    series = save_scan("c.nii", np.ones((9, 9, 9, 2), "u1"), placed())
    assert "a series of 2 volumes" in warns(*words, series)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--at 0,0,0", "add --mode slices"),
        ("--mode slices --at 1,2", "needs three"),
        ("--mode slices --at 1,2,inf", "give a finite place"),
        ("--mode slices --view 0,0", "leave out --view"),
    ],
)
def test_options_that_do_not_suit_are_refused(options, cause):
    assert cause in fails("render", ball("a.nii", STRAIGHT, 8), "-o", "out.npy", *options.split())
