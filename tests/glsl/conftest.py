"""Opens each API's driver once, and finds out whether it fuses fma.

ANYTEX_REQUIRE_FMA makes it a failure if one does not. ANYTEX_GLSL_TURN, from 0 to 5, moves every
case to another API or stage.
"""

import functools
import os

import pytest

pytest.register_assert_rewrite("judge")

from judge import fuses  # noqa: E402

from bench.shaders.drivers import VERSIONS, Driver  # noqa: E402


@functools.cache
def opened(api):
    driver = Driver(api)
    driver.fuses = fuses(driver)
    if os.environ.get("ANYTEX_REQUIRE_FMA"):
        assert driver.fuses, f"{driver.description} does not fuse fma"
    return driver


@pytest.fixture(params=VERSIONS)
def driver(request):
    """Each API in turn."""
    return opened(request.param)


@pytest.fixture
def target(request):
    """One API and stage. A test's cases take turns, as software drivers are slow to compile."""
    targets = [(api, stage) for stage in ("comp", "frag") for api in VERSIONS]
    turn = request.session.turns[request.node.nodeid] + int(os.environ.get("ANYTEX_GLSL_TURN", 0))
    api, stage = targets[turn % len(targets)]
    return opened(api), stage


def pytest_itemcollected(item):
    turns = vars(item.session).setdefault("turns", {})
    turns[item.nodeid] = len(turns)


def pytest_terminal_summary(terminalreporter):
    for api in VERSIONS if opened.cache_info().currsize == len(VERSIONS) else ():
        held_to = "the bits" if opened(api).fuses else "the error bound"
        terminalreporter.line(f"{api}: {opened(api).description}, held to {held_to}")
