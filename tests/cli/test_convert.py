"""anytex convert and info: types, losses, raw data, and the limit on memory."""

from pathlib import Path

import nibabel
import numpy as np
import pytest
from command import (
    assert_same,
    fails,
    info,
    needs,
    noise,
    run,
    saved,
    succeeds,
    values_of,
    warns,
    written,
)
from pictures import read_png
from scans import placed, save_scan

TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"]


@pytest.mark.parametrize("shape", [(7,), (3, 5000), (4, 3, 5)])
@pytest.mark.parametrize("options", [(), ("--channels",), ("--layers",)])
def test_any_order_of_axes_is_written_in_c_order(shape, options):
    texels = noise(2, *shape, dtype="i2")
    assert_same(
        values_of(saved("in.npy", np.asfortranarray(texels.astype(">i2"))), *options), texels
    )


def test_a_type_that_holds_the_values_is_silent():
    succeeds("convert", saved("in.npy", np.float64([0, 3, 255])), "out.npy", "--type", "u8")
    assert_same(np.load("out.npy"), np.uint8([0, 3, 255]))
    succeeds("convert", "out.npy", "out.npy", "--type", "u16", "--normalize")
    assert_same(np.load("out.npy"), np.uint16([0, 771, 65535]))


@pytest.mark.parametrize(
    ("values", "kind", "result", "loss"),
    [
        (np.int16([-5, 300]), "u8", np.uint8([0, 255]), "from -5 to 300, and u8 holds 0 to 255"),
        (np.float32([1.5, 2.25, 3]), "i16", np.int16([2, 2, 3]), "2 values were rounded"),
        (np.float32([0.2, 1]), "u8", np.uint8([0, 1]), "add --normalize"),
        (np.float32([np.nan, np.inf]), "u8", np.uint8([0, 255]), "1 NaN became 0"),
        (np.float32([1e6]), "f16", np.float16([np.inf]), "made infinite"),
    ],
)
def test_a_type_that_loses_values_says_so(values, kind, result, loss):
    assert loss in warns("convert", saved("in.npy", values), "out.npy", "--type", kind)
    assert_same(np.load("out.npy"), result)


@needs("PNG")
@pytest.mark.parametrize(
    ("values", "result", "loss"),
    [
        (np.int32([0, 7, 255]), np.uint8([0, 7, 255]), None),
        (np.float32([0, 7, 256]), np.uint16([0, 7, 256]), None),
        (np.float32([0, 0.2, 0.6]), np.uint16([0, 13107, 39321]), "from 0 to 1 became 0 to 65535"),
        (np.float32([0.5, 51, 255]), np.uint16([128, 13107, 65535]), "from 0 to 255 became"),
        (np.int16([-1000, 0, 4000]), np.uint16([0, 13107, 65535]), "from -1000 to 4000 became"),
        (np.int8([-3, -3]), np.uint16([0, 0]), "from -3 to 0 became"),
        (np.float32([np.nan, 9]), np.uint8([0, 9]), "1 that were not finite"),
    ],
)
def test_values_are_fitted_to_a_picture(values, result, loss):
    words = ("convert", saved("in.npy", values[None]), "out.png")
    assert loss in warns(*words) if loss else succeeds(*words) == ""
    assert_same(read_png("out.png"), result[None])


@needs("NIFTI")
@pytest.mark.parametrize("name", ["out.npy", pytest.param("out.tif", marks=needs("TIFF"))])
def test_lost_geometry_is_named(name):
    assert "geometry" in warns(
        "convert", save_scan("in.nii", noise(3, 4, 5), placed((1, 2, 3))), name
    )


@pytest.mark.parametrize("dtype", [*TYPES, "i8", "u8"])
@pytest.mark.parametrize(("order", "suffix"), [("<", ""), ("<", "LE"), (">", "be")])
def test_raw_data_of_each_type_and_byte_order(dtype, order, suffix):
    texels = noise(2, 3, 4, 3, dtype="i1").clip(0).astype(order + dtype)
    name = f"{dtype[0]}{8 * int(dtype[1])}"
    result = values_of(written("in.dat", texels.tobytes()), "--raw", f"4x3x2:{name}{suffix}x3")
    assert_same(result, texels.astype(dtype.replace("i8", "i4").replace("u8", "u4")))


def test_raw_output_says_how_to_read_it():
    texels = noise(3, 4, 2, dtype="f4")
    message = warns("convert", saved("in.npy", texels), "out.raw", "--channels")
    assert Path("out.raw").read_bytes() == texels.tobytes()
    assert_same(values_of("out.raw", *message.split()[-2:]), texels)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "give its shape"),
        (("--raw", "4x4:u8"), "takes 16 bytes, and the file has 12; it is truncated"),
        (("--raw", "2x2:u8"), "cut off any header"),
        (("--raw", "999999999x999999999x999999999:f64"), "the file has 12"),
        *[(("--raw", text), "is not a shape") for text in ["4x3", "4x3:u7", "4x0:u8", "4x3:u8x"]],
    ],
)
def test_bad_raw_data_is_refused(options, cause):
    assert cause in fails("info", written("in.raw", bytes(12)), *options)


@pytest.mark.parametrize("limit", ["4095", "3K", "3.9 KiB", "0.003mb"])
def test_texels_past_the_limit_are_refused(limit):
    message = fails("info", saved("in.npy", noise(64, 64)), "--max-memory", limit)
    assert "in.npy: 64x64 texels of 1 x u8 would take 4 KiB, more than --max-memory" in message
    assert info("in.npy", "--max-memory", "4k")["size"] == [64, 64]


@pytest.mark.parametrize("limit", ["0", "-1G", "lots", "4 pints", "nan"])
def test_a_limit_must_be_an_amount(limit):
    assert "not an amount" in fails("info", saved("in.npy", noise(4)), "--max-memory", limit)


def test_the_default_limit_is_the_machine_s_memory():
    size = "1000000x1000000x1000"
    assert "this machine's memory" in fails(
        "warp", saved("a.npy", noise(2, 2, 2)), "b.npy", "--size", size
    )


def test_info_on_an_array():
    path = saved("in.npy", np.float32([[[np.nan, 0.1], [-2, np.inf], [1, 1]]]))
    facts = info(path, "--channels")
    wanted = {
        "size": [3, 1],
        "type": "f32",
        "channels": 2,
        "range": [-2, 1],
        "nans": 1,
        "infinities": 1,
    }
    assert {key: facts[key] for key in wanted} == wanted
    assert facts["spacing"] is facts["orientation"] is facts["affine"] is facts["layers"] is None
    assert "range:        -2 to 1, 1 NaN, 1 infinite\n" in succeeds("info", path)
    assert info(saved("in.npy", np.float32([np.nan])))["range"] is None


@needs("NIFTI")
@pytest.mark.parametrize("seed", range(8))
def test_info_on_a_series_agrees_with_nibabel(seed):
    random = np.random.default_rng(seed)
    affine = placed(
        random.choice([-2, 0.5, 3], 3), random.integers(0, 4, 3) * np.pi / 2 + 0.2, (1, 2, 3)
    )
    series = noise(3, 4, 5, 6, dtype="i2")
    facts = info(save_scan("in.nii", series, affine))
    assert (facts["size"], facts["layers"]) == ([3, 4, 5], 6)
    assert facts["range"] == [series.min(), series.max()]
    assert facts["orientation"] == "".join(nibabel.aff2axcodes(affine))
    assert f"orientation:  {facts['orientation']}" in succeeds("info", "in.nii")
    np.testing.assert_allclose(facts["spacing"], nibabel.affines.voxel_sizes(affine))
    np.testing.assert_array_equal(facts["affine"], affine)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--quality 80", "--quality 80 does not apply"),
        ("--encoding gzip", "--encoding gzip does not apply"),
        ("--nifti2", "--nifti2 does not apply"),
        ("--format pgn", "did you mean png"),
    ],
)
def test_options_of_another_format_are_refused(options, cause):
    assert cause in fails("convert", saved("in.npy", noise(4)), "out.npy", *options.split())


def test_text_from_a_name_cannot_break_the_message():
    assert run("info", "two\nlines\x1b[2J").stderr.startswith("anytex: two lines [2J: cannot")
