import math

import numpy as np
import pytest

from pdpsim.engine.equations.activation_functions import ACTIVATIONS, logistic, tanh
from pdpsim.engine.equations.elementary import exp
from pdpsim.engine.equations.randomness import branch, gaussian, uniform


def true_logistic(x):
    return math.exp(x) / (1 + math.exp(x))


@pytest.mark.parametrize(("kind", "reach"), [(np.float64, 700), (np.float32, 85)])
@pytest.mark.parametrize(
    ("ours", "true", "high"),
    [(logistic, true_logistic, 1), (tanh, math.tanh, 1), (exp, math.exp, 0)],
)
def test_functions_are_within_a_few_ulp(ours, true, high, kind, reach):
    draw = np.random.default_rng(0)
    x = np.concatenate(
        [draw.uniform(-scale, high * scale, 5000) for scale in (reach, 5, 1e-3)]
    ).astype(kind)
    expected = np.array([true(float(value)) for value in x])
    assert (abs(ours(x) - expected) / np.spacing(abs(expected).astype(kind))).max() <= 6


def test_extremes_saturate_and_nan_shows():
    assert [logistic(x) for x in (-math.inf, -1e300, -1000.0, 0.0, 1000.0, 1e300, math.inf)] == [
        0,
        0,
        0,
        0.5,
        1,
        1,
        1,
    ]
    assert [tanh(x) for x in (-math.inf, 0.0, 1e300)] == [-1, 0, 1]
    assert all(math.isnan(function(math.nan)) for function in (logistic, tanh, exp))


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_each_slope_is_the_derivative(name):
    function, slope, *_ = ACTIVATIONS[name]
    for x in (-2.3, -0.4, 0.3, 0.8, 1.7):
        assert slope(x, function(x)) == pytest.approx(
            (function(x + 1e-6) - function(x - 1e-6)) / 2e-6, abs=1e-8
        )


def test_the_hash_is_splitmix64():
    assert [branch(0, n) for n in range(2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_draws_have_the_right_distributions():
    from scipy.stats import kstest

    flat = uniform(7, np.arange(20_000, dtype=np.uint64))
    assert flat[5] == uniform(7, 5)
    assert kstest(flat, "uniform").pvalue > 0.01
    normal = np.array([gaussian(branch(7, n)) for n in range(200_000)])
    assert kstest(normal, "norm").pvalue > 0.01
    assert 30 < (abs(normal) > 3.66).sum() < 72  # 50 are expected in the tails
