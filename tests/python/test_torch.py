"""anytex.torch against PyTorch, and a Texture of tensors, on the CPU and on any GPU."""

import pickle
from itertools import product

import numpy as np
import pytest
from anytex import Texture, ndimage
from support import assert_close, assert_same, assert_same_signature, noise, published

torch = pytest.importorskip("torch")

from anytex.torch import grid_sample  # noqa: E402

original = torch.nn.functional.grid_sample
PADDINGS = ["zeros", "border", "reflection"]
MODES = ["bilinear", "nearest", "bicubic"]
each_setting = pytest.mark.parametrize(
    "settings", list(product(MODES, PADDINGS, [False, True])), ids=str
)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    return request.param


def problem(device, shape, outputs, dtype=torch.float64, seed=0, reach=1.6):
    grid = (noise(shape[0], *outputs, len(outputs), dtype=float, seed=seed + 1) * 2 - 1) * reach
    return [
        torch.tensor(each, dtype=dtype, device=device, requires_grad=True)
        for each in (noise(*shape, seed=seed), grid)
    ]


def results(function, input, grid, *settings):
    output = function(input, grid, *settings)
    weights = torch.tensor(noise(*output.shape, seed=5)).to(output)
    return output, *torch.autograd.grad(output, (input, grid), weights)


def compare(input, grid, settings, within):
    for got, expected in zip(
        *(results(each, input, grid, *settings) for each in (grid_sample, original)), strict=True
    ):
        torch.testing.assert_close(
            got, expected, rtol=0, atol=within * max(1, expected.abs().max().item())
        )


def test_the_signature_is_the_originals():
    assert_same_signature(grid_sample, original)


@published("grid_sample")
def test_published_cases(case, device):
    mode = {"linear": "bilinear", "cubic": "bicubic"}.get(
        case["params"]["mode"], case["params"]["mode"]
    )
    input, grid = (torch.tensor(case[name], device=device) for name in ("input", "coords"))
    got = grid_sample(input[None, None], grid[None], **case["params"] | {"mode": mode})
    assert_close(got[0, 0].cpu().numpy(), case["expected"], case["atol"])


def test_drawn_cases(device):
    hypothesis = pytest.importorskip("hypothesis")
    st = hypothesis.strategies

    @hypothesis.given(
        st.lists(st.integers(1, 7), min_size=4, max_size=5),
        st.tuples(st.sampled_from(MODES), st.sampled_from(PADDINGS), st.booleans()),
        st.sampled_from([(torch.float64, 1e-12), (torch.float32, 2e-5)]),
        st.integers(0, 2**16),
    )
    def check(shape, settings, precision, seed):
        hypothesis.assume(len(shape) == 4 or settings[0] != "bicubic")
        input, grid = problem(
            device, shape, (3, 5, 4)[: len(shape) - 2], precision[0], seed, 1 + seed % 5
        )
        compare(input, grid, settings, precision[1])

    check()


@each_setting
def test_large_batches_in_any_layout(settings, device):
    input, grid = problem(device, (2, 3, 40, 50), (300, 600))
    compare(input.to(memory_format=torch.channels_last), grid, settings, 1e-11)
    compare(input[:1].expand(2, -1, -1, -1), grid.transpose(1, 2), settings, 1e-11)
    if settings[0] != "bicubic":
        compare(*problem(device, (2, 2, 9, 20, 30), (20, 30, 40)), settings, 1e-11)


@each_setting
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_values_at_centres_edges_and_ties(settings, dtype, device):
    steps = torch.arange(-40, 41, dtype=dtype, device=device) / 16
    grid = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)[None]
    for size in (4, 8), (5, 9), (1, 2):
        input = torch.tensor(noise(1, 1, *size)).to(grid)
        torch.testing.assert_close(
            grid_sample(input, grid, *settings), original(input, grid, *settings), rtol=0, atol=1e-5
        )


@pytest.mark.parametrize("padding", PADDINGS)
def test_slopes_at_the_ends_of_an_aligned_grid(padding, device):
    input, _ = problem(device, (1, 1, 5, 9), (1, 1))
    grid = torch.tensor([[[[-1, 0.1], [1, 0.1], [0.1, -1], [0.1, 1]]]]).to(input).requires_grad_()
    compare(input, grid, ("bilinear", padding, True), 1e-12)


@each_setting
@pytest.mark.parametrize("size", [(4, 5), (3, 4, 5)])
def test_gradcheck(size, settings, device):
    inputs = problem(device, (2, 2, *size), (2, 3, 1)[: len(size)])
    assert torch.autograd.gradcheck(
        lambda *each: grid_sample(*each, *settings), inputs, nondet_tol=1e-12
    )


@pytest.mark.parametrize("padding", PADDINGS)
def test_bicubic_in_a_volume_is_bicubic_in_each_direction(padding, device):
    input, grid = problem(device, (1, 1, 5, 6, 7), (1, 1, 30))
    settings = ("bicubic", padding, False)
    columns = original(input[0].transpose(0, 1), grid[0, ..., :2].expand(5, -1, -1, -1), *settings)
    depths = torch.stack([grid[0, 0, 0, :, 2], torch.zeros(30).to(grid)], -1)
    expected = original(
        columns.permute(3, 1, 2, 0).expand(-1, -1, 5, -1), depths[:, None, None], *settings
    )
    torch.testing.assert_close(grid_sample(input, grid, *settings).flatten(), expected.flatten())


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_floats_are_rounded_once(dtype, device):
    input, grid = problem(device, (2, 3, 6, 7), (4, 5), dtype)
    exact = results(original, input.double(), grid.double(), "bilinear", "zeros", False)
    for got, expected in zip(
        results(grid_sample, input, grid, "bilinear", "zeros", False), exact, strict=True
    ):
        torch.testing.assert_close(got, expected.to(dtype), rtol=0.02, atol=0.03)


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_it_compiles_into_one_graph(backend, device):
    def model(input, grid):
        return grid_sample(input * 2, grid.tanh(), "bicubic", "border", True).sin()

    compiled = torch.compile(model, backend=backend, fullgraph=True, dynamic=True)
    for outputs in (4, 5), (6, 3):
        inputs = problem(device, (2, 3, 6, 7), outputs)
        torch.testing.assert_close(results(compiled, *inputs), results(model, *inputs))


def test_the_operator_keeps_pytorchs_rules(device):
    inputs = problem(device, (2, 3, 6, 7), (4, 5))
    assert set(
        torch.library.opcheck(
            torch.ops.anytex.grid_sample, (*inputs, "bilinear", "zeros", False)
        ).values()
    ) == {"SUCCESS"}


def test_empty_batches_and_one_gradient_alone(device):
    input, grid = problem(device, (2, 3, 6, 7), (4, 5))
    assert grid_sample(input[:0], grid[:0], align_corners=True).shape == (0, 3, 4, 5)
    grid_sample(input, grid.detach(), align_corners=True).sum().backward()
    assert (input.grad is None, grid.grad is None) == (False, True)


def test_errors():
    input, grid = problem("cpu", (2, 3, 6, 7), (4, 5))
    with pytest.raises(ValueError, match="'area'"):
        grid_sample(input, grid, "area")
    with pytest.raises(RuntimeError, match=r"\(1, 4, 5, 2\)"):
        grid_sample(input, grid[:1], align_corners=True)
    with pytest.raises(RuntimeError, match="float32"):
        grid_sample(input, grid.float(), align_corners=True)
    (slopes,) = torch.autograd.grad(
        grid_sample(input, grid, align_corners=True).square().sum(), grid, create_graph=True
    )
    with pytest.raises(RuntimeError, match="differentiate twice"):
        slopes.sum().backward()


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "uint8"])
def test_a_texture_reads_a_tensor_in_place_and_gives_tensors(dtype, device):
    tensor = torch.zeros(3, 4, 5, dtype=getattr(torch, dtype), device=device)
    texture = Texture(tensor, channel_axis=0)
    tensor[:, 1, 2] = 8
    for each in texture, pickle.loads(pickle.dumps(texture)):
        got = each.sample([[1.5, 2]])
        assert (got.device, got.dtype, got.tolist()) == (tensor.device, torch.float32, [[4] * 3])
        assert torch.equal(each.warp(), tensor)


def test_a_texture_does_not_drop_a_gradient_in_silence():
    with pytest.raises(TypeError, match="requires grad"):
        Texture(torch.zeros(3, requires_grad=True))


@needs_gpu
def test_work_is_ordered_in_the_current_stream():
    tensor = torch.zeros(64, 64, device="cuda")
    texture, grid = Texture(tensor), torch.zeros(1, 1, 1, 2, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        tensor.fill_(3)
        got = texture.warp(), grid_sample(tensor[None, None], grid, align_corners=True)
        assert not torch.cuda.current_stream().query()
    torch.cuda.synchronize()
    assert_same(np.unique(torch.cat([each.flatten() for each in got]).cpu()), np.float32([3]))


def test_a_forward_derivative_is_refused_and_not_dropped():
    with torch.autograd.forward_ad.dual_level(), pytest.raises(NotImplementedError):
        dual = torch.autograd.forward_ad.make_dual(torch.ones(1, 1, 2, 2), torch.ones(1, 1, 2, 2))
        grid_sample(dual, torch.zeros(1, 1, 1, 2), align_corners=True)


def test_ndimage_does_not_drop_a_gradient_in_silence():
    tensor = torch.ones(3, 3)
    assert ndimage.shift(tensor, 1, order=0).sum() == 4
    with pytest.raises(RuntimeError, match="requires grad"):
        ndimage.shift(tensor.requires_grad_(), 1)
