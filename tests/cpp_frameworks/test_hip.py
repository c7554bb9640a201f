"""The headers and the examples compile for AMD's GPUs, and the examples spill nothing to memory."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HIPCC = shlex.split(os.environ.get("HIPCC", "hipcc"))
FLAGS = ["-std=c++17", "-O3", "-DNDEBUG", "-Wall", "-Werror", f"-I{ROOT / 'include'}"]
pytestmark = pytest.mark.parametrize("gpu", ["gfx90a", "gfx942"])


def spills_in(code_object):
    """The counts in its notes. Scalar registers are left out, as they spill into vector ones."""
    counts = re.findall(rb"\.vgpr_spill_count(.)", code_object.read_bytes(), re.DOTALL)
    assert counts
    return [count[0] for count in counts if count[0]]


def compile_for(gpu, source, output, *flags):
    if not shutil.which(HIPCC[0]):
        pytest.skip(f"there is no {HIPCC[0]}")
    line = [*HIPCC, "-x", "hip", f"--offload-arch={gpu}", *FLAGS, *flags, "-c", source]
    done = subprocess.run([*line, "-o", output], capture_output=True, text=True)
    if "invalid target ID" in done.stderr:
        pytest.skip(f"{HIPCC[0]} is too old for {gpu}; name a newer one in HIPCC")
    assert done.returncode == 0, done.stderr[:4000]


@pytest.mark.parametrize("example", ["frameworks/rays_hip.cpp", "cone_beam.cu"])
def test_hipcc_spills_nothing(example, gpu, tmp_path):
    compile_for(gpu, ROOT / "examples" / example, tmp_path / "example.o")
    assert spills_in(tmp_path / "example.o") == []


def test_texture_code_compiles_under_hips_own_names(gpu, tmp_path):
    text = (ROOT / "examples/cone_beam.cu").read_text()
    text = re.sub(r"(?<![\w/])(make_)?cuda(?=[A-Z])", r"\1hip", text)
    text = text.replace("hipLaunchKernel(kernel, grid, block, addresses)", "hipGetLastError()")
    launch = "kernel<<<grid, block>>>(arguments...);"
    text = text.replace("void *addresses[] = {&arguments...};", launch)
    (tmp_path / "ported.hip").write_text(text)
    compile_for(gpu, tmp_path / "ported.hip", tmp_path / "ported.o", "-DATX_FULL_TEXTURES")


@pytest.fixture(scope="module")
def hiprtc(folder):
    build = folder / "hiprtc"
    shutil.rmtree(build, ignore_errors=True)
    subprocess.run(["cmake", "-S", Path(__file__).parent / "hiprtc", "-B", build], check=True)
    subprocess.run(["cmake", "--build", build], check=True)
    if not (build / "hiprtc").exists():
        pytest.skip("CMake does not find hipRTC; add it to CMAKE_PREFIX_PATH")
    return build / "hiprtc"


@pytest.mark.parametrize(
    "source", ["examples/frameworks/rays_hip.cpp", "tests/kernels/rtc_texture.cu"]
)
def test_hiprtc_spills_nothing(source, gpu, hiprtc, tmp_path):
    line = [hiprtc, f"--offload-arch={gpu}", *FLAGS, ROOT / source, "-o", tmp_path / "code"]
    subprocess.run(line, check=True)
    assert spills_in(tmp_path / "code") == []


def test_hiprtc_compiles_every_call(gpu, hiprtc):
    source = ROOT / "tests/kernels/every_call.c"
    subprocess.run([hiprtc, f"--offload-arch={gpu}", *FLAGS, "-DONLY_RANK=1", source], check=True)
