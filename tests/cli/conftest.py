"""Gives each test an empty working folder, and the CPU unless it asks for another device."""

import os

import pytest

pytest.register_assert_rewrite("command")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANYTEX_DEVICE", "cpu")
    previous = os.umask(0o022)
    yield
    os.umask(previous)
