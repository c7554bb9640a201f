"""Runs GLSL off screen, through OpenGL, OpenGL ES or Vulkan. tests/glsl uses this too."""

import ctypes
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_char_p, c_int64, c_uint32, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compilers import compile_library

if TYPE_CHECKING:
    from anytex import GlslInfo

HERE = Path(__file__).parent
VERSIONS = {"opengl": "430", "opengl-es": "310 es", "vulkan": "450"}
FIRST_TEXTURE, MOST_TEXTURES = 2, 4  # the first is a binding
GROUP = (16, 8)  # the most invocations that OpenGL ES promises
COMPUTE = """
layout(local_size_x = {}, local_size_y = {}) in;
void main() {{ invoke(ivec2(gl_GlobalInvocationID)); }}
"""
FRAGMENT = "\nvoid main() { invoke(ivec2(gl_FragCoord)); }\n"
TRIANGLE = "void main() {{ gl_Position = vec4({0} / 2 * 4 - 1, {0} % 2 * 4 - 1, 0, 1); }}\n"
BUFFERS = """
layout(std430, binding = 0) readonly buffer Given { vec4 given[]; };
layout(std430, binding = 1) writeonly buffer Results { float results[]; };
"""


class DriverError(RuntimeError):
    pass


class _Texture(ctypes.Structure):
    _fields_ = (
        ("texels", c_void_p),
        ("bytes", c_int64),
        ("size", c_uint32 * 3),
        *((name, c_uint32) for name in ("target", "format", "filter")),
        ("address", c_uint32 * 3),
        *((name, c_uint32) for name in ("upload_format", "upload_type")),
    )


class _Code(ctypes.Structure):
    _fields_ = (("start", c_char_p), ("bytes", c_int64))


class _Job(ctypes.Structure):
    _fields_ = (
        *((name, _Code) for name in ("shader", "vertex_shader")),
        ("buffer", c_void_p * 2),
        ("buffer_bytes", c_int64 * 2),
        *((name, c_uint32) for name in ("width", "height", "texture_count")),
        ("textures", _Texture * MOST_TEXTURES),
    )


@dataclass
class Shader:
    """`body` defines `void invoke(ivec2)`, which reads `given` and writes `results`.

    Each texture is an array from `Texture.glsl_texels`, and its `glsl_info`.
    """

    declarations: str
    body: str
    textures: Sequence[tuple[np.ndarray, "GlslInfo"]]
    given: np.ndarray
    results: np.ndarray
    size: tuple[int, int]
    stage: str = "comp"  # or frag
    group: tuple[int, int] = GROUP


def spirv(source: str, stage: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder, "shader.spv")
        command = ["glslangValidator", "-V", "--stdin", "-S", stage, "-o", str(made)]
        done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise DriverError(done.stdout)
        return made.read_bytes()


@dataclass
class Program:
    driver: "Driver"
    handle: c_void_p

    def run(self, times: int = 1) -> None:
        self.driver.call("run", self.handle, times)

    def read(self) -> None:
        """Fills the shader's `results`."""
        self.driver.call("read", self.handle)


class Driver:
    """The first device of one of the VERSIONS."""

    def __init__(self, api: str) -> None:
        self.api, self.is_vulkan = api, api == "vulkan"
        source, *flags = (
            ("vulkan.c", "-lvulkan") if self.is_vulkan else ("opengl.c", "-lEGL", "-lGLESv2")
        )
        self.library = compile_library(HERE / source, *flags)
        self.library.driver_open.restype = self.library.driver_error.restype = c_char_p
        self.library.driver_load.restype = c_void_p
        self.description: str = self.call("open", api == "opengl-es").decode()

    def call(self, name: str, *arguments: Any) -> Any:
        if not (result := getattr(self.library, f"driver_{name}")(*arguments)):
            raise DriverError(self.library.driver_error().decode(errors="replace"))
        return result

    def _code(self, text: str, stage: str) -> _Code:
        source = f"#version {VERSIONS[self.api]}\n{text}"
        code = spirv(source, stage) if self.is_vulkan else source.encode()
        return _Code(code, len(code))

    def _texture(self, texels: np.ndarray, info: "GlslInfo") -> _Texture:
        data = texels.ctypes.data, texels.nbytes, texels.shape[2::-1]
        if self.is_vulkan:
            return _Texture(
                *data, info.vk_view_type, info.vk_format, info.vk_filter, info.vk_address_mode
            )
        sampler = info.gl_target, info.gl_internal_format, info.gl_filter, info.gl_wrap
        return _Texture(*data, *sampler, info.gl_format, info.gl_type)

    def _job(self, shader: Shader) -> _Job:
        draws, arrays = shader.stage == "frag", (shader.given, shader.results)
        main = FRAGMENT if draws else COMPUTE.format(*shader.group)
        vertex = TRIANGLE.format("gl_VertexIndex" if self.is_vulkan else "gl_VertexID")
        return _Job(
            self._code(shader.declarations + BUFFERS + shader.body + main, shader.stage),
            self._code(vertex, "vert") if draws else _Code(),
            tuple(each.ctypes.data for each in arrays),
            tuple(each.nbytes for each in arrays),
            *(shader.size if draws else np.floor_divide(shader.size, shader.group).tolist()),
            len(shader.textures),
            tuple(self._texture(*each) for each in shader.textures),
        )

    @contextmanager
    def load(self, shader: Shader) -> Iterator[Program]:
        job = self._job(shader)
        handle = c_void_p(self.call("load", ctypes.byref(job)))
        try:
            yield Program(self, handle)
        finally:
            self.library.driver_release(handle)

    def run(self, shader: Shader) -> np.ndarray:
        with self.load(shader) as program:
            program.run()
            program.read()
        return shader.results
