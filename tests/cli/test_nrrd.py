"""NRRD, against pynrrd and SimpleITK."""

import bz2
import gzip
import os
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK
from command import (
    assert_same,
    each_public_file,
    fails,
    info,
    needs,
    noise,
    saved,
    succeeds,
    values_of,
    warns,
    written,
)
from damage import assert_every_cut_fails, assert_flips_are_survived
from scans import load_scan, placed, save_scan

pytestmark = needs("NRRD")

OBLIQUE = placed((1.5, -2, 3), (0.3, 0.2, 0.1), (10, -20, 30))
LPS = np.diag([-1.0, -1, 1, 1])
VALUES = noise(4, 3, 2, dtype=np.int16)
STORED = {
    "raw": VALUES.tobytes(),
    "gzip": gzip.compress(VALUES.tobytes()),
    "bzip2": bz2.compress(VALUES.tobytes()),
    "hex": VALUES.tobytes().hex("\n", 8).encode(),
    "ascii": " ".join(map(str, VALUES.flat)).encode(),
}


def header(*lines, encoding="raw", sizes="2 3 4"):
    first = ["NRRD0004", "type: short", f"dimension: {len(sizes.split())}", f"sizes: {sizes}"]
    return "\n".join([*first, "endian: little", f"encoding: {encoding}", *lines, "", ""]).encode()


def affine_in(fields):
    affine = np.eye(4)
    affine[:3, :3] = np.array([d for d in fields["space directions"] if np.isfinite(d).all()]).T
    affine[:3, 3] = fields.get("space origin", 0)
    return LPS @ affine if fields["space"] == "left-posterior-superior" else affine


@each_public_file("nrrd/*.nrrd", "nrrd/*.nhdr")
def test_a_public_file_reads_as_in_pynrrd(path):
    expected, fields = nrrd.read(str(path), index_order="C")
    assert_same(values_of(path), expected.astype(expected.dtype.name))
    if "space" in fields:
        np.testing.assert_allclose(info(path)["affine"], affine_in(fields))


@pytest.mark.parametrize("encoding", STORED)
def test_each_encoding_is_read_attached_and_detached(encoding):
    assert_same(values_of(written("a.nrrd", header(encoding=encoding) + STORED[encoding])), VALUES)
    written("my data", b"one\ntwo\n" + STORED[encoding])
    written("a.nhdr", header("line skip: 2", "data file: my data", encoding=encoding))
    assert_same(values_of("a.nhdr"), VALUES)


@pytest.mark.parametrize("name", ["b.nrrd", "LIST 1.nhdr"])
@pytest.mark.parametrize("encoding", STORED)
@pytest.mark.parametrize("dtype", ["i1", "u4", "f4", "f8"])
def test_each_encoding_is_written(name, encoding, dtype):
    values = noise(4, 3, 2, dtype=dtype)
    succeeds("convert", saved("a.npy", values), name, "--encoding", encoding)
    assert_same(values_of(name), values)
    if encoding == "hex":
        assert_same(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(name)), values)
    else:
        assert_same(nrrd.read(name, index_order="C")[0], values)


@pytest.mark.parametrize("dtype", ["u1", "i1", ">u2", "i2", "u4", ">i4", ">f4", "f8", "i8", ">u8"])
def test_each_type_is_read(dtype):
    nrrd.write("a.nrrd", noise(4, 3, 2).astype(dtype), index_order="C")
    assert np.array_equal(values_of("a.nrrd"), noise(4, 3, 2).astype(dtype))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.rstrip(),
        lambda text: text.replace(b"\n", b" \n"),
        lambda text: text.replace(b"data file", b"datafile").replace(b"raw\n", b"RAW\n"),
        lambda text: text.replace(b"type", b"# " + b"%n" * 3000 + b"\na: b:=c\nkey:=\ntype"),
    ],
)
def test_a_header_as_an_editor_leaves_it_is_read(change):
    written("a.dat", STORED["raw"])
    assert_same(values_of(written("a.nhdr", change(header("data file: a.dat")))), VALUES)


@pytest.mark.parametrize(
    "lines",
    [
        ["data file: s%02d.dat 8 11 1"],
        ["data file: r%d 6 0 -2 2"],
        ["data file: LIST", "s08.dat", "s09.dat", "r2", "r0"],
    ],
)
@pytest.mark.parametrize("skip", [3, -1])
def test_data_may_be_in_many_files(lines, skip):
    for z, plane in enumerate(VALUES):
        written(f"s{8 + z:02}.dat", b"abc" + plane.tobytes())
        written(f"r{6 - 2 * z}", b"abc" + plane.tobytes())
    assert_same(values_of(written("a.nhdr", header(f"byte skip: {skip}", *lines))), VALUES)


def test_bytes_are_skipped_after_decompression():
    content = header("byte skip: 5", encoding="gz") + gzip.compress(b"12345" + STORED["raw"])
    assert_same(values_of(written("a.nrrd", content)), VALUES)


@pytest.mark.parametrize(
    ("space", "signs"),
    [("space: RAS", [1, 1, 1]), ("space: LAS", [-1, 1, 1]), ("space dimension: 3", [-1, -1, 1])],
)
def test_each_space_becomes_ras_millimetres(space, signs):
    lines = ["space directions: (0,2,0) (0,0,3) (4,0,0)", "space origin: (5,6,7)"]
    content = header(space, *lines, 'space units: "cm" "cm" "cm"') + STORED["raw"]
    expected = np.diag(signs) @ [[0, 0, 40, 50], [20, 0, 0, 60], [0, 30, 0, 70]]
    np.testing.assert_allclose(info(written("a.nrrd", content))["affine"][:3], expected)


@pytest.mark.parametrize(
    ("kinds", "size", "channels", "layers", "order"),
    [
        ("vector domain domain", [3, 4], 2, None, (0, 1, 2)),
        ("space RGB-color space", [2, 4], 3, None, (0, 2, 1)),
        ("domain domain 4-vector", [2, 3], 4, None, (1, 2, 0)),
        ("domain domain list", [2, 3], 1, 4, (0, 1, 2)),
        ("list domain time", [3], 2, 4, (0, 1, 2)),
    ],
)
def test_kinds_tell_channels_and_layers(kinds, size, channels, layers, order):
    found = info(written("a.nrrd", header(f"kinds: {kinds}") + STORED["raw"]))
    assert (found["size"], found["channels"], found["layers"]) == (size, channels, layers)
    assert_same(values_of("a.nrrd"), VALUES.transpose(order))


@needs("NIFTI")
@pytest.mark.parametrize("shape", [(5, 4, 3), (5, 4, 3, 2), (5, 4, 3, 1, 3)])
def test_geometry_survives_the_trip_from_nifti_and_back(shape):
    image = nibabel.Nifti1Image(noise(*shape, dtype="f4"), None)
    image.header.set_sform(OBLIQUE, "mni")
    image.header.set_xyzt_units("mm", "sec")
    image.header["pixdim"][4] = 2.5
    succeeds("convert", written("a.nii", image.to_bytes()), "b.nrrd")
    np.testing.assert_allclose(affine_in(nrrd.read_header("b.nrrd")), OBLIQUE)
    by_itk = SimpleITK.ReadImage("b.nrrd").TransformIndexToPhysicalPoint((1, 2, 3))
    np.testing.assert_allclose(by_itk, (LPS @ OBLIQUE @ [1, 2, 3, 1])[:3])
    succeeds("convert", "b.nrrd", "c.nii")
    assert info("c.nii") == info("a.nii")
    assert_same(load_scan("c.nii")[0], np.asarray(image.dataobj))


@needs("NIFTI")
@pytest.mark.parametrize("rank", [2, 4])
def test_itks_pictures_and_series_keep_their_place(rank):
    image = SimpleITK.GetImageFromArray(noise(*[2, 3, 4, 5][:rank]), isVector=False)
    image.SetSpacing([0.5, 2, 3, 4][:rank])
    image.SetOrigin([7, 8, 9, 0][:rank])
    SimpleITK.WriteImage(image, "a.nrrd")
    SimpleITK.WriteImage(image, "a.nii")
    np.testing.assert_allclose(info("a.nrrd")["affine"], load_scan("a.nii")[1])
    assert info("a.nrrd")["layer_seconds"] == (4 if rank == 4 else None)
    succeeds("convert", save_scan("b.nii", *load_scan("a.nii")), "b.nrrd")
    assert SimpleITK.ReadImage("b.nrrd").GetOrigin() == image.GetOrigin()[:3]


def test_spacing_alone_stays_so():
    succeeds("convert", written("a.nrrd", header("spacings: 0.5 nan 3") + STORED["raw"]), "b.nrrd")
    assert list(nrrd.read_header("b.nrrd")["spacings"]) == [0.5, 1, 3]


def test_spacings_with_minima_lie_where_itk_puts_them():
    written("a.nrrd", header("spacings: 2 2 -3", "axis mins: 10 20 30") + STORED["raw"])
    by_itk = SimpleITK.ReadImage("a.nrrd").TransformIndexToPhysicalPoint((1, 2, 3))
    np.testing.assert_allclose((LPS @ info("a.nrrd")["affine"] @ [1, 2, 3, 1])[:3], by_itk)


def test_singular_directions_are_left_out_with_a_warning():
    content = header("space: RAS", "space directions: (1,0,0) (1,0,0) (0,0,1)") + STORED["raw"]
    assert "geometry is left out" in warns("info", written("a.nrrd", content))


@pytest.mark.parametrize("name", ["../secret", "{here}/secret", "link", "LIST\n../secret"])
def test_a_header_reaches_outside_its_folder_only_when_allowed(name):
    Path("in").mkdir()
    Path("in/link").symlink_to("../" + written("secret", STORED["raw"]))
    written("in/a.nhdr", header("data file: " + name.format(here=Path.cwd())))
    assert "lies outside the header's folder" in fails("convert", "in/a.nhdr", "b.npy")
    assert_same(values_of("in/a.nhdr", "--allow-outside"), VALUES)


def test_data_may_lie_in_a_folder_below():
    Path("in/data").mkdir(parents=True)
    written("in/data/a..b", STORED["raw"])
    assert_same(values_of(written("in/a.nhdr", header("data file: data/a..b"))), VALUES)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (header("data file: absent"), "cannot read its data file 'absent'"),
        (header("data file: -"), "cannot read its data file '-'"),
        (header("data file: %n%s 1 4 1"), "cannot read its data file '%n%s 1 4 1'"),
        (header("data file: fifo"), "not a regular file"),
        (header("data file: short"), "(data in short): the file is truncated"),
        (header("data file: s%d 1 5 1"), "cannot be shared among 5"),
        (header("data file: LIST"), "names no data file"),
        (header("spacngs: 1 1 1"), "a.nrrd:7: the NRRD header is damaged: 'spacngs"),
        (header("kinds: domain"), "the NRRD header is damaged"),
        (header("kinds: " + "x" * 5000), "is too long"),
        (header("byte skip: x"), "needs a count"),
        (header(sizes="99999 99999 99999") + bytes(9), "claims 1999940000599998 bytes"),
        (header(sizes="9999 9999 9999", encoding="gz") + STORED["gzip"], "cannot hold more"),
        (header(sizes="1 " * 9) + bytes(2), "more than 8 axes"),
        (header(encoding="gzip") + STORED["raw"], "gzip data cannot be decoded"),
        (header(encoding="text", sizes="2") + b"1 x", "item 2, 'x', is not a number"),
        (header(encoding="text", sizes="2") + b"1 40000", "'40000', is not a number of type int16"),
        (header(encoding="text", sizes="2") + b"1 2 3", "more data than its sizes"),
        (header(encoding="hex", sizes="1") + b"00zz", "not all hexadecimal"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    os.mkfifo("fifo")
    written("short", "abc")
    message = fails("convert", written("a.nrrd", content), "b.npy")
    assert message.startswith("anytex: a.nrrd")
    assert cause in message


@pytest.mark.parametrize("encoding", ["raw", "gzip", "bzip2", "hex"])
def test_every_cut_and_flip_is_survived(encoding):
    content = header("spacings: 1 2 3", encoding=encoding) + STORED[encoding]
    assert_every_cut_fails("a.nrrd", content)
    assert_flips_are_survived("a.nrrd", content)


@pytest.mark.parametrize(("centre", "spacing"), [("cell", [15, 4, 3]), ("node", [30, 6, 4])])
def test_the_ends_of_the_axes_give_their_spacing(centre, spacing):
    lines = "axis mins: 10 0 0", "axis maxs: 40 12 12", f"centers: {centre} {centre} {centre}"
    assert info(written("a.nrrd", header(*lines) + STORED["raw"]))["spacing"] == spacing


def test_the_ends_of_time_give_its_step():
    lines = "axis mins: 0 0 0", "axis maxs: 2 3 20", "kinds: domain domain time"
    assert info(written("a.nrrd", header(*lines) + STORED["raw"]))["layer_seconds"] == 5


def test_a_unit_is_applied_or_named():
    def in_unit(name):
        units = "units: " + f'"{name}" ' * 3
        return written("a.nrrd", header("spacings: 2 2 2", units) + STORED["raw"])

    assert info(in_unit("Angstrom"))["spacing"] == pytest.approx([2e-7] * 3)
    assert "unit 'furlong' is not known" in warns("info", in_unit("furlong"))
