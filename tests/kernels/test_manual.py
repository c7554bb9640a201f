"""The manual's C examples compile, and those for the host run with no error."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LIB = Path(os.environ.get("ANYTEX_BUILD", ROOT / "build")).resolve() / "lib"
# tests/docs follows the tutorial, and the other two have tests of their own, as have the later
# examples of cpp.md.
TESTED_ELSEWHERE = {"tutorial", "cpp-frameworks", "cuda-texture"}
EXAMPLES = {
    f"{page.stem}-{number}": code
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if page.stem not in TESTED_ELSEWHERE
    for number, code in enumerate(
        re.findall(r"```(?:c|cpp)\n(.*?)```", page.read_text(), re.DOTALL)
    )
}

PROGRAM = """
#include <anytex/anytex.h>
#include <anytex/kernel.h>
#include <stdio.h>
#include <stdlib.h>
{includes}

#define ZEROS calloc(1, 200 << 20)
#define GRID(...) ATX_ARRAY(.data = ZEROS, __VA_ARGS__)
#define USE(...) atx_image_create(device, &GRID(__VA_ARGS__), NULL, &image); \\
    atx_texture_create(image, NULL, &texture); atx_texture_view(texture, &view)

int main(void) {{
    atx_device *device;
    atx_image *image;
    atx_texture *texture;
    atx_view view;
    const int w = 8, h = 6, n = 2;
    if (atx_device_open("{device}", &device) == ATX_ERROR_NO_DEVICE)
        return 77;
    {given};
    {{
        {code}
        {then};
    }}
    return fputs(atx_last_error(), stderr) < 0;
}}
"""
PLANE = "USE(.rank = 2, .size = {w, h})"
VOLUME = "USE(.rank = 3, .size = {w, h, n})"
IN_OPENCL = """cl_command_queue queue; cl_context context; atx_opencl_queue(device, &queue);
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    cl_mem buffer = clCreateBuffer(context, 0, 4096, NULL, NULL), out = buffer; void *address"""
PROBE = "".join(f'"{line}\\n"' for line in EXAMPLES["opencl-1"].splitlines())

# What each example takes as given.
GIVEN = {
    "README-0": """void *scan = ZEROS; double m[12] = {0};
        atx_array output = GRID(.rank = 3, .size = {w, h, n})""",
    "adjoint-0": f"""{PLANE}; void *out = ZEROS; int width = w, height = h;
        atx_array points = GRID(.rank = 1, .size = {{n}}, .channels = 2),
                  values = GRID(.rank = 1, .size = {{n}})""",
    "adjoint-1": """atx_array by_texels = GRID(.rank = 3, .size = {w, h, 2});
        atx_image_create(device, &by_texels, &ATX_IMAGE_OPTIONS(.layered = 1), &image);
        atx_texture_create(image, NULL, &texture);
        atx_array points = GRID(.rank = 2, .size = {n, 2}, .channels = 2), by_points = points,
                  values = GRID(.rank = 2, .size = {n, 2});
        by_points.data = ZEROS""",
    "c-api-0": "void *scan = ZEROS, *xyz = ZEROS, *values = ZEROS, *small = ZEROS",
    "c-api-1": """void *table = ZEROS; double pressures[20];
        for (int i = 0; i < 20; i++) pressures[i] = i * i;
        atx_array points = GRID(.rank = 1, .size = {n}, .channels = 4),
                  values = GRID(.rank = 1, .size = {n}, .channels = 3),
                  jacobian = GRID(.rank = 1, .size = {n}, .channels = 12)""",
    "c-api-2": """USE(.rank = 2, .size = {w, h}, .channels = 2);
        atx_texture *d = texture; double a[6] = {1, 0, 0, 0, 1, 0}""",
    "c-api-3": f"""{PLANE}; int x = 0, y = 0, in_w = w, in_h = h, out_w = 2 * w, out_h = 2 * h;
        atx_map map = ATX_MAP(.kind = ATX_MAP_AFFINE, .matrix = (double[]){{1, 0, 0, 0, 1, 0}});
        atx_sampler sampler = ATX_SAMPLER(.filter = ATX_LINEAR);
        atx_array output = GRID(.rank = 2, .size = {{w, h}})""",
    "formats-0": """void *capture = ZEROS, *screen = ZEROS;
        atx_map map = ATX_MAP(.kind = ATX_MAP_FORMULA, .formula = "u, v")""",
    "glsl-0": "",
    "kernels-2": VOLUME,
    "kernels-3": "atx_surface surface; atx_array cells = GRID(.rank = 2, .size = {w, h})",
    "levels-0": "void *frames = ZEROS, *aligned = ZEROS; double n_matrices[12] = {0}",
    "levels-1": "atx_array picture = GRID(.rank = 2, .size = {w, h})",
    "opencl-0": IN_OPENCL,
    "opencl-2": f"""{IN_OPENCL}; {VOLUME}; cl_program program; cl_kernel kernel;
        const char *source = {PROBE}""",
    "resize-0": "USE(.rank = 2, .size = {w, h}, .channels = 3); void *bytes = ZEROS",
    "spline-0": f"""{PLANE}; int64_t offset[] = {{1, 2}};
        atx_array patch = GRID(.rank = 2, .size = {{2, 2}})""",
    "texture-unit-0": f"{VOLUME}; const float u = 0.25f, v = 0.5f",
}
THEN = {"c-api-2": "atx_warp(texture, &map, &GRID(.rank = 2, .size = {w, h}, .channels = 2), NULL)"}
LAUNCH = "void run(atx_texture *texture, float *picture, int width, int height) {%s}"
IN_CUDA = {
    "cpp": EXAMPLES["cpp-0"],
    "kernels": "#include <anytex/anytex.h>\n"
    + EXAMPLES["kernels-0"]
    + LAUNCH % EXAMPLES["kernels-1"],
}


def test_every_example_is_tried():
    names = {name for name in EXAMPLES if not re.fullmatch(r"cpp-[1-9]\d*", name)}
    assert names == {*GIVEN, "opencl-1", "cpp-0", "kernels-0", "kernels-1"}


@pytest.mark.parametrize("name", GIVEN)
def test_an_example_runs(name, tmp_path):
    in_opencl = name.startswith("opencl")
    includes = (
        "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\n#include <anytex/opencl.h>"
    )
    (tmp_path / "example.c").write_text(
        PROGRAM.format(
            includes=includes if in_opencl else "",
            device="opencl" if in_opencl else "cpu",
            given=GIVEN[name],
            code=EXAMPLES[name],
            then=THEN.get(name, ""),
        )
    )
    flags = [f"-I{ROOT}/include", f"-L{LIB}", f"-Wl,-rpath,{LIB}", "-lanytex", "-lm"]
    line = ["cc", "-std=c11", "-Werror", "example.c", *flags, *["-lOpenCL"] * in_opencl]
    subprocess.run(line, cwd=tmp_path, check=True)
    environment = {**os.environ, "ANYTEX_DEVICE": "cpu"}
    ran = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, env=environment)
    if ran.returncode == 77:
        pytest.skip("there is no OpenCL device")
    assert (ran.returncode, ran.stderr) == (0, "")


@pytest.mark.parametrize(("page", "number"), [("cpp", 1), ("cuda-texture", 0)])
def test_a_cpp_program_prints_what_its_comment_says(page, number, tmp_path):
    text = (ROOT / f"docs/{page}.md").read_text()
    code = re.findall(r"```cpp\n(.*?)```", text, re.DOTALL)[number]
    (tmp_path / "example.cpp").write_text(code)
    line = ["c++", "-std=c++17", "-Wall", "-Werror", f"-I{ROOT}/include", "example.cpp", "-pthread"]
    linked = [f"-L{LIB}", f"-Wl,-rpath,{LIB}", "-lanytex"] * (page == "cpp")
    subprocess.run([*line, *linked], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "a.out"], text=True)
    assert [printed] == re.findall(r"printf.*// (.*\n)", code)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
@pytest.mark.parametrize("name", IN_CUDA)
def test_a_cuda_example_compiles(name, tmp_path):
    (tmp_path / "example.cu").write_text(IN_CUDA[name])
    line = ["nvcc", "-std=c++17", "-ptx", "-Werror=all-warnings", f"-I{ROOT}/include", "example.cu"]
    subprocess.run(line, cwd=tmp_path, check=True)
    assert ".entry" in (tmp_path / "example.ptx").read_text()
