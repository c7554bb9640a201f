"""Sphinx's settings for the manual's site. stage.py gathers its pages."""

from collections.abc import Iterator
from typing import Any

import anytex
from sphinx.application import Sphinx
from sphinx.domains.c import CDomain

project = "Anytex"
release = version = anytex.__version__

extensions = ["myst_parser", "sphinx_copybutton"]
myst_heading_anchors = 4
default_role = "literal"
highlight_language = "none"
smartquotes = False  # which would turn the two hyphens of an option into a dash
# A fragment, or a dialect of C, need not suit the lexer.
suppress_warnings = ["misc.highlighting_failure"]
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"Anytex {release}"
html_static_path = ["static"]
html_css_files = ["manual.css"]
html_copy_source = False
html_show_copyright = False
html_theme_options: dict[str, Any] = {
    "light_css_variables": {"color-brand-primary": "#1c63b7", "color-brand-visited": "#1c63b7"},
    "dark_css_variables": {"color-brand-visited": "var(--color-brand-content)"},
}


class CWithoutParameters(CDomain):  # type: ignore[misc]
    """Otherwise a search for "texture" would list each call that has such a parameter."""

    def get_objects(self) -> Iterator[Any]:
        return (each for each in super().get_objects() if each[2] != "functionParam")


def setup(app: Sphinx) -> None:
    app.add_domain(CWithoutParameters, override=True)
