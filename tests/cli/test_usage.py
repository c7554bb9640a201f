"""Help, versions, devices, and mistakes in the command line itself."""

import re
import shlex

import numpy as np
import pytest
from command import HAVE_PNG, ROOT, fails, noise, run, saved, succeeds, written
from pictures import write_png

COMMANDS = ["warp", "sample", "render", "devices"]
MANUAL = (ROOT / "docs" / "command-line.md").read_text()


def examples(text):
    return re.findall(r"^ *anytex ((?:warp|sample|render|devices)\b.*)$", text, re.MULTILINE)


def test_version_is_the_header_s():
    header = (ROOT / "include" / "anytex" / "anytex.h").read_text()
    version = ".".join(re.findall(r"#define ATX_VERSION_\w+ (\d+)", header))
    assert succeeds("--version") == f"anytex {version}\n"


def test_help_has_an_example_of_each_command():
    assert [line.split()[0] for line in examples(succeeds("--help"))] == COMMANDS


def test_no_command_prints_the_help_as_an_error():
    result = run()
    assert (result.returncode, result.stdout, result.stderr) == (2, "", succeeds("--help"))


@pytest.mark.skipif(not HAVE_PNG, reason="built without libpng")
@pytest.mark.parametrize("place", [*COMMANDS, "manual"])
def test_every_example_runs(place):
    for name in "in.png", "photo.png":
        write_png(name, noise(6, 8, 3), greyscale=False)
    saved("rgb.npy", noise(6, 8, 3))
    saved("volume.npy", noise(4, 6, 8, dtype="f4"))
    saved("labels.npy", noise(4, 6, 8))
    saved("frames.npy", noise(2, 6, 8))
    saved("flow.npy", np.zeros((6, 8, 2)))
    saved("points.npy", np.zeros((5, 2)))
    written("points.csv", "1,2,3\n")
    saved("table.npy", noise(2, 3, 4, 3, 2, dtype="f8"))
    written("mach.csv", "0.3, 0.8, 1.2\n")
    written("states.csv", "0.5,1,2,3\n")
    lines = examples(MANUAL if place == "manual" else succeeds(place, "--help"))
    assert lines
    for line in lines:
        # A picture of the default size would take most of this file's time.
        small = ["--size", "40x30"] if line.startswith("render") and "--size" not in line else []
        succeeds(*shlex.split(line, comments=True), *small)


@pytest.mark.parametrize("name", ["warp", "sample", "render"])
def test_the_manual_has_every_option(name):
    options = set(re.findall(r"--[a-z]+", succeeds(name, "--help")))
    assert options - set(re.findall(r"--[a-z]+", MANUAL)) == set()


def test_devices_lists_the_cpu_and_its_threads(monkeypatch):
    monkeypatch.setenv("ANYTEX_NUM_THREADS", "1")
    assert re.search(r"^cpu .*, 1 thread$", succeeds("devices"), re.MULTILINE)


def test_device_overrides_the_environment(monkeypatch):
    monkeypatch.setenv("ANYTEX_DEVICE", "cuda:99")
    words = ["warp", saved("in.npy", noise(4, 5)), "out.npy"]
    assert "cuda" in fails(*words).lower()
    succeeds(*words, "--device", "cpu")


def test_options_may_come_first_and_two_dashes_end_them():
    succeeds("warp", "--size", "2x3", "--", saved("-in.npy", noise(4, 5)), "-out.npy")
    assert np.load("-out.npy").shape == (3, 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("wrap a b", "'wrap' is not a command"),
        ("warp a", "OUT is missing"),
        ("warp a b --affine 1 0 0", "unexpected argument '0' (quote"),
        ("warp a b --sise 2x2", "warp has no option --sise"),
        ("sample a b --size 2x2", "sample has no option --size"),
        ("warp a b --size", "--size needs a value"),
        ("warp a b --size --channels", "--size needs a value"),
        ("warp a b --size 2 --size 3", "--size is given twice"),
        ("warp a b --channels=3", "--channels takes no value"),
        ("render -o a.png", "IN is missing; usage: anytex render IN... -o OUT"),
        ("render a b", "-o is missing"),
        ("devices all", "unexpected argument 'all'"),
    ],
)
def test_a_malformed_command_line_exits_with_2(line, cause):
    assert cause in fails(*line.split(), status=2)
