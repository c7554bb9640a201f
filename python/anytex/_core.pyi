# The extension. Its sizes, offsets and lists of axes are x first, as in C.

from typing import Any, NewType, TypeAlias

ArrayHandle = NewType("ArrayHandle", object)
DeviceHandle = NewType("DeviceHandle", object)
ImageHandle = NewType("ImageHandle", object)
OptionsHandle = NewType("OptionsHandle", object)
SamplerHandle = NewType("SamplerHandle", object)
TextureHandle = NewType("TextureHandle", object)
BatchHandle = NewType("BatchHandle", object)

_Sizes: TypeAlias = tuple[int, ...]
_Part: TypeAlias = tuple[_Sizes, _Sizes, _Sizes]
_Maps: TypeAlias = tuple[tuple[Any, ...], ...]
_Options: TypeAlias = OptionsHandle | None

VERSION: str
ALL_LEVELS: int
ANTIALIAS_OFF: int
ANTIALIAS_ON: int
CAUSE_SPLINE_TEXEL: int
SPAN_AXIS: int
SPAN_PREFIX: int
SPAN_TEXEL: int
MAX_RANK: int
ONCE_FIXED_POINT: int
ONCE_PREFILTER: int
ONCE_RESIZE: int
ONCE_SAMPLE: int
ONCE_WARP: int
ADDRESSES: dict[str, int]
COORDS: dict[str, int]
FILTERS: dict[str, int]
MAP_KINDS: dict[str, int]
ORDERS: dict[str, int]
PRECISIONS: dict[str, int]
ENDS: dict[str, int]
MISSING: dict[str, int]
PER_AXIS: int
TIES: dict[str, int]
TYPES: dict[str, int]

def array(
    source: object,
    channel_axis: int | None = ...,
    flips_channels: bool = ...,
    layer_axis: int | None = ...,
    type: int = ...,
    order: int = ...,
    /,
) -> ArrayHandle: ...
def as_channels(first: ArrayHandle, second: ArrayHandle, /) -> ArrayHandle: ...
def same_memory(one: ArrayHandle, other: ArrayHandle, /) -> bool: ...
def prefer_huge_pages(address: int, bytes: int, /) -> None: ...
def sampler(
    filter: int,
    axes: tuple[tuple[Any, ...], ...],
    coords: int = ...,
    border: float | tuple[float, ...] = ...,
    precision: int = ...,
    keys_a: float = ...,
    anisotropy: int = ...,
    ties: int = ...,
    nan_is_outside: bool = ...,
    flat_ends: bool = ...,
    degree: int = ...,
    lobes: int = ...,
    missing: int = ...,
    nodata: float | None = ...,
) -> SamplerHandle: ...
def options(
    stream: int = ...,
    threads: int = ...,
    deterministic: bool = ...,
    antialias: int = ...,
    source_part: _Part | None = ...,
    output_part: _Part | None = ...,
    accumulate: bool = ...,
) -> OptionsHandle: ...
def device(name: str, /) -> tuple[DeviceHandle, str]: ...
def describe_device(index: int, /) -> tuple[str, bool, str, int] | None: ...
def image(
    device: DeviceHandle,
    texels: ArrayHandle,
    options: _Options = ...,
    stream_ordered: int = ...,
    copies: bool = ...,
    precision: int = ...,
    writable: bool = ...,
    levels: int | tuple[ArrayHandle, ...] = ...,
    scattered: bool = ...,
    level_sampler: SamplerHandle | None = ...,
    /,
) -> ImageHandle: ...
def level(image: ImageHandle, number: int, /) -> ImageHandle: ...
def texture(image: ImageHandle, sampler: SamplerHandle, /) -> TextureHandle: ...
def update(
    image: ImageHandle, offset: _Sizes, texels: ArrayHandle | None, options: _Options, /
) -> None: ...
def read_back(
    image: ImageHandle, offset: _Sizes, texels: ArrayHandle, options: _Options, /
) -> None: ...
def describe_texture(
    texture: TextureHandle, /
) -> tuple[str, str, str, bool, int, int, int, str, int]: ...
def view(texture: TextureHandle, /) -> bytes: ...
def surface(image: ImageHandle, /) -> bytes: ...
def cuda_texture_object(texture: TextureHandle, /) -> int: ...
def glsl_source(
    texture: TextureHandle,
    sampler: SamplerHandle,
    slices: bool,
    name: str = ...,
    has_binding: bool = ...,
    binding: int = ...,
    set: int = ...,
    /,
) -> str: ...
def glsl_info(
    texture: TextureHandle, sampler: SamplerHandle, slices: bool, /
) -> tuple[Any, ...]: ...
def jit_form(view: bytes, /) -> int: ...
def jit_takes_deposits(surface: bytes, view: bytes, /) -> bool: ...
def jit_addresses() -> dict[str, int]: ...
def sample(
    texture: TextureHandle, points: ArrayHandle, values: ArrayHandle, options: _Options, /
) -> None: ...
def sample_point(
    texture: TextureHandle, position: tuple[float, ...], flips: bool, values: object, /
) -> None: ...
def sample_lod(
    texture: TextureHandle,
    points: ArrayHandle,
    lods: ArrayHandle,
    values: ArrayHandle,
    options: _Options,
    /,
) -> None: ...
def sample_grad(
    texture: TextureHandle,
    points: ArrayHandle,
    derivatives: ArrayHandle,
    values: ArrayHandle,
    options: _Options,
    /,
) -> None: ...
def gradient(
    texture: TextureHandle,
    points: ArrayHandle,
    values: ArrayHandle | None,
    jacobian: ArrayHandle,
    options: _Options,
    /,
) -> None: ...
def adjoint(
    texture: TextureHandle,
    points: ArrayHandle,
    values: ArrayHandle,
    texels: ArrayHandle,
    options: _Options,
    /,
) -> None: ...
def point_adjoint(
    texture: TextureHandle,
    points: ArrayHandle,
    values: ArrayHandle,
    gradients: ArrayHandle,
    options: _Options,
    /,
) -> None: ...
def gradient_adjoint(
    texture: TextureHandle,
    points: ArrayHandle,
    values: ArrayHandle,
    gradients: ArrayHandle,
    options: _Options,
    /,
) -> None: ...
def hessian(
    texture: TextureHandle,
    points: ArrayHandle,
    values: ArrayHandle | None,
    jacobian: ArrayHandle | None,
    hessian: ArrayHandle,
    options: _Options,
    /,
) -> None: ...
def plan_batch(
    settings: tuple[DeviceHandle, SamplerHandle, str], /, *tensors: object
) -> BatchHandle: ...
def run_batch(
    plan: BatchHandle, stream: int, threads: int, deterministic: bool, /, *addresses: int
) -> None: ...
def warp(
    texture: TextureHandle, maps: _Maps, output: ArrayHandle, options: _Options, /
) -> None: ...
def resize(texture: TextureHandle, output: ArrayHandle, options: _Options, /) -> None: ...
def prefilter(
    image: ImageHandle, sampler: SamplerHandle, output: ArrayHandle, options: _Options, /
) -> None: ...
def read_once(
    device: DeviceHandle,
    sampler: SamplerHandle,
    options: _Options,
    texels: object,
    output: object,
    job: tuple[int, Any, int | None, int | None],
    /,
) -> None: ...
def scipy_map(
    affine: tuple[Any, Any, Any],
    shape: _Sizes,
    output_shape: _Sizes,
    carries: bool,
    jumps: bool,
    /,
) -> tuple[int, _Maps, int | None, int | None]: ...
def call_mapping(capsule: object, shape: _Sizes, rank: int, /) -> bytearray: ...
def inverse_of(matrix: object, /) -> bytes: ...
def map_bounds(
    maps: _Maps, sampler: SamplerHandle, output: _Part, source: _Part, /
) -> tuple[_Sizes, _Sizes]: ...
