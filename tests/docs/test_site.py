"""The built site is whole, needs no network, and its references cover the public interface."""

import importlib
import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import anytex
import pytest
from walkthrough import ROOT


class Page(HTMLParser):
    """The anchors of a page, what it links to, and what it loads."""

    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.loads = set(), [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.ids.add(given.get("id"))
        if target := given.get("href") or given.get("src"):
            (self.links if tag == "a" else self.loads).append(urlsplit(target))


@pytest.fixture(scope="module")
def site(build):
    return (build / "docs/html").resolve()


@pytest.fixture(scope="module")
def pages(site):
    return {path: Page(path) for path in site.rglob("*.html")}


@pytest.fixture(scope="module")
def index(site):
    text = (site / "searchindex.js").read_text()
    return json.loads(text.removeprefix("Search.setIndex(").removesuffix(")"))


@pytest.fixture(scope="module")
def objects(index):
    """The names that a search finds in the references."""
    found = index["objects"].items()
    return {f"{prefix}.{each[-1]}".lstrip(".") for prefix, entries in found for each in entries}


def test_the_contents_lead_to_every_page(site, pages):
    linked = {url.path for url in pages[site / "search.html"].links}
    written = (path.relative_to(ROOT / "docs") for path in ROOT.glob("docs/**/*.md"))
    assert {str(path.with_suffix(".html")) for path in written} - linked == set()


def test_each_link_has_its_target(pages):
    broken = []
    for path, page in pages.items():
        for url in {url for url in page.links + page.loads if not url.scheme}:
            file = (path.parent / unquote(url.path)).resolve() if url.path else path
            if not file.exists() or (url.fragment and url.fragment not in pages[file].ids):
                broken.append(f"{path.name}: {url.geturl()}")
    assert broken == []


def test_nothing_is_loaded_from_another_host(site, pages):
    assert [url for page in pages.values() for url in page.loads if url.netloc] == []
    for path in site.rglob("*.css"):
        assert not re.search(r"(url\(|@import)\s*['\"]?(https?:)?//", path.read_text()), path


def test_a_search_finds_a_word_of_a_recipe(index):
    found = index["terms"]["seam"]
    assert "recipes/regrid" in [index["docnames"][number] for number in found]


def test_the_c_reference_has_every_call_that_the_library_exports(objects):
    exported = set(re.findall(r"^atx_\w+", (ROOT / "abi/symbols.txt").read_text(), re.MULTILINE))
    public = "".join(path.read_text() for path in ROOT.glob("include/anytex/*.h"))
    declared = exported & set(re.findall(r"\w+", public))  # the rest are for the inline calls
    assert "atx_warp" in declared
    assert declared - objects == set()


def test_the_c_reference_has_every_constant(site):
    header = (ROOT / "include/anytex/constants.h").read_text()
    shown = re.findall(r"ATX_\w+", (site / "c/constants.html").read_text())
    assert set(re.findall(r"ATX_\w+", header)) - set(shown) == set()


@pytest.mark.parametrize("name", ["", ".cv", ".dask", ".interpolate", ".ndimage", ".torch"])
def test_the_python_reference_has_all_that_a_module_exports(name, objects):
    module = importlib.import_module("anytex" + name)
    assert {f"{module.__name__}.{each}" for each in module.__all__} - objects == set()


def test_the_python_reference_has_a_texture_s_inherited_methods(objects):
    public = {f"anytex.Texture.{name}" for name in dir(anytex.Texture) if name[0] != "_"}
    assert public - objects == set()


def test_the_changelog_has_this_version():
    assert f"\n## {anytex.__version__}\n" in (ROOT / "CHANGELOG.md").read_text()
