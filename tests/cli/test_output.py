"""Writing files: a failure loses nothing, and a success changes only the file that was named."""

import os
import re
import resource
from pathlib import Path

import numpy as np
import pytest
from command import HAVE_PNG, assert_same, fails, needs, noise, saved, succeeds, values_of, written

EXTENSIONS = [
    *(".npy", ".raw", ".csv"),
    *(
        pytest.param(extension, marks=needs(library))
        for library, extensions in {
            "PNG": [".png"],
            "JPEG": [".jpg"],
            "TIFF": [".tif"],
            "NIFTI": [".nii", ".nii.gz", ".hdr"],
            "NRRD": [".nrrd", ".nhdr"],
        }.items()
        for extension in extensions
    ),
]


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("side", [40, 400], ids=["on closing", "on writing"])
def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(extension, side):
    old = written("out" + extension, "precious")
    message = fails("warp", saved("in.npy", noise(side, side)), old, preexec_fn=limit_file_size)
    assert re.search(r"out\.\S+: cannot write it: File too large", message)


def test_the_output_may_be_the_input():
    succeeds("warp", saved("in.npy", noise(4, 5)), "in.npy", "--formula", "1 - u, v")
    assert_same(np.load("in.npy"), noise(4, 5)[:, ::-1])
    assert os.listdir() == ["in.npy"]


def test_a_new_file_obeys_the_umask_and_an_old_one_keeps_its_mode():
    words = ["warp", saved("in.npy", noise(4, 5)), "out.npy"]
    succeeds(*words)
    assert os.stat("out.npy").st_mode & 0o777 == 0o644
    os.chmod("out.npy", 0o640)
    succeeds(*words)
    assert os.stat("out.npy").st_mode & 0o777 == 0o640


def test_a_link_is_written_through():
    os.symlink(written("target.npy", "old"), "link.npy")
    succeeds("warp", saved("in.npy", noise(4, 5)), "link.npy")
    assert Path("link.npy").is_symlink()
    assert_same(np.load("target.npy"), noise(4, 5))


def test_a_dangling_link_is_written_through_and_a_loop_is_refused():
    os.mkdir("store")
    os.symlink("new.npy", "store/first.npy")
    os.symlink("store/first.npy", "link.npy")
    succeeds("warp", saved("in.npy", noise(4, 5)), "link.npy")
    assert_same(np.load("store/new.npy"), noise(4, 5))
    os.symlink("loop.npy", "loop.npy")
    assert "symbolic links" in fails("warp", "in.npy", "loop.npy")


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"])
def test_a_descriptor_is_written_where_it_stands(name):
    os.symlink("/dev/stdout", "link")
    with open(written("log", "precious\n"), "a") as log:
        succeeds("convert", saved("in.npy", np.ones(1)), name, "--format=csv", stdout=log)
    assert Path("log").read_text() == "precious\n1\n"


@pytest.mark.parametrize(
    ("header", "data"),
    [
        pytest.param(".hdr", ".img", marks=needs("NIFTI")),
        pytest.param(".nhdr", ".raw", marks=needs("NRRD")),
    ],
)
def test_a_link_cannot_part_a_header_from_its_data(header, data):
    os.mkdir("store")
    succeeds("convert", saved("old.npy", noise(3, 3)), "store/a" + header)
    os.symlink("store/a" + header, "a" + header)
    assert "would part it" in fails("convert", saved("new.npy", noise(4, 5)), "a" + header)
    assert_same(values_of("store/a" + header), noise(3, 3))
    assert len(os.listdir("store")) == 2
    os.symlink("store/a" + data, "a" + data)
    succeeds("convert", "new.npy", "a" + header)
    assert_same(values_of("store/a" + header), noise(4, 5))
    os.unlink("a" + header)
    os.rename("store/a" + header, "a" + header)
    succeeds("convert", "old.npy", "a" + header)
    assert Path("a" + data).is_symlink()
    assert_same(values_of("a" + header), noise(3, 3))


@needs("NRRD")
def test_a_header_replaces_only_its_own_data():
    words = ["convert", written("scan.raw", bytes(12)), "scan.nhdr", "--raw", "3x2:u16"]
    for _ in range(2):
        succeeds(*words, "--encoding", "gzip")
    assert "would also replace scan.raw" in fails(*words, "--type", "u8")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent/out.npy", "its folder does not exist"),
        ("folder.npy", "Is a directory"),
        ("out.jpeg2000", "end it in one of"),
        ("out.csv", "write .npy"),
    ],
)
def test_a_name_that_cannot_be_written_is_explained(name, cause):
    os.mkdir("folder.npy")
    assert cause in fails("warp", saved("in.npy", noise(3, 4, 5)), name)


def test_a_failure_to_print_is_an_error():
    words = ["sample", saved("in.npy", noise(4)), written("points.csv", "1\n" * 1000)]
    with open(os.devnull) as read_only:
        assert "standard output" in fails(*words, stdout=read_only)


@pytest.mark.skipif(HAVE_PNG, reason="built with libpng")
def test_a_build_without_libpng_says_so():
    assert "without libpng" in fails("warp", saved("in.npy", noise(4, 5)), "out.png")
    assert "without libpng" in fails("warp", written("in.png", b"\x89PNG\r\n\x1a\n"), "out.npy")
