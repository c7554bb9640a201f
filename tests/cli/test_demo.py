"""The program behind `make demo`."""

import re

import numpy as np
from command import HAVE_PNG, SINE_WARP, assert_same, fails, noise, saved, succeeds, warp_file

EXTENSION = ".png" if HAVE_PNG else ".npy"


def demo(*words):
    """What the demo printed, by label."""
    printed = succeeds(".", *words, program="anytex-demo")
    return dict(re.findall(r"^(\w+): +(.*)$", printed, re.MULTILINE))


def assert_is_the_sine_warp_of(path):
    expected = warp_file(path, "--channels", "--size", "1000x500", "--formula", SINE_WARP)
    assert_same(warp_file("demo" + EXTENSION, "--channels"), expected)


def test_the_demo_warps_its_own_picture_and_says_how(monkeypatch):
    monkeypatch.setenv("ANYTEX_ISA", "scalar")
    said = demo()
    assert said["Device"].startswith("cpu")
    assert said["Path"].startswith("scalar")
    assert "megapixels a second" in said["Speed"]
    assert said["Wrote"] == f"./demo{EXTENSION} (1000x500)"
    assert_is_the_sine_warp_of("demo-input" + EXTENSION)
    assert len(np.unique(warp_file("demo" + EXTENSION))) > 200


def test_the_demo_warps_the_user_s_picture():
    demo(saved("my photo.npy", noise(30, 20, 4, dtype="u2")))
    assert_is_the_sine_warp_of("my photo.npy")


def test_a_missing_picture_is_named():
    assert "absent.png: cannot read it" in fails(".", "absent.png", program="anytex-demo")
