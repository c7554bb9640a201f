"""Reading and writing PNG, held to pypng."""

import zlib
from pathlib import Path

import numpy as np
import pytest
from command import HAVE_PNG, assert_same, fails, noise, saved, succeeds, warp_file, written
from pictures import read_png, write_png
from PIL import Image, ImageOps

if not HAVE_PNG:
    pytest.skip("built without libpng", allow_module_level=True)


def grey_png():
    return Path(write_png("in.png", noise(9, 7), greyscale=True, transparent=3)).read_bytes()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("interlace", [False, True])
def test_each_colour_type_is_read_and_written_at_full_depth(dtype, channels, interlace):
    texels = noise(9, 7, channels, dtype=dtype).squeeze()
    layout = {"greyscale": channels < 3, "alpha": channels % 2 == 0, "interlace": interlace}
    path = write_png("in.png", texels, bitdepth=8 * texels.itemsize, gamma=0.7, **layout)
    assert_same(warp_file(path), texels)
    succeeds("warp", path, "out.PNG")
    assert_same(read_png("out.PNG"), texels)


@pytest.mark.parametrize(("depth", "scale"), [(1, 255), (2, 85), (4, 17)])
def test_shallow_grey_is_scaled_to_8_bits(depth, scale):
    levels = noise(9, 7) % 2**depth
    path = write_png("in.png", levels, greyscale=True, bitdepth=depth)
    assert_same(warp_file(path), levels * np.uint8(scale))


@pytest.mark.parametrize("depth", [1, 2, 4, 8])
@pytest.mark.parametrize("channels", [3, 4])
def test_a_palette_is_looked_up(depth, channels):
    palette, indices = noise(2**depth, channels), noise(9, 7) >> (8 - depth)
    path = write_png("in.png", indices, palette=palette.tolist(), bitdepth=depth)
    assert_same(warp_file(path), palette[indices])


def test_a_transparent_colour_becomes_alpha():
    path = write_png("in.png", np.uint8([[3, 4]]), greyscale=True, transparent=3)
    assert_same(warp_file(path), np.uint8([[[3, 0], [4, 255]]]))


def test_a_slice_of_a_volume_is_a_picture():
    succeeds("warp", saved("in.npy", noise(1, 4, 5)), "out.png")
    assert_same(read_png("out.png"), noise(4, 5))


def test_floats_from_0_to_1_can_be_written():
    succeeds(
        "warp", saved("in.npy", np.float32([[0, 0.2, 1]])), "out.png", "--type=u8", "--normalize"
    )
    assert_same(read_png("out.png"), np.uint8([[0, 51, 255]]))


@pytest.mark.parametrize(
    ("array", "options", "remedy"),
    [
        (noise(4, 5), ("--type", "f32"), "holds u8, u16, not f32"),
        (noise(4, 5, 3), (), "add --channels"),
        (noise(4, 5, 5), ("--channels",), "1 to 4 channels"),
        (noise(4), (), "write .npy"),
    ],
)
def test_what_png_cannot_hold_is_refused(array, options, remedy):
    assert remedy in fails("warp", saved("in.npy", array), "out.png", *options)


@pytest.mark.parametrize("length", [4, 8, 20, 60, -13, -1])
def test_a_truncated_file_is_refused(length):
    assert "truncated" in fails("warp", written("in.png", grey_png()[:length]), "out.npy")


@pytest.mark.parametrize("chunk", [b"IHDR", b"tRNS", b"IDAT"])
def test_a_flipped_bit_is_refused(chunk):
    content = bytearray(grey_png())
    content[content.index(chunk) + 5] ^= 1
    assert "in.png: the PNG is damaged" in fails("warp", written("in.png", content), "out.npy")


def test_a_size_that_the_file_cannot_hold_is_refused():
    content = bytearray(grey_png())
    content[16:24] = (2**30).to_bytes(4, "big") * 2
    content[29:33] = zlib.crc32(content[12:29]).to_bytes(4, "big")
    assert "claims 1073741824x1073741824" in fails("warp", written("in.png", content), "out.npy")


def test_a_picture_named_img_needs_no_header_of_a_pair():
    written("a.hdr", "ENVI\n")
    assert_same(warp_file(write_png("a.img", noise(9, 7), greyscale=True)), noise(9, 7))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_upright(orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    Image.fromarray(noise(9, 7, 3)).save("in.png", exif=exif)
    assert_same(warp_file("in.png"), np.asarray(ImageOps.exif_transpose(Image.open("in.png"))))
