"""Help, versions, devices, and mistakes in the command line itself."""

import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from command import ROOT, fails, needs, noise, run, saved, succeeds, written
from PIL import Image
from scans import placed, save_scan

ON_FILES = ["info", "convert", "resample", "warp", "resize", "sample", "render", "glsl"]
COMMANDS = [*ON_FILES, "devices", "selftest", "manual", "completion"]
PAGES = {
    path.name: path.read_text()
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    if path.name != "tutorial.md"  # which tests/docs follows from start to end
}


def examples(text, names=ON_FILES):
    return re.findall(
        rf"^ *(?:build/bin/)?anytex ((?:{'|'.join(names)})\b[^|\n]*)$", text, re.MULTILINE
    )


def test_version_is_the_header_s():
    header = (ROOT / "include" / "anytex" / "anytex.h").read_text()
    version = ".".join(re.findall(r"#define ATX_VERSION_\w+ (\d+)", header))
    assert succeeds("--version") == f"anytex {version}\n"


def test_help_has_an_example_of_each_command():
    assert re.findall(r"^  anytex (\w+)", succeeds("--help"), re.MULTILINE) == COMMANDS


def test_a_long_option_does_not_run_into_its_help():
    assert "  --filter FILTER[,FILTER...]\n" in succeeds("warp", "--help")


def test_no_command_prints_the_help_as_an_error():
    result = run()
    assert (result.returncode, result.stdout, result.stderr) == (2, "", succeeds("--help"))


@needs("PNG", "JPEG", "TIFF", "NIFTI", "NRRD")
@pytest.mark.parametrize(
    "place", ON_FILES + sorted(name for name in PAGES if examples(PAGES[name]))
)
def test_every_example_runs(place):
    for name in "in.png", "photo.png", "photo.jpg":
        Image.fromarray(noise(6, 8, 3)).save(name)
    for name in "t1", "epi", "labels", "head":
        save_scan(f"{name}.nii.gz", noise(8, 6, 4), placed())
    save_scan("warp.nii.gz", np.zeros((8, 6, 4, 1, 3), "f4"), placed())
    np.savetxt("rigid.txt", np.eye(4))
    written("scan.raw", noise(4, 6, 8, dtype="u2").tobytes())
    saved("rgb.npy", noise(6, 8, 3))
    saved("volume.npy", noise(4, 6, 8, dtype="f4"))
    saved("labels.npy", noise(4, 6, 8))
    saved("frames.npy", noise(2, 6, 8))
    saved("flow.npy", np.zeros((6, 8, 2)))
    saved("points.npy", np.zeros((5, 2)))
    written("points.csv", "1,2,3\n")
    saved("table.npy", noise(2, 3, 4, 3, 2, dtype="f8"))
    written("mach.csv", "0.3, 0.8, 1.2\n")
    written("states.csv", "0.5,1,2,3\n")
    lines = examples(PAGES.get(place) or succeeds(place, "--help"))
    assert lines
    for line in lines:
        # A picture of the default size would take most of this file's time.
        small = ["--size", "40x30"] if line.startswith("render") and "--size" not in line else []
        succeeds(*shlex.split(line, comments=True), *small)


def flags(text):
    return set(re.findall(r"--[a-z][a-z0-9-]*", text))


@pytest.mark.parametrize("name", ON_FILES)
def test_the_docs_and_the_man_page_have_every_option(name):
    options = flags(succeeds(name, "--help"))
    assert options - flags("".join(PAGES.values())) == set()
    assert options - flags(succeeds("manual").replace("\\-", "-")) == set()


@pytest.mark.skipif(not shutil.which("groff"), reason="groff is absent")
def test_the_man_page_formats_with_no_warning():
    line = ["groff", "-man", "-Tascii", "-ww", "-P-cbou"]
    result = subprocess.run(
        line, input=succeeds("manual"), capture_output=True, text=True, check=True
    )
    assert result.stderr == ""
    assert "anytex resample IN OUT [OPTIONS]" in result.stdout


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("anytex res", "resample resize"),
        ("anytex resample a b --li", "--like"),
        ("anytex warp a b --li", ""),
        ("anytex warp --filter l", "linear lanczos label"),
        ("anytex warp --filter = ne", "nearest"),
        ("anytex convert --format nii", "nii nii.gz"),
        ("anytex completion z", "zsh"),
        ("anytex info fi", ""),
    ],
)
def test_bash_completes_commands_options_and_values(line, offered):
    call = f'COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}; _anytex; echo "${{COMPREPLY[@]}}"'
    script = succeeds("completion", "bash") + call
    assert subprocess.check_output(["bash", "-c", script], text=True) == offered + "\n"


def test_devices_lists_the_cpu_and_its_threads(monkeypatch):
    monkeypatch.setenv("ANYTEX_NUM_THREADS", "1")
    assert re.search(r"^cpu .*, 1 thread$", succeeds("devices"), re.MULTILINE)


def test_device_overrides_the_environment(monkeypatch):
    monkeypatch.setenv("ANYTEX_DEVICE", "cuda:99")
    words = ["warp", saved("in.npy", noise(4, 5)), "out.npy"]
    assert "cuda" in fails(*words).lower()
    succeeds(*words, "--device", "cpu")


def test_options_may_come_first_and_two_dashes_end_them():
    succeeds("warp", "--size", "2x3", "--", saved("-in.npy", noise(4, 5)), "-out.npy")
    assert np.load("-out.npy").shape == (3, 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("wrap a b", "'wrap' is not a command"),
        ("resmaple a b", "did you mean resample?"),
        ("conv a b", "did you mean convert?"),
        ("--verison", "did you mean --version?"),
        ("frobnicate", "is not a command; use one of"),
        ("resample a b --lik c", "did you mean --like?"),
        ("resample a b -spacing 1", "did you mean --spacing?"),
        ("warp a b --ROTATE 1", "did you mean --rotate?"),
        ("warp a", "OUT is missing"),
        ("resample a b", "--like REF or --spacing"),
        ("warp a b --affine 1 0 0", "unexpected argument '0' (quote"),
        ("warp a b --sise 2x2", "warp has no option --sise; did you mean --size?"),
        ("sample a b --size 2x2", "sample has no option --size"),
        ("warp a b --size", "--size needs a value"),
        ("warp a b --size --channels", "--size needs a value"),
        ("warp a b --size 2 --size 3", "--size is given twice"),
        ("warp a b --channels=3", "--channels takes no value"),
        ("render -o a.png", "IN is missing; usage: anytex render IN... -o OUT"),
        ("render a b", "-o is missing"),
        ("devices all", "unexpected argument 'all'"),
    ],
)
def test_a_malformed_command_line_exits_with_2(line, cause):
    assert cause in fails(*line.split(), status=2)


def test_an_option_is_not_taken_for_its_opposite():
    assert "did you mean" not in fails("resize", "a", "b", "--antialias", status=2)
    assert "did you mean" not in fails("warp", "a", "b", "--no-antialias", status=2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("warp --filter keys,catmull-rom --keys-a 1", ": --keys-a is 1, but all axes share"),
        ("warp --degree 3,4 --ends natural", ": --ends for y is natural, which needs an odd"),
        ("warp --origin 1e308 --step 1e-300", ": --origin for x is 1e+308 and --step for x is"),
        ("warp --filter spline --border 1e38", ": --border is 1e+38, and"),
        ("warp --formula u,sampler.x[0]", ': --formula, at column 3 ("sampler.x[0]")'),
        ("warp --affine 1,0,nan,0,1,0", "--affine: entry 3 of the matrix is nan;"),
        ("resize --scale 0.5 --address crop", "or use anytex warp\n"),
        ("resize --scale 0.5 --filter pchip", "or turn antialiasing off (--no-antialias"),
    ],
)
def test_the_library_s_errors_name_options_and_not_c_fields(line, cause):
    command, *options = line.split()
    assert cause in fails(command, saved("in.npy", noise(6, 8, dtype="f4")), "out.npy", *options)
