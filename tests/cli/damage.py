"""Damages a file in many ways, and checks how the command takes each."""

import numpy as np
from command import fails, run, written


def assert_every_cut_fails(name, content, count=24):
    lengths = {*np.linspace(4, len(content) - 1, count, dtype=int), len(content) - 2}
    for length in lengths:
        message = fails("convert", written(name, content[:length]), "out.npy")
        assert name in message
        assert "truncated" in message, (length, message)


def assert_flips_are_survived(name, content, count=30):
    """A flip may go unseen, but must never bring a crash or a library's own words."""
    generator = np.random.default_rng(3)
    for _ in range(count):
        flipped = bytearray(content)
        flipped[generator.integers(4, len(content))] ^= 1 << generator.integers(8)
        result = run("info", written(name, flipped), "--max-memory", "64M")
        lines = result.stderr.splitlines()
        assert result.returncode in (0, 1), result.stderr
        assert sum("warning: " not in line for line in lines) == result.returncode, result.stderr
        assert all(line.startswith("anytex: ") and name in line for line in lines)
