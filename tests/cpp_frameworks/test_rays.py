"""Each framework that CMake finds draws the picture that plain C++ does, bit for bit."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples" / "frameworks"
WIDTH, HEIGHT = 512, 384


def picture_by(framework, folder, *flags):
    build = folder / framework
    shutil.rmtree(build, ignore_errors=True)
    flags += (f"-DFRAMEWORK={framework}", f"-Danytex_ROOT={folder / 'anytex'}")
    flags += ("-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    flags += tuple(shlex.split(os.environ.get("FRAMEWORK_FLAGS", "")))
    made = subprocess.run(["cmake", "-S", EXAMPLES, "-B", build, *flags], capture_output=True)
    if f'By not providing "find{framework}.cmake"'.lower() in made.stderr.decode().lower():
        pytest.skip(f"CMake does not find {framework}; add it to CMAKE_PREFIX_PATH")
    assert made.returncode == 0, made.stderr.decode()
    subprocess.run(["cmake", "--build", build], check=True)
    data = subprocess.run([build / "rays"], check=True, stdout=subprocess.PIPE).stdout
    header = f"PF\n{WIDTH} {HEIGHT}\n-1\n".encode()
    assert data.startswith(header)
    return np.frombuffer(data, "<f4", offset=len(header)).reshape(HEIGHT, WIDTH, 3)


@pytest.fixture(scope="module")
def expected(folder):
    return picture_by("cpu", folder)


def test_the_picture_shows_both_sources(expected):
    red, _, blue = np.moveaxis(expected, -1, 0)
    assert (blue > red + 0.2).mean() > 0.1
    assert (red > blue + 0.2).mean() > 0.01
    assert not expected[0].any()


@pytest.mark.parametrize("framework", ["kokkos", "alpaka"])
def test_a_framework_has_the_same_bits(framework, folder, expected):
    np.testing.assert_array_equal(picture_by(framework, folder), expected)


@pytest.mark.parametrize(("framework", "number"), [("kokkos", 0), ("alpaka", 1)])
def test_the_manuals_example_compiles(framework, number, folder, tmp_path):
    """It takes the flags with which the framework's ray caster was just built."""
    commands = folder / framework / "compile_commands.json"
    if not commands.exists():
        pytest.skip(f"{framework}'s ray caster has not been built")
    page = (HERE.parents[1] / "docs" / "cpp-frameworks.md").read_text()
    source = tmp_path / "example.cpp"
    source.write_text(re.findall(r"```cpp\n(.*?)```", page, re.DOTALL)[number])
    (entry,) = json.loads(commands.read_text())
    line = entry["command"].replace(entry["file"], str(source))
    subprocess.run(shlex.split(line), cwd=entry["directory"], check=True)


needs_sycl = pytest.mark.skipif(not shutil.which("icpx"), reason="icpx is not on the PATH")


@needs_sycl
def test_sycl_has_the_same_bits(folder, expected):
    np.testing.assert_array_equal(picture_by("sycl", folder, "-DCMAKE_CXX_COMPILER=icpx"), expected)


@needs_sycl
def test_sycls_settings_and_calls_are_those_of_the_batch_calls(folder, tmp_path):
    (library,) = (folder / "anytex").glob("lib*/**/libanytex.so")
    line = ["icpx", "-fsycl", "-fp-model=precise", "-O1", f"-I{folder / 'anytex/include'}"]
    line += [HERE / "sycl_settings.cpp", library, f"-Wl,-rpath,{library.parent}"]
    subprocess.run([*line, "-o", tmp_path / "program"], check=True)
    subprocess.run([tmp_path / "program"], check=True)
