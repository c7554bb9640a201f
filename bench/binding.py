"""The part of <anytex/anytex.h> that the benchmark calls, through ctypes."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import byref, c_char, c_char_p, c_double, c_int32, c_int64, c_uint32, c_void_p
from pathlib import Path
from typing import Any, ClassVar

MAX_RANK = 8
TYPES = {
    "float32": 0,
    "float16": 1,
    "float64": 2,
    "uint8": 3,
    "int16": 6,
    "unorm8": 9,
    "snorm8": 10,
    "unorm16": 11,
    "snorm16": 12,
    "srgb8": 14,
}
ORDERS = {"stored": 0, "bgra": 8}
ADDRESSES = {"clamp": 0, "wrap": 1, "mirror": 2, "mirror-101": 3, "border": 4}
COORDS = {"texel": 1, "index": 2, "normalized": 3}
FILTERS = {
    "linear": 0,
    "nearest": 1,
    "bspline": 2,
    "spline": 3,
    "catmull-rom": 4,
    "area": 6,
    "lanczos": 7,
}
PRECISIONS = {"full": 0, "fast": 1, "texture-unit": 2}
MAP_KINDS = {"affine": 1, "perspective": 2, "field": 3, "formula": 5}
ALL_LEVELS = -1
VIEW_LAYOUT = 1

PerAxis32 = c_int32 * MAX_RANK
PerAxis64 = c_int64 * MAX_RANK


class Descriptor(ctypes.Structure):
    """A struct that starts with its own size."""

    _fields_: ClassVar[Sequence[tuple[str, Any]]] = (("struct_size", c_uint32),)

    def __init__(self, **fields: Any) -> None:
        super().__init__(struct_size=ctypes.sizeof(self), **fields)


class DeviceDetails(Descriptor):
    _fields_ = (
        ("available", c_int32),
        ("threads", c_int32),
        ("name", c_char * 36),
        ("description", c_char * 256),
    )


class ArrayDescriptor(Descriptor):
    _fields_ = (
        ("type", c_int32),
        ("data", c_void_p),
        ("memory", c_int32),
        ("rank", c_int32),
        ("channels", c_int64),
        ("size", PerAxis64),
        ("stride", PerAxis64),
        ("channel_stride", c_int64),
        ("order", c_int32),
        ("reserved", c_int32),
    )


class Part(Descriptor):
    _fields_ = (("rank", c_int32), ("offset", PerAxis64), ("size", PerAxis64), ("whole", PerAxis64))


class Options(Descriptor):
    _fields_ = (
        ("threads", c_int32),
        ("stream", c_void_p),
        ("source_part", c_void_p),
        ("output_part", c_void_p),
        ("deterministic", c_int32),
        ("antialias", c_int32),
    )


class ImageOptions(Descriptor):
    _fields_ = (
        ("precision", c_int32),
        ("stream", c_void_p),
        ("access", c_int32),
        ("layered", c_int32),
        ("levels", c_int32),
        ("stream_ordered", c_int32),
        ("level_texels", c_void_p),
        ("scattered", c_int32),
        ("threads", c_int32),
    )


class Sampler(Descriptor):
    _fields_ = (
        ("filter", c_int32),
        ("coords", c_int32),
        ("precision", c_int32),
        ("address", PerAxis32),
        ("border", c_double),
        ("channel_border", c_void_p),
    )


class TextureDetails(Descriptor):
    _fields_ = (
        ("type", c_int32),
        ("rank", c_int32),
        ("path", c_int32),
        ("last_path", c_int32),
        ("last_fused", c_int32),
        ("channels", c_int64),
        ("size", PerAxis64),
        ("image_bytes", c_int64),
        ("copy_bytes", c_int64),
        ("reason", c_char * 256),
    )


class Map(Descriptor):
    _fields_ = (
        ("kind", c_int32),
        ("matrix", ctypes.POINTER(c_double)),
        ("field", c_void_p),
        ("formula", c_char_p),
        ("callback", c_void_p),
        ("user", c_void_p),
        ("next", c_void_p),
        ("coords", c_int32),
        ("per_layer", c_int32),
    )


class AnytexError(Exception):
    """A call's failure, with the library's message."""


def describe(array: Any, type_name: str = "", order: str = "stored") -> ArrayDescriptor:
    """Describes a packed NumPy or CuPy array whose last axis is the channels. Its bits may be given
    another type."""
    assert array.flags.c_contiguous
    on_device = hasattr(array, "__cuda_array_interface__")
    return ArrayDescriptor(
        type=TYPES[type_name or array.dtype.name],
        order=ORDERS[order],
        data=array.data.ptr if on_device else array.ctypes.data,
        memory=int(on_device),
        rank=array.ndim - 1,
        channels=array.shape[-1],
        size=PerAxis64(*array.shape[-2::-1]),
    )


class Device:
    """The loaded library and one open device, which lasts as long as the process."""

    def __init__(self, library: Path, name: str) -> None:
        if not library.exists():
            raise AnytexError(f"there is no {library}; run `make`, or name one with --library")
        self.library = library.resolve()
        self.api = ctypes.CDLL(str(self.library))
        for text in (self.api.atx_last_error, self.api.atx_version, self.api.atx_path_name):
            text.restype = c_char_p
        self.version: str = self.api.atx_version().decode()
        self.handle = c_void_p()
        self.check(self.api.atx_device_open(name.encode(), byref(self.handle)))
        self.details = DeviceDetails()
        self.check(self.api.atx_device_info(self.handle, byref(self.details)))

    def check(self, status: int) -> None:
        if status != 0:
            raise AnytexError(self.api.atx_last_error().decode())


class Texture:
    """A texture on an image of its own. `address` is one mode, or one for each axis."""

    def __init__(
        self,
        device: Device,
        texels: Any,
        *,
        owned: bool,
        precision: str = "full",
        address: str | Sequence[str] = "clamp",
        filter_name: str = "linear",
        writable: bool = False,
        coords: str = "index",
        border: Sequence[float] = (),
        type_name: str = "",
        order: str = "stored",
        levels: int = 1,
        scattered: bool = False,
    ) -> None:
        api = device.api
        self.device = device
        self.texels = texels  # a wrapped image needs them alive
        self.handle = c_void_p()
        self.image = image = c_void_p()  # the texture keeps it alive
        make_image = api.atx_image_create if owned else api.atx_image_wrap
        hint = ImageOptions(precision=PRECISIONS[precision], access=int(writable), levels=levels)
        hint.scattered = scattered
        modes = [address] * (texels.ndim - 1) if isinstance(address, str) else address
        borders = (c_double * len(border))(*border)
        sampler = Sampler(
            filter=FILTERS[filter_name],
            coords=COORDS[coords],
            precision=PRECISIONS[precision],
            address=PerAxis32(*(ADDRESSES[mode] for mode in modes)),
            channel_border=ctypes.addressof(borders) if len(border) else None,
        )
        described = describe(texels, type_name, order)
        device.check(make_image(device.handle, byref(described), byref(hint), byref(image)))
        try:
            device.check(api.atx_texture_create(image, byref(sampler), byref(self.handle)))
        finally:
            api.atx_image_release(image)

    def __enter__(self) -> "Texture":
        return self

    def __exit__(self, *_: object) -> None:
        self.device.api.atx_texture_release(self.handle)
        self.handle = c_void_p()

    def details(self) -> TextureDetails:
        details = TextureDetails()
        self.device.check(self.device.api.atx_texture_info(self.handle, byref(details)))
        return details

    def view(self) -> bytes:
        api = self.device.api
        view = (ctypes.c_uint64 * (api.atx_view_bytes(VIEW_LAYOUT) // 8))()
        self.device.check(api.atx_texture_view_in(self.handle, VIEW_LAYOUT, view))
        return bytes(view)

    def surface(self) -> bytes:
        api = self.device.api
        surface = (ctypes.c_uint64 * (api.atx_surface_bytes(VIEW_LAYOUT) // 8))()
        self.device.check(api.atx_image_surface_in(self.image, VIEW_LAYOUT, surface))
        return bytes(surface)

    def last_path(self) -> str:
        details = self.details()
        name = self.device.api.atx_path_name(details.last_path).decode()
        return f"{name}, fused" if details.last_fused else name

    def prepare(
        self, source: Map | ArrayDescriptor, output: ArrayDescriptor, options: Options
    ) -> Callable[[], None]:
        """Returns the call of atx_warp for a map, or of atx_sample for points, ready to make."""
        api, check = self.device.api, self.device.check
        function = api.atx_warp if isinstance(source, Map) else api.atx_sample
        arguments = (self.handle, byref(source), byref(output), byref(options))
        return lambda: check(function(*arguments))
