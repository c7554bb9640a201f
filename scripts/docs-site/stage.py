"""Gathers the manual's pages for Sphinx: stage.py FOLDER

The Markdown is written for the repository. Here its links are turned to the site's layout, a source
file that it links to gets a page, and the README's tables of pages become the site's contents.
"""

import os
import re
import shutil
import sys
from pathlib import Path

import c_reference
import python_reference

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
RENAMED = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}
RENAMED["CONTRIBUTING.md"] = "contributing.md"
LANGUAGES = {".c": "c", ".h": "c", ".cpp": "cpp", ".hpp": "cpp", ".cu": "cuda", ".jl": "julia"}
LANGUAGES |= {".py": "python", ".glsl": "glsl", ".comp": "glsl", ".cmake": "cmake"}
PICTURES = {".png", ".jpg", ".svg"}
UNLISTED = "---\norphan: true\nnosearch: true\n---\n\n"
# Code comes first, so that what looks like a link inside it is passed over.
CODE_OR_LINK = re.compile(r"^```.*?^```|`[^`\n]*`|\]\((?!\w+:)([^)#\s]+)", re.M | re.S)


def place_of(path: Path) -> Path:
    """Where a file or a folder of the repository lies among the site's sources."""
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS)
    name = path.relative_to(ROOT).as_posix()
    if name in RENAMED:
        return Path(RENAMED[name])
    return Path("source", name if path.suffix in {".md", *PICTURES} else f"{name}.md")


def toctree(entries: list[str], caption: str = "") -> str:
    options = ":hidden:\n" + (f":caption: {caption}\n" if caption else "")
    return f"\n```{{toctree}}\n{options}\n" + "".join(f"{entry}\n" for entry in entries) + "```\n"


def contents(readme: str) -> str:
    """A group for each heading under "Manual", with the pages that start its table's rows."""
    manual = readme.split("\n## Manual\n")[1]
    return "".join(
        toctree(
            [
                f"{title} <{place_of(ROOT / target)}>"
                for title, target in re.findall(r"^\| \[(.*?)\]\((.*?)\)", group, re.M)
            ],
            group.partition("\n")[0],
        )
        for group in manual.split("\n### ")[1:]
    )


def markdown_of(path: Path) -> str:
    """A page as it is, a folder as a list of its files, and any other file as a listing."""
    name = path.relative_to(ROOT).as_posix()
    if path.is_dir():
        files = sorted(each.name for each in path.iterdir() if each.suffix in LANGUAGES)
        return f"{UNLISTED}# {name}\n\n" + "".join(f"- [`{each}`]({each})\n" for each in files)
    text = path.read_text()
    if path.suffix != ".md":
        return f"{UNLISTED}# {name}\n\n````{LANGUAGES.get(path.suffix, 'none')}\n{text}````\n"
    return text if path.is_relative_to(DOCS) or name in RENAMED else UNLISTED + text


def relinked(path: Path, linked: list[Path]) -> str:
    """The Markdown of `path` with the site's links, whose targets are added to `linked`."""

    def relink(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        target = ((path if path.is_dir() else path.parent) / match[1]).resolve()
        if not target.exists():
            sys.exit(f"{path.relative_to(ROOT)} links to {match[1]}, which does not exist")
        linked.append(target)
        return "](" + os.path.relpath(place_of(target), place_of(path).parent)

    text = markdown_of(path)
    return text if path.is_file() and path.suffix != ".md" else CODE_OR_LINK.sub(relink, text)


def stage(folder: Path) -> None:
    generated = {
        DOCS / "c-reference.md": c_reference.pages(ROOT),
        DOCS / "python-reference.md": python_reference.pages(ROOT),
    }
    files = {name: text for pages in generated.values() for name, text in pages.items()}
    waiting, seen = [ROOT / "README.md", *DOCS.rglob("*.md")], set()
    while waiting:
        path = waiting.pop()
        if path in seen:
            continue
        seen.add(path)
        if path.suffix in PICTURES:
            (folder / place_of(path)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / place_of(path))
            continue
        text = relinked(path, waiting)
        if path == ROOT / "README.md":
            text += contents(path.read_text())
        if path in generated:
            text += toctree(list(generated[path])).replace(":hidden:", ":titlesonly:")
        files[str(place_of(path))] = text
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


if __name__ == "__main__":
    stage(Path(sys.argv[1]))
