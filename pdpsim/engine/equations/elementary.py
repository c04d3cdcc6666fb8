"""The exponential, the logarithm and other helpers, from + - * / alone.

Library versions differ in the last bit between Python, NumPy and compiled code, and do not
vectorise. These give the same bits everywhere, within a few ulp of the true value.
"""

from math import inf, nan

from pdpsim.engine.backend.packs import Pack, exponent_of, is_single, like, two_to, where
from pdpsim.engine.backend.packs import sqrt as sqrt

LOG2_E = 1.4426950408889634
# ln 2 in two parts. The first has few bits, so its product with a whole number is exact.
LN2_HIGH, LN2_LOW = 0.693145751953125, 1.4286068203094173e-06


def clip(x: Pack, low: Pack, high: Pack) -> Pack:
    """Keep x within bounds. NaN stays NaN, so that divergence shows."""
    x = where(x < low, low, x)
    return where(x > high, high, x)


def flushed(x: Pack) -> Pack:
    """Round away what could only decay into subnormal numbers, which some processors crawl on."""
    tiny = 1e-25 if is_single(x) else 1e-250
    return (x + tiny) - tiny


def exp_reach(x: Pack) -> float:
    """e**-reach is about the least normal number."""
    return 85.0 if is_single(x) else 700.0


def rounder(x: Pack) -> float:
    """A sum this large has no room for a fraction. Its low bits are then what `two_to` needs."""
    return 1.5 * 2.0**23 + 127 if is_single(x) else 1.5 * 2.0**52 + 1023


def exp_parts(x: Pack) -> tuple[Pack, Pack, Pack]:
    """Three numbers such that e**x = scale * (even + odd) / (even - odd), for |x| up to exp_reach.

    x = k ln 2 + r with k whole, so scale = 2**k. The fraction is e**r: odd / even is a rational
    function that meets tanh(r / 2) at Chebyshev nodes, to 2e-18 (2e-10 in float32). Callers fold
    the division into their own.
    """
    rounded = x * LOG2_E + rounder(x)
    k = rounded - rounder(x)
    r = (x - k * LN2_HIGH) - k * LN2_LOW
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
    return where(x > reach, inf, where(x < -reach, 0.0, scale * ((even + odd) / (even - odd))))


def log(x: Pack) -> Pack:
    """x = m * 2**k with m near 1, and ln m = 2 (s + s**3 / 3 + ...) for s = (m - 1) / (m + 1)."""
    # First towards the middle of the range, where x and 2**-k are both normal numbers.
    shift = where(x < 1.0, like(x, -60.0), 60.0)
    moved = abs(x) * where(x < 1.0, like(x, 2.0**60), 2.0**-60)
    k = exponent_of(moved * 2.0**0.5)
    m = moved * two_to(-k, rounder(x) - k)
    s = (m - 1.0) / (m + 1.0)
    series = like(x, 0.0)
    for odd in range(21, 1, -2):
        series = (series + 1.0 / odd) * (s * s)
    k = k + shift
    found = k * LN2_HIGH + (2.0 * s + (2.0 * s * series + k * LN2_LOW))
    return where(x > 0.0, where(x < inf, found, inf), where(x == 0.0, like(x, -inf), nan))


def sign(x: Pack) -> Pack:
    return where(x > 0.0, 1.0, where(x < 0.0, -1.0, x))


def whole_power(x: Pack, exponent: int) -> Pack:
    """What `x ** 3` is turned into: see backend/rewriting.py."""
    product = like(x, 1.0)
    for _ in range(abs(exponent)):
        product = product * x
    return product if exponent >= 0 else 1.0 / product


def power(x: Pack, exponent: Pack) -> Pack:
    """What any other `**` is turned into. x must not be negative."""
    return exp(
        where(exponent == 0.0, like(x * exponent, 0.0), exponent * log(like(x * exponent, x)))
    )
