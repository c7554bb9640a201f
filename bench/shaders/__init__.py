"""GLSL on the card, along the rays of bench/kernels: `fast` beside a bare texture(), and `full`
beside our CUDA kernel."""

import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import kernels
from ..costs import Ratio
from ..device import Device
from ..kernels.walks import Walks, oracle_for
from ..machines import Machine
from ..oracle import Oracle
from .drivers import FIRST_TEXTURE, Driver, DriverError, Shader

if TYPE_CHECKING:
    from anytex import Texture

APIS = ("opengl", "vulkan")
RAYS = {"rays": "kernel-rays", "dense rays": "kernel-dense-rays"}
ROUNDS, LAUNCHES = 7, 16  # the launches are back to back in each timing
FAST_MODES = ("clamp", "wrap")
FAST_LIMIT, FULL_LIMIT = 1.1, 1.5
BARE = f"""
layout(binding = {FIRST_TEXTURE}) uniform sampler3D volume;
vec4 field(vec3 p) {{{{ return texture(volume, (p + 0.5) / {{side}}.0); }}}}
"""
# As MEAN in walks.h. `given` has the origin, right, up and step, and then the steps.
MEAN = """
void invoke(ivec2 ray) {{
    precise vec3 start = fma(given[1].xyz, vec3(ray.x), given[0].xyz);
    start = fma(given[2].xyz, vec3(ray.y), start);
    vec3 stride = given[3].xyz;
    int steps = int(given[4].x);
    float sum = 0.0, along = 0.0;
    for (int s = 0; s < steps; s++, along += 1.0) {{
        precise vec3 p = fma(stride, vec3(along), start);
        sum += field(p).x;
    }}
    results[ray.y * {across} + ray.x] = sum / float(steps);
}}
"""


def _shader(walks: Walks, declarations: str, texture: tuple[np.ndarray, Any]) -> Shader:
    given = np.zeros((5, 4), np.float32)
    given[:4, :3], given[4, 0] = walks.vectors, walks.steps
    means, size = np.full((walks.across**2, 1), np.nan, np.float32), (walks.across, walks.across)
    body = MEAN.format(across=walks.across)
    return Shader(declarations, body, [texture], given, means, size, group=kernels.BLOCK)


def _shaders(device: Device, walks: Walks, texels: Any) -> dict[str, Shader]:
    full = device.texture(texels)
    upload, shaders = full.glsl_texels(), {}

    def add(name: str, texture: "Texture", slices: bool = False, source: str = "") -> None:
        source = source or texture.glsl(binding=FIRST_TEXTURE, slices=slices)
        shaders[name] = _shader(walks, source, (upload, texture.glsl_info(slices=slices)))

    add("full", full)
    add("slices", full, slices=True)
    for address in FAST_MODES:
        fast = full.with_sampler(precision="fast", address=address)
        add(f"fast {address}", fast)
        add(f"bare {address}", fast, source=BARE.format(side=walks.side))
    return shaders


def _check(shaders: dict[str, Shader], oracle: Oracle) -> None:
    """The oracle clamps, so under `wrap` ours is held to the bare texture()."""
    for name, shader in shaders.items():
        accuracy = kernels.ACCURACY["fast" if name.startswith(("bare", "fast")) else "full"]
        if name == "fast wrap":
            error = np.abs(shader.results - shaders["bare wrap"].results).max()
        elif name != "bare wrap":
            error = oracle.error(oracle.problem.machine.xp.asarray(shader.results), accuracy)
        else:
            continue
        if not error <= oracle.tolerance(accuracy):
            raise ValueError(f"the shader '{name}' is wrong by {error:.2g}")


def _seconds(driver: Driver, shaders: dict[str, Shader], oracle: Oracle) -> dict[str, float]:
    """By the host's clock, which counts a little more than the events of CUDA's timing do."""
    timings: dict[str, list[float]] = {name: [] for name in shaders}
    with ExitStack() as held:
        programs = {name: held.enter_context(driver.load(each)) for name, each in shaders.items()}
        for program in programs.values():
            program.run()
            program.read()
        _check(shaders, oracle)
        for _ in range(ROUNDS):
            for name, program in programs.items():
                start = time.perf_counter()
                program.run(LAUNCHES)
                timings[name].append((time.perf_counter() - start) / LAUNCHES)
    return {name: statistics.median(each) for name, each in timings.items()}


def _drivers(machine: Machine) -> Iterator[Driver]:
    for api in APIS:
        try:
            driver = Driver(api)
        except (DriverError, subprocess.CalledProcessError) as error:
            print(f"glsl: {api} is missing ({error}); `scripts/require shaders` installs it")
            continue
        if driver.description.startswith(machine.hardware.split(",")[0]):
            yield driver
        else:
            print(f"glsl: {api} opens {driver.description}, which is not CUDA's card")


def _cuda_seconds(step: str, device: Device, machine: Machine) -> float:
    ours = (each.result for each in kernels.run(step, device, machine, ROUNDS).ours)
    result = next(each for each in ours if each.setting == "linear, full owned")
    if not result.counts:
        raise ValueError(f"the CUDA kernel failed: {result.complaint}")
    return result.seconds


def measure(device: Device, machine: Machine) -> Iterator[Ratio]:
    drivers = list(_drivers(machine)) if machine.name == "cuda" else []
    for rays, step in RAYS.items() if drivers else ():
        walks, cuda = kernels.STEPS[step]["cuda"][0], _cuda_seconds(step, device, machine)
        problem = walks.problem(machine)
        oracle = oracle_for(walks, problem, "linear")
        for driver in drivers:
            taken = _seconds(driver, _shaders(device, walks, problem.texels), oracle)
            where = f"{driver.api}, {rays}"
            for mode in FAST_MODES:
                name = f"{where}: fast under {mode}, against a bare texture()"
                yield Ratio(name, taken[f"fast {mode}"], taken[f"bare {mode}"], FAST_LIMIT, "ms")
            for key, held in ("slices", "slices"), ("full", "a 3-D texture"):
                name = f"{where}: full from {held}, against CUDA"
                yield Ratio(name, taken[key], cuda, FULL_LIMIT, "ms")
