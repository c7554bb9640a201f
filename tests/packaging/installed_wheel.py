"""What a stranger gets from the wheel. It runs in a tree that has only Python and the wheel."""

import importlib.metadata
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

import anytex
import numpy as np
from anytex import ndimage

PACKAGE = Path(anytex.__file__).parent
PICTURE = np.random.default_rng(1).integers(0, 256, (48, 64), np.uint8)


def command(*words: str) -> str:
    return subprocess.run(["anytex", *words], check=True, text=True, stdout=subprocess.PIPE).stdout


class Package(unittest.TestCase):
    """This holds for the wheel of every platform."""

    def test_python_samples_and_warps(self) -> None:
        self.assertEqual(anytex.Texture([[0.0, 1.0], [2.0, 3.0]]).sample([0.5, 0.25]), 1.25)
        volume = np.random.default_rng(2).random((20, 20, 20))
        np.testing.assert_allclose(ndimage.rotate(volume, 90), np.rot90(volume), atol=1e-9)


class LinuxWheel(unittest.TestCase):
    def setUp(self) -> None:
        np.save("in.npy", PICTURE)

    def test_the_tree_has_no_compiler(self) -> None:
        self.assertFalse(any(map(shutil.which, ["cc", "gcc", "clang", "nvcc", "ld"])))

    def test_the_command_warps_a_picture(self) -> None:
        command("convert", "in.npy", "in.png")
        command("warp", "in.png", "out.png", "--formula", "1 - u, v")
        command("convert", "out.png", "out.npy")
        np.testing.assert_array_equal(np.load("out.npy"), PICTURE[:, ::-1])

    def test_the_command_has_every_format(self) -> None:
        for name in "a.png", "a.tif", "a.ome.tif", "a.nii.gz", "a.nrrd":
            with self.subTest(name):
                command("convert", "in.npy", name)
                command("convert", name, "back.npy")
                np.testing.assert_array_equal(np.load("back.npy"), PICTURE)
        command("convert", "in.npy", "a.jpg")
        command("convert", "a.jpg", "back.npy")
        self.assertGreater(np.corrcoef(np.load("back.npy").flat, PICTURE.flat)[0, 1], 0.9)

    def test_the_cpu_keeps_its_promises(self) -> None:
        command("selftest", "--device", "cpu")

    def test_the_command_ends_quietly_at_a_closed_pipe(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run(["anytex", "--help"], stdout=writer)
        os.close(writer)
        self.assertEqual(done.returncode, -signal.SIGPIPE)

    def test_cuda_wants_only_a_driver(self) -> None:
        (cuda,) = (each for each in anytex.devices() if each.name.startswith("cuda"))
        self.assertIn("libcuda.so.1", cuda.description)

    def test_one_file_holds_the_library(self) -> None:
        binaries = [*PACKAGE.glob("*.so*"), *PACKAGE.glob("bin/*")]
        holders = [each.name for each in binaries if b"ANYTEX_NUM_THREADS is" in each.read_bytes()]
        self.assertEqual(holders, ["libanytex-wheel.so"])

    def test_the_headers_and_the_bitcode_are_there(self) -> None:
        self.assertTrue(Path(anytex.get_include(), "anytex/detail/port/dialect.h").is_file())
        for name in "host.bc", "nvptx64.bc":
            self.assertTrue((PACKAGE / name).read_bytes().startswith(b"BC\xc0\xde"))

    def test_what_is_bundled_has_its_licence(self) -> None:
        files = importlib.metadata.files("anytex") or []
        licensed = " ".join(each.parent.name for each in files if "bundled" in each.parts)
        for name in "png", "jpeg", "tiff", "cjson", "expat", "nifti", "bzip2", "isa-l", "cudart":
            self.assertIn(name, licensed)
