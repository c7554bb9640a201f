"""anytex resample --affine and --displacement, against SimpleITK."""

from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from command import assert_same, fails, needs, noise, saved, succeeds, written
from scans import load_scan, placed, save_scan

pytestmark = needs("NIFTI")

FIXED = placed((-1.25, 1, 2), (0, 0.1, 0), (14, -12, -14))
SIZE, CENTRE, SHIFT = (20, 22, 15), (2, -1, 3), (1, -2, 0.5)
AXIS = (0.6, 0, 0.8)
MATRIX = "0.96 -0.25 0 2.5\n0.25 0.96 0 -1\n0 0 1.1 0.5\n0 0 0 1\n"


def make_scans():
    save_scan(
        "in.nii",
        noise(16, 18, 12, dtype="f4") + 1,
        placed((2, -1.5, 3), (0.2, -0.1, 0.3), (-15, 8, -16)),
    )
    save_scan("ref.nii", np.zeros(SIZE, np.uint8), FIXED)


def resample(*options):
    succeeds("resample", "in.nii", "out.nii", "--like", "ref.nii", *options)
    return load_scan("out.nii")[0]


def assert_like_itk(result, transform):
    moved = sitk.Resample(sitk.ReadImage("in.nii"), sitk.ReadImage("ref.nii"), transform)
    expected = sitk.GetArrayFromImage(moved).T.reshape(result.shape)
    assert (expected > 0).mean() > 0.2
    np.testing.assert_allclose(result, expected, atol=2e-5)


def euler(zyx):
    transform = sitk.Euler3DTransform(CENTRE, 0.1, -0.2, 0.3, SHIFT)
    transform.SetComputeZYX(zyx)
    return transform


def scaling():
    transform = sitk.ScaleTransform(3, (1.1, 0.8, 1.3))
    transform.SetCenter(CENTRE)
    return transform


AFFINE = sitk.AffineTransform((1, 0.2, 0, -0.1, 0.9, 0.1, 0, 0.3, 1.1), SHIFT, CENTRE)
TRANSFORMS = {
    "affine": AFFINE,
    "euler": euler(False),
    "euler zyx": euler(True),
    "versor": sitk.VersorTransform(AXIS, 0.4, CENTRE),
    "versor rigid": sitk.VersorRigid3DTransform(AXIS, 0.4, SHIFT, CENTRE),
    "similarity": sitk.Similarity3DTransform(1.2, AXIS, 0.4, SHIFT, CENTRE),
    "scale": scaling(),
    "translation": sitk.TranslationTransform(3, SHIFT),
    "identity": sitk.Transform(3, sitk.sitkIdentity),
    "composite": sitk.CompositeTransform([AFFINE, euler(False)]),
}


@pytest.mark.parametrize("name", TRANSFORMS)
def test_itk_transforms_and_their_inverses(name):
    make_scans()
    sitk.WriteTransform(TRANSFORMS[name], "move.tfm")
    assert_like_itk(resample("--affine", "move.tfm"), TRANSFORMS[name])
    assert_like_itk(resample("--affine", "move.tfm", "--invert"), TRANSFORMS[name].GetInverse())


@pytest.mark.parametrize(
    "transform",
    [
        sitk.AffineTransform((1, 0.2, -0.1, 0.9), SHIFT[:2], CENTRE[:2]),
        sitk.Euler2DTransform(CENTRE[:2], 0.3, SHIFT[:2]),
        sitk.Similarity2DTransform(1.2, 0.3, SHIFT[:2], CENTRE[:2]),
    ],
    ids=["affine", "euler", "similarity"],
)
def test_itk_transforms_of_slices(transform):
    for name in "in.nii", "ref.nii":
        sitk.WriteImage(sitk.GetImageFromArray(noise(16, 18, dtype="f4") + 1), name)
    sitk.WriteTransform(transform, "move.tfm")
    assert_like_itk(resample("--affine", "move.tfm"), transform)


def test_a_matrix_is_in_ras_from_output_to_input():
    make_scans()
    lps = np.diag([-1, -1, 1, 1])
    matrix = lps @ np.loadtxt(written("m.txt", MATRIX)) @ lps
    expected = sitk.AffineTransform(matrix[:3, :3].ravel(), matrix[:3, 3])
    assert_like_itk(resample("--affine", "m.txt"), expected)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + MATRIX.replace("\n", "\r\n"),
        "# from epi to t1\n\n" + MATRIX.replace(" ", ", "),
        "Rigid registration\n" + MATRIX.replace(" ", "\t"),
        MATRIX.replace(" ", ";").replace(".", ","),
        MATRIX.replace("0 0 0 1\n", ""),
        MATRIX.replace("\n", " "),
        str(np.loadtxt(MATRIX.splitlines())),
        repr(np.loadtxt(MATRIX.splitlines()).tolist()),
        MATRIX.encode("utf-16"),
    ],
)
def test_a_matrix_as_people_save_it(text):
    make_scans()
    expected = resample("--affine", written("clean.txt", MATRIX))
    assert_same(resample("--affine", written("m.txt", text)), expected)


def test_an_itk_transform_as_windows_saves_it():
    make_scans()
    sitk.WriteTransform(AFFINE, "clean.tfm")
    text = "\ufeff" + Path("clean.tfm").read_text().replace("\n", " \r\n")
    assert_same(resample("--affine", written("m.tfm", text)), resample("--affine", "clean.tfm"))


ITK = "#Insight Transform File V1.0\nTransform: Euler3DTransform_double_3_3\n"
WHOLE = ITK + "Parameters: 0 0 0 1 2 3\nFixedParameters: 0 0 0\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 0 0\n0 1 0\n0 0 1\n", "m.txt:1: the row has 3 numbers"),
        (MATRIX[: MATRIX.index("0 0 1.1")], "has 8 numbers"),
        (MATRIX * 2, "m.txt:5: the matrix has more"),
        (MATRIX.replace("0 0 0 1", "5 6 7 1"), "transposed"),
        (MATRIX.replace("1.1", "nan"), "m.txt:3: column 3 is not finite"),
        (MATRIX.replace("1.1", "0"), "singular"),
        (ITK + "Parameters: 0 0 0 1", "has 4 parameters, and needs 6"),
        (ITK + "Parameters: 0 0 0 1 2 3", "lacks its centre"),
        (WHOLE.replace(" 2 ", " 2,5 "), "m.txt:3: parameter 5"),
        (WHOLE.replace("Euler3D", "BSpline"), "BSplineTransform_double_3_3 is not"),
        (WHOLE * 2, "several transforms"),
        ("#Insight Transform File V1.0\n", "holds no transform"),
    ],
)
def test_bad_transforms_are_refused(text, cause):
    make_scans()
    assert cause in fails(
        "resample", "in.nii", "o.nii", "--affine", written("m.txt", text), "--invert"
    )


def test_numbers_in_place_of_a_file_are_named():
    make_scans()
    assert "takes a file" in fails("resample", "in.nii", "o.nii", "--affine", MATRIX)
    assert "7: cannot read" in fails("resample", "in.nii", "o.nii", "--affine", "7")


def test_a_binary_transform_is_named():
    make_scans()
    sitk.WriteTransform(AFFINE, "move.mat")
    assert "binary" in fails("resample", "in.nii", "o.nii", "--affine", "move.mat")


def field_on(shape, affine, dtype=np.float64):
    """Random displacements, as SimpleITK's image."""
    field = sitk.GetImageFromArray((4 * noise(*shape[::-1], 3, dtype="f4") - 2).astype(dtype), True)
    field.CopyInformation(sitk.ReadImage(save_scan("grid.nii", np.zeros(shape, "u1"), affine)))
    return field


@pytest.mark.parametrize("name", ["field.nii.gz", pytest.param("field.nrrd", marks=needs("NRRD"))])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "grid",
    [(SIZE, FIXED), ((5, 6, 7), placed((4, 3, 3), (0.3, 0, 0.1), (-7, -6, -9)))],
    ids=["same", "own"],
)
def test_a_displacement_comes_before_the_affine(name, dtype, grid):
    make_scans()
    sitk.WriteImage(field_on(*grid, dtype), name)
    sitk.WriteTransform(AFFINE, "move.tfm")
    field = sitk.DisplacementFieldTransform(field_on(*grid))
    assert_like_itk(resample("--displacement", name), field)
    both = sitk.CompositeTransform([AFFINE, field])
    assert_like_itk(resample("--displacement", name, "--affine", "move.tfm"), both)


def test_a_field_marked_as_ras_and_an_array_give_the_same():
    make_scans()
    field = field_on(SIZE, FIXED, np.float32)
    sitk.WriteImage(field, "itk.nii")
    expected = resample("--displacement", "itk.nii")
    assert_same(resample("--displacement", saved("d.npy", sitk.GetArrayFromImage(field))), expected)
    image = nibabel.Nifti1Image(load_scan("itk.nii")[0] * np.float32([-1, -1, 1]), FIXED)
    image.header.set_intent("displacement vector")
    nibabel.save(image, "ras.nii")
    assert_same(resample("--displacement", "ras.nii"), expected)


@pytest.mark.parametrize(("shape", "cause"), [((*SIZE, 3), "FSL"), (SIZE, "1 component")])
def test_what_is_no_itk_field_is_refused(shape, cause):
    make_scans()
    field = save_scan("field.nii", np.zeros(shape, "f4"), FIXED)
    assert cause in fails("resample", "in.nii", "o.nii", "--displacement", field)
