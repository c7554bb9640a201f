"""Past each documented limit, a call is refused by name, under a cap on memory and time."""

import re
import subprocess
import sys

import pytest

# The arrays have zero strides, so any size costs nothing until the library copies or reads it.
PROGRAM = """
import resource, sys
import numpy as np
from anytex import Map, Texture

def vast(*shape):
    return np.lib.stride_tricks.as_strided(np.ones(1, "f4"), shape, (0,) * len(shape))

def flips(count):
    return [Map("formula", "v, u")] * count

def nested(depth):
    return "(" * depth + "u" + ")" * depth + ", v"

small = Texture(np.ones((4, 4), "f4"), device="cpu")
small.warp(formula="u, v")
held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + 2**28,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
try:
    print(np.unique(eval(sys.argv[1])))
except (ValueError, MemoryError) as error:
    print(f"{type(error).__name__}: {error}")
"""

PAST = {
    "Texture(vast(*[2] * 9))": "ValueError.*1 to 8 axes",
    "Texture(vast(10**9 + 1), copy=True)": "ValueError.*size.* 1 to 1000000000",
    "Texture(vast(2, 10**9 + 1), channel_axis=-1)": "ValueError.*channels.* 1 to 1000000000",
    "Texture(vast(10**9, 10**9), copy=True)": "ValueError.*size in bytes overflows",
    "Texture(vast(10**5, 10**5), copy=True)": "MemoryError.*needs 40000000000 bytes",
    "Texture(vast(*[1000] * 4), levels=2)": "ValueError.*ranks 1 to 3",
    "Texture(vast(*[1000] * 4), copy=False).resize((2,) * 4)": "ValueError.*ranks 1 to 3",
    "small.warp(formula='u, v', out=vast(1, 10**9 + 1))": "ValueError.*output.* 1 to 1000000000",
    "small.warp(maps=flips(7))": r"ValueError.*\b6\b",
    "small.warp(formula=nested(10**6))": "ValueError.*more than 30 deep",
    "small.warp(formula='-' * 10**6 + 'u, v')": "ValueError.*more than 30 deep",
    "small.warp(formula='u^' * 10**6 + 'u, v')": "ValueError.*more than 30 deep",
    "small.warp(formula='sin(u) + ' * 10**6 + 'u, v')": "ValueError.*more than 400 operations",
}
WITHIN = [
    "Texture(vast(*[2] * 8)).sample(np.zeros((1, 8)))",
    "Texture(vast(10**9), copy=False).sample(np.array([[10.0**9 - 1]]))",
    "small.warp(maps=flips(6))",
    "small.warp(formula=nested(29))",
]


def outcome(call):
    done = subprocess.run([sys.executable, "-c", PROGRAM, call], text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("call", PAST)
def test_a_call_past_a_limit_is_refused(call):
    assert re.match(PAST[call], outcome(call))


@pytest.mark.parametrize("call", WITHIN)
def test_a_call_at_a_limit_works(call):
    assert outcome(call) == "[1.]"
