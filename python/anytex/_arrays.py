"""What differs between NumPy, PyTorch and CuPy. Neither of the last two is imported here."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cache, wraps
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np

from . import _core
from ._devices import open_device

Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]

P = ParamSpec("P")
T = TypeVar("T")

DLPACK_CPU = 1
_MOST_LISTED = 32  # a longer list holds plain numbers


class Home:
    """One library's arrays on one device. This is NumPy's. Types go by their NumPy names."""

    xp: Any = np
    device = "cpu"

    def __init__(self) -> None:
        self.handle = open_device(self.device)[0]
        self._names: dict[Any, str] = {}

    def export(self, array: Array) -> object:
        """What the extension can read."""
        return array

    def empty(self, shape: Shape, dtype: Any) -> Array:
        return np.empty(shape, dtype)

    def convert(self, values: Any, dtype: str | None = None) -> Array:
        """Any array or list, brought here. It is copied only if it must be."""
        return np.asarray(to_host(values), dtype)

    def dtype_of(self, array: Array) -> str:
        dtype = array.dtype
        if dtype not in self._names:
            self._names[dtype] = dtype_name(dtype)
        return self._names[dtype]

    def flip(self, array: Array, axis: int) -> Array:
        return self.xp.flip(array, axis).copy()

    def on_host(self, array: Array) -> tuple[Array, Home]:
        return to_host(array), HOST

    def stream(self) -> int:
        return 0

    def using(self, stream: Any) -> AbstractContextManager[Any]:
        """Makes a stream current."""
        return nullcontext()

    def options(self) -> _core.OptionsHandle | None:
        return None


class GpuHome(Home):
    def options(self) -> _core.OptionsHandle | None:
        return _core.options(self.stream())


class _ForeignStream(int):
    """A stream's handle, under the CUDA stream protocol."""

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, int(self)


class CupyHome(GpuHome):
    def __init__(self, ordinal: int) -> None:
        self.xp = sys.modules["cupy"]
        self.device = f"cuda:{ordinal}"
        self._ordinal = ordinal
        super().__init__()

    def export(self, array: Array) -> object:
        return array.__dlpack__(stream=-1)

    def empty(self, shape: Shape, dtype: str) -> Array:
        with self.xp.cuda.Device(self._ordinal):
            return self.xp.empty(shape, dtype)

    def convert(self, values: Any, dtype: str | None = None) -> Array:
        with self.xp.cuda.Device(self._ordinal):
            return self.xp.asarray(values, dtype)

    def stream(self) -> int:
        return int(self.xp.cuda.get_current_stream(self._ordinal).ptr)

    def using(self, stream: Any) -> AbstractContextManager[Any]:
        cuda, pointer = self.xp.cuda, stream_pointer(stream)
        if not hasattr(cuda.Stream, "from_external"):  # it came with CuPy 14
            return cuda.ExternalStream(pointer)
        return cuda.Stream.from_external(_ForeignStream(pointer))


class TorchHome(GpuHome):
    def __init__(self, device: Any) -> None:
        if device.type not in ("cpu", "cuda"):
            raise TypeError(f"the tensor is on {device}; move it to the CPU or a CUDA device")
        self.xp = sys.modules["torch"]
        self.device = "cpu" if device.type == "cpu" else str(device)
        self._device = device
        super().__init__()

    def export(self, array: Array) -> object:
        if array.requires_grad and self.xp.is_grad_enabled():
            raise TypeError(
                "the tensor requires grad, which a Texture would drop; detach it, or use "
                "anytex.torch.grid_sample"
            )
        return self.xp.utils.dlpack.to_dlpack(array.resolve_neg())

    def empty(self, shape: Shape, dtype: str) -> Array:
        return unwritten(self.xp.empty(shape, dtype=getattr(self.xp, dtype), device=self._device))

    def convert(self, values: Any, dtype: str | None = None) -> Array:
        if not hasattr(values, "__cuda_array_interface__") and not self.xp.is_tensor(values):
            values = np.array(values)
        return self.xp.as_tensor(
            values, dtype=dtype and getattr(self.xp, dtype), device=self._device
        )

    def flip(self, array: Array, axis: int) -> Array:
        return array.flip(axis)

    def on_host(self, array: Array) -> tuple[Array, Home]:
        return adopt(array.cpu())

    def stream(self) -> int:
        return (
            0
            if self.device == "cpu"
            else int(self.xp.cuda.current_stream(self._device).cuda_stream)
        )

    def using(self, stream: Any) -> AbstractContextManager[Any]:
        if self.device == "cpu":
            return nullcontext()
        cuda, pointer = self.xp.cuda, stream_pointer(stream)
        return cuda.stream(
            cuda.ExternalStream(pointer, self._device)
            if pointer
            else cuda.default_stream(self._device)
        )


def unwritten(tensor: Array) -> Array:
    """Readies a new tensor to be filled."""
    if tensor.nbytes >= 1 << 22 and tensor.is_cpu:
        _core.prefer_huge_pages(tensor.data_ptr(), tensor.nbytes)
    return tensor


HOST = Home()
cupy_home = cache(CupyHome)
torch_home = cache(TorchHome)


def dtype_name(dtype: Any) -> str:
    text = str(dtype)
    return text.removeprefix("torch.") if text.startswith("torch.") else np.dtype(dtype).name


def _is_from(module: str, kind: str, value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))


def _imported(value: Any) -> Array:
    """Another library's array, through DLPack and with no copy."""
    if value.__dlpack_device__()[0] == DLPACK_CPU:
        return np.from_dlpack(value)
    for module in "cupy", "torch":
        if module in sys.modules:
            return sys.modules[module].from_dlpack(value)
    raise TypeError(f"a {type(value).__name__} on a GPU needs CuPy or PyTorch; import one first")


def adopt(value: Any) -> tuple[Array, Home]:
    """Any array or list as one of the three libraries', and its home."""
    if type(value) is not np.ndarray:
        if type(value) in (list, tuple):
            return np.asarray(value), HOST
        if _is_from("torch", "Tensor", value):
            return value, torch_home(value.device)
        if _is_from("cupy", "ndarray", value):
            return value, cupy_home(value.device.id)
        if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
            return adopt(_imported(value))
        value = np.asarray(value)
    return (value if value.dtype.isnative else value.astype(value.dtype.newbyteorder())), HOST


def to_host(value: Any) -> Any:
    if _is_from("torch", "Tensor", value):
        return value.numpy(force=True)
    return value.get() if _is_from("cupy", "ndarray", value) else value


def as_floats(values: Array, home: Home, name: str) -> Array:
    """Positions, in a type that the library takes for them."""
    dtype = home.dtype_of(values)
    if dtype in ("float32", "float64"):
        return values
    if not dtype.startswith(("int", "uint", "float", "bfloat", "bool")):
        raise TypeError(f"{name} must be real numbers, not {dtype}")
    return home.convert(values, "float32" if dtype.endswith("float16") else "float64")


def stream_pointer(stream: Any) -> int:
    """That of an integer, or of a stream of PyTorch, CuPy or cuda-python."""
    for name in "cuda_stream", "ptr":
        if hasattr(stream, name):
            return int(getattr(stream, name))
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    if not isinstance(stream, int):
        raise TypeError(f"stream must be a CUDA stream or its handle, not {type(stream).__name__}")
    return stream


def _homes_in(value: Any, depth: int = 3) -> set[Home]:
    """Those of the arrays of CuPy and PyTorch in a list of arguments, its maps and their fields."""
    if isinstance(value, (list, tuple)) and depth > 0:
        return {home for each in value[:_MOST_LISTED] for home in _homes_in(each, depth - 1)}
    is_theirs = _is_from("torch", "Tensor", value) or _is_from("cupy", "ndarray", value)
    return {adopt(value)[1]} if is_theirs else set()


def in_stream(method: Callable[P, T]) -> Callable[P, T]:
    """Makes a call's `stream` current, so that conversions and new arrays are ordered in it too."""

    @wraps(method)
    def call(*arguments: P.args, **named: P.kwargs) -> T:
        if named.get("stream") is None:
            return method(*arguments, **named)
        reader: Any = arguments[0]
        homes = {reader._image.home} | _homes_in([*arguments, *named.values()])
        with ExitStack() as stack:
            for home in homes:
                stack.enter_context(home.using(named["stream"]))
            return method(*arguments, **named)

    return call
