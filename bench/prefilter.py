"""The spline prefilter, beside ndimage's spline_filter: SciPy's on the CPU, CuPy's on a GPU."""

import importlib
from collections.abc import Iterator
from ctypes import byref

import numpy as np

from .binding import Device, Options, Texture, describe
from .costs import Ratio
from .machines import Array, Machine
from .race import medians

SHAPES = {"cpu": [(2048, 2048), (192, 192, 192)], "cuda": [(4096, 4096), (256, 256, 256)]}
PEERS = {"cpu": "scipy.ndimage", "cuda": "cupyx.scipy.ndimage"}
SPEED_UPS = {"cpu": 5, "cuda": 1}
ROUNDS = 9
CHECKED_POINTS, TOLERANCE = 20_000, 1e-5
ADDRESS, MODE = "mirror-101", "mirror"  # the mode in which the peers' prefilter is exact


def _check(device: Device, machine: Machine, texture: Texture, coefficients: Array) -> None:
    """Our spline must be the B-spline of the peer's coefficients."""
    shape = coefficients.shape
    where = np.random.default_rng(0).random((CHECKED_POINTS, len(shape))) * shape[::-1]
    points = machine.packed(machine.xp.asarray(where))
    ours, theirs = (machine.empty((CHECKED_POINTS, 1), np.float32) for _ in range(2))
    texture.prepare(describe(points), describe(ours), Options())()
    with Texture(
        device, coefficients[..., None], owned=False, address=ADDRESS, filter_name="bspline"
    ) as smooth:
        smooth.prepare(describe(points), describe(theirs), Options())()
    error = float(abs(ours - theirs).max())
    if not error <= TOLERANCE:
        raise ValueError(f"the splines differ by {error:.3g}, where {TOLERANCE:g} is allowed")


def _ratio(device: Device, machine: Machine, shape: tuple[int, ...]) -> Ratio:
    """Times the update of a wrapped image, which checks the texels and then prefilters them. Like
    the peer, it has its output ready."""
    ndimage = importlib.import_module(PEERS[machine.name])
    texels = machine.packed(machine.xp.asarray(np.random.default_rng(1).random(shape, np.float32)))
    coefficients = machine.empty(shape, np.float32)
    one_thread = Options(threads=1)

    def peer() -> None:
        ndimage.spline_filter(texels, order=3, output=coefficients, mode=MODE)

    with Texture(
        device, texels[..., None], owned=False, address=ADDRESS, filter_name="spline"
    ) as texture:

        def update() -> None:
            device.check(device.api.atx_image_update(texture.image, None, None, byref(one_thread)))

        peer()
        update()
        _check(device, machine, texture, coefficients)
        seconds, peer_seconds = medians(machine, [update, peer], ROUNDS)
    name = f"prefilter of {'x'.join(map(str, shape))} f32, against {ndimage.__name__}"
    return Ratio(name, seconds, peer_seconds, 1 / SPEED_UPS[machine.name])


def measure(device: Device, machine: Machine) -> Iterator[Ratio]:
    for shape in SHAPES[machine.name]:
        yield _ratio(device, machine, shape)
