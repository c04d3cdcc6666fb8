"""Error through time, against finite differences of a plain NumPy net."""

import numpy as np
import pytest
from helpers import FUNCTIONS, ONE_STEP, assert_same_bits, net, random_patterns, refusal
from numpy.testing import assert_allclose

import pdpsim
from pdpsim.base import limits


class Plain:
    def __init__(self, model, vector):
        self.model, self.layers, self.settling = model, model.spec.layers, model.spec.settling
        self.weights, self.biases = model.network.weights(vector), model.network.biases(vector)
        self.computed = [n for n, u in self.layers.items() if n != "input" and not u.copy]

    def net(self, name, acts):
        into = [c for c in self.model.spec.connections if c.to == name]
        return sum(self.weights[c.name] @ acts[c.from_] for c in into) + self.biases.get(name, 0)

    def f(self, name, x):
        return FUNCTIONS[self.layers[name].activation](x / self.layers[name].temperature)

    def loss_of(self, out, target):
        if self.model.training.loss == "squared":
            return np.nansum((target - out) ** 2) / 2
        is_softmax = self.layers["output"].activation == "softmax"
        others = 0 if is_softmax else (1 - target) * np.log(1 - out)
        return -np.nansum(target * np.log(out) + others)

    def hold(self, acts, name, held):
        if name in held:
            acts[name] = np.where(np.isnan(held[name]), acts[name], held[name])

    def cycle(self, acts, nets, held, is_priming=False):
        read = dict(acts) if self.settling.order == "together" and not is_priming else acts
        for name in self.computed:
            layer = self.layers[name]
            dt = 1 if is_priming else layer.dt or self.settling.dt
            net = self.settling.istr * self.net(name, read)
            if (layer.integrate or self.settling.integrate) == "net":
                nets[name] = nets[name] + dt * (net - nets[name])
                acts[name] = self.f(name, nets[name])
            else:
                acts[name] = acts[name] + dt * (self.f(name, net) - acts[name])
            self.hold(acts, name, held)

    def settling_losses(self):
        patterns, s = self.model.patterns, self.settling
        for k, (given, target) in enumerate(zip(patterns.inputs, patterns.targets, strict=True)):
            holding = [name for name in self.computed if self.layers[name].external]
            given, *cues = np.split(given, 2 + self.layers["hidden"].size * np.arange(len(holding)))
            held = dict(zip(holding, cues, strict=True))
            if k == 0 or patterns.resets[k] or not patterns.resets.any():
                nets = {name: np.zeros(self.layers[name].size) for name in self.computed}
                acts = {name: self.f(name, x) for name, x in nets.items()}
                acts["hidden"] = acts["hidden"] * 0 + self.layers["hidden"].rest
                if s.primed:
                    acts["input"] = 0 * given
                    self.cycle(acts, nets, {}, is_priming=True)
            acts["input"] = given
            for name in held:
                self.hold(acts, name, held)
            for cycle in range(s.cycles):
                self.cycle(acts, nets, held)
                yield self.loss_of(acts["output"], target) * (cycle >= s.cycles - s.scored_cycles)

    def context_losses(self):
        patterns = self.model.patterns
        contexts = [layer for layer in self.layers.values() if layer.copy]
        for k, (given, target) in enumerate(zip(patterns.inputs, patterns.targets, strict=True)):
            if k == 0 or patterns.resets[k]:
                acts = {u.name: np.full(u.size, u.start) for u in contexts}
            acts["input"] = given
            for name in self.computed:
                acts[name] = self.f(name, self.net(name, acts))
            yield self.loss_of(acts["output"], target)
            acts |= {u.name: u.decay * acts[u.name] + acts[u.copy] for u in contexts}

    def loss(self):
        return sum(self.settling_losses() if self.settling else self.context_losses())


def assert_follows_gradient(spec, sample=1):
    run = pdpsim.load(spec, **ONE_STEP)
    start = run.progress.weights
    chosen = np.arange(len(start))[::sample]
    nudges = (1e-6 * (np.arange(len(start)) == k) for k in chosen)
    expected = [
        (Plain(run.model, start - h).loss() - Plain(run.model, start + h).loss()) / 2e-6
        for h in nudges
    ]
    assert np.abs(expected).max() > 1e-4
    assert_allclose((run.train().progress.weights - start)[chosen], expected, atol=2e-6, rtol=1e-6)


def random_net(draw, size=3):
    layers = {"input": {"size": 2}}
    for name in ("hidden", "more", "output"):
        kind = str(draw.choice(list(FUNCTIONS)))
        layers[name] = {"size": size, "activation": kind, "temperature": draw.choice([1, 0.8])}
        layers[name]["bias"] = 0.4 if kind in ("relu", "ramp") else True
    layers["output"]["output"] = True
    inputs, targets = random_patterns(7, 2, size, int(draw.integers(1000)))
    targets[1] = np.nan
    resets = np.isin(np.arange(7), [0, 3, 4]) & (draw.random() < 0.6)
    entropic = layers["output"]["activation"] in ("logistic", "softmax") and draw.random() < 0.6
    training = {"loss": "cross-entropy" if entropic else "squared", "init_range": 1 / size}
    return {
        "layers": layers,
        "connections": [
            {"from": a, "to": b}
            for a, b in (("input", "hidden"), ("hidden", "more"), ("more", "output"))
        ],
        "patterns": {"inputs": inputs, "targets": targets, "resets": resets},
        "training": training | {"seed": int(draw.integers(1000))},
    }


def settling_net(seed, size=3):
    draw = np.random.default_rng(seed)
    spec = random_net(draw, size)
    spec["layers"]["hidden"]["rest"] = 0.3
    names = list(spec["layers"])
    spec["connections"] += [
        {"from": a, "to": b}
        for i, a in enumerate(names)
        for j, b in enumerate(names)
        if j and j != i + 1 and draw.random() < 0.5
    ]
    spec["settling"] = {
        "cycles": 4,
        "scored_cycles": int(draw.integers(1, 5)),
        "dt": draw.choice([1, 0.6]),
        "istr": draw.choice([1, 0.7]),
        "integrate": str(draw.choice(["net", "act"])),
        "order": str(draw.choice(["together", "layers"])),
        "primed": bool(draw.random() < 0.4),
    }
    return spec


def context_net(seed, size=3):
    draw = np.random.default_rng(seed)
    spec = random_net(draw, size)
    sources = {"c1": str(draw.choice(["hidden", "more", "output"]))}
    sources["c2"] = str(draw.choice(["c1", "input", "output"]))
    for name, source in sources.items():
        spec["layers"] = {name: {"copy": source, "decay": draw.choice([0, 0.5])}} | spec["layers"]
        spec["connections"].append({"from": name, "to": str(draw.choice(["hidden", "output"]))})
    spec["training"]["through_time"] = True
    return spec


@pytest.mark.parametrize("seed", range(50))
def test_random_loops_that_settle(seed):
    assert_follows_gradient(settling_net(seed), sample=2)


def with_own_pace(spec, seed):
    draw = np.random.default_rng(seed)
    for name in ("hidden", "more", "output"):
        layer = spec["layers"][name]
        layer["dt"] = draw.choice([None, 1, 0.3, 0.8])
        layer["integrate"] = draw.choice([None, "net", "act"])
    spec["layers"]["hidden"]["rest"] = draw.random(spec["layers"]["hidden"]["size"])
    return spec


@pytest.mark.parametrize("seed", range(20))
def test_layers_with_their_own_dt_and_rests(seed):
    assert_follows_gradient(with_own_pace(settling_net(seed), seed), sample=2)


def holding_net(seed, size=3):
    """A net in which about half the units of two layers are held, others in each pattern."""
    spec, draw = with_own_pace(settling_net(seed, size), seed), np.random.default_rng(seed)
    for name in ("hidden", "output"):
        layer = spec["layers"][name]
        layer["external"] = "hold"
        if layer["activation"] == "softmax":
            layer["activation"] = "logistic"
    cues = np.where(draw.random((7, 2 * size)) < 0.5, draw.uniform(0.1, 0.9, (7, 2 * size)), np.nan)
    spec["patterns"]["inputs"] = np.hstack([spec["patterns"]["inputs"], cues])
    return spec


@pytest.mark.parametrize("seed", range(40))
def test_units_that_are_held_and_released(seed):
    assert_follows_gradient(holding_net(seed), sample=2)


@pytest.mark.parametrize("size", [11, 37])
@pytest.mark.parametrize("seed", range(6))
def test_held_units_in_wide_nets_and_blocks(seed, size):
    assert_follows_gradient(holding_net(seed, size), sample=size * size // 3)


@pytest.mark.parametrize("seed", range(30))
def test_random_context_layers(seed):
    assert_follows_gradient(context_net(seed), sample=2)


@pytest.mark.parametrize("size", [11, 37])
@pytest.mark.parametrize(("make", "seed"), [(settling_net, 1), (settling_net, 4), (context_net, 2)])
def test_wide_nets_and_blocks(make, seed, size):
    assert_follows_gradient(make(seed, size), sample=size * size // 7)


def test_an_update_after_each_pattern_leaves_elmans_rule():
    run = pdpsim.load("cue", update="pattern", epochs=3)
    np.testing.assert_allclose(
        run.train().progress.weights, run.train(through_time=False).progress.weights, atol=1e-12
    )


def test_an_update_cuts_the_way_back():
    steps = pdpsim.load("cue", update=4).trace(6).steps
    assert [step.ends_trial for step in steps] == [False, False, False, True, False, True]
    assert [bool(step.deltas["hidden"].any()) for step in steps] == [False] * 4 + [True] * 2


@pytest.mark.parametrize("name", ["cue", "attractor", "reber"])
def test_sweeps_and_saved_runs_give_the_bits_of_single_runs(name):
    run = pdpsim.load(name, order="shuffled", ecrit=0, seed=2)
    whole = run.train(epochs=3)
    run.train(epochs=1, save="a.npz")
    assert_same_bits(pdpsim.train("a.npz", epochs=2), whole)
    assert pdpsim.sweep(run, seeds=3, epochs=3, seed=1).runs[1]["final_tss"] == whole.final_tss


def stream(count, hidden):
    spec = net(1, hidden, 1, patterns=pdpsim.generate("xor-stream", count=count), epochs=1)
    spec["layers"] = {"context": {"copy": "hidden"}, **spec["layers"]}
    return spec


def test_a_stream_of_a_million_patterns_trains_through_time():
    run = pdpsim.train(stream(1_000_000, 2), through_time=True, lrate=1e-6)
    assert (run.status, run.epochs) == ("limit", 1)
    assert run.final_tss < run.tss[0]


def test_a_span_beyond_the_limit_is_refused_with_an_update_that_fits(monkeypatch):
    monkeypatch.setattr(limits, "TRIAL_VALUES", 1000)
    message = refusal(pdpsim.train, stream(300, 4), through_time=True)
    fitting = int(message.split("`update: ")[1].split("`")[0])
    assert pdpsim.train(stream(300, 4), through_time=True, update=fitting).epochs == 1


def test_a_loop_with_no_settling_is_shown_how():
    spec = settling_net(0)
    spec["connections"].append({"from": "output", "to": "input"})
    del spec["settling"], spec["layers"]["hidden"]["rest"]
    assert "`settling: {cycles: 10}`" in refusal(pdpsim.load, spec)


def test_a_pattern_has_settled_after_the_last_cycle_that_moves_a_unit():
    """The output goes half of the way in each cycle: 4, 2, 1, 0.5 for an input of 8.

    A move of 1.2 * 0.5 or less is stillness.
    """
    spec = net(1, 1, patterns="8 8\n2 2\n0 0\n800 0\n", rule="delta", output={"bias": False})
    spec["connections"] = [{"from": "input", "to": "output", "weights": 1}]
    spec["settling"] = {"cycles": 6, "dt": 0.5, "settled_within": 1.2}
    np.testing.assert_array_equal(pdpsim.load(spec).test().settled_at, [3, 1, 0, np.nan])


def test_the_steps_of_a_trace_add_up_to_the_change():
    (steps,) = pdpsim.load("cue", optimizer="momentum", lrate=1).trace(6).trials
    summed = sum(np.outer(s.deltas["hidden"], s.activations["context"]) for s in steps)
    network = pdpsim.load("cue").model.network
    assert_allclose(network.weights(steps[-1].change)["context->hidden"], summed, atol=1e-15)
    assert not any(step.change.any() for step in steps[:-1])


def test_a_mean_settling_time_is_of_the_patterns_that_settle(cli):
    pdpsim.train("attractor", save="a.npz")
    tested = pdpsim.load("a.npz", cycles=12).test()
    regular = tested.settled_at[[name.startswith("regular") for name in tested.names]]
    assert 0 < np.isnan(regular).sum() < len(regular)
    assert tested.averaged().settled_at[0] == pytest.approx(np.nanmean(regular))
    assert "% settled" in cli("test a.npz --average --cycles 12").output
    assert np.isnan(pdpsim.load("a.npz", cycles=5).test().settled_at).all()
