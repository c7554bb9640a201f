"""C++ accessors beside the plain C call, and emulated CUDA textures beside real ones."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..compilers import BENCH, KERNEL_FLAGS
from ..costs import Ratio
from ..device import Device
from ..machines import Machine

NVCC = ["nvcc", "-x", "cu", "-arch=native", "-DNDEBUG"]
ACCESSOR_LIMIT, EMULATION_LIMIT = 1.1, 4
CONE_BEAM, SIDE = BENCH.parent / "examples" / "cone_beam.cu", "256"


def _run(
    compiler: list[str], source: Path, device: Device, *arguments: str
) -> subprocess.CompletedProcess[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        program, place = f"{folder}/program", device.library.parent
        flags = ["-std=c++17", "-O2", f"-I{device.include}", f"-L{place}", "-lanytex"]
        flags += ["-Xlinker", f"-rpath={place}"]
        subprocess.run([*compiler, source, *flags, "-o", program], check=True)
        return subprocess.run([program, *arguments], check=True, capture_output=True)


def _emulation(device: Device) -> Iterator[Ratio]:
    runs = [_run(NVCC + each, CONE_BEAM, device, SIDE) for each in (["-DATX_EMULATE_TEXTURES"], [])]
    if runs[0].stdout != runs[1].stdout:
        raise ValueError("emulated textures give another volume than the real ones")
    emulated, native = (dict(re.findall(r"(\w+) (\S+) s", run.stderr.decode())) for run in runs)
    for stage in native:
        name = f"cone_beam's {stage}, emulated against native"
        yield Ratio(name, float(emulated[stage]), float(native[stage]), EMULATION_LIMIT, "ms")


def measure(device: Device, machine: Machine) -> Iterator[Ratio]:
    compiler = ["c++", *KERNEL_FLAGS] if machine.name == "cpu" else NVCC
    lines = _run(compiler, Path(__file__).with_suffix(".cpp"), device).stdout.decode().splitlines()
    for name, own, plain in (line.split("\t") for line in lines):
        title = f"an accessor against the C call: {name}"
        yield Ratio(title, float(own), float(plain), ACCESSOR_LIMIT, "ns")
    if machine.name == "cuda":
        yield from _emulation(device)
