"""Programs that are written against CUDA's API give an H200's results wherever they are built."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

RECORDED = Path(__file__).with_name("cuda_api_h200.txt")
SIDE = 48


def output_of(build, name, way, *arguments):
    program = build / "tests" / "kernels" / f"{name}_{way}"
    if way in ("native", "emulated"):
        probe = program.with_name("cuda_api_native")
        if not probe.exists() or subprocess.run([probe], capture_output=True).returncode == 77:
            pytest.skip("there is no CUDA device, or the build has no CUDA")
    return subprocess.run([program, *arguments], check=True, stdout=subprocess.PIPE).stdout


def volume_by(build, way):
    data = output_of(build, "cone_beam", way, str(SIDE))
    return np.frombuffer(data, "<f4").reshape(SIDE, SIDE, SIDE)


@pytest.mark.parametrize("way", ["cpu", "emulated", "native"])
def test_every_call_gives_what_an_h200_gave(way, build):
    lines = output_of(build, "cuda_api", way).decode().splitlines()
    assert lines == RECORDED.read_text().splitlines()


@pytest.fixture(scope="module")
def on_the_cpu(build):
    return volume_by(build, "cpu")


def test_the_cone_beam_example_finds_the_phantoms_densities(on_the_cpu):
    densities = {(6, 7, 8): 0.6, (10, 10, 8): 0.9, (8, 11, 8): 0.3, (1, 8, 8): 0}  # in sixteenths
    for place, density in densities.items():
        around = tuple(slice(at - 1, at + 1) for at in np.array(place[::-1]) * SIDE // 16)
        assert on_the_cpu[around].mean() == pytest.approx(density, abs=0.03)


@pytest.mark.parametrize("way", ["emulated", "native"])
def test_a_card_reconstructs_the_same_bits(way, build, on_the_cpu):
    np.testing.assert_array_equal(volume_by(build, way), on_the_cpu)


def test_full_precision_differs_by_the_units_rounding_alone(build, on_the_cpu):
    assert 0 < abs(volume_by(build, "full") - on_the_cpu).max() < 0.01
