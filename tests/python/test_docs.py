"""The manual's Python examples run. Those fenced as `py` need a GPU or files, and are left out."""

import re

import pytest
from support import ROOT

EXAMPLES = {
    f"{page.name}-{number}": code
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if page.name != "tutorial.md"  # which tests/docs follows from start to end
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(name):
    exec(compile(EXAMPLES[name], name, "exec"), {})


def test_the_readme_has_an_example():
    assert "README.md-0" in EXAMPLES
