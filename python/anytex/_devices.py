"""The devices, each opened once for the process."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count

from . import _core


@dataclass(frozen=True)
class Device:
    """A place where work can run, or a back end that has none here."""

    name: str
    available: bool
    description: str
    threads: int


def devices() -> list[Device]:
    """Lists this machine's devices. The description of one that is not available says why."""
    found = []
    for index in count():
        details = _core.describe_device(index)
        if details is None:
            break
        found.append(Device(*details))
    return found


_opened: dict[str, tuple[_core.DeviceHandle, str]] = {}


def open_device(name: str) -> tuple[_core.DeviceHandle, str]:
    """The handle and its own name. A field and its texture must share one handle."""
    if name not in _opened:
        opened = _core.device(name)
        _opened[name] = _opened.setdefault(opened[1], opened)
    return _opened[name]
