"""A file of the library uses only its own folder and lower ones, and no files call in a cycle."""

import graphlib
import itertools
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# Lowest first. Folders in one row may not use each other. `anytex` is the public headers. They and
# `kernels` are also compiled for devices, so they lie below all host code.
LAYERS = [
    ["anytex"],
    ["kernels"],
    ["platform"],
    ["base"],
    ["objects"],
    ["ops", "jit", "glsl"],
    ["gpu"],
    ["cpu", "cuda", "opencl"],
    ["registry.c", "one_point.c", "embedded.c"],
]
HEIGHT = {folder: height for height, row in enumerate(LAYERS) for folder in row}

# The two tables that are read from below: the back ends, and the kernels that the build embeds.
TABLES = {"registry.c", "embedded.c"}


def goes_up(user, used):
    first, second = user.split("/")[0], used.split("/")[0]
    return first != second and HEIGHT[first] <= HEIGHT[second]


@pytest.fixture(scope="module")
def calls():
    """For each source file, the other files whose symbols it uses, with one such symbol."""
    defined, needed = {}, {}
    for path in Path(os.environ["ANYTEX_OBJECTS"]).read_text().splitlines():
        source = re.sub(r".*\.dir/(\./)?|\.o$", "", path)
        listing = subprocess.check_output([os.environ["NM"], "-gP", path], text=True)
        for symbol, kind, *_ in map(str.split, listing.splitlines()):
            if kind == "U":
                needed.setdefault(source, []).append(symbol)
            elif source not in TABLES:
                defined[symbol] = source
    found = {
        source: {defined[symbol]: symbol for symbol in symbols if symbol in defined}
        for source, symbols in needed.items()
    }
    assert "base/error.c" in found["objects/device.c"]
    return found


def test_no_files_call_each_other_in_a_cycle(calls):
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as error:
        files = error.args[1][::-1]
        steps = [f"{a} uses {calls[a][b]} of {b}" for a, b in itertools.pairwise(files)]
        pytest.fail("\n".join(steps))


def test_no_call_goes_up(calls):
    assert not [
        f"{user} uses {symbol} of {used}"
        for user, uses in calls.items()
        for used, symbol in uses.items()
        if goes_up(user, used)
    ]


def test_no_include_goes_up():
    includes = [
        (path.relative_to(top).as_posix(), name)
        for top in (ROOT / "include", ROOT / "src")
        for path in top.rglob("*")
        if path.suffix in {".c", ".h", ".inc", ".hpp", ".cu", ".cuh", ".cl"}
        for name in re.findall(r'^#\s*include "(.+)"', path.read_text(), re.MULTILINE)
        if not (path.parent / name).exists() or (top.name == "src" and ".." in name)
    ]
    assert ("objects/device.c", "objects/backend.h") in includes
    assert not [f"{user} includes {used}" for user, used in includes if goes_up(user, used)]
