"""The calls of anytex/glsl.h, as a C program makes them."""

import subprocess
from pathlib import Path

import anytex

from bench.compilers import CC


def test_the_calls_keep_their_contracts(tmp_path):
    libraries = Path(anytex.__file__).parents[2] / "lib"
    source, program = Path(__file__).with_name("calls.c"), tmp_path / "calls"
    linked = f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lanytex"
    subprocess.run([*CC, f"-I{anytex.get_include()}", source, *linked, "-o", program], check=True)
    subprocess.run([program], check=True)
