"""The exponential, from + - * / alone.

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


def exp_parts(x: Pack) -> tuple[Pack, Pack, Pack]:
    """Three numbers such that e**x = scale * (even + odd) / (even - odd).

    x = k ln 2 + r with k whole, so scale = 2**k, and the fraction is a Padé approximant of e**r.
    Callers fold its division into their own.
    """
    single = is_single(x)
    x = clip(x, -87.0 if single else -708.0, 89.0 if single else 710.0)
    rounder = 1.5 * 2.0**23 if single else 1.5 * 2.0**52  # adding it drops all of a fraction
    k = (x * LOG2_E + rounder) - rounder
    r = (x - k * LN2_HIGH) - k * LN2_LOW
    r2 = r * r
    if single:
        even = 1.0 + r2 * (1 / 10)
        odd = r * 0.5 + (r * (1 / 120)) * r2
    else:
        r4 = r2 * r2
        even = (1.0 + r2 * (5 / 44)) + r4 * (1 / 792 + r2 * (1 / 665280))
        odd = r * ((0.5 + r2 * (1 / 66)) + r4 * (1 / 15840))
    return two_to(k), even, odd


def exp(x: Pack) -> Pack:
    scale, even, odd = exp_parts(x)
    return scale * ((even + odd) / (even - odd))
