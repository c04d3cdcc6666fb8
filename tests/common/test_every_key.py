"""Every key, given another value, changes the result, or is refused, or is warned of.

The keys are read from the schema. Each is tried on every family of net, both as an option and
written in the spec. A warning that a key has no effect is checked too: the result must be the same.
"""

import copy
import logging
import re
from functools import cache
from inspect import getclosurevars
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from helpers import KIND, OR, REFERENCE, auto, measurements, net, random_patterns, write
from sampling import sampled

import pdpsim
from pdpsim.base import bundled
from pdpsim.engine import INPUT, OPTIMIZERS, OUTPUT, RULES
from pdpsim.spec.overrides import full_key
from pdpsim.spec.schema import ConnectionSpec, LayerSpec, Settling, Training, keys_of
from pdpsim.spec.to_yaml import plain

SECTIONS = {
    "training": Training,
    "settling": Settling,
    "layers": LayerSpec,
    "connections": ConnectionSpec,
}
# A flag is tried as true, and a choice in all its words. Every other key needs its values here.
SAMPLES = {
    "training": {
        "update": ["sequence", "epoch", 2],
        "lrate": [0.03],
        "momentum": [0.4],
        "epochs": [2],
        "ecrit": [1000],
        "tolerance": [1000],
        "seed": [7],
        "links_seed": [7],
        "init_range": [0.8],
        "tmax": [0.8],
        "noise": [0.3],
        "flip": [0.3],
        "weight_decay": [0.1],
        "slope_offset": [0.2],
        "max_gradient": [0.01],
        "rate_increment": [0.3],
        "rate_decrement": [0.5],
        "neighbourhood": [0.3, "1:3,3:0"],
        "zero_error_radius": [0.9],
        "target_radius": [0.3],
        "use_frequencies": [False, "sampled"],
        "scale": ["none", "standard", "range"],
        "holdout": [0.4, "fold 2 of 3"],
        "holdout_seed": [7],
    },
    "settling": {
        "cycles": [2],
        "updates": [2],
        "dt": [0.3],
        "istr": [0.6],
        "estr": [0.6],
        "alpha": [0.6],
        "gamma": [0.6],
        "anneal": ["0:3,2:0.5"],
        "scored_cycles": [2],
        "settled_within": [100],
    },
    "layers": {
        "size": [5],
        "units": [["w", "x", "y", "z"]],
        "shape": [[2, 2]],
        "positions": [[[0, 0], [0, 1], [1, 0], [1, 1]]],
        "codes": [{"On": [1, 0, 1, 0]}],
        "temperature": [0.4],
        "noise": [0.3],
        "winners": [2],
        "bias": [0.3, False],
        "threshold": [0.3],
        "frozen_bias": [True],
        "bias_limits": [[0.01, 0.02]],
        "bias_tied": ["b", ["a", "b", "c", "d"]],
        "range": [[-0.5, 0.7]],
        "rest": [0.2, [0.2, 0.1, 0.3, 0.4]],
        "dt": [0.3],
        "leak": [0.4],
        "copy": ["input"],
        "decay": [0.4],
        "start": [0.1],
        "response": ["most-active", "nearest", {"reaches": 0.55}, {"still": 0.01, "rate": 0.5}],
    },
    "connections": {
        "from": ["output"],
        "to": ["output"],
        "weights": [0.2],
        "frozen": [True],
        "links": ["one-to-one", "50%"],
        "limits": [[0.01, 0.02]],
        "tied": ["w"],
        "lrate_factor": [0.3, 0],
        "init_range": [0.9],
    },
}
FOR_DISPLAY = ("units", "shape", "positions", "codes")
SIZE = 4  # of every layer, so that one sample fits them all
ROUNDING = 1e-11
WARNING = re.compile(r"(?:In training, )?(.*) (?:has no effect|does the same for (\w+) and (\w+))")


def values_for(section, key):
    field = keys_of(SECTIONS[section])[key]
    if key in SAMPLES[section]:
        return SAMPLES[section][key]
    if field.type in (bool, bool | None):
        return [True] if field.default is False else [True, False]
    return list(getclosurevars(field.metadata["read"]).nonlocals.get("names", ()))


def families():
    """Make small nets in which all that can move does: none is at rest, or has only 0s and 1s."""
    inputs, targets = random_patterns(8, SIZE, SIZE, seed=1)
    plain = {"inputs": inputs, "targets": targets}
    weights = np.random.default_rng(0).uniform(-1, 1, (SIZE, SIZE))

    def chain(*hidden, patterns=plain, output=None, **training):
        training = {"epochs": 4, "lrate": 0.2} | training
        spec = net(SIZE, *hidden, SIZE, patterns=patterns, output=output, **training)
        names = list(spec["layers"])
        pairs = zip(names, names[1:], strict=False)
        return spec | {"connections": [{"from": a, "to": b} for a, b in pairs]}

    def pool(activation, connection, settling, **training):
        return {
            "layers": {"pool": {"size": SIZE, "activation": activation, "external": "add"}},
            "connections": [{"from": "pool", "to": "pool", **connection}],
            "patterns": {"inputs": inputs},
            "settling": {"cycles": 4, **settling},
            "training": training,
        }

    found = {}
    for name, rule in RULES.items():
        if rule.competes:
            found[name] = chain(rule=name, patterns={"inputs": abs(inputs)})
        elif rule.contrasts:
            found[name] = chain(SIZE, rule=name, epochs=2) | {"settling": {"cycles": 4}}
            found[name]["connections"][1]["symmetric"] = True
        elif rule.backpropagates:
            found[name] = chain(SIZE, rule=name)
        else:
            found[name] = chain(rule=name)
    found["perceptron"]["training"]["init_range"] = 0  # so that there are ties
    for name in OPTIMIZERS:
        found[name] = chain(SIZE, optimizer=name, lrate=1.5, epochs=6)
    found["frequencies"] = chain(patterns=plain | {"frequencies": np.arange(1, 9)})
    found["sampled"] = chain(patterns=found["frequencies"]["patterns"], order="sampled")
    found["sampled alike"] = chain(order="sampled")
    found["softmax"] = chain(output={"activation": "softmax"})
    found["cross-entropy"] = chain(loss="cross-entropy")
    found["graded"] = chain(patterns=plain | {"targets": abs(inputs)})
    found["drawn links"] = chain()
    found["drawn links"]["connections"][0]["links"] = "75%"
    found["given weights"] = chain(output={"bias": 0.1})
    found["given weights"]["connections"][0]["weights"] = weights

    sequences = plain | {"resets": np.arange(8) % 4 == 0}
    for name, training in {"context": {}, "through time": {"through_time": True}}.items():
        found[name] = chain(SIZE, patterns=sequences, **training)
        found[name]["layers"] = {"context": {"copy": "hidden"}} | found[name]["layers"]
        found[name]["connections"].append({"from": "context", "to": "hidden"})
    for name, patterns in {"settling": plain, "settling sequences": sequences}.items():
        found[name] = chain(SIZE, patterns=patterns, epochs=2) | {"settling": {"cycles": 4}}
        found[name]["connections"].append({"from": "hidden", "to": "hidden"})
    found["settling sequences"]["settling"]["dt"] = 0.5

    learning = {"epochs": 3, "lrate": 0.2}
    found["auto-associator"] = pool("tanh", {}, {"dt": 0.5}, rule="delta", **learning)
    found["hebbian iac"] = pool("iac", {"weights": weights}, {}, rule="hebb", **learning)
    found["iac"] = pool("iac", {"weights": weights}, {})
    annealing = {"order": "random", "anneal": "0:2,3:0.5"}
    found["boltzmann"] = pool("stochastic", {"weights": weights}, annealing)
    found["table"] = auto(SIZE, columns=KIND, patterns="birds.csv", holdout=0.3, epochs=3)
    return found


FAMILIES = families()


class Case(NamedTuple):
    family: str
    keys: tuple  # the way to the key in the spec
    value: object
    is_option: bool

    def __str__(self):
        return f"{self.family}: {self.path}={self.value} {'set' if self.is_option else 'written'}"

    @property
    def path(self):
        return ".".join(map(str, self.keys))


def every_case():
    for family, spec in FAMILIES.items():
        places = [("training",), ("settling",), *(("layers", name) for name in spec["layers"])]
        places += [("connections", index) for index in range(len(spec.get("connections", ())))]
        for place in places:
            for key in keys_of(SECTIONS[place[0]]):
                for value in values_for(place[0], key):
                    yield Case(family, (*place, key), value, is_option=True)
                    yield Case(family, (*place, key), value, is_option=False)


def loaded(case):
    spec = FAMILIES[case.family]
    if case.is_option:
        return pdpsim.load(spec, set={case.path: case.value})
    spec = section = copy.deepcopy(spec)
    for key in case.keys[:-1]:
        if case.keys[0] == "layers" and not isinstance(section[key], dict):
            section[key] = {"size": section[key]}
        section = section.setdefault(key, {}) if isinstance(section, dict) else section[key]
    section[case.keys[-1]] = case.value
    return pdpsim.load(spec)


def results_of(run, trains):
    """Gather what a user can find out, as one list of numbers."""
    found = [run.model.network.parameter_count]
    if trains:
        run = run.train()
        found += [run.status == "solved", run.best_epoch or 0, run.progress.history]
    found += [run.progress.weights, run.test().outputs]
    if run.model.spec.noisy_layers:
        found.append(run.test(repeats=1).outputs)
    if run.model.spec.settling:
        for course in run.settle().patterns:
            found += [np.array(course.settled_at, dtype=float), *course.activations.values()]
    return np.concatenate([np.ravel(each) for each in found])


def are_same(a, b):
    return a.shape == b.shape and np.allclose(a, b, ROUNDING, ROUNDING, equal_nan=True)


@cache
def usual_results(family):
    run = pdpsim.load(FAMILIES[family])
    return results_of(run, run.model.can_learn)


def is_as_before(case, before, after):
    """True if the sample is no other value: it is the default, or what this net has anyway."""
    section, *place, key = case.keys
    field = keys_of(SECTIONS[section])[key]
    if field.default is not None and case.value == field.default:
        return True
    if key == "output":
        return (before.layers[place[0]].role == OUTPUT) == case.value
    values = []
    for spec in (before, after):
        found = getattr(spec, section)
        values.append(plain(getattr(found[place[0]] if place else found, field.name, None)))
    return values[0] == values[1]


def shown(run, layer, cli):
    run.save("run.npz")
    commands = ("describe", f"plot activations --layer {layer} --at 0")
    return [cli(f"{command} run.npz").stdout for command in commands]


def cli_page(run, cli):
    run.save("run.npz")
    return cli("test run.npz").stdout


@pytest.fixture
def idle(engine, monkeypatch):
    """Collects the warnings that something changes nothing, as the command line words them."""
    engine("interpreted")
    messages = []

    class Collector(logging.Handler):
        def emit(self, record):
            if WARNING.match(record.with_options):
                messages.append(record.with_options)

    monkeypatch.setattr(logging.getLogger("pdpsim"), "handlers", [Collector()])
    return messages


@pytest.mark.parametrize("section", SECTIONS)
def test_every_key_has_a_value_to_try(section):
    keys = keys_of(SECTIONS[section])
    lacking = [key for key in keys if not values_for(section, key)]
    assert not lacking, f"Add a value for each of {lacking} to SAMPLES[{section!r}]."
    assert set(SAMPLES[section]) <= set(keys)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_runs_with_no_warning(family, idle):
    measurements(count=30)
    assert np.isfinite(usual_results(family)).sum() > SIZE
    pdpsim.load(FAMILIES[family]).test()
    assert not idle


@pytest.mark.parametrize("case", sampled(every_case(), 300), ids=str)
def test_a_key_changes_the_result_or_is_refused_or_is_warned_of(case, idle, cli):
    measurements(count=30)
    usual, key = pdpsim.load(FAMILIES[case.family]), case.keys[-1]
    expected = usual_results(case.family)
    trains = usual.model.can_learn or case.keys[0] == "training"
    try:
        run = loaded(case)
        found = results_of(run, trains)
    except pdpsim.PdpsimError as error:
        assert error.message.endswith((".", "?"))
        return
    names = {case.path, f"--set {case.path}", f"--{full_key(case.path).replace('_', '-')}"}
    warning = next((each for each in map(WARNING.match, idle) if each[1] in names), None)
    if warning and warning[2]:
        alike = [loaded(case._replace(value=value)) for value in warning.group(2, 3)]
        assert are_same(*(results_of(each, trains) for each in alike)), f"False: {warning[0]}"
    elif warning:
        assert are_same(found, expected), f"False: {warning[0]}"
    elif key == "response":  # it changes how the net is read, and never what the net does
        assert are_same(found, expected)
        assert "response" in cli_page(run, cli) and run.test().responses
    elif key in FOR_DISPLAY and are_same(found, expected):  # a map's shape does more
        assert shown(run, case.keys[1], cli) != shown(usual, case.keys[1], cli)
    elif not is_as_before(case, usual.model.spec, run.model.spec):
        remedy = "Give the reason in training/unused_reasons.py."
        assert not are_same(found, expected), f"{key} changed nothing. {remedy}"


def use(run):
    if run.model.can_learn:
        run.train(epochs=0)
    if run.model.spec.settling:
        run.settle(inputs=[np.zeros(len(run.model.units_having(INPUT)))])


@pytest.mark.parametrize("example", sampled(bundled.networks(), 4))
def test_an_example_has_no_idle_key_even_as_the_users_own_copy(example, idle, cli):
    pdpsim.load(example).save("run.npz")
    for path, text in bundled.copies(Path()).items():
        write(path, text.encode())
    for source in (f"{example}.yaml", "run.npz"):
        use(pdpsim.load(source))
    assert not idle


@pytest.mark.parametrize("family", ["given weights", "table", "perceptron", "hebbian iac"])
def test_specs_that_pdpsim_wrote_get_no_warning(family, idle):
    measurements(count=30)
    idle_here = {"seed": 5, "init_range": 0.7, "holdout_seed": 3, "use_frequencies": False}
    run = pdpsim.train(FAMILIES[family], **idle_here)
    assert idle
    idle.clear()
    run.save("run.npz")
    for source in (write("exported.yaml", run.to_spec()), "run.npz"):
        use(pdpsim.load(source))
        use(pdpsim.load(source, restart=True))
    assert not idle


PROJECTS = sorted(
    path.relative_to(REFERENCE).as_posix()
    for path in REFERENCE.rglob("*")
    if path.suffix in (".str", ".cf")
)


@pytest.mark.parametrize("project", PROJECTS)
def test_an_imported_spec_gets_no_warning(project, idle):
    use(pdpsim.load(pdpsim.import_project(REFERENCE / project)))
    assert not idle


SPEC = """
    layers: {input: 2, output: 1}
    patterns: a.pat
    training:
      rule: delta
      epochs: 2
"""


def test_a_warning_names_the_line_of_the_spec(cli):
    write("a.pat", "0 1 1\n1 0 0\n")
    write("a.yaml", SPEC + "      slope_offset: 0.1\n")
    assert cli("train a.yaml").stderr == (
        "Warning: In training, slope_offset (a.yaml:6) has no effect, as the delta rule uses no"
        " slopes.\n"
    )


def test_a_key_at_its_default_gets_no_warning_unless_it_is_varied(cli):
    write("a.pat", "0 1 1\n1 0 0\n")
    write("a.yaml", SPEC + "      loss: squared\n")
    assert cli("train a.yaml --holdout-seed 1 --slope-offset 0").stderr == ""
    assert "--holdout-seed has no effect" in cli("sweep a.yaml --vary holdout_seed=1,2").stderr


def test_a_key_that_a_later_phase_uses_gets_no_warning(idle):
    spec = FAMILIES["delta"] | {"phases": [{"name": "a"}, {"name": "b", "rule": "backprop"}]}
    offset, usual = pdpsim.train(spec, slope_offset=0.1), pdpsim.train(spec)
    assert offset.final_tss != usual.final_tss
    assert not idle


def test_a_key_that_drew_the_weights_gets_no_warning_when_training_goes_on(idle):
    pdpsim.train(net(2, 1, patterns=OR, seed=3, init_range=1, epochs=1)).train()
    assert not idle


def test_a_key_that_only_sets_the_default_lrate_gets_no_warning(idle):
    spec = copy.deepcopy(FAMILIES["backprop"])
    del spec["training"]["lrate"]
    spec["layers"]["hidden"] = {"size": SIZE, "activation": "relu"}
    given = {"*.bias": 0.1, "connections.0.weights": 0.2, "connections.1.weights": 0.3}
    runs = [pdpsim.train(spec, set=given, init_range=each) for each in (0.5, 3)]
    assert runs[0].final_tss != runs[1].final_tss
    assert not idle


def test_a_cascade_is_not_taken_for_the_users_own_keys(cli):
    assert "has no effect" not in cli("settle hebb-first").stderr
