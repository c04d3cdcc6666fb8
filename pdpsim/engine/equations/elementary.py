"""The exponential, the logarithm and other helpers, from + - * / alone.

Library versions differ in the last bit between Python, NumPy and compiled code, and do not
vectorise. These give the same bits everywhere, within a few ulp of the true value.
"""

from math import inf, nan

from pdpsim.engine.backend.packs import (
    Pack,
    add_exact_product,
    exponent_of,
    is_single,
    like,
    two_to,
    where,
)
from pdpsim.engine.backend.packs import sqrt as sqrt

LOG2_E = 1.4426950408889634
# ln 2 in two parts. The first has few bits, so its product with a whole number is exact.
LN2_HIGH = 0.693145751953125
LN2_LOW = 1.4286068203094173e-06


def clip(x: Pack, low: Pack, high: Pack) -> Pack:
    """Keep x within bounds. NaN stays NaN, so that divergence shows."""
    x = where(x < low, low, x)
    return where(x > high, high, x)


def flushed(x: Pack) -> Pack:
    """Return x, or 0 if x is so tiny that it could only decay into the subnormal numbers.

    Some processors are very slow on those.
    """
    tiny = 1e-25 if is_single(x) else 1e-250
    return (x + tiny) - tiny


def exp_reach(x: Pack) -> float:
    """Return the greatest |x| that exp_parts takes: e**-reach is about the least normal number."""
    return 85.0 if is_single(x) else 700.0


def rounder(x: Pack) -> float:
    """Return a number so large that adding it to x rounds away the fraction of x.

    It includes the bias of a float's exponent, so the sum's low bits are what `two_to` needs.
    """
    return 1.5 * 2.0**23 + 127 if is_single(x) else 1.5 * 2.0**52 + 1023


def exp_parts(x: Pack) -> tuple[Pack, Pack, Pack]:
    """Return (scale, even, odd), such that e**x = scale * (even + odd) / (even - odd).

    That holds for |x| up to exp_reach. x = k ln 2 + r with k whole, so scale = 2**k. The fraction
    is e**r: odd / even is a rational function that meets tanh(r / 2) at Chebyshev nodes, to 2e-18
    (2e-10 in float32). The division is left to the callers, who fold it into one of their own.
    """
    rounded = x * LOG2_E + rounder(x)
    k = rounded - rounder(x)
    r = add_exact_product(x, k, -LN2_HIGH) - k * LN2_LOW
    r2 = r * r
    if is_single(x):
        even = r2 + 10.002241726260428
        odd = (r * 0.08324034368423826) * (r2 + 60.080492724793814)
    else:
        even = (r2 + 102.1633382810162) * (r2 + 9.8697541877442)
        odd = (r * 0.03331712968519528) * (r2 + 380.5251120696776) * (r2 + 39.766788032472995)
    return two_to(k, rounded), even, odd


def exp(x: Pack) -> Pack:
    scale, even, odd = exp_parts(x)
    reach = exp_reach(x)
    within_reach = scale * ((even + odd) / (even - odd))
    return where(x > reach, inf, where(x < -reach, 0.0, within_reach))


def log(x: Pack) -> Pack:
    """Return the natural logarithm: -inf at 0, and NaN below 0.

    x = m * 2**k with m near 1, and ln m = 2 (s + s**3 / 3 + ...) for s = (m - 1) / (m + 1).
    """
    # First move x towards the middle of the range, where it and 2**-k are both normal numbers.
    shift = where(x < 1.0, like(x, -60.0), 60.0)
    moved = abs(x) * where(x < 1.0, like(x, 2.0**60), 2.0**-60)
    k = exponent_of(moved * 2.0**0.5)
    m = moved * two_to(-k, rounder(x) - k)
    s = (m - 1.0) / (m + 1.0)
    series = like(x, 0.0)
    for odd in range(21, 1, -2):
        series = (series + 1.0 / odd) * (s * s)
    k = k + shift
    logarithm = k * LN2_HIGH + (2.0 * s + (2.0 * s * series + k * LN2_LOW))
    if_positive = where(x < inf, logarithm, inf)
    if_not_positive = where(x == 0.0, like(x, -inf), nan)
    return where(x > 0.0, if_positive, if_not_positive)


def sign(x: Pack) -> Pack:
    return where(x > 0.0, 1.0, where(x < 0.0, -1.0, x))


def whole_power(x: Pack, exponent: int) -> Pack:
    """Return x to a whole power. backend/rewriting.py turns `x ** 3` into a call of this."""
    product = like(x, 1.0)
    for _ in range(abs(exponent)):
        product = product * x
    return product if exponent >= 0 else 1.0 / product


def power(x: Pack, exponent: Pack) -> Pack:
    """Return x to any power, for x that is not negative.

    backend/rewriting.py turns `**` into a call of this, unless the exponent is a whole constant.
    """
    pack = x * exponent  # only for its shape and precision, as either may be a plain number
    logarithm = exponent * log(like(pack, x))
    return exp(where(exponent == 0.0, like(pack, 0.0), logarithm))
