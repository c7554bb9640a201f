"""Readies a repaired wheel for strangers: finish.py WHEEL TOOLS FOLDER [SOURCE...]

It takes the build's folders out of the search paths, adds the licence of everything that is
bundled, and writes the wheel in FOLDER. TOOLS holds conda's packages, and under `sources` each
SOURCE from Debian that is linked statically.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

STATIC_FILES = ["libcudart_static.a", "libexpat.a"]
NOTICE = """\
Anytex is under the MIT licence. The `anytex` command in this wheel also holds or loads the
following, whose licences are in the folders here.

{listing}

This software is based in part on the work of the Independent JPEG Group.
"""


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout.strip()


def is_elf(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b"\x7fELF")


def keep_own_search_paths(binary: Path) -> None:
    paths = run("patchelf", "--print-rpath", binary).split(":")
    own = ":".join(path for path in paths if path.startswith("$ORIGIN"))
    run("patchelf", "--remove-rpath", binary)
    if own:
        run("patchelf", "--force-rpath", "--set-rpath", own, binary)


def conda_licences(tools: Path, names: list[str]) -> Iterator[tuple[str, list[Path]]]:
    """The package that each file came from, and its licences."""
    packages = [json.loads(path.read_text()) for path in tools.glob("conda-meta/*.json")]
    owners = {
        Path(file).name: package
        for package in packages
        for file in package["files"]
        if not (tools / file).is_symlink()
    }
    for package in (owners[name] for name in names):
        folder = Path(package["extracted_package_dir"], "info/licenses")
        files = [path for path in folder.rglob("*") if path.is_file()]
        yield f"{package['name']}-{package['version']}", files


def debian_licences(tools: Path, names: list[str]) -> Iterator[tuple[str, list[Path]]]:
    for name in names:
        debian = tools / "sources" / name / "debian"
        version = run("dpkg-parsechangelog", "--file", debian / "changelog", "-S", "Version")
        yield f"{name}-{version}", [debian / "copyright"]


def add_licences(root: Path, tools: Path, sources: list[str]) -> None:
    # auditwheel puts a digest in the name of each library that it copies.
    copied = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in root.glob("anytex.libs/*")]
    licences = dict(
        [*conda_licences(tools, copied + STATIC_FILES), *debian_licences(tools, sources)]
    )
    (details,) = root.glob("*.dist-info")
    bundled = details / "licenses/bundled"
    for name, files in licences.items():
        if not files:
            sys.exit(f"anytex: {name} comes with no licence, so the wheel cannot hold it")
        (bundled / name).mkdir(parents=True)
        for file in files:
            shutil.copy(file, bundled / name)
    (bundled / "NOTICE").write_text(NOTICE.format(listing="\n".join(sorted(licences))))


def main(wheel: Path, tools: Path, folder: Path, sources: list[str]) -> None:
    with tempfile.TemporaryDirectory() as work:
        run(sys.executable, "-m", "wheel", "unpack", "--dest", work, wheel)
        (root,) = Path(work).iterdir()
        for binary in filter(is_elf, root.glob("anytex/**/*")):
            keep_own_search_paths(binary)
        add_licences(root, tools, sources)
        run(sys.executable, "-m", "wheel", "pack", "--dest-dir", folder, root)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:])
