"""Two pictures from fragment shaders, drawn off screen: a rippled photograph, and a volume.

    python shaders.py PICTURE FOLDER

It needs moderngl and Pillow, and writes warp.png and volume.png. The warp is that of `make demo`.
"""

import argparse
from pathlib import Path

import anytex
import moderngl
import numpy as np
from PIL import Image

TRIANGLE = """#version 430
out vec2 place;
void main() {
    place = 2 * vec2(gl_VertexID / 2, gl_VertexID % 2);
    gl_Position = vec4(2 * place - 1, 0, 1);
}
"""
WARP = """
in vec2 place;
out vec4 colour;
void main() { colour = picture(place + vec2(0.03, 0.02) * sin(vec2(20, 30) * place.yx)); }
"""
# Each ray steps to the surface at which the density is 0, and is lit by the gradient there.
VOLUME = """
in vec2 place;
out vec4 colour;
void main() {
    const vec3 way = normalize(vec3(-0.6, -0.45, -1)), right = normalize(cross(way, vec3(0, 1, 0)));
    const vec3 down = cross(way, right), light = normalize(-way - 0.8 * down - 0.5 * right);
    vec3 p = 2.1 * ((place.x - 0.5) * right + (place.y - 0.5) * down) - way;
    colour = vec4(0.08, 0.09, 0.12, 1);
    for (float stride = 0.02; dot(p, way) < 1; p += stride * way) {
        if (density(p).x < 0) continue;
        for (int i = 0; i < 8; i++) p -= sign(density(p).x) * (stride /= 2) * way;
        mat3x4 slopes;
        density_gradient(p, slopes);
        vec3 normal = -normalize(transpose(slopes)[0]);
        float shine = pow(max(dot(reflect(way, normal), light), 0), 40);
        colour.rgb = mix(vec3(0.2, 0.5, 0.9), vec3(1, 0.6, 0.3), length(p) / 0.9);
        colour.rgb = colour.rgb * (0.2 + 0.8 * max(dot(normal, light), 0)) + 0.5 * shine;
        break;
    }
}
"""


def draw(
    context: moderngl.Context, texture: anytex.Texture, name: str, main: str, size: tuple[int, int]
) -> Image.Image:
    """Uploads the texture, and runs `main`, which reads it as `name`, for each pixel."""
    texels = texture.glsl_texels()
    depth, height, width, channels = texels.shape
    dtype = f"f{texels.itemsize}"  # moderngl's f1 is unorm8
    uploaded = (
        context.texture3d((width, height, depth), channels, texels, dtype=dtype)
        if texture.rank == 3
        else context.texture((width, height), channels, texels, dtype=dtype)
    )
    uploaded.use(0)
    source = f"#version 430\n{texture.glsl(name, binding=0)}{main}"
    program = context.program(vertex_shader=TRIANGLE, fragment_shader=source)
    frame = context.simple_framebuffer(size)
    frame.use()
    context.vertex_array(program, []).render(vertices=3)
    return Image.frombytes("RGB", size, frame.read())


def picture(path: Path) -> anytex.Texture:
    pixels = np.asarray(Image.open(path).convert("RGB"))
    return anytex.Texture(
        pixels, "catmull-rom", "mirror", channel_axis=-1, normalize=True, coords="normalized"
    )


def volume(side: int = 24) -> anytex.Texture:
    """A ball of gyroid on a coarse grid from -1 to 1, which the spline makes smooth."""
    step = 2 / (side - 1)
    z, y, x = np.indices((side,) * 3) * step - 1
    gyroid = sum(np.sin(6 * a) * np.cos(6 * b) for a, b in ((x, y), (y, z), (z, x)))
    density = gyroid - 0.2 - 2 * (np.sqrt(x * x + y * y + z * z) / 0.92) ** 8
    texels = np.maximum(density, -4).astype(np.float32)
    return anytex.Texture(texels, "spline", "fill", border=-4, origin=-1, step=step, ends="address")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("picture", type=Path)
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    context = moderngl.create_context(require=430, standalone=True, backend="egl")
    print(context.info["GL_RENDERER"])
    warped = draw(context, picture(given.picture), "picture", WARP, (1000, 500))
    warped.save(given.folder / "warp.png")
    draw(context, volume(), "density", VOLUME, (400, 400)).save(given.folder / "volume.png")


if __name__ == "__main__":
    main()
