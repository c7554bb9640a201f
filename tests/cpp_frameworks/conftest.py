import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def folder():
    """Where the programs are built. `run` has installed Anytex in its folder anytex."""
    return Path(os.environ["ANYTEX_BUILD"]) / "frameworks"
