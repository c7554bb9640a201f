"""Reading and writing .npy, held to NumPy."""

from pathlib import Path

import numpy as np
import pytest
from command import assert_same, fails, noise, saved, warp, warp_file, written


def with_header(dictionary, data=b"\1\2\3\4\5\6"):
    header = dictionary.encode() + b"\n"
    return written("in.npy", b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + data)


@pytest.mark.parametrize("dtype", ["u1", "<i2", ">i2", ">u4", ">f2", ">f4", "<f8", ">f8"])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("options", [(), ("--channels",)])
def test_either_order_and_endianness(dtype, order, options):
    texels = noise(4, 5, 3, dtype=np.dtype(dtype).newbyteorder("="))
    assert_same(warp(texels.astype(dtype, order=order), *options), texels)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_each_version(version):
    texels = noise(4, 5)
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, texels, version)
    assert_same(warp_file("in.npy"), texels)


@pytest.mark.parametrize(
    "dictionary",
    [
        "{'descr': '<u2', 'fortran_order': False, 'shape': (1L, 3L), }",
        '{"shape":(1,3,),"fortran_order":False,"descr":"<u2"}',
        "{'descr': '<u2', 'fortran_order': True, 'shape': (1, 3)} ",
    ],
)
def test_headers_from_other_writers_with_unaligned_data(dictionary):
    assert_same(warp_file(with_header(dictionary)), np.uint16([[0x201, 0x403, 0x605]]))


@pytest.mark.parametrize(
    ("values", "stored", "read"),
    [
        ([0, 1], "?", "u1"),
        ([-(2**31), 2**31 - 1], "i8", "i4"),
        ([-5, 7], ">i8", "i4"),
        ([0, 2**32 - 1], "u8", "u4"),
        ([1, -(2**53), 3], "i8", "f8"),
        ([1, 2**32], "u8", "f8"),
    ],
)
def test_other_types_become_one_that_holds_their_values(values, stored, read):
    assert_same(warp(np.array(values, stored)), np.array(values, read))


def test_the_content_picks_the_reader():
    Path(saved("in.npy", noise(4, 5))).rename("IN.PNG")
    assert_same(warp_file("IN.PNG"), noise(4, 5))


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros(3, complex), "'<c16' is not"),
        (np.array(["a"]), "'<U1' is not"),
        (np.array([None]), "'|O' is not"),
        (np.zeros(3, [("x", "f4")]), "structured"),
        (np.float32(1), "single number"),
        (np.zeros((0, 3)), "empty"),
        (np.int64([2**53 + 1]), "beyond 2^53"),
        (np.uint64([2**64 - 1]), "beyond 2^53"),
        (np.zeros((1,) * 12), "more than 8 axes"),
    ],
)
def test_an_array_that_cannot_be_sampled_is_refused(array, cause):
    assert cause in fails("warp", saved("in.npy", array), "out.npy")


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ("(7,)", "claims 7 bytes of data, and the file holds 6"),
        ("(100000, 100000, 100000)", "truncated"),
        ("(4294967296, 4294967296)", "more than any file can hold"),
        ("(-2, -3)", "no valid 'shape'"),
        ("(2, 3", "no valid 'shape'"),
    ],
)
def test_a_false_shape_is_refused(shape, cause):
    path = with_header(f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}")
    assert cause in fails("warp", path, "out.npy")


@pytest.mark.parametrize("length", [6, 7, 9, 10, 127, 128, 147])
def test_a_truncated_file_is_refused(length):
    content = Path(saved("in.npy", noise(4, 5))).read_bytes()
    message = fails("warp", written("in.npy", content[:length]), "out.npy")
    assert "in.npy: the file is truncated" in message


def test_an_unknown_format_is_named_so():
    np.savez("in.npz", noise(4, 5))
    assert "unknown format" in fails("warp", "in.npz", "out.npy")
