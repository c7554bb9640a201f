"""A texture in Numba's kernels has the batch calls' bits, and a wrong call does not compile."""

import gc
import re
import weakref

import anytex
import numpy as np
import pytest
from cases import (
    CASES,
    LODS,
    ROOT,
    Case,
    assert_same_bits,
    figures,
    noise,
    run_python,
    without_bitcode,
)

numba = pytest.importorskip("numba")
pytest.importorskip("anytex.numba")
TypingError = numba.core.errors.TypingError
pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")


def for_each(device, count, body, **named):
    """Runs lines of Python for each n, in a kernel whose arguments have those names."""
    head = f"for n in range({count}):" if device == "cpu" else f"n = cuda.grid(1)\n if n < {count}:"
    scope = {}
    if device != "cpu":
        scope["cuda"] = pytest.importorskip("numba.cuda")
    exec(f"def kernel({', '.join(named)}):\n {head}\n  " + "\n  ".join(body), scope)
    if device == "cpu":
        numba.njit(scope["kernel"], fastmath=True)(*named.values())
    else:
        scope["cuda"].jit(scope["kernel"], fastmath=True)[count // 64 + 1, 64](*named.values())


def check(case, texture, device):
    points, layer = case.points(texture)
    position = [f"{'int' * (a == layer)}(points[n, {a}])" for a in range(points.shape[1])]
    expected = {each: case.expected(texture, each, points) for each in case.methods.split()}
    body = []
    for method, result in expected.items():
        arguments = ", ".join(position + ["lods[n]"] * (method == "sample_lod"))
        body.append(f"{method}_ = tex{f'.{method}' * (method != 'sample')}({arguments})")
        for index in np.ndindex(result.shape[1:]):
            path = "".join(f"[{each}]" for each in index)
            body.append(f"{method}[n]{path} = {method}_{path}")
    got = {method: np.zeros_like(result) for method, result in expected.items()}
    for_each(device, len(points), body, tex=texture, points=points, lods=LODS.copy(), **got)
    for method in got:
        assert_same_bits(got[method], expected[method])


@pytest.mark.parametrize("name", CASES)
def test_a_kernel_has_the_batch_calls_bits(name, device):
    check(CASES[name], CASES[name].texture(device), device)


ADDRESSES = ["clamp", "wrap", "mirror", "mirror-101", "border", "fill", "extrapolate", "crop"]


@pytest.mark.parametrize(("n", "address"), list(enumerate([*ADDRESSES, "wrap-101"])))
def test_so_has_a_cubic_whose_taps_cross_an_edge(n, address, device):
    texels = noise(*[(5, 2, 3), (4, 6), (5,)][n % 3], dtype=["float32", "float64"][n % 2])
    filter = ["bspline", "spline", "keys", "catmull-rom"][n % 4]
    texels.flat[-1] = 1 if filter == "spline" else np.inf
    coords = ["index", "texel", "normalized"][n // 3]
    case = Case(texels, "sample", {"filter": filter, "address": address, "coords": coords})
    check(case, case.texture(device), device)


@pytest.mark.parametrize("name", ["linear", "channels", "doubles", "layers"])
def test_so_it_has_on_a_cards_plain_memory(name, device):
    if device == "cpu":
        pytest.skip("this is for a GPU")
    check(CASES[name], CASES[name].texture(device, in_place=True), device)


def test_fast_is_within_the_texture_units_bound(device):
    texels, points, out = noise(9, 9, 9), 8 * noise(64, 3), np.zeros(64, np.float32)
    fast = anytex.Texture(texels, precision="fast", device=device)
    body = ["out[n] = tex(p[n, 0], p[n, 1], p[n, 2])"]
    for_each(device, 64, body, tex=fast, p=points, out=out)
    error = abs(out - anytex.Texture(texels).sample(points)).max()
    assert error <= 3 / 256  # 8 bits of fraction on each axis
    assert device == "cpu" or error > 1e-5  # so the unit did the blend


@pytest.mark.parametrize("filter", ["linear", "spline"])
def test_an_index_gives_a_texel_under_the_address_modes(filter, device):
    texels, out = noise(2, 4, 5, 3, dtype="int32"), np.zeros((8, 6))
    settings = {"layer_axis": 0, "channel_axis": -1, "indexing": "xy", "device": device}
    texture = anytex.Texture(texels, filter, ["wrap", "clamp"], **settings)
    body = [
        "out[n, 0], out[n, 1], out[n, 2] = tex[1, n - 2, n - 2]",
        "out[n, 3] = tex.fetch((0, 1, 2**40))[2]",
        "out[n, 4], out[n, 5] = tex.shape[n % 4], tex.rank",
    ]
    for_each(device, 8, body, tex=texture, out=out)
    n = np.arange(8)
    assert (out[:, :3] == texels[1, (n - 2) % 4, np.clip(n - 2, 0, 4)]).all()
    assert (out[:, 3:] == [(texels[0, 1, 4, 2], texels.shape[i % 4], 2) for i in n]).all()


def test_a_store_rounds_and_is_dropped_outside(device):
    texture = anytex.Texture(
        np.full((3, 4, 2), 7, np.uint8), channel_axis=-1, writable=True, device=device
    )
    body = ["tex[1, n - 1] = 100.6 * n, -1", "tex.store(2**32, n, (0, 0))"]
    for_each(device, 6, body, tex=texture)
    expected = np.full((3, 4, 2), 7)
    expected[1] = [[101, 0], [201, 0], [255, 0], [255, 0]]
    assert (texture.read() == expected).all()


def test_deposits_are_the_adjoint(device):
    settings = {"channel_axis": -1, "degree": 2, "writable": True, "device": device}
    texture = anytex.Texture(np.zeros((6, 7, 2)), "bspline", "wrap", **settings)
    points, values = 9 * noise(200, 2, dtype="float64"), noise(200, 2, dtype="float64", seed=1)
    body = ["tex.deposit(p[n, 0], p[n, 1], (v[n, 0], v[n, 1]))"]
    for_each(device, 200, body, tex=texture, p=points, v=values)
    np.testing.assert_allclose(texture.read(), texture.adjoint(points, values), rtol=1e-13)


def test_threads_store_and_deposit():
    @numba.njit(parallel=True)
    def fill(cells, sums, where):
        for n in numba.prange(cells.shape[0]):
            cells[n, 1] = n
            sums.deposit(*where, 1.0)
        cells[0, 0] = -1

    cells, sums = (anytex.Texture(np.zeros((n, 2)), writable=True) for n in (100000, 2))
    fill(cells, sums, (0.25, 1.0))
    assert cells(0, 0) == -1 and (cells.read()[:, 1] == np.arange(100000)).all()
    assert sums.read().tolist() == [[0, 75000], [0, 25000]]


@numba.njit
def deposit_in(held, x):
    held[0].deposit(x, 1.0)


@numba.njit
def sample_in(held, x):
    return held[0](x)


@numba.njit
def first_of(held):
    return held[0]


EACH, ONCE = "for n in prange(len(out)): ", "for n in prange(len(out) - 3): "
ORDERS = {
    "deposit": [EACH + "t.deposit(1.0, 1.0)", EACH + "out[n] = t(1.0)"],
    "store": [EACH + "t.store(n, 9.0)", EACH + "out[n] = t(n + 1.0)"],
    "read first": [EACH + "out[n] = t(n - 1.0)", EACH + "t[n] = 9"],
    "helpers": [EACH + "deposit_in(held, 1.0)", EACH + "out[n] = sample_in(held, 1.0)"],
    "source": [EACH + "source[n] = 9", EACH + "out[n] = reader(n + 1.0)"],
    "moved read": [EACH + "t.store(n, 9.0)", "v = t[2]", EACH + "out[n] = v"],
    "hoisted read": [ONCE + "t.store(n, 9.0); out[n] = t[0]"],
    "rounded store": [EACH + "t[n] = n + 0.1; out[n] = t[n]"],
    "unused results": ["u = first_of(held)", "u[0] = 7", EACH + "u[n] += 1; u.deposit(n, 1.0)"],
    "unused store": ["u = first_of(held)", EACH + "u[n] = 9"],
}


@pytest.mark.parametrize("name", ORDERS)
def test_parallel_loops_keep_the_order_of_reads_and_writes(name):
    scope, found = globals() | {"prange": numba.prange}, []
    exec("def kernel(t, reader, held, source, out):\n " + "\n ".join(ORDERS[name]), scope)
    for parallel in False, True:
        source, out = np.arange(4, dtype=np.float32), np.zeros(4)
        texture = anytex.Texture(source, writable=True)
        bare = (None, None) if name == "helpers" else (texture, anytex.Texture(source))
        numba.njit(scope["kernel"], parallel=parallel)(*bare, (texture,), source, out)
        found.append((source.tolist(), out.tolist()))
    assert found[1] == found[0]


def test_a_store_is_not_dropped_after_inlining():
    def four():
        pass

    numba.extending.overload(four, inline="always")(lambda: lambda: 4)

    @numba.njit
    def with_overload(held, n):
        first_of(held)[n] = four()

    @numba.njit
    def with_closure(held, n):
        def five():
            return 5

        first_of(held)[n] = five()

    texture = anytex.Texture(np.zeros(2), writable=True)
    with_overload((texture,), 0)
    with_closure((texture,), 1)
    assert texture.read().tolist() == [4, 5]


def test_loops_with_no_texture_are_still_fused():
    @numba.njit(parallel=True)
    def twice(given, out):
        for n in numba.prange(len(out)):
            out[n] = given[n]
        for n in numba.prange(len(out)):
            out[n] *= 2

    for given in anytex.Texture(np.ones(4)), np.ones(4):
        twice(given, np.zeros(4))
    notes = [twice.get_metadata(each)["parfor_diagnostics"] for each in twice.signatures]
    assert [any(each.fusion_info.values()) for each in notes] == [False, True]


@numba.njit
def sample(texture, x, y):
    return texture(x, y)


def test_a_texture_of_the_same_form_needs_no_compile():
    first, second = (anytex.Texture(noise(n, n + 3, seed=n)) for n in (4, 9))
    assert sample(first, 1.5, 2.0) == first(1.5, 2.0, dtype="float64")
    compiled = len(sample.signatures)
    assert sample(second, 7.5, 2.0) == second(7.5, 2.0, dtype="float64")
    second.update(np.full((9, 12), 3, np.float32))
    assert sample(second, 7.5, 2.0) == 3
    assert len(sample.signatures) == compiled


def test_compiled_code_keeps_a_texture_alive_and_no_longer():
    @numba.njit
    def later(texture):
        yield 0.0, texture
        yield texture(0.5), texture

    texels = np.array([1.0, 2.0])
    watch, steps = weakref.ref(texels), later(anytex.Texture(texels))
    del texels
    next(steps)
    gc.collect()
    value, texture = next(steps)
    assert value == 1.5 == texture(0.5)
    del steps, texture
    assert watch() is None


def test_a_launch_outlives_its_texture(device):
    if device == "cpu":
        pytest.skip("this is for a GPU")
    from numba import cuda

    @cuda.jit
    def kernel(texture, out):
        for n in range(200000):
            out[0] += texture(n % 60 + 0.5, 1.0)

    out, stream = cuda.to_device(np.zeros(1)), cuda.stream()
    kernel[1, 1, stream](anytex.Texture(np.ones((64, 64)), device=device), out)
    other = anytex.Texture(np.zeros((64, 64)), device=device)
    stream.synchronize()
    assert (out[0], other(1, 1)) == (200000, 0)
    with pytest.raises(Exception, match="texture is on cpu, and the kernel runs on cuda"):
        kernel[1, 1](anytex.Texture(np.ones((4, 4))), out)
    with pytest.raises(TypingError, match="texture is on cuda:0, and the kernel runs on cpu"):
        sample(other, 1.0, 1.0)


@pytest.mark.parametrize(
    ("line", "settings", "message"),
    [
        ("tex(1.0)", {}, "a position has 2 numbers here, one for each axis, and 1 came"),
        ("tex.gradient(1, 2, 3)", {}, "a position has 2 numbers here"),
        ("tex[1.5, 2]", {}, "an index must be an integer, not float64"),
        ("tex[:, 2]", {}, "real numbers or tuples of them, not slice"),
        ("tex(0.5, 1)", {"layer_axis": 0}, "a layer's number must be an integer"),
        ("tex(1, 2, lod=1)", {}, "takes no keywords"),
        ("tex[1, 2] = 3", {}, "read-only; make it with writable=True"),
        ("tex.deposit(1, 2, 3)", {}, "read-only"),
        ("tex[1] = 3", {"writable": True, "channel_axis": 0}, "a value has 4 channels here"),
        ("tex[1, 2] = 3", {"writable": True, "layer_axis": 0}, "no layers"),
        ("tex.deposit(1, 2, 3)", {"writable": True, "filter": "pchip"}, "a plain sum"),
        ("tex.hessian(1, 2)", {"precision": "texture-unit", "coords": "texel"}, "no derivatives"),
    ],
)
def test_a_wrong_call_does_not_compile(line, settings, message):
    with pytest.raises(TypingError, match=message):
        for_each("cpu", 1, [line], tex=anytex.Texture(noise(4, 5), **settings))


def test_a_global_texture_is_refused():
    texture = anytex.Texture(noise(4))
    with pytest.raises(TypingError, match="pass it as an argument"):
        numba.njit(lambda: texture(1.0))()


CACHED = """
import anytex, anytex.numba, numba

@numba.njit(cache=True)
def read(texture):
    return texture(0.5, 0.25) + texture[1, 1]

print(read(anytex.Texture([[0.0, 1], [2, 3]])), len(read.stats.cache_hits), anytex.numba.inlines())
"""


@pytest.mark.parametrize("inlines", [True, False])
def test_a_later_process_uses_the_cache_with_or_without_bitcode(inlines, tmp_path):
    (tmp_path / "cached.py").write_text(CACHED)
    settings = {} if inlines else {"PYTHONPATH": without_bitcode(tmp_path)}
    for hits in 0, 1:
        assert run_python(tmp_path / "cached.py", **settings) == f"4.25 {hits} {inlines}\n"


def test_the_example_keeps_energy_and_mass(device):
    options = ["--stars", 500, *["--cuda"] * (device != "cpu")]
    found = figures(run_python(ROOT / "examples/particles_numba.py", *options))
    assert found["mean distance from the start"] > 0.3
    assert found["greatest change of energy"] < 1e-4  # the square of the step
    assert found["mass on the grid"] == 500


def test_the_manuals_example_runs():
    page = (ROOT / "docs/python-kernels.md").read_text()
    (code,) = [each for each in re.findall(r"```py\n(.*?)```", page, re.DOTALL) if "njit" in each]
    exec(code, {})
