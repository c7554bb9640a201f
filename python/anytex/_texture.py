"""The Texture class: its making, and what it says of itself. Its batch calls are inherited."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Shape, adopt, adopt_masked, hides, in_stream
from ._devices import devices
from ._errors import reword
from ._glsl import GlslInfo, arranged, source_options
from ._grid_calls import GridCalls
from ._image import Image, Storage, levels_of, options_for
from ._layout import layout_of
from ._point_calls import PointCalls
from ._reader import batch_call
from ._results import converter_for, destination
from ._sampler import Sampler, knots_per_axis, lowered, per_axis


@dataclass(frozen=True)
class TextureInfo:
    """The code that reads a texture and why, that of its latest call, and the memory it holds."""

    path: str
    reason: str
    last_path: str
    last_fused: bool
    levels: int
    image_bytes: int
    copy_bytes: int
    last_engine: str
    last_passes: int


class _Bytes(bytearray):
    """Keeps alive what it describes."""

    owners: object


def _by_value(content: bytes, *owners: object) -> np.ndarray[Any, Any]:
    held = _Bytes(content)
    held.owners = owners
    return np.frombuffer(held, np.dtype([("words", np.uint64, len(content) // 8)]))


class Texture(PointCalls, GridCalls):
    """An array that can be read at fractional positions.

    Parameters
    ----------
    array : NumPy, PyTorch or CuPy array, or anything with a buffer or DLPack
        Floats of 16 to 64 bits, integers, or booleans, on 1 to 8 axes. Masked texels are skipped,
        and a result that has no others is masked.
    filter : str, or one for each axis
        "linear", "nearest", "spline", "bspline", "catmull-rom", "keys", "lanczos", "pchip" (the
        monotone cubic) or "label" (the value with the most weight); for `resize`, also "area".
    address : str, or one for each axis
        What lies outside: "clamp", "wrap", "mirror", "mirror-101", "border", "fill",
        "extrapolate", "crop" or "wrap-101". The default is "clamp", or "border" if `border` is
        given.
    channel_axis, layer_axis : int, optional
        Axes that are not filtered. A point gives all the channels, and names one layer, before
        its position.
    border : float, or one for each channel
        The value outside, under "border", "fill" and "crop"; by default 0.
    coords : str, optional
        "index" (the default), "texel", "normalized", or "grid", which `origin`, `step` and
        `knots` imply.
    indexing : str
        Under "ij" a position is in the array's order, after any layer, so that
        ``sample([i, j]) == array[i, j]``. "xy" reverses positions, and never shapes or settings.
    precision : str
        "full", the same bits on every device; "fast"; or "texture-unit".
    normalize : bool
        Integers of 8 and 16 bits, in and out, stand for 0 to 1, or -1 to 1 if signed.
    device : str, optional
        "cpu", "cuda:N", "opencl:N" or "auto". By default, work runs where the array lives.
    copy : bool, optional
        True makes a copy in the fastest layout, which on a GPU uses the texture units. Otherwise
        the array is read in place, unless `device` is elsewhere, which False then refuses.
    scattered : bool
        Copies, for reading at scattered points. On the CPU a volume then takes 2.4 times its size.
    origin, step : float, or one for each axis
        Texel i is centred at origin + i * step. They may be a date and a duration.
    knots : one list or None for each axis
        The centre of each texel, rising or falling: numbers, dates or durations.
    degree : int, or one for each axis
        The degree of "spline" and "bspline": 2 to 5, by default 3. It is None on an axis with
        another filter.
    lobes : int, optional
        Those of "lanczos": 3, the default, or 4.
    ends : str, or one for each axis
        How "spline" ends on an axis that does not repeat: "not-a-knot", "natural" or "address".
        The default is "not-a-knot" in grid coordinates and under "extrapolate", else "address".
    missing : str, optional
        "skip" leaves out taps that are NaN, masked or `nodata`, and scales the other weights to
        add up to 1. It is the default for a masked array and with `nodata`; else "propagate" is.
    nodata : float, optional
        The value that marks a missing texel, after any `normalize`, and a result with no others.
    keys_a : float, optional
        The parameter of "keys", by default -0.5.
    ties : str
        Under "nearest": "up", "down", "even", "folded-up", "folded-even" or "grid-sample".
    nan_is_outside, flat_ends : bool
        A NaN coordinate gives the border; a linear texture has no slope at its end centres.
    levels : int, "all" or list of arrays
        Mip levels: how many to generate, counting the array, or those after it.
    anisotropy : int
        The most probes along a side of a footprint, when antialiasing.
    format : str, optional
        What unsigned integers hold: "srgb8", "bf16", or a packed type such as "unorm565".
    order : str, optional
        What the channels are, such as "bgra". Samples are then RGBA.
    writable : bool
        Kernels may store to the texels, through `surface`.
    stream : CUDA stream, optional
        By default, here and in every method, the current one of the array's library.
    threads : int, optional
        The most CPU threads that make its mip levels and splines. Each method has its own limit.
    """

    def __init__(
        self,
        array: Array,
        filter: str | Sequence[str] = "linear",
        address: str | Sequence[str] | None = None,
        *,
        channel_axis: int | None = None,
        layer_axis: int | None = None,
        border: float | Sequence[float] | None = None,
        coords: str | None = None,
        indexing: str = "ij",
        precision: str = "full",
        normalize: bool = False,
        device: str | None = None,
        copy: bool | None = None,
        scattered: bool = False,
        origin: Any = None,
        step: Any = None,
        knots: Sequence[Array | None] | None = None,
        degree: int | Sequence[int | None] | None = None,
        lobes: int | None = None,
        ends: str | Sequence[str | None] | None = None,
        missing: str | None = None,
        nodata: float | None = None,
        keys_a: float | None = None,
        ties: str = "up",
        nan_is_outside: bool = False,
        flat_ends: bool = False,
        levels: int | str | Sequence[Array] = 1,
        anisotropy: int = 16,
        format: str | None = None,
        order: str | None = None,
        writable: bool = False,
        stream: Any = None,
        threads: int | None = None,
    ) -> None:
        texels, home = adopt_masked(array)
        if isinstance(array, (list, tuple)):
            array = texels = texels.astype(float) if texels.dtype.kind in "iu" else texels
        elif texels is not array and isinstance(array, np.ndarray) and not array.dtype.isnative:
            if copy is False:
                raise ValueError("copy is False, and the array is not in this machine's byte order")
            copy = True
        layout = layout_of(
            tuple(texels.shape),
            home.dtype_of(texels),
            channel_axis,
            layer_axis,
            normalize,
            format,
            order,
        )
        sampler = lowered(
            len(layout.size),
            filter,
            address,
            border,
            coords,
            indexing,
            precision,
            origin,
            step,
            knots_per_axis(knots, layout.size),
            keys_a,
            anisotropy,
            ties,
            nan_is_outside,
            flat_ends,
            degree,
            lobes,
            ends,
            missing,
            nodata,
        )
        hint = _core.PRECISIONS[precision]
        name = None if device is None else str(device)
        storage = Storage(
            name, copy, hint, writable, levels_of(levels), scattered, threads, sampler[0]
        )
        try:
            image = Image(array, texels, home, layout, storage, stream)
        except ValueError as error:
            reword(error, layout)
            raise
        self._attach_lowered(image, *sampler)

    def _sharing(self, image: Image, sampler: Sampler) -> Texture:
        other = Texture.__new__(Texture)
        other._attach(image, sampler)
        return other

    def with_sampler(self, **settings: Any) -> Texture:
        """Another texture on the same texels.

        It takes filter, address, border, coords, indexing, precision, origin, step, knots, degree,
        lobes, ends, missing, nodata, keys_a, anisotropy, ties, nan_is_outside and flat_ends. The
        rest stay as they are here, but a new filter or kind of coordinates drops the settings of
        the old. Generated mip levels refuse a change to or from "label", or of what is skipped.
        """
        if "knots" in settings:
            settings["knots"] = knots_per_axis(settings["knots"], self._layout.size)
        return self._sharing(self._image, self._sampler.changed(settings))

    def level(self, number: int) -> Texture:
        """One mip level as a texture of its own, to read, update or sample.

        Its indexes are its own. Normalized and grid coordinates name the same places as here.
        """
        image = self._image.level(number)
        return self._sharing(image, self._sampler.spanning(self._layout.size, image.layout.size))

    def update(
        self,
        array: Array | None = None,
        offset: Sequence[int] | None = None,
        *,
        stream: Any = None,
        threads: int | None = None,
    ) -> None:
        """Gives the texture new texels, and refreshes its spline and mip levels.

        A texture with a copy takes `array`, at `offset` if it is a part. For one that reads an
        array in place, change that and call this with no argument, or give another array to read
        from then on. Textures from `with_sampler` and `level` follow; take `view` again.
        """
        if stream is None:
            self._update(array, offset, None, threads)
        else:
            with in_stream(stream, self._image.kind.home, [array]):
                self._update(array, offset, stream, threads)

    def _update(
        self, array: Array | None, offset: Sequence[int] | None, stream: Any, threads: int | None
    ) -> None:
        image = self._image
        given = image.source if array is None else array
        if given is None:
            raise ValueError("the texture has a copy of its texels; give update the new ones")
        if image.source is not None and offset is not None:
            raise ValueError(
                "the texture reads its array in place; write into that and call update(), or make "
                "the texture with copy=True"
            )
        has_moved = array is None and image.memory.has_moved()
        texels, home = adopt_masked(given)
        options = options_for(home, stream, threads)
        try:
            if image.source is None:
                image.write(texels, home, offset, options, self._current)
                return
            if not has_moved and image.is_view_of(texels, home):
                image.refresh(options)
                return
            other = image.reading(given, texels, home, stream)
        except ValueError as error:
            reword(error, image.layout)
            raise
        self._attach(other, self._sampler)  # first, as a spline may refuse the new texels
        image.become(other)
        self._image = image

    @batch_call
    def read(
        self,
        offset: Sequence[int] | None = None,
        shape: Sequence[int] | None = None,
        *,
        out: Array | None = None,
        stream: Any = None,
    ) -> Array:
        """A copy of the texels, or of the region of `shape` at `offset`.

        The region starts at the first texel and ends at the last, unless these say otherwise.
        Either may leave out the axis of the channels.
        """
        layout, start = self._layout, self._image.start_of(offset)
        target = destination(out)
        if target and target.dtype != layout.dtype:
            raise TypeError(f"out is {target.dtype}, and the texture is {layout.dtype}")
        if shape is None:
            rest = [max(n - first, 0) for n, first in zip(self.shape, start, strict=False)]
            shape = target.array.shape if target else rest
        lengths = list(map(operator.index, shape))
        if layout.channel_axis is not None and len(lengths) == len(self.shape) - 1:
            lengths.insert(layout.channel_axis, self.shape[layout.channel_axis])
        result = self._result(target, self._image.kind, tuple(lengths), None, layout.dtype)
        self._image.read(result, start, options_for(result.home, stream, None))
        return result.finish()

    @property
    def shape(self) -> Shape:
        """The array's shape, with its channels and layers."""
        return self._layout.shape

    @property
    def rank(self) -> int:
        """The number of axes that are filtered."""
        return len(self._layout.size)

    @property
    def dtype(self) -> Any:
        """The array's type, in its own library's terms."""
        self._current()
        return self._image.kind.home.empty((0,), self._layout.dtype).dtype

    @property
    def device(self) -> str:
        """Where work runs, such as "cuda:0"."""
        return self._image.device

    @property
    def info(self) -> TextureInfo:
        """Which code reads the texture and why, and the memory that it holds."""
        return TextureInfo(*_core.describe_texture(self._current()))

    @property
    def view(self) -> np.ndarray[Any, Any]:
        """An `atx_view`, to pass by value to a kernel such as CuPy's `RawKernel`.

        It keeps the texture alive. Like a tensor's `data_ptr()`, it holds an address, so take it
        again once the memory has moved. In a kernel, positions are x first.
        """
        return _by_value(_core.view(self._current()), self._handle, self._image.memory)

    @property
    def surface(self) -> np.ndarray[Any, Any]:
        """The `atx_surface` of a writable texture, likewise."""
        if not self._image.storage.writable:
            raise ValueError("the texture is read-only; make it with writable=True")
        handle, image = self._current(), self._image
        image.will_write()
        return _by_value(_core.surface(self._texels), handle, image.memory)

    @property
    def cuda_texture_object(self) -> int:
        """A `cudaTextureObject_t` over the texels, valid while the texture lives."""
        self._current()
        return self._call(_core.cuda_texture_object)

    def glsl(
        self, name: str = "field", *, binding: int | None = None, set: int = 0, slices: bool = False
    ) -> str:
        """GLSL that reads an OpenGL or Vulkan texture by this one's rules.

        It declares the uniform ``NAME_texels``, and defines ``NAME(position)``,
        ``NAME_fetch(index)`` and ``NAME_gradient(position, jacobian)``. Positions are x first, with
        any layer last, whatever `indexing` is. Vulkan needs a `binding`, and takes a `set`. With
        `slices`, a volume is a 2-D array texture, which is faster for one channel under "linear".
        """
        return self._call_glsl(_core.glsl_source, slices, *source_options(name, binding, set))

    def glsl_info(self, *, slices: bool = False) -> GlslInfo:
        """The target, format and sampler parameters of the texture that `glsl` reads."""
        return GlslInfo(*self._call_glsl(_core.glsl_info, slices))

    def glsl_texels(self) -> np.ndarray[Any, Any]:
        """What to upload to that texture: the texels, or a spline's coefficients.

        The array's shape is (depth, height, width, channels), where the depth counts any layers.
        """
        info = self.glsl_info()
        if not self._sampler.uses("spline"):
            return arranged(self.read(), self._layout, info)
        # The prefilter refuses extrapolate, which here is only on axes that it leaves alone.
        modes = per_axis(self._sampler.address, self.rank, "address")
        held = [mode if mode != "extrapolate" else "clamp" for mode in modes]
        spline = self if held == modes else self.with_sampler(address=held)
        return arranged(spline.prefilter(dtype="float32"), self._layout, info)

    def _call_glsl(self, function: Callable[..., Any], *arguments: Any) -> Any:
        self._current()
        if self._scales:
            raise ValueError(
                "the grid is of dates, durations or huge integers, and GLSL has only float32; give "
                "the origin and step as plain numbers"
            )
        return self._call(function, self._rules, *arguments)

    def _settings(self) -> dict[str, Any]:
        image, count = self._image, self.info.levels
        supplied = range(1, count) if isinstance(image.storage.levels, tuple) else ()
        return {
            each.name: getattr(part, each.name)
            for part in (self._sampler.for_texels(image.kind.masks), self._layout)
            for each in fields(part)
            if each.init and each.name not in ("shape", "dtype")
        } | {
            "device": image.device,
            "writable": image.storage.writable,
            "scattered": image.storage.scattered,
            "threads": image.storage.threads,
            "levels": [self.level(number).read() for number in supplied] or count,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        settings, image = self._settings(), self._image
        array = self.read() if image.source is None else image.source
        if not (hides(array) or converter_for(array)):
            array = adopt(array)[0]
        edited = {number: self.level(number).read() for number in sorted(image.edited_levels)}
        return _restore, (array, image.source is None, settings, edited)

    def __copy__(self) -> Texture:
        return self._sharing(self._image, self._sampler)

    def __repr__(self) -> str:
        sampler = self._sampler.for_texels(self._image.kind.masks)
        given = "".join(
            f"{name}={value!r}, "
            for name in ("degree", "lobes", "ends", "missing", "nodata")
            if (value := getattr(sampler, name)) is not None
        )
        return (
            f"Texture(shape={self.shape}, dtype={self._layout.dtype}, filter={sampler.filter!r}, "
            f"address={sampler.address!r}, {given}device={self.device!r})"
        )


def _restore(
    array: Array, owns: bool, settings: dict[str, Any], edited: dict[int, Array] | None = None
) -> Texture:
    """Where the texture's device is absent, it goes where its array lives."""
    if settings["device"] != "cpu" and settings["device"] not in [each.name for each in devices()]:
        settings = settings | {"device": None}
    if "missing" not in settings and hides(array):  # version 0.1.0 did not skip masked texels
        settings = settings | {"missing": "propagate"}
    if "ends" not in settings and settings.get("filter") == "spline":  # nor had it other ends
        settings = settings | {"ends": "address"}
    texture = Texture(array, copy=owns or None, **settings)
    for number, texels in (edited or {}).items():
        texture.level(number).update(texels)
    return texture
