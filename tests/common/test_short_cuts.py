"""On random nets, each short cut of the engine gives what the plain path gives.

The nets are drawn from the tables of rules, units, optimizers and settings. The plain path is a
trace of each epoch, with the three short cuts that a trace keeps switched off too.
"""

import copy
import logging
import random
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sampling import sampled

import pdpsim
from pdpsim.engine import ACTIVATIONS, OPTIMIZERS, ORDERS, RULES, Job, job
from pdpsim.engine.loops.products import LEAST_BLAS_ROWS
from pdpsim.engine.planning import layout
from pdpsim.engine.planning.state import OFF_VALUES
from pdpsim.spec.schema import UNIT_TYPES
from pdpsim.training.readiness import check_can_train

SEEDS = range(600)
NARROW_SEEDS = SEEDS[::3]
EPOCHS = 2
COUNT = 6  # of patterns
# A value for each setting that the loops can do without.
IN_USE = {
    "tolerance": 1e-9,
    "weight_decay": 0.02,
    "noise": 0.1,
    "flip": 0.2,
    "slope_offset": 0.1,
    "max_gradient": 0.5,
    "zero_error_radius": 0.13,
    "target_radius": 0.11,
}
# Units of input, hidden and output, in turn: a narrow net, a wide one, and one for BLAS.
SIZES = [(3, 4, 2), (19, 17, 18), (70, 21, 30)]
SHORT_CUTS = {
    "fused": lambda plan: plan.fused,
    "fused map": lambda plan: plan.fused and plan.maps and plan.width > 1,
    "direct": lambda plan: plan.direct,
    "sparse": lambda plan: any(c.sparse for c in plan.connections),
    "sparse and fused": lambda plan: plan.fused and any(c.sparse for c in plan.connections),
    "pairs": lambda plan: plan.pairs,
    "blocks": lambda plan: plan.block >= LEAST_BLAS_ROWS and not (plan.fused or plan.direct),
    "BLAS through time": lambda plan: plan.blas and plan.span >= LEAST_BLAS_ROWS,
    "steady input": lambda plan: any(c.steady for c in plan.connections),
    "held outputs": lambda plan: plan.holds_every_output,
    "wide packs": lambda plan: plan.width > 1,
}
TOLERANCES = {"float64": 1e-9, "float32": 1e-3}


class Draw(random.Random):
    """Python's generator, whose numbers do not change from one version to the next."""

    def chance(self, share):
        return self.random() < share

    def values(self, *shape):
        return np.reshape([self.random() for _ in range(np.prod(shape))], shape)


def drawn_training(draw):
    training = {"rule": draw.choice([*RULES, "backprop", "backprop"])}
    training["optimizer"] = draw.choice([*OPTIMIZERS, *["momentum"] * 3])
    training["update"] = draw.choice(["pattern", "pattern", "sequence", "epoch", 4])
    training["order"] = draw.choice([*ORDERS, "sequential", "sequential"])
    training |= {key: IN_USE[key] for key in OFF_VALUES if draw.chance(0.15)}
    options = {"loss": "cross-entropy", "tmax": 0.9, "momentum": 0.5, "precision": "float32"}
    training |= {key: value for key, value in options.items() if draw.chance(0.15)}
    return training | {"lrate": 0.02, "ecrit": 0, "scale": "none"}


def drawn_layer(draw, size, settles):
    layer = {"size": size}
    dynamic = [name for name in UNIT_TYPES if ACTIVATIONS[name].dynamics]
    if settles and draw.chance(0.5):
        layer["activation"] = draw.choice(dynamic)
    elif draw.chance(0.6):
        layer["activation"] = draw.choice([name for name in UNIT_TYPES if name not in dynamic])
    options = {"temperature": 1.7, "bias": False, "frozen_bias": True, "bias_limits": [-0.1, 0.1]}
    options |= {"noise": 0.2, "winners": 2}
    layer |= {key: value for key, value in options.items() if draw.chance(0.07)}
    if settles:
        own = {"dt": 0.7, "integrate": "act", "rest": draw.values(size) / 2}
        layer |= {key: value for key, value in own.items() if draw.chance(0.2)}
    return layer


def drawn_connection(draw, sender, receiver, sizes):
    some = draw.values(sizes[receiver], sizes[sender]) < 0.3
    options = {"frozen": some, "links": ~some, "limits": [-0.2, 0.25]}
    options["tied"] = np.where(some & (some.cumsum(axis=1) == 1), sender + receiver, ".").tolist()
    chosen = {key: value for key, value in options.items() if draw.chance(0.06)}
    chosen |= {key: 0.1 for key in ("lrate_factor", "init_range") if draw.chance(0.2)}
    return {"from": sender, "to": receiver} | chosen


def drawn_patterns(draw, sizes, training, in_sequences):
    inputs = draw.values(COUNT, sizes["input"])
    if not RULES[training["rule"]].competes:
        inputs = 2 * inputs - 1
    if sizes["input"] > 10 and draw.chance(0.4):
        inputs *= draw.values(*inputs.shape) < 0.1
    patterns = {"inputs": inputs}
    if not RULES[training["rule"]].competes:
        patterns["targets"] = draw.values(COUNT, sizes["output"]).round()
        if draw.chance(0.2):
            patterns["targets"][2, 0] = np.nan
    if in_sequences:
        patterns["resets"] = np.isin(range(COUNT), (0, 4))
    elif draw.chance(0.2):
        patterns["frequencies"] = 1 + draw.values(COUNT)
    return patterns


def drawn_spec(draw, training, counts):
    """Draw a spec, which may well be one that pdpsim refuses."""
    rule = RULES[training["rule"]]
    sizes = dict(zip(("input", "hidden", "output"), counts, strict=True))
    sizes["context"] = sizes["hidden"]
    memory = draw.choice(["none", "none", "context", "through time", "settling", "associating"])
    if rule.contrasts:
        memory = "settling"
    settles = memory in ("settling", "associating")
    layers = {"input": sizes["input"]}
    pairs = [("input", "output")]
    if rule.backpropagates or rule.contrasts:
        layers["hidden"] = drawn_layer(draw, sizes["hidden"], settles)
        pairs = [("input", "hidden"), ("hidden", "output"), *pairs[: draw.randrange(2)]]
    layers["output"] = drawn_layer(draw, sizes["output"], settles)
    patterns = drawn_patterns(draw, sizes, training, memory != "none" and draw.chance(0.6))
    spec = {"layers": layers, "patterns": patterns, "training": training}
    if memory in ("context", "through time"):
        layers["context"] = {"copy": "hidden", "decay": draw.choice([0, 0.3])}
        pairs.append(("context", "hidden"))
        spec["training"] = training | {"through_time": memory == "through time"}
    if memory == "settling":
        layers["output"]["output"] = True
        pairs.append(("output", pairs[0][1]))
        if draw.chance(0.4):
            layers["output"]["external"] = "hold"
            cues = draw.values(COUNT, sizes["output"])
            patterns["inputs"] = np.hstack([patterns["inputs"], np.where(cues < 0.3, cues, np.nan)])
    if memory == "associating":
        external = draw.choice(["add", "clamp", "hold", "start"])
        spec["layers"] = {"input": drawn_layer(draw, sizes["input"], True) | {"external": external}}
        pairs = [("input", "input")]
        patterns.pop("targets", None)
    if settles:
        spec["settling"] = {
            "cycles": 3,
            "order": draw.choice(["together", "layers", "random"]),
            "dt": draw.choice([1, 0.5]),
            "integrate": draw.choice(["net", "act"]),
            "primed": draw.chance(0.2),
            "scored_cycles": draw.choice([1, 2]),
        }
    return spec | {"connections": [drawn_connection(draw, *pair, sizes) for pair in pairs]}


@cache
def random_net(seed):
    """Return the first net that this seed draws and that can be trained, with its spec."""
    draw = Draw(seed)
    while True:
        training = drawn_training(draw)
        counts = SIZES[seed % 3]
        training["init_range"] = 0.6 / counts[0] ** 0.5  # or a large loop of linear units blows up
        for _ in range(5):  # several tries, or the rules that suit few nets would be rare
            spec = drawn_spec(draw, training, counts)
            try:
                run = pdpsim.load(spec, epochs=EPOCHS)
                check_can_train(run.model)
            except pdpsim.PdpsimError:
                continue
            return run, spec


def problem_of(seed):
    model = random_net(seed)[0].model
    return model.problem(model.patterns, lesioned=seed % 7 == 0)


def new_runs(work, seed, run_seeds):
    model, runs = random_net(seed)[0].model, work.new_runs(len(run_seeds))
    runs.seeds[:] = run_seeds
    intact = np.ones(len(model.network.start))
    if work.plan.lesioned:
        intact[::5] = 0
    weights = model.network.start_weights(runs.seeds, model.training.init_range)
    runs.set(slice(None), {"weights": weights * intact, "intact": intact})
    return runs


def trained(work, seed, run_seeds=(1,)):
    runs = new_runs(work, seed, run_seeds)
    runs.last_epochs[:] = EPOCHS
    work.choose_tier(EPOCHS, len(runs))
    work.train(runs)
    return runs


def plain_plan(problem):
    """Make a trace's plan, with a gradient for every update and every sum in every cycle."""
    plan = layout.make_plan(problem)
    connections = tuple(c._replace(steady=False) for c in plan.connections)
    return layout.with_memory_laid_out(plan._replace(fused=False, connections=connections))


def plain_weights(seed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(layout, "width_for", lambda problem: 1)
        patch.setattr(job, "make_plan", plain_plan)
        work = Job(replace(problem_of(seed), traces=True))
    assert not [name for name, is_taken in SHORT_CUTS.items() if is_taken(work.plan)]
    runs = new_runs(work, seed, [1])
    for _ in range(EPOCHS):
        work.trace(runs, COUNT)
    return runs["weights"]


def assert_equals_the_plain_path(seed, monkeypatch):
    work = Job(problem_of(seed))
    found, expected = trained(work, seed), plain_weights(seed, monkeypatch)
    assert found.epochs[0] == EPOCHS
    assert np.isfinite(expected).all()
    tolerance = TOLERANCES[work.problem.settings["precision"]]
    assert_allclose(found["weights"], expected, rtol=tolerance, atol=tolerance)
    if work.plan.pairs:
        with monkeypatch.context() as patch:
            patch.setattr(layout, "can_pair", lambda problem: False)
            singly = trained(Job(problem_of(seed)), seed)
        assert_array_equal(found["weights"], singly["weights"])
        assert_array_equal(found["final_tss"], singly["final_tss"])


@cache
def plan_of(seed):
    return layout.make_plan(problem_of(seed))


def test_every_optional_setting_has_a_value_to_try():
    lacking = set(OFF_VALUES) - set(IN_USE)
    assert not lacking, f"Add a value for each of {lacking} to IN_USE."


@pytest.mark.parametrize("seed", sampled(SEEDS, 25))
def test_a_random_net_learns_as_on_the_plain_path(seed, engine, monkeypatch):
    engine("interpreted")
    assert_equals_the_plain_path(seed, monkeypatch)


@pytest.mark.parametrize("name", SHORT_CUTS)
def test_each_short_cut_is_taken_and_changes_nothing(name, engine, monkeypatch):
    engine("interpreted")
    taking = (seed for seed in SEEDS if SHORT_CUTS[name](plan_of(seed)))
    seed = next(taking, None)
    assert seed is not None, f"No net takes {name}. Make drawn_spec draw one that does."
    assert_equals_the_plain_path(seed, monkeypatch)


@pytest.mark.parametrize(
    ("key", "value"),
    [("rule", name) for name in RULES]
    + [("optimizer", name) for name in OPTIMIZERS]
    + [("activation", name) for name in UNIT_TYPES]
    + list(IN_USE.items()),
)
def test_each_row_of_the_tables_is_drawn(key, value):
    def has_it(seed):
        spec = random_net(seed)[0].model.spec
        if key == "activation":
            return value in [layer.activation for layer in spec.layers.values()]
        return getattr(spec.training, key) == value

    assert any(map(has_it, SEEDS)), f"No net has {key} {value}. Make drawn_spec draw one."


@pytest.mark.parametrize("place", sampled(range(12), 1))
def test_runs_in_lanes_have_the_bits_of_runs_alone(place, engine):
    """There are few of these cases, as each has to compile a kernel."""
    with_lanes = (seed for seed in NARROW_SEEDS if Job(problem_of(seed)).has_lanes)
    seed = next(islice(with_lanes, place, None))
    run_seeds = [1, 2, 3, 4, 5]
    engine("tailored")
    work = Job(problem_of(seed))
    together = trained(work, seed, run_seeds)
    assert work.kernel.lanes > 1
    engine("interpreted")
    alone = trained(Job(problem_of(seed)), seed, run_seeds)
    assert_array_equal(together.values, alone.values)


def with_fixed_start(seed):
    """Give the spec of a random net, with its drawn weights written in."""
    run, spec = random_net(seed)
    spec = copy.deepcopy(spec)
    for connection in spec["connections"]:
        connection["weights"] = run.weights[f"{connection['from']}->{connection['to']}"]
    for name, biases in run.biases.items():
        spec["layers"][name]["bias"] = biases
    return spec


@pytest.fixture
def warnings(monkeypatch):
    messages = []

    class Collector(logging.Handler):
        def emit(self, record):
            messages.append(record.with_options)

    monkeypatch.setattr(logging.getLogger("pdpsim"), "handlers", [Collector()])
    return messages


def differ(results):
    first, *others = results
    return any(not np.array_equal(first, other, equal_nan=True) for other in others)


def is_said(words, warnings):
    return any(words in message for message in warnings)


def seeds_matter(run, warnings):
    """Return what pdpsim says of the seed in training, and what three seeds then give."""
    seeds = [2, 3, 4]
    runs = [run.train(seed=each) for each in seeds]
    is_said_to = not is_said("--seed has no effect", warnings)
    swept = pdpsim.sweep(run, seeds=seeds, jobs=1)._repr_html_()
    assert ("Nothing is random" not in swept) == is_said_to
    return is_said_to, differ(np.append(each.progress.weights, each.tss) for each in runs)


def repeats_matter(spec, conditions, warnings):
    """Return what pdpsim says of repeating a test, and what three seeds then give."""
    tests = [pdpsim.load(spec, seed=each).test(repeats=2, **conditions) for each in (2, 3, 4)]
    is_said_to = not is_said("--repeats has no effect", warnings)
    return is_said_to, differ(test.outputs for test in tests)


@pytest.mark.parametrize("start", ["drawn", "fixed", "trained"])
@pytest.mark.parametrize("seed", sampled(NARROW_SEEDS, 10))
def test_where_nothing_is_said_to_be_random_the_seeds_agree(seed, start, engine, warnings):
    """The converse need not hold here: two shuffles may agree, or a unit may be saturated."""
    engine("interpreted")
    source = with_fixed_start(seed) if start == "fixed" else random_net(seed)[1]
    run = pdpsim.load(source, epochs=1)
    if start == "trained":
        run = run.train()
    is_said_to, does = seeds_matter(run, warnings)
    assert is_said_to or not does
    assert is_said_to == (start == "drawn" or plan_of(seed).random)


@pytest.mark.parametrize("seed", sampled(NARROW_SEEDS, 10))
def test_where_repeats_are_said_to_be_idle_the_tests_agree(seed, engine, warnings):
    engine("interpreted")
    is_said_to, does = repeats_matter(with_fixed_start(seed), {}, warnings)
    assert is_said_to or not does


def smooth_net(changes):
    """Make a net with nothing random but the changes, in which any draw shows in the result."""
    draw = Draw(0)
    spec = {
        "layers": {
            "input": 4,
            "hidden": {"size": 6, "bias": 0.3},
            "output": {"size": 2, "bias": 0},
        },
        "connections": [
            {"from": "input", "to": "hidden", "weights": draw.values(6, 4) - 0.5},
            {"from": "hidden", "to": "output", "weights": draw.values(2, 6) - 0.5},
        ],
        "patterns": (draw.values(COUNT, 4), draw.values(COUNT, 2).round()),
        "training": {"epochs": 1},
    }
    has_slope = ACTIVATIONS[changes.get("hidden.activation", "logistic")].has_slope
    if not has_slope or changes.get("unit_order") == "random":  # which backprop cannot train
        changes = changes | {"rule": "delta", "connections.0.frozen": True}
    return pdpsim.load(spec, set=changes)


CHANGES = [
    {},
    {"connections.0.weights": "random"},
    {"connections.0.weights": "random", "init_range": 0},
    {"connections.0.weights": "random", "connections.0.init_range": 0},
    {"connections.0.weights": "random", "connections.0.init_range": 1, "init_range": 0},
    *({key: value} for key, value in IN_USE.items()),
    {"hidden.noise": 0.3},
    {"connections.0.weights": 0.3, "connections.0.links": "50%"},
    {"connections.0.links": "50%", "links_seed": 1},
    {"output.noise": 0.3, "cycles": 3},
    *({"order": name} for name in ORDERS),
    *({"optimizer": name} for name in OPTIMIZERS),
    *({"hidden.activation": name} for name in UNIT_TYPES if not ACTIVATIONS[name].dynamics),
    *({"hidden.activation": name, "cycles": 3} for name in UNIT_TYPES if name != "winner"),
    *({"unit_order": name, "cycles": 3} for name in ("together", "layers", "random")),
]


@pytest.mark.parametrize("changes", CHANGES, ids=str)
def test_a_seed_is_said_to_matter_just_where_it_does(changes, engine, warnings):
    engine("interpreted")
    is_said_to, does = seeds_matter(smooth_net(changes), warnings)
    assert is_said_to == does


@pytest.mark.parametrize(
    ("changes", "conditions"),
    [(changes, {}) for changes in CHANGES if "connections.0.weights" not in changes]
    + [({}, {"noise": 0.3}), ({}, {"flip": 0.3}), ({}, {"blank": "i1"})]
    + [({}, {"lesion": "hidden:50%"}), ({}, {"lesion": "h1"})],
    ids=str,
)
def test_repeats_are_said_to_matter_just_where_they_do(changes, conditions, engine, warnings):
    engine("interpreted")
    is_said_to, does = repeats_matter(smooth_net(changes), conditions, warnings)
    assert is_said_to == does
