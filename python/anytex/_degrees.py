"""Sines and cosines of degrees, to the same last bit as SciPy's, on which ties in a turn depend."""

import math

# The coefficients of Stephen Moshier's Cephes library, for up to 45 degrees.
SINE = (
    1.58962301572218447952e-10,
    -2.50507477628503540135e-8,
    2.75573136213856773549e-6,
    -1.98412698295895384658e-4,
    8.33333333332211858862e-3,
    -1.66666666666666307295e-1,
)
COSINE = (
    1.13678171382044553091e-11,
    -2.08758833757683644217e-9,
    2.75573155429816611547e-7,
    -2.48015872936186303776e-5,
    1.38888888888806666760e-3,
    -4.16666666666666348141e-2,
    4.99999999999999999798e-1,
)


def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


def cosine_and_sine(degrees: float) -> tuple[float, float]:
    if not math.isfinite(degrees):
        raise ValueError(f"the angle is {degrees}; give a finite one")
    quarters = (math.floor(abs(degrees) / 45) + 1) // 2
    x = (abs(degrees) - 90 * quarters) * (math.pi / 180)
    s, c = x + x * (x * x * _polynomial(SINE, x * x)), 1 - x * x * _polynomial(COSINE, x * x)
    c, s = ((c, s), (-s, c), (-c, -s), (s, -c))[quarters % 4]
    return c, -s if degrees < 0 else s
