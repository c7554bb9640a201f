"""Runs the examples of a tutorial or a recipe in order, as a reader would.

Python blocks share one namespace, and shell blocks run in the same folder. A block of C, C++ or
CUDA is saved under the name in its first comment. A `text` block is what the one before it prints.
"""

import contextlib
import io
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "docs/tutorial.md", *sorted(ROOT.glob("docs/recipes/*.md"))]


@dataclass
class Example:
    language: str
    code: str
    shown: str = ""  # the output that the page gives

    @property
    def needs_nvcc(self) -> bool:
        return self.language == "sh" and self.code.startswith("nvcc")


def examples_of(page: Path) -> list[Example]:
    examples: list[Example] = []
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S):
        if language == "text":
            examples[-1].shown = code
        else:
            examples.append(Example(language, code))
    return examples


@dataclass
class Session:
    """A reader's empty folder, which has a checkout's `include` and `build`."""

    folder: Path
    build: Path
    names: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        (self.folder / "include").symlink_to(ROOT / "include")
        (self.folder / "build").symlink_to(self.build)

    def shell(self, code: str) -> str:
        """What the commands print, with any warnings. A failure raises."""
        path = f"{self.build / 'bin'}{os.pathsep}{os.environ['PATH']}"
        result = subprocess.run(
            ["sh", "-ec", code],
            cwd=self.folder,
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if result.returncode:
            raise RuntimeError(f"{code}failed with:\n{result.stdout}")
        return result.stdout

    def run(self, example: Example) -> str:
        """What the example prints."""
        if example.language == "sh":
            return self.shell(example.code)
        if example.language == "python":
            with contextlib.chdir(self.folder), contextlib.redirect_stdout(io.StringIO()) as output:
                exec(example.code, self.names)
            return output.getvalue()
        name = re.match(r"/\* (\S+) \*/\n", example.code)
        if not name:
            raise ValueError(f"this example does not start with its file's name:\n{example.code}")
        (self.folder / name[1]).write_text(example.code)
        return ""

    def follow(self, page: Path) -> Iterator[tuple[Example, str]]:
        """Runs each example that needs no CUDA, and gives it with what it printed."""
        for example in examples_of(page):
            if not example.needs_nvcc:
                yield example, self.run(example)
