"""Stands in for `torch.nn.functional.grid_sample`, on the CPU and CUDA.

It is differentiable once, by the input and the grid, and works under `torch.compile`. Unlike
PyTorch's, it takes "bicubic" for volumes too.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual
from torch.autograd.function import once_differentiable
from torch.utils.dlpack import to_dlpack

from . import _core
from ._arrays import torch_home, unwritten

__all__ = ["grid_sample"]

_FILTERS = {"bilinear": "linear", "nearest": "nearest", "bicubic": "keys"}
_PADDINGS = ("zeros", "border", "reflection")
_CUBIC_A = -0.75
_PLAIN_TENSORS = (Tensor, torch.nn.Parameter)
# Below this many values in each element of a batch, one call for them all is quicker than one each.
_FEWEST_VALUES = {"cpu": 1 << 14, "cuda": 1 << 19}


def _units(size: int, aligned: bool, real: Any) -> tuple[float, float]:
    """An axis's origin and step. Where the type allows, -1, 0 and 1 land where PyTorch's do."""
    if not aligned:
        return 1 / size - 1, 2 / size
    if size == 1:
        return -1.0, 1e30
    step = real(2 / (size - 1))
    near = (step, np.nextafter(step, real(0)), np.nextafter(step, real(4)))
    return -1.0, float(min(near, key=lambda each: abs(real(2) / each - (size - 1))))


@lru_cache(256)
def _sampler(
    size: tuple[int, ...], mode: str, padding: str, aligned: bool, is_double: bool
) -> _core.SamplerHandle:
    address = {"zeros": "border", "border": "clamp"}.get(
        padding, "mirror-101" if aligned else "mirror"
    )
    number = _core.ADDRESSES[address]
    if mode == "nearest":
        return _core.sampler(
            _core.FILTERS["nearest"], ((number,),) * len(size), ties=_core.TIES["folded-even"]
        )
    real = np.float64 if is_double else np.float32
    return _core.sampler(
        _core.FILTERS[_FILTERS[mode]],
        tuple((number, *_units(n, aligned, real)) for n in reversed(size)),
        _core.COORDS["grid"],
        keys_a=_CUBIC_A if mode == "bicubic" else 0.0,
        flat_ends=mode == "bilinear",
    )


def _wide(tensor: Tensor) -> Tensor:
    return tensor if tensor.element_size() >= 4 else tensor.float()


def _indices(grid: Tensor, size: tuple[int, ...], aligned: bool) -> Tensor:
    """PyTorch's own arithmetic, which decides the ties of "nearest"."""
    indices = grid + 1
    for axis, n in enumerate(reversed(size)):
        indices[..., axis] *= (n - 1 if aligned else n) / 2
    return indices if aligned else indices.sub_(0.5)


def _describe(tensor: Tensor, channel_axis: int, layer_axis: int | None = 0) -> _core.ArrayHandle:
    return _core.array(to_dlpack(tensor), channel_axis, False, layer_axis)


class _Batch:
    """A call's textures and points: one of each for every element, or one for the whole batch."""

    def __init__(self, input: Tensor, grid: Tensor, mode: str, padding: str, aligned: bool) -> None:
        count, channels, *rest = input.shape
        size, home = tuple(rest), torch_home(input.device)
        grid = _wide(grid)
        sampler = _sampler(size, mode, padding, aligned, grid.dtype == torch.float64)
        if mode == "nearest":
            grid = _indices(grid, size, aligned)
        values = channels * grid.numel() // (count * len(size))
        self.is_whole = count > 1 and values < _FEWEST_VALUES[input.device.type]
        if self.is_whole:
            layers = torch.arange(count, dtype=grid.dtype, device=grid.device)
            column = layers.view(-1, *[1] * (grid.ndim - 1)).expand(*grid.shape[:-1], 1)
            grid = torch.cat([grid, column], -1)
        self.count = count
        self.options = _core.options(
            home.stream(), torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
        )
        self.textures = [
            _core.texture(_core.image(home.handle, each), sampler) for each in self.split(input, 1)
        ]
        self.points = self.split(grid, -1)

    def split(self, tensor: Tensor, channel_axis: int) -> list[_core.ArrayHandle]:
        whole = _describe(tensor, channel_axis)
        return [whole] if self.is_whole else [_core.layer_of(whole, n) for n in range(self.count)]

    def each(self, *arrays: list[_core.ArrayHandle]) -> Iterator[tuple[Any, ...]]:
        for arguments in zip(self.textures, self.points, *arrays, strict=True):
            yield (*arguments, self.options)


def _new_output(input: Tensor, grid: Tensor, *_: Any) -> Tensor:
    return input.new_empty((*input.shape[:2], *grid.shape[1:-1]))


def _forward(input: Tensor, grid: Tensor, mode: str, padding: str, aligned: bool) -> Tensor:
    output = unwritten(_new_output(input, grid))
    if output.numel():
        batch = _Batch(input, grid, mode, padding, aligned)
        for arguments in batch.each(batch.split(output, 1)):
            _core.sample(*arguments)
    return output


def _new_gradients(
    values: Tensor,
    input: Tensor,
    grid: Tensor,
    mode: str,
    padding: str,
    aligned: bool,
    by_input: bool,
    by_grid: bool,
) -> tuple[Tensor, Tensor]:
    """One that is not wanted is empty."""
    return input.new_empty(input.shape if by_input else 0), grid.new_empty(
        grid.shape if by_grid else 0
    )


def _backward(
    values: Tensor,
    input: Tensor,
    grid: Tensor,
    mode: str,
    padding: str,
    aligned: bool,
    by_input: bool,
    by_grid: bool,
) -> tuple[Tensor, Tensor]:
    values, dtype = _wide(values), input.dtype
    texels = unwritten(values.new_empty(input.shape if by_input else 0))
    slopes = unwritten(values.new_empty(grid.shape if by_grid else 0))
    if not values.numel():
        return texels.zero_().to(dtype), slopes.zero_().to(dtype)
    batch = _Batch(input, grid, mode, padding, aligned)
    weights = batch.split(values, 1)
    if by_input:
        for arguments in batch.each(weights, batch.split(texels, 1)):
            _core.adjoint(*arguments)
    if by_grid and mode == "nearest":
        slopes.zero_()
    elif by_grid:
        for arguments in batch.each(weights, batch.split(slopes, -1)):
            _core.point_adjoint(*arguments)
    return texels.to(dtype), slopes.to(dtype)


def _save(ctx: Any, inputs: tuple[Any, ...], output: Any = None) -> None:
    ctx.save_for_backward(*inputs[:2])
    ctx.settings = inputs[2:]


def _gradients(backward: Any, ctx: Any, values: Tensor) -> tuple[Tensor | None, ...]:
    by_input, by_grid = ctx.needs_input_grad[:2]
    texels, slopes = backward(values, *ctx.saved_tensors, *ctx.settings, by_input, by_grid)
    return texels if by_input else None, slopes if by_grid else None, None, None, None


# A compiler traces these operators. Eager calls go round them, as they cost more than a small job.
_forward_op = torch.library.custom_op("anytex::grid_sample", _forward, mutates_args=())
_backward_op = torch.library.custom_op("anytex::grid_sample_backward", _backward, mutates_args=())
_forward_op.register_fake(_new_output)
_backward_op.register_fake(_new_gradients)
_forward_op.register_autograd(
    lambda ctx, values: _gradients(_backward_op, ctx, values), setup_context=_save
)


class _GridSample(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> Tensor:
        _save(ctx, inputs)
        return _forward(*inputs)

    @staticmethod
    @once_differentiable  # type: ignore[untyped-decorator]
    def backward(ctx: Any, values: Tensor) -> tuple[Tensor | None, ...]:
        return _gradients(_backward, ctx, values)


def _check(input: Tensor, grid: Tensor) -> None:
    rank = input.ndim - 2
    if (
        rank not in (2, 3)
        or grid.ndim != input.ndim
        or grid.shape[-1] != rank
        or grid.shape[0] != input.shape[0]
    ):
        raise RuntimeError(
            "grid_sample needs an input of (N, C, [D,] H, W) and a grid of (N, [D,] H, W, 2 or 3), "
            f"and got {tuple(input.shape)} and {tuple(grid.shape)}"
        )
    if input.device != grid.device or input.dtype != grid.dtype:
        raise RuntimeError(
            f"grid_sample needs one device and type, and the input is {input.dtype} on "
            f"{input.device} while the grid is {grid.dtype} on {grid.device}"
        )
    if 0 in input.shape[2:]:
        raise RuntimeError(f"grid_sample cannot sample an empty input, of {tuple(input.shape)}")
    if not input.is_floating_point():
        raise NotImplementedError(f"grid_sample is not implemented for {input.dtype}")


def _is_tracked(tensor: Tensor) -> bool:
    """By autograd, in either direction. Its bookkeeping costs more than a small job."""
    return tensor.requires_grad or unpack_dual(tensor).tangent is not None


def _autocast(input: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
    """PyTorch's runs in float32 on the CPU, and in the wider of the two types on CUDA."""
    if input.is_cuda and input.dtype == grid.dtype:
        return input, grid
    return _wide(input), _wide(grid)


def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    """Reads `input`, of (N, C, [D,] H, W), at the (x, y[, z]) in `grid`, where -1 to 1 spans it."""
    if mode not in _FILTERS:
        raise ValueError(f"mode is {mode!r}; use 'bilinear', 'nearest' or 'bicubic'")
    if padding_mode not in _PADDINGS:
        raise ValueError(f"padding_mode is {padding_mode!r}; use 'zeros', 'border' or 'reflection'")
    is_compiling = torch.compiler.is_compiling()
    if align_corners is None and not is_compiling:
        warnings.warn("grid_sample takes align_corners=False unless it is given", stacklevel=2)
    if torch.is_autocast_enabled("cuda" if input.is_cuda else "cpu"):
        input, grid = _autocast(input, grid)
    _check(input, grid)
    arguments = (input, grid, mode, padding_mode, bool(align_corners))
    is_plain = type(input) in _PLAIN_TENSORS and type(grid) in _PLAIN_TENSORS
    if is_compiling or not is_plain or input.is_meta or torch.jit.is_tracing():
        return _forward_op(*arguments)
    return (_GridSample.apply if _is_tracked(input) or _is_tracked(grid) else _forward)(*arguments)
