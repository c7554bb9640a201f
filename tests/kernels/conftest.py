"""Finds the build, and makes a run in which every test skipped count as a skip."""

import os
from pathlib import Path

import pytest

SKIPPED = 77


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def build(root):
    return Path(os.environ.get("ANYTEX_BUILD", root / "build")).resolve()


@pytest.fixture(autouse=True)
def fresh_cupy_cache(tmp_path, monkeypatch):
    """CuPy would reuse a kernel after a header that it includes has changed."""
    monkeypatch.setenv("CUPY_CACHE_DIR", str(tmp_path))


def pytest_sessionfinish(session, exitstatus):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus == pytest.ExitCode.OK and not reporter.stats.get("passed"):
        session.exitstatus = SKIPPED
