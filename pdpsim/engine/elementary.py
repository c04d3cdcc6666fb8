"""The exponential and other helpers, from + - * / alone.

Library versions of exp differ in the last bit between Python, NumPy and compiled code, and do not
vectorise. This one gives the same bits everywhere, within a few ulp of the true value.
"""

from pdpsim.engine.packs import Pack, is_single, two_to, where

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


def exp_parts(x: Pack) -> tuple[Pack, Pack, Pack]:
    """Three numbers such that e**x = scale * (even + odd) / (even - odd), for |x| up to exp_reach.

    x = k ln 2 + r with k whole, so scale = 2**k. The fraction is e**r: odd / even is a rational
    function that meets tanh(r / 2) at Chebyshev nodes, to 2e-18 (2e-10 in float32). Callers fold
    the division into their own.
    """
    single = is_single(x)

    rounder = 1.5 * 2.0**23 + 127 if single else 1.5 * 2.0**52 + 1023  # see two_to
    rounded = x * LOG2_E + rounder  # a sum this large has no room for a fraction
    k = rounded - rounder
    r = (x - k * LN2_HIGH) - k * LN2_LOW
    r2 = r * r
    if single:
        even = r2 + 10.002241726260428
        odd = (r * 0.08324034368423826) * (r2 + 60.080492724793814)
    else:
        even = (r2 + 102.1633382810162) * (r2 + 9.8697541877442)
        odd = (r * 0.03331712968519528) * (r2 + 380.5251120696776) * (r2 + 39.766788032472995)
    return two_to(k, rounded), even, odd


def exp(x: Pack) -> Pack:
    """For x of 0 or less."""
    scale, even, odd = exp_parts(x)
    return where(x < -exp_reach(x), 0.0, scale * ((even + odd) / (even - odd)))
