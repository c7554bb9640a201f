"""Khronos's reference compiler takes the source, wherever the manual says that it compiles."""

import re
import subprocess
from pathlib import Path

import anytex
import numpy as np
import pytest
from judge import Case, assert_agree, noise

from bench.shaders.drivers import spirv

ROOT = Path(__file__).resolve().parents[2]
VERSIONS = ["430", "460 core", "310 es", "320 es"]
MAIN = "\nout vec4 colour;\nvoid main() {{ colour = {}(gl_FragCoord.xy); }}\n"
FLAT = np.zeros((8, 8), np.float32)


def validate(source):
    command = ["glslangValidator", "--stdin", "-S", "frag"]
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("precision", ["full", "fast"])
@pytest.mark.parametrize("filter", ["nearest", "linear", "spline", "lanczos"])
def test_each_version(version, filter, precision):
    texture = anytex.Texture(FLAT, filter, ["border", "wrap"], precision=precision, border=np.nan)
    validate(f"#version {version}\n{texture.glsl()}{texture.glsl('other')}{MAIN.format('field')}")


def test_a_name_may_be_any_word_of_the_source_that_is_not_refused():
    """This tries the template's own variables, and every word of GLSL's that it uses."""
    texture = anytex.Texture(FLAT, "spline", ["border", "wrap-101"], degree=[4, 5], coords="texel")
    others = anytex.Texture(FLAT).glsl() + anytex.Texture(FLAT, "bspline", precision="fast").glsl()
    code = re.sub(r"(//|#).*|field\w*", "", texture.glsl() + others)
    words = {
        part for word in re.findall(r"\b[a-z]\w*", code) for part in (word, word.split("_")[0])
    }
    accepted = 0
    for word in sorted(words):
        try:
            source = texture.glsl(word)
        except ValueError:
            continue
        validate(f"#version 310 es\n{source}{MAIN.format(word)}")
        accepted += 1
    assert 40 < accepted < len(words) - 20


def test_a_descriptor_set_reaches_the_spirv():
    source = anytex.Texture(FLAT).glsl(binding=5, set=3)
    main = MAIN.format("field").replace("out", "layout(location = 0) out")
    words = np.frombuffer(spirv(f"#version 450\n{source}{main}", "frag"), np.uint32)
    decorate, binding, descriptor_set = 4 << 16 | 71, 33, 34
    found = {int(words[i + 2]): int(words[i + 3]) for i in np.flatnonzero(words == decorate)}
    assert (found[binding], found[descriptor_set]) == (5, 3)


@pytest.mark.parametrize("driver", ["opengl-es"], indirect=True)
def test_opengl_es_without_gpu_shader5_keeps_the_bound(driver, monkeypatch):
    case = Case(noise((7, 12, 1)), {"filter": "catmull-rom", "address": "mirror"})
    source = case.source().replace("#ifdef GL_EXT_gpu_shader5", "#if 0")
    assert source != case.source()
    monkeypatch.setattr(case, "source", lambda: source)
    points = case.points()
    got = case.run((driver, "frag"), points, ["field(p.xy)"])
    assert_agree(got, case.expected(points)[:1], case.bounds(points)[0], points)


def test_the_manual_s_shader_compiles():
    (shader,) = re.findall(r"```glsl\n(.*?)```", (ROOT / "docs/glsl.md").read_text(), re.DOTALL)
    source = anytex.Texture(np.zeros((8, 8, 8), np.float32), "catmull-rom", "wrap").glsl("density")
    validate(shader.replace("// The source goes here.", source))
