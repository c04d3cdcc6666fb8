"""What an author may write in a row, and what happens when the compiler fails."""

import math
import os
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import XOR, assert_same_bits, net, process, random_patterns, write

import pdpsim
from pdpsim.engine import ACTIVATIONS
from pdpsim.engine.backend import cache
from pdpsim.engine.backend.translations import Translations
from pdpsim.engine.equations.elementary import exp, log, power, sign, sqrt, whole_power

ROW = """
from pdpsim.engine.equations.elementary import exp, log, sign, sqrt

def odd(net):
    return sign(net) * sqrt(abs(net) + 1) - log(1 + net**2) + 2**net / 9 + (1 + exp(net)) ** -0.3

def odd_slope(net, act):
    act *= (1 + abs(net)) ** -3
    return act
"""
SCRIPT = """
import os, sys, row
from pdpsim.engine.backend.packs import Choices
from pdpsim.engine.equations import activation_functions as a
from pdpsim.engine.loops import activating, backward
activating.FUNCTIONS = a.FUNCTIONS = Choices([row.odd] * len(a.ACTIVATIONS))
backward.SLOPES = a.SLOPES = Choices([row.odd_slope] * len(a.ACTIVATIONS))
import pdpsim
for hidden, precision in ((3, "float64"), (70, "float32")):
    for os.environ["PDPSIM_ENGINE"] in ("interpreted", "tailored"):
        net = pdpsim.load("xor", lrate=0.001, precision=precision, set={"hidden.size": hidden})
        run = net.train(epochs=3)
        print(run.status, run.progress.weights.tobytes().hex())
"""


@pytest.mark.parametrize("name", [name for name in ACTIVATIONS if "," not in name])
@pytest.mark.parametrize("size", [3, 70])
def test_each_activation_compiles_and_gives_the_interpreters_bits(engine, name, size):
    rule = "backprop" if ACTIVATIONS[name].has_slope else "perceptron"
    spec = net(
        4, size, output={"activation": name}, patterns=random_patterns(5, 4, size), rule=rule
    )
    spec |= {"settling": {"cycles": 3}} if ACTIVATIONS[name].dynamics else {}
    runs = []
    for tier in ("interpreted", "compiled"):
        engine(tier)
        runs.append(pdpsim.train(spec, epochs=2, lrate=0.1))
    assert_same_bits(*runs)


def test_a_row_may_use_abs_sqrt_log_sign_and_powers():
    write("row.py", ROW)
    done = process(write("script.py", SCRIPT), command=[], env={"PDPSIM_CACHE": "kernels"})
    assert b"Warning" not in done.stderr and b"did not compile" not in done.stderr
    narrow, narrow_compiled, wide, wide_compiled = done.stdout.splitlines()
    assert (narrow, wide) == (narrow_compiled, wide_compiled)
    assert narrow.startswith(b"limit") and wide.startswith(b"limit")


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_the_logarithm_and_powers_are_accurate(kind):
    info, draw = np.finfo(kind), np.random.default_rng(0)
    spread = np.exp(draw.uniform(math.log(info.smallest_subnormal), math.log(info.max), 5000))
    x = np.concatenate([spread, draw.uniform(0.5, 2, 5000)]).astype(kind)
    expected = np.array([math.log(value) for value in x])
    assert (abs(log(x) - expected) / np.spacing(abs(expected).astype(kind))).max() <= 4
    x = x[5000:]
    assert power(x, 2.5) == pytest.approx(x.astype(float) ** 2.5, rel=8 * float(info.eps))
    assert whole_power(-x, -3) == pytest.approx((-x.astype(float)) ** -3, rel=4 * float(info.eps))


def test_the_ends_of_the_helpers():
    assert [log(x) for x in (0.0, 1.0, math.inf)] == [-math.inf, 0, math.inf]
    assert [sign(x) for x in (-3.0, 0.0, 2.0)] == [-1, 0, 1]
    assert [power(0.0, 0.0), power(0.0, 0.5), exp(1e4)] == [1, 0, math.inf]
    assert all(map(math.isnan, (log(-1.0), log(math.nan), sqrt(-1.0), sign(math.nan))))


@pytest.mark.parametrize(
    ("broken", "said"),
    [
        ("fragments", "in a slower way"),
        ("vectors", "interpreting it"),
        ("machine", "interpreting it"),
    ],
)
def test_a_compiler_that_fails_is_one_line_and_the_same_result(broken, said):
    words = ["train", "hebb-first", "--format", "json"]
    code = f"""
        import sys
        sys.modules["pdpsim.engine.backend.{broken}"] = None
        from pdpsim.cli.main import main
        main()
    """
    env = {"PDPSIM_CACHE": "kernels", "PDPSIM_ENGINE": "tailored"}
    done = process(write("script.py", code), *words, command=[], env=env)
    (warning,) = [line for line in done.stderr.decode().splitlines() if "Warning" in line]
    assert said in warning and b"Traceback" not in done.stderr
    assert done.stdout == process(*words).stdout


@pytest.mark.parametrize(("most", "kept"), [(3, 3), (300, 4)])
def test_kernels_that_are_old_or_too_many_are_pruned(monkeypatch, most, kept):
    monkeypatch.setattr(cache, "MOST_KERNELS", most)
    names = [f"kernel_{days:024x}.o" for days in (0, 1, 2, 3, 100)] + ["kernel_notes.txt"]
    for name, days in zip(names, (0, 1, 2, 3, 100, 100), strict=True):
        os.utime(write(name, ""), (time.time() - days * 86_400,) * 2)
    cache.prune(Path())
    assert sorted(path.name for path in Path().iterdir()) == [*names[:kept], names[-1]]


def test_a_later_kernel_shares_translations_but_has_its_own_arithmetic(engine, monkeypatch):
    monkeypatch.setenv("PDPSIM_CACHE", "kernels")
    made = []
    for activation in ("logistic", "tanh"):
        spec = net(2, {"size": 7, "activation": activation}, 1, patterns=XOR, epochs=3)
        engine("tailored")
        compiled = pdpsim.train(spec)
        made.append({each.name for each in Translations.current.chosen.values()})
        engine("interpreted")
        assert_same_bits(compiled, pdpsim.train(spec))
    assert len(made[1] & made[0]) > 3 * len(made[1] - made[0]) > 0
