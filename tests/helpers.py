import copy
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import pdpsim

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "reference"
FORMAT_1 = ROOT / "tests" / "storage" / "format-1"
COMMAND = [sys.executable, "-m", "pdpsim"]
XOR_INPUTS = [[0, 0], [0, 1], [1, 0], [1, 1]]
XOR = (XOR_INPUTS, [[0], [1], [1], [0]])
AND = (XOR_INPUTS, [[0], [0], [0], [1]])
OR = (XOR_INPUTS, [[0], [1], [1], [1]])
AS_GIVEN = {"scale": "none", "order": "sequential"}  # where many random patterns are no table
FUNCTIONS = {
    "linear": lambda x: x,
    "logistic": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
    "ramp": lambda x: x.clip(0, 1),
    "relu": lambda x: x.clip(0),
    "softmax": lambda x: np.exp(x) / np.exp(x).sum(axis=-1, keepdims=True),
}
ONE_STEP = {"update": "epoch", "lrate": 1, "momentum": 0, "epochs": 1, "ecrit": 0, **AS_GIVEN}
MAP = {"rule": "kohonen", "epochs": 3, "neighbourhood": {1: 2, 3: 0}}

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or terminals")


def heeding_signals():
    """A child process would ignore Ctrl-C in a background job, and SIGHUP under nohup."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
    return path


def copy_folder(source, destination):
    """By contents alone: Python's usual way on Windows needs a function that wine lacks."""
    shutil.copytree(source, destination, copy_function=shutil.copyfile, dirs_exist_ok=True)


def net(*sizes, patterns=None, output=None, **training):
    """A spec for a plain chain of layers."""
    names = ["input", *(f"hidden{k or ''}" for k in range(len(sizes) - 2)), "output"]
    layers = dict(zip(names, sizes, strict=True))
    layers["output"] = {"size": sizes[-1], **(output or {})}
    return {"layers": layers, "patterns": patterns, "training": training}


def auto(*hidden, columns=None, patterns=None, output=None, **training):
    """A spec whose inputs and outputs are as many as the columns need."""
    return net("auto", *hidden, "auto", patterns=patterns, output=output, **training) | {
        "columns": columns or {}
    }


def table(text, name="a.csv"):
    """A file whose lines are separated by ` / `."""
    return write(name, (text.replace(" / ", "\n") + "\n").encode())


def values(patterns):
    return np.hstack([patterns.inputs, patterns.targets]).tolist()


def measurements(name="birds.csv", count=90, seed=0, spread=1.0):
    """Three kinds of bird, sorted by kind, in mixed units. `eggs` follows from the measurements."""
    draw, kinds = np.random.default_rng(seed), np.arange(count) * 3 // count
    wing = 180 + 25 * kinds + draw.normal(0, 6 * spread, count)
    mass = 0.4 + 0.1 * (kinds == 1) + draw.normal(0, 0.03 * spread, count)
    eggs = 900 + 4 * wing - 1500 * mass + draw.normal(0, 20, count)
    sites, names = draw.choice(["marsh", "shore"], count), np.array(["coot", "rail", "teal"])[kinds]
    rows = zip(sites, wing.round(1), mass.round(3), eggs.round(), names, strict=True)
    return table(
        " / ".join(["site,wing,mass,eggs,kind", *(",".join(map(str, r)) for r in rows)]), name
    )


KIND = {"inputs": ["wing", "mass"], "targets": "kind"}
EGGS = {"inputs": ["wing", "mass"], "targets": "eggs"}


def random_patterns(count, inputs, outputs, seed=0, density=None):
    draw = np.random.default_rng(seed)
    given = draw.uniform(-1, 1, (count, inputs))
    given *= 1 if density is None else draw.random(given.shape) < density
    return given, np.eye(outputs)[draw.integers(outputs, size=count)]


def refusal(action, *arguments, **options):
    with pytest.raises(pdpsim.PdpsimError) as caught:
        action(*arguments, **options)
    return caught.value.message


def strict_json(result):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(result.stdout, parse_constant=refuse)


def process(*words, env=None, command=COMMAND[1:], **options):
    return subprocess.run(
        [sys.executable, *command, *words],
        env=os.environ | (env or {}),
        capture_output=True,
        timeout=200,
        **options,
    )


def assert_same_bits(a, b):
    assert (a.status, a.epochs) == (b.status, b.epochs)
    np.testing.assert_array_equal(a.progress.history, b.progress.history)
    np.testing.assert_array_equal(a.progress.weights, b.progress.weights)
    np.testing.assert_array_equal(a.final_tss, b.final_tss)


def featured_nets(hidden):
    """Between them, every rule, order, loss and constraint, and most types of unit."""
    count = 7
    inputs, targets = random_patterns(count, 5, 3)
    ignoring = (inputs, np.where(np.arange(count)[:, None] == 2, np.nan, targets))
    sequences = {"inputs": inputs, "targets": targets, "resets": np.arange(count) % 3 == 0}
    plain = (inputs, targets)

    def deep(middle, output=None, patterns=plain, **training):
        spec = net(5, {"size": hidden, **middle}, 3, patterns=patterns, output=output, **training)
        spec["training"] = {"lrate": 0.05, "epochs": 4} | training
        return spec

    constrained = deep({"bias_tied": "b", "bias_limits": [-0.1, 0.1]}, weight_decay=0.01, update=3)
    constrained["connections"] = [
        {"from": "input", "to": "hidden", "limits": [0, None], "frozen": np.eye(hidden, 5)},
        {"from": "hidden", "to": "output", "links": 1 - np.eye(3, hidden), "lrate_factor": 0.3},
        {"from": "input", "to": "output", "tied": [["a", "b", ".", "a", "c"]] * 3},
    ]
    elman = deep({}, patterns=sequences, order="shuffled")
    elman["layers"] = {"context": {"copy": "hidden", "decay": 0.3}, **elman["layers"]}
    through_time = deep({}, patterns=sequences, through_time=True)
    through_time["layers"] = elman["layers"]
    settling = deep({"activation": "tanh"}, patterns=sequences, update="epoch")
    settling["layers"]["hidden"] |= {"dt": 0.8, "integrate": "act", "rest": np.arange(hidden) / 50}
    settling["settling"] = {"cycles": 3, "dt": 0.5, "scored_cycles": 2}
    settling["connections"] = [
        {"from": sender, "to": receiver}
        for sender, receiver in (("input", "hidden"), ("hidden", "output"), ("output", "hidden"))
    ]

    cues = np.where(inputs[:, :3] > 0, targets, np.nan)
    holding = copy.deepcopy(settling)
    holding["layers"]["output"] |= {"external": "hold", "output": True}
    holding["patterns"]["inputs"] = np.hstack([inputs, cues])

    contrastive = deep({"noise": 0.1}, patterns=ignoring, rule="contrastive", update=3)
    contrastive["settling"] = {"cycles": 3, "scored_cycles": 2}
    sampling = deep({"activation": "stochastic"}, {"activation": "stochastic"}, rule="contrastive")
    sampling["settling"] = {"cycles": 2, "scored_cycles": 2, "order": "random", "updates": 9}

    def associator(activation, rule, external="add", **settling):
        layers = {"pool": {"size": 5, "external": external, "activation": activation}}
        layers["more"] = {"size": 4 * hidden, "activation": activation, "output": False}
        layers["more"]["noise"] = 0.1
        links = [{"from": "pool", "to": "pool", "symmetric": True}]
        links.append({"from": "pool", "to": "more", "symmetric": True, "frozen": True})
        training = {"rule": rule, "epochs": 2, "init_range": 0.5, "flip": 0.1, "noise": 0.1}
        spec = {"layers": layers, "connections": links, "patterns": {"inputs": inputs}}
        return spec | {"settling": {"cycles": 3} | settling, "training": training}

    wide = 3 if hidden < 10 else 60
    flat = random_patterns(count, 5, wide)
    return {
        "plain": deep({}),
        "by epoch": deep({"activation": "tanh", "temperature": 2}, update="epoch", tolerance=0.1),
        "softmax": deep({"activation": "relu"}, {"activation": "softmax"}, loss="cross-entropy"),
        "noisy": deep(
            {"activation": "ramp", "noise": 0.1},
            patterns=ignoring,
            noise=0.2,
            order="sampled",
            tmax=0.9,
        ),
        "stochastic": deep({"activation": "stochastic"}, slope_offset=0.1, order="shuffled"),
        "constrained": constrained,
        "elman": elman,
        "through time": through_time,
        "settling": settling,
        "holding": holding,
        "contrastive": contrastive,
        "sampling": sampling,
        "grossberg": associator("grossberg", "delta", "clamp"),
        "boltzmann": associator("stochastic", "hebb", order="random", updates=9, anneal="0:2,3:0"),
        "competitive": net(5, wide, patterns={"inputs": abs(inputs)}, rule="competitive", epochs=3),
        "map": net(5, 2 * wide, patterns={"inputs": inputs}, output={"shape": [2, wide]}, **MAP),
        "hebb": net(5, wide, patterns=flat, rule="hebb", epochs=2, init_range=0.1),
        "perceptron": net(5, wide, patterns=flat, rule="perceptron", epochs=4, order="shuffled"),
        "delta": net(5, wide, patterns=flat, rule="delta", epochs=4, momentum=0.5, update=2),
    }


def narrow_and_wide_nets():
    """None of them is large enough for BLAS."""
    nets = {f"narrow {name}": spec for name, spec in featured_nets(4).items()}
    nets |= {f"wide {name}": spec for name, spec in featured_nets(35).items()}
    sparse = random_patterns(9, 60, 3, density=0.05)
    return nets | {"sparse": net(60, 20, 3, patterns=sparse, epochs=3)}


def wait_for_rows(path, child):
    while not (path.exists() and path.stat().st_size > 1000):
        assert child.poll() is None
        time.sleep(0.02)


def expected_of(folder):
    return json.loads((folder / "expected.json").read_text())


def assert_near(found, expected):
    """The 1988 programs ran in float32."""
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, atol=5e-5, rtol=0)


def assert_trains_as_in_1988(run, expected):
    (weights,), (wanted,) = run.weights.values(), expected["weights"].values()
    assert_near({"weights": weights}, {"weights": wanted})
    assert_near({"tss": run.tss}, {"tss": expected["tss"]} if "tss" in expected else {})
    if "outputs" in expected:
        assert run.test().outputs.tolist() == expected["outputs"]
    for probe in expected.get("probes", []):
        (course,) = run.settle(inputs=[probe["input"]], cycles=probe["cycles"]).patterns
        assert_near(course.activations, probe["activations"])
