"""The Markdown's links hold where the repository is browsed, and every page can be reached."""

import re

import pytest
from markdown_it import MarkdownIt
from walkthrough import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "bench/README.md"])
SOURCES = ["include", "src", "cli", "render", "python", "julia", "examples"]


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links_of(page):
    """The file and the anchor of each link or picture that stays in the repository."""
    inline = [child for token in tokens_of(page) for child in token.children or []]
    targets = [each.attrs.get("href") or each.attrs.get("src") for each in inline]
    parts = [each.partition("#") for each in targets if each and not re.match(r"\w+:", each)]
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in parts]


def anchors_of(page):
    """Those that GitHub gives to the headings."""
    tokens = tokens_of(page)
    headings = [tokens[i + 1] for i, each in enumerate(tokens) if each.type == "heading_open"]
    titles = ("".join(child.content for child in each.children) for each in headings)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_has_its_target(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {file for file, _ in links_of(ROOT / "README.md")}
    assert set(ROOT.glob("docs/**/*.md")) - listed == set()


def test_every_picture_is_shown():
    shown = {file for page in PAGES for file, _ in links_of(page)}
    assert {path for path in ROOT.glob("docs/**/*.*") if path.suffix != ".md"} - shown == set()


def test_the_pages_that_the_source_names_exist():
    files = [path for name in SOURCES for path in (ROOT / name).rglob("*.*") if path.is_file()]
    named = {name for path in files for name in re.findall(rb"docs/[\w/-]+\.md", path.read_bytes())}
    assert b"docs/c-api.md" in named
    assert [name for name in named if not (ROOT / name.decode()).exists()] == []
