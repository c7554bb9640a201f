"""Runs a texture's GLSL at hard positions, and compares it with the batch calls."""

from dataclasses import dataclass, field

import anytex
import numpy as np

from bench.shaders.drivers import FIRST_TEXTURE, GROUP, Shader

WIDTH, HEIGHT = 4 * GROUP[0], 8 * GROUP[1]
POINTS = WIDTH * HEIGHT
SWIZZLES = ["x", "xy", "xyz", "xyzw"]
MODES = [
    "clamp",
    "wrap",
    "mirror",
    "mirror-101",
    "border",
    "fill",
    "extrapolate",
    "crop",
    "wrap-101",
]
INVOKE = """
void put(int at, vec4 v) {{
    for (int c = 0; c < 4; c++) results[4 * at + c] = v[c];
}}
void invoke(ivec2 id) {{
    int i = id.y * {width} + id.x;
    vec4 p = given[i];
    {statements}
}}
"""


def evaluate(target, declarations, textures, given, outputs, statements=""):
    """Each of the `outputs`, which are vec4 expressions in p, at each row of `given`."""
    driver, stage = target
    padded = np.zeros((POINTS, 4), given.dtype)
    padded[:, : given.shape[1]] = given
    statements += "".join(
        f"put({len(outputs)} * i + {n}, {each});" for n, each in enumerate(outputs)
    )
    body = INVOKE.format(width=WIDTH, statements=statements)
    results = np.full((POINTS, len(outputs), 4), -12345, np.float32)
    driver.run(Shader(declarations, body, textures, padded, results, (WIDTH, HEIGHT), stage))
    return results.swapaxes(0, 1)


def fuses(driver):
    """(1 + 2^-12)^2 has a last term that only a fused fma keeps."""
    given = np.tile(np.float32([1 + 2**-12, -(1 + 2**-11)]), (POINTS, 1))
    header = "#extension GL_EXT_gpu_shader5 : enable\n" * (driver.api == "opengl-es")
    statement = "precise float rest = fma(p.x, p.x, p.y);"
    return evaluate((driver, "comp"), header, [], given, ["vec4(rest)"], statement)[0, 0, 0] != 0


def noise(shape, dtype="float32"):
    """Floats from -1 to 1, or integers over their whole range."""
    random = np.random.default_rng(shape)
    if np.dtype(dtype).kind == "f":
        return random.uniform(-1, 1, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def hard_indices(random, size, tame):
    """Index coordinates: inside, near the ends, on centres and ties, far out, and not numbers."""
    near = random.uniform(-4, size + 3, POINTS)
    kinds = [
        random.uniform(0, size - 1, POINTS),
        near,
        np.round(near * 2) / 2,
        random.choice([-1, -0.5, 0, size - 1, size - 0.5, size], POINTS)
        + random.choice([0, 1e-9, 1e-4, 1.1e-3], POINTS) * random.choice([-1, 1], POINTS),
        np.round(random.uniform(-70, size + 70, POINTS) * 8) / 8,
        random.choice([-1, 1], POINTS) * 2 ** random.uniform(6, 34, POINTS),
        random.choice([-1, 1], POINTS) * 2 ** random.uniform(34, 110, POINTS),
        random.choice([np.nan, np.inf, -np.inf, 2**30, -(2**30), 2**23], POINTS),
    ]
    shares = np.array([25, 25, 20, 12, 10, 5, 1.5, 0 if tame else 1.5])
    return np.choose(random.choice(len(kinds), POINTS, p=shares / shares.sum()), kinds)


@dataclass
class Case:
    """`texels` is (layers, z, y, x, channels), less the axes that it lacks, but for the last."""

    texels: np.ndarray
    settings: dict = field(default_factory=dict)
    layered: bool = False
    slices: bool = False

    def __post_init__(self):
        self.texture = anytex.Texture(
            self.texels,
            channel_axis=-1,
            layer_axis=0 if self.layered else None,
            indexing="xy",
            device="cpu",
            **self.settings,
        )
        self.rank = self.texture.rank
        self.size = np.array(self.texels.shape[-2::-1][: self.rank])
        self.numbers = SWIZZLES[self.rank + self.layered - 1]

    def per_axis(self, name, default):
        given = self.settings.get(name, default)
        return given[::-1] if isinstance(given, list) else [given] * self.rank

    @property
    def units(self):
        """The position of index 0 on each axis, and the distance to the next."""
        coords = self.settings.get("coords")
        if coords == "normalized":
            return 0.5 / self.size, 1 / self.size
        origin = self.per_axis("origin", 0.5 * (coords == "texel"))
        return np.array(origin, float), np.array(self.per_axis("step", 1), float)

    def points(self, tame=False):
        random = np.random.default_rng(self.texels.shape)
        origin, step = self.units
        points = origin + step * np.stack([hard_indices(random, n, tame) for n in self.size], 1)
        if self.layered:
            layers = random.choice([*np.arange(-1, len(self.texels) + 1, 0.25), np.nan], POINTS)
            points = np.column_stack([points, layers])
        return points.astype(np.float32)

    def source(self, name="field", number=0):
        return self.texture.glsl(name, binding=FIRST_TEXTURE + number, slices=self.slices)

    def upload(self):
        return self.texture.glsl_texels(), self.texture.glsl_info(slices=self.slices)

    def run(self, target, given, outputs, statements=""):
        return evaluate(target, self.source(), [self.upload()], given, outputs, statements)

    def expected(self, points, texture=None):
        """The value and then each derivative, in four channels."""
        texture = texture or self.texture
        values = texture.sample(points, dtype="float32")
        jacobian = texture.gradient(points, dtype="float32")
        parts = np.zeros((1 + self.rank, POINTS, 4), np.float32)
        parts[:, :, : values.shape[1]] = [values, *np.moveaxis(jacobian, -1, 0)]
        return parts

    def largest_tap(self):
        """Of those that are finite. A spline's taps are its coefficients."""
        if "spline" in self.per_axis("filter", "linear"):
            taps = self.texture.glsl_texels()
        else:
            centres = np.indices(self.texels.shape[:-1]).reshape(self.texels.ndim - 1, -1)[::-1].T
            taps = self.by_index("nearest").sample(centres.astype(np.float32), dtype="float32")
        taps = np.abs(np.append(taps, self.settings.get("border", 0)).astype(float))
        return taps[np.isfinite(taps)].max()

    def by_index(self, filter):
        return self.texture.with_sampler(filter=filter, coords="index", ties="up", precision="full")

    def bounds(self, points):
        """Those of docs/sampling.md, for the value and each derivative at each point."""
        origin, step = self.units
        filters = self.per_axis("filter", "linear")
        is_wide = not {"nearest", "linear"}.issuperset(filters)
        bound = np.full(POINTS, (4e-6 if is_wide else 1e-6) * self.largest_tap())
        index = (points[:, : self.rank] - origin) / step
        for a, mode in enumerate(self.per_axis("address", "clamp")):
            if mode == "extrapolate":  # the sum of the weights' sizes
                beyond = np.maximum(-index[:, a], index[:, a] - self.size[a] + 1)
                bound *= 1 + 2 * np.maximum(np.nan_to_num(beyond, posinf=0), 0)
        return np.array([bound, *(2 * bound / abs(each) for each in step)])[..., None]


def assert_agree(got, expected, bound, given):
    """With a bound of 0, only NaN's payload, subnormals and the sign of zero may differ."""
    with np.errstate(invalid="ignore"):
        error = np.abs(got.astype(float) - expected)
    agree = (got == expected) | (np.isnan(got) & np.isnan(expected))
    agree |= error <= np.maximum(bound, np.finfo(np.float32).tiny)
    wrong = np.argwhere(~agree)
    assert not len(wrong), f"{len(wrong)} differ: " + "; ".join(
        f"part {part}, channel {channel} at {given[point].tolist()} is "
        f"{got[part, point, channel]!r}, not {expected[part, point, channel]!r}"
        for part, point, channel in wrong[:4]
    )


def check_full(target, case, gradient=True):
    """Holds a sample, and a gradient with its value, to the bits or else to the error bound."""
    points, p = case.points(), f"p.{case.numbers}"
    outputs, statements, parts = [f"field({p})"], "", [0]
    if gradient:
        columns = ["slopes"] if case.rank == 1 else [f"slopes[{a}]" for a in range(case.rank)]
        matrix = ["vec4", "mat2x4", "mat3x4"][case.rank - 1]
        statements = f"{matrix} slopes; vec4 value = field_gradient({p}, slopes);"
        outputs += ["value", *columns]
        parts += range(1 + case.rank)
    bound = 0 if target[0].fuses else case.bounds(points)[parts]
    got = case.run(target, points, outputs, statements)
    assert_agree(got, case.expected(points)[parts], bound, points)


def check_fetch(target, case):
    """A fetch is `nearest` at a whole index."""
    random = np.random.default_rng(0)
    shape = POINTS, case.rank + case.layered
    far = random.choice([2**31 - 1, -(2**31), 2**30 + 7, -(10**6)], shape)
    indices = np.where(random.random(shape) < 0.05, far, random.integers(-20, 30, shape))
    outputs = [f"field_fetch(floatBitsToInt(p).{case.numbers})"]
    got = case.run(target, indices.astype(np.int32), outputs)
    expected = np.zeros_like(got)
    values = case.by_index("nearest").sample(indices.astype(float), dtype="float32")
    expected[0, :, : values.shape[1]] = values
    assert_agree(got, expected, 0 if target[0].fuses else 1e-6 * case.largest_tap(), indices)
