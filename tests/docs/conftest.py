"""tests/docs/run puts the package and scripts/docs-site on the path, and sets ANYTEX_BUILD."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["ANYTEX_BUILD"])
