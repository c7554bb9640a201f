"""Textures inside Taichi's kernels, on its CPU and CUDA back ends.

`bind` gives an object that a kernel samples, and `texture` makes a texture on Taichi's own memory.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, TypeVar

import taichi as ti
from taichi._lib import core
from taichi.lang import impl
from taichi.lang.expr import Expr
from taichi.lang.matrix import make_matrix
from taichi.lang.source_builder import SourceBuilder

from . import _jit_calls, _taichi_launches, _taichi_session  # noqa: F401
from ._arrays import Shape, type_name
from ._jit_llvm import inlines
from ._taichi_arrays import NotStridedError, asarray, channels_of
from ._texture import Texture

__all__ = ["BoundTexture", "asarray", "bind", "inlines", "texture"]

F = TypeVar("F", bound=Callable[..., Any])
_TYPES = {"int64": ti.i64, "float32": ti.f32, "float64": ti.f64}


def _in_kernels(method: F) -> F:
    """Taichi warns of a call to any function that lacks this mark."""
    vars(method)["_is_taichi_function"] = False
    return method


def _numbers(arguments: Sequence[Any]) -> list[Any]:
    """Vectors and lists give their elements."""
    found = []
    for each in arguments:
        if isinstance(each, ti.Matrix):
            found += _numbers(each.to_list())
        elif isinstance(each, (list, tuple)):
            found += _numbers(each)
        elif isinstance(each, Expr) and each.is_tensor():
            builder = impl.get_runtime().compiling_callable.ast_builder()
            found += map(Expr, builder.expand_exprs([impl.expr_init(each).ptr]))
        elif isinstance(each, Real) or (isinstance(each, Expr) and not each.is_struct()):
            found.append(each)
        else:
            raise TypeError(f"a texture takes real numbers or vectors, not a {type_name(each)}")
    return found


def _kind(number: Any, usual: str) -> str:
    if not isinstance(number, Expr):
        return "int" if isinstance(number, Integral) else usual
    dtype = number.ptr.get_rvalue_type()
    return "int" if core.is_integral(dtype) else "float64" if dtype == ti.f64 else "float32"


def _variable(number: Any, dtype: str) -> Any:
    """A constant keeps all the digits that the type holds."""
    if isinstance(number, Expr):
        return impl.expr_init(ti.cast(number, _TYPES[dtype]))
    return impl.expr_init(Expr((int if dtype == "int64" else float)(number), dtype=_TYPES[dtype]))


def _result(parts: Any) -> Any:
    """From a number, or from lists of them. Taichi's matrices have at most two axes."""
    if not isinstance(parts, list):
        return parts
    has_three_axes = isinstance(parts[0], list) and isinstance(parts[0][0], list)
    return tuple(map(make_matrix, parts)) if has_three_axes else make_matrix(parts)


@ti.data_oriented
class BoundTexture:
    """A texture for kernels, as a global, a member or a `ti.template()` argument. `bind` makes one.

    A position or an index is separate numbers or a vector. A texture with channels gives and takes
    vectors.
    """

    def __init__(self, texture: Texture) -> None:
        if not isinstance(texture, Texture):
            raise TypeError(
                f"bind takes an anytex.Texture, not a {type_name(texture)}; for a field or an "
                "ndarray, make one with anytex.taichi.texture"
            )
        if impl.inside_kernel():
            raise RuntimeError("bind a texture before the kernel that uses it, not inside")
        self._slot = _taichi_session.Slot(texture)

    @property
    def texture(self) -> Texture:
        """The `Texture` that kernels read."""
        return self._slot.texture

    @property
    def shape(self) -> Shape:
        """The texture's shape, as constants."""
        return self.texture.shape

    def rebind(self, texture: Texture) -> None:
        """Makes kernels read another texture of the same shape and form, with no new compile."""
        if not isinstance(texture, Texture):
            raise TypeError(f"rebind takes an anytex.Texture, not a {type_name(texture)}")
        self._slot.check_fits(texture, repr(texture))
        self._slot.texture = texture

    @_in_kernels
    def sample(self, *position: Any) -> Any:
        """The filtered value at a position."""
        return self._call("sample", position)

    @_in_kernels
    def sample_lod(self, *position_and_lod: Any) -> Any:
        """The filtered value between mip levels, in float32. The level of detail comes last."""
        return self._call("sample_lod", position_and_lod)

    @_in_kernels
    def gradient(self, *position: Any) -> Any:
        """The derivatives: a vector, or a matrix with a row for each channel."""
        return self._call("gradient", position)

    @_in_kernels
    def hessian(self, *position: Any) -> Any:
        """The second derivatives: a matrix, or a tuple of one for each channel."""
        return self._call("hessian", position)

    @_in_kernels
    def fetch(self, *index: Any) -> Any:
        """One texel, under the address modes."""
        return self._call("fetch", index)

    @_in_kernels
    def store(self, *index_and_value: Any) -> None:
        """Rounds the last argument to the texels' type, and stores it. Outside, it does nothing."""
        self._call("store", index_and_value)

    @_in_kernels
    def deposit(self, *position_and_value: Any) -> None:
        """Adds the last argument to the texels that a sample reads, by its weights, atomically."""
        self._call("deposit", position_and_value)

    def _check_kernel(self, method: str) -> None:
        if not impl.inside_kernel():
            raise RuntimeError(f"{method} is for Taichi's kernels; elsewhere, call .texture")
        if not self._slot.is_running():
            raise ValueError("the texture was bound before ti.init or ti.reset; bind it again")
        mode = impl.get_runtime().current_kernel.autodiff_mode
        if mode not in (core.AutodiffMode.NONE, core.AutodiffMode.VALIDATION):
            raise ValueError(
                "Taichi cannot differentiate a texture's calls; write the derivative with gradient "
                "and deposit, under ti.ad.grad_replaced"
            )

    def _call(self, method: str, arguments: Sequence[Any]) -> Any:
        self._check_kernel(method)
        slot, split = self._slot, len(arguments) - (method in _jit_calls.WITH_A_VALUE)
        position, value = _numbers(arguments[:split]), _numbers(arguments[split:])
        usual = "float64" if impl.get_runtime().default_fp == ti.f64 else "float32"
        kinds = [[_kind(number, usual) for number in each] for each in (position, value)]
        call = _jit_calls.plan(slot.form, method, kinds[0], kinds[1], usual)
        addresses = [ti.get_addr(slot.field, slot.start)]
        if slot.form.device == "cpu":
            addresses.append(impl.subscript(None, slot.field, slot.place_of(call)))
        inputs = list(map(_variable, position + value, call.inputs))
        outputs = [_variable(0, call.dtype) for _ in call.outputs]
        name, path = _taichi_session.file_of(call)
        linked = SourceBuilder.__new__(SourceBuilder)  # its own makers leave a folder behind
        linked.bc, linked.mode = str(path), "bc"
        getattr(linked, name)(*map(impl.expr_init, addresses), *inputs, *outputs)
        slot.join_kernel()
        return _result(call.shaped(outputs, list))


def bind(texture: Texture) -> BoundTexture:
    """Makes a texture readable in kernels. Call it after `ti.init`, with one on Taichi's device."""
    return BoundTexture(texture)


def texture(source: Any, *arguments: Any, **settings: Any) -> Texture:
    """A texture on a Taichi ndarray or field. The other arguments are those of `Texture`.

    The elements of vectors and matrices are its channels. It reads the source in place, unless
    `copy` is True, which a field that is sparse or lies in blocks needs.
    """
    channels = channels_of(source)
    if channels:
        settings = {"channel_axis": -1} | settings
    try:
        array = asarray(source)
    except NotStridedError:
        if not settings.get("copy"):
            raise
        array = source.to_numpy().reshape(*source.shape, *channels)
        settings = {"device": _taichi_session.device()} | settings
    return Texture(array, *arguments, **settings)
