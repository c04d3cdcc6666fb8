"""Responses and reaction times, against a few lines of NumPy and against hand arithmetic."""

import numpy as np
import pytest
from helpers import XOR, auto, net, refusal, strict_json, table, write
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim
from pdpsim.testing import responses, tester

CYCLES = 25
DT = 0.2
NAMES = {"a": ["a1", "a2", "a3"], "b": ["b1", "b2", "b3", "b4"]}


def random_net(seed, a, b):
    """Two output layers that feed each other, with these responses."""
    draw = np.random.default_rng(seed)
    targets = np.hstack([np.eye(3)[draw.integers(3, size=30)], draw.random((30, 4)) < 0.5])
    links = [("input", "a"), ("input", "b"), ("a", "b"), ("b", "a")]
    layers = {"input": 5}
    for name, response in (("a", a), ("b", b)):
        layers[name] = {"units": NAMES[name], "output": True, "response": response}
    return pdpsim.load(
        {
            "layers": layers,
            "connections": [{"from": sender, "to": receiver} for sender, receiver in links],
            "patterns": (draw.uniform(-1, 1, (30, 5)), targets),
            "settling": {"cycles": CYCLES, "dt": DT},
            "training": {"init_range": 2, "seed": seed, "scale": "none"},
        }
    )


def courses(run, inputs_by_cycle):
    """Each layer's activations, as (cycle, pattern, unit)."""
    weights, biases = run.weights, run.biases
    count = len(inputs_by_cycle[0])
    nets = {name: np.zeros((count, len(units))) for name, units in NAMES.items()}
    acts = {name: [np.full_like(nets[name], 0.5)] for name in NAMES}
    for inputs in inputs_by_cycle:
        last = {name: acts[name][-1] for name in NAMES}
        for name, other in (("a", "b"), ("b", "a")):
            drive = (
                inputs @ weights[f"input->{name}"].T + last[other] @ weights[f"{other}->{name}"].T
            )
            nets[name] += DT * (drive + biases[name] - nets[name])
            acts[name].append(1 / (1 + np.exp(-nets[name])))
    return {name: np.array(by_cycle[1:]) for name, by_cycle in acts.items()}


def running_mean(acts, rate):
    means = [np.full_like(acts[0], 0.5)]
    for each in acts:
        means.append(means[-1] + rate * (each - means[-1]))
    return np.array(means)


def said(rule, layer, values, targets):
    if rule == "most-active":
        return NAMES[layer][values.argmax()]
    if rule == "units-on":
        return " ".join(name for name, on in zip(NAMES[layer], values > 0.5, strict=True) if on)
    return f"p{1 + ((targets - values) ** 2).sum(axis=1).argmin()}"


def by_numpy(run, a, b, inputs_by_cycle=None):
    """Each pattern's expected response, its response, and its reaction time."""
    patterns = run.model.patterns
    acts = courses(run, inputs_by_cycle or [patterns.inputs] * CYCLES)
    targets = {"a": patterns.targets[:, :3], "b": patterns.targets[:, 3:]}
    rules = {"a": a, "b": b}
    means = {name: running_mean(acts[name], rules[name].get("rate", 1)) for name in NAMES}
    for row in range(len(patterns)):
        times = []
        for name, rule in rules.items():
            own = means[name][:, row]
            if "reaches" in rule:
                times.append(np.flatnonzero(own[1:].max(axis=1) >= rule["reaches"]))
            elif "still" in rule:
                times.append(np.flatnonzero(abs(np.diff(own, axis=0)).mean(axis=1) < rule["still"]))
        is_late = any(not each.size for each in times)
        rt = None if is_late or not times else 1 + max(each[0] for each in times)
        expected, response = (
            " | ".join(said(rules[k]["rule"], k, values[k], targets[k]) for k in NAMES)
            for values in (
                {name: targets[name][row] for name in NAMES},
                {name: means[name][rt or -1, row] for name in NAMES},
            )
        )
        yield expected, None if is_late else response, rt


RESPONSES = [
    ({"rule": "most-active"}, {"rule": "units-on"}),
    ({"rule": "most-active", "reaches": 0.8}, {"rule": "nearest"}),
    ({"rule": "nearest", "still": 0.002}, {"rule": "units-on", "reaches": 0.75, "rate": 0.3}),
    ({"rule": "units-on", "rate": 0.05}, {"rule": "nearest", "rate": 0.1}),
]


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(("a", "b"), RESPONSES)
def test_responses_and_times_are_those_of_numpy(seed, a, b):
    run = random_net(seed, a, b)
    expected = list(by_numpy(run, a, b))
    for result in (run.test(), run.settle()):
        rows = result.to_dict()["patterns"]
        assert [(row["expected"], row["response"], row.get("rt")) for row in rows] == expected
        assert [row["correct"] for row in rows] == [
            wanted == given for wanted, given, _ in expected
        ]
    times = [rt for *_, rt in expected if rt]
    assert run.test().mean_rt == (pytest.approx(np.mean(times)) if times else None)
    assert run.predict(run.model.patterns.inputs).outputs.shape == (30, 7)


def test_some_patterns_of_those_nets_never_respond():
    times = [rt for *_, rt in by_numpy(random_net(2, *RESPONSES[1]), *RESPONSES[1])]
    assert None in times and len(set(times)) > 5


def test_a_test_in_parts_gives_what_a_whole_one_does(monkeypatch):
    run = random_net(1, *RESPONSES[2])
    whole = run.test(noise=0.1, repeats=3).to_dict()
    monkeypatch.setattr(tester, "VALUES_AT_ONCE", 1000)
    monkeypatch.setattr(responses, "EVIDENCE_AT_ONCE", 50)
    in_parts = run.test(noise=0.1, repeats=3).to_dict()
    assert in_parts["patterns"] == whole["patterns"] and in_parts["errors"] == whole["errors"]
    assert in_parts["tss"] == pytest.approx(whole["tss"])


def test_a_later_input_takes_over_in_its_cycle():
    a, b = RESPONSES[1]
    run = random_net(3, a, b)
    own, mask = run.model.patterns.inputs, np.tile([1.0, 0, -1, 0, 1], (30, 1))
    inputs = [own] * 3 + [mask] * 6 + [0 * own] * (CYCLES - 9)
    result = run.settle(then={10: "0 0 0 0 0", 4: mask[0]})
    acts = courses(run, inputs)
    for row, course in enumerate(result.patterns):
        assert_allclose(course.activations["b"], acts["b"][:, row], rtol=1e-12)
    assert [(c.expected, c.response, c.rt) for c in result.patterns] == list(
        by_numpy(run, a, b, inputs)
    )
    assert_array_equal(result.items().rt, [course.rt or np.nan for course in result.patterns])
    assert run.settle(then=(4, mask[0]), only="p7").patterns[0].name == "p7"


def test_the_same_input_again_changes_nothing():
    run = pdpsim.load("animals")
    plain, again = (run.settle(inputs="wren", then=then).to_dict() for then in ((), {7: "wren"}))
    assert again == plain


def test_probabilities_follow_luces_rule_and_give_the_forced_choice(cli):
    run = random_net(4, {"rate": 0.05, "scale": 10}, "units-on")
    run.save("r.npz")
    (row,) = strict_json(cli("settle r.npz --only p2 --choice a3,a1 --format json"))["patterns"]
    acts = courses(run, [run.model.patterns.inputs] * CYCLES)["a"][:, 1]
    strengths = np.exp(10 * running_mean(acts, 0.05)[1:])
    chances = strengths / strengths.sum(axis=1, keepdims=True)
    assert list(row["probabilities"]) == ["a"]
    assert_allclose(row["probabilities"]["a"], chances)
    assert_allclose(row["forced_choice"], 0.5 + (chances[:, 2] - chances[:, 0]) / 2)
    assert_allclose(
        run.settle(only="p2", choice="a3,a1").to_frame().forced_choice, row["forced_choice"]
    )
    assert "'b' has no probabilities" in refusal(run.settle, choice="a1,b1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ('--then 51 "1 0 1 0 1 0"', "--then: there are only 50 cycles"),
        ("--then 0 red", "--then: the cycle must be a whole number of 1 or more"),
        ("--then 5 red --then 5 green", "cycle 5 is given two inputs"),
        ("--then 5 blue", "--then: unknown input unit 'blue'"),
        ("--choice say_red", "between two units"),
        ("--choice say_red,say_blue", "unknown unit 'say_blue'"),
        ("--reaches 60", "--reaches: layer 'output' has units that run from 0 to 1"),
        ("--set output.response=loudest", "unknown value 'loudest'"),
        ("--set output.response.reach=1", "Did you mean 'reaches'?"),
        ("--set output.reaches=0.5", "belongs under a layer's `response`"),
        ("--set ink.response=units-on", "receives no connection"),
        ("--set word_path.response=nearest", "has no targets to be near"),
    ],
)
def test_a_slip_in_asking_for_a_response_is_one_error(cli, options, message):
    assert message in " ".join(cli(f"settle stroop {options}", 2).stderr.split())


def test_the_stroop_model_is_slowest_in_conflict_though_it_settles_soonest(cli):
    for command in ("settle stroop --reaches 0.6", "test stroop"):
        rows = strict_json(cli(f"{command} --format json"))["patterns"]
        assert [row["rt"] for row in rows] == [25, 30, 44, 19, 20, 21]
    courses = pdpsim.load("stroop").settle(cycles=200).patterns
    assert [course.settled_at for course in courses[:3]] == sorted(
        (course.settled_at for course in courses[:3]), reverse=True
    )


def test_a_plain_net_has_its_own_tss_and_the_times_of_its_cascade(cli):
    run = pdpsim.load("stroop")
    assert run.test().tss == run.changed({"output.response": None}).test().tss
    late = strict_json(cli("test stroop --cycles 40 --format json"))
    assert [row["rt"] for row in late["patterns"][:3]] == [25, 30, None]
    assert late["errors"] == [{"expected": "say_red", "response": None, "count": 1}]
    assert (late["percent_correct"], late["percent_responded"]) == pytest.approx([500 / 6] * 2)
    assert run.test(reaches=0.55).rt[0] < 25


def copying_net(outputs, targets, response=None, **training):
    """Its outputs are its inputs."""
    size = len(outputs[0])
    layer = {"activation": "linear", "bias": False, "response": response}
    spec = net(size, size, patterns=(outputs, targets), output=layer, **training)
    spec["connections"] = [{"from": "input", "to": "output", "weights": np.eye(size)}]
    return pdpsim.load(spec)


@pytest.mark.parametrize(
    ("outputs", "targets", "response", "expected"),
    [
        ([[0.4, 0.4], [0.3, 0.1]], [[1, 0], [1, 0]], None, [("o1", "o2", 0), ("o1", "o1", 1)]),
        ([[0.5, 0.9], [0.1, 0.2]], [[0, 1], [0, 0]], None, [("o2", "o1 o2", 0), ("", "", 1)]),
        ([[0.5], [0.7]], [[0], [1]], None, [("0", "1", 0), ("1", "1", 1)]),
        ([[0.2], [0.7]], [[0], [1]], "units-on", [("", "", 1), ("o1", "o1", 1)]),
        ([[0.2], [0.7], [1]], [[0.1], [0.5], [3]], None, [(0.1, 0.2, None), (0.5, 0.7, None)]),
        ([[0.9, 0.6, 0.1]], [[np.nan, 1, 0]], "most-active", [("o2", "o1", 1)]),
        ([[0.9, 0.6], [0, 1]], [[0, 0], [0.2, 0.3]], "most-active", [(None, "o1", None)]),
        ([[0.5, 0.5], [0, 1]], [[1, 0], [0, 1]], "nearest", [("p1", "p2", 0), ("p2", "p2", 1)]),
    ],
)
def test_ties_go_against_the_net_and_ignored_targets_do_not(outputs, targets, response, expected):
    rows = copying_net(outputs, targets, response).test().to_dict()["patterns"]
    found = [(row["expected"], row["response"], row["correct"]) for row in rows]
    assert found[: len(expected)] == expected


def test_a_tolerance_judges_only_the_layers_that_have_no_rule():
    patterns = [[0.6, 0.1]], [[1, 0]]
    assert copying_net(*patterns, tolerance=0.2).test().percent_correct == 0
    assert copying_net(*patterns, "most-active", tolerance=0.2).test().percent_correct == 100


def test_the_nearest_target_may_be_that_of_a_training_pattern():
    run = copying_net(np.eye(3), np.eye(3), "nearest").train(epochs=1, lrate=0)
    write("new.pat", "odd 0.1 0.9 0  1 1 1\n")
    assert (run.test("new.pat").responses, run.test("new.pat").expected) == (["p2"], ["odd"])
    assert run.test(inputs="0 0 0.8").responses == ["p3"]
    assert run.predict([[0, 0.7, 0.1]]).responses == ["p2"]


def test_each_output_layer_has_its_own_score():
    a, b = RESPONSES[0]
    run = random_net(1, a, b)
    tested = run.test()
    parts = [(wanted.split(" | "), given.split(" | ")) for wanted, given, _ in by_numpy(run, a, b)]
    errors = (tested.outputs - tested.targets) ** 2
    for number, (layer, units) in enumerate(
        zip(tested.layers, np.split(errors, [3], 1), strict=True)
    ):
        right = [wanted[number] == given[number] for wanted, given in parts]
        assert layer["percent_correct"] == pytest.approx(100 * np.mean(right))
        assert layer["tss"] == pytest.approx(units.sum())


def test_each_pattern_has_its_own_cross_entropy_whatever_the_loss():
    tested = pdpsim.train(net(2, 2, 1, patterns=XOR, epochs=20)).test()
    outputs = tested.outputs[:, 0]
    rows = tested.to_dict()["patterns"]
    assert_allclose(
        [row["cross_entropy"] for row in rows],
        -np.log(np.where([0, 1, 1, 0], outputs, 1 - outputs)),
    )
    assert tested.cross_entropy is None
    assert copying_net([[2]], [[1]]).test().to_dict()["patterns"][0]["cross_entropy"] is None


def test_scores_over_repeats_are_means_of_each_repeats_own():
    run = random_net(2, *RESPONSES[1])
    tested = run.test(noise=0.5, repeats=7)
    each = [tested.repeat(number) for number in range(1, 8)]
    assert_allclose(tested.correct, np.mean([one.correct for one in each], axis=0))
    assert tested.mean_rt == pytest.approx(np.nanmean([one.rt for one in each]))
    by_pattern = list(zip(*(one.responses for one in each), strict=True))
    for commonest, given in zip(tested.responses, by_pattern, strict=True):
        assert given.count(commonest) == max(map(given.count, given))
    pairs = [pair for one in each for pair in zip(one.expected, one.responses, strict=True)]
    counts = sorted((pairs.count(pair) for pair in set(pairs) if pair[0] != pair[1]), reverse=True)
    assert [error.count for error in tested.errors] == counts[:10]
    assert all(pairs.count(error[:2]) == error.count for error in tested.errors)
    ends = run.settle(noise=0.5, repeats=7).patterns
    assert [end.response for end in ends] == tested.responses
    assert_allclose(np.array([end.rt for end in ends], dtype=float), tested.rt)
    assert "no repeat 8" in refusal(tested.repeat, 8)


def test_a_class_is_given_by_its_word_and_a_next_word_is_a_response():
    run = pdpsim.train(auto(patterns=table("x,ill / 0,no / 1,yes")), epochs=200)
    assert run.test().responses == run.test().expected == ["no", "yes"]
    words = auto(patterns={"sentences": ["a b", "b c"]}, epochs=300)
    tested = pdpsim.train(words).test()
    assert tested.expected == tested.next_words == ["b", "<end>", "c", "<end>"]
    assert tested.responses == [likeliest[0][0] for likeliest in tested.likeliest]


def test_a_layer_that_is_no_output_may_respond_too():
    run = pdpsim.load("animals", set={"home.response": {"reaches": 0.2}})
    (course,) = run.settle(inputs="wren").patterns
    first = np.flatnonzero(course.activations["home"].max(axis=1) >= 0.2)[0] + 1
    assert (course.response, course.rt, course.correct) == ("woods", first, None)
    assert "this net has no outputs" in refusal(pdpsim.load, "animals", reaches=0.2)


def test_a_response_is_kept_in_a_saved_run_and_in_an_exported_spec():
    run = random_net(1, *RESPONSES[2])
    run.save("r.npz")
    for source in ("r.npz", write("r.yaml", run.to_spec())):
        assert pdpsim.load(source).test().to_dict() == run.test().to_dict()
    assert pdpsim.load("r.npz", reaches=0.7).model.spec.layers["a"].response.still is None


def test_a_layer_that_is_still_before_it_has_moved_is_warned_of(cli):
    for command in ("test", "settle"):
        assert "in cycle 1" in cli(f"{command} stroop --set output.response.still=0.01").stderr
        assert cli(f"{command} stroop").stderr == ""


def test_a_later_input_is_blanked_too():
    run = pdpsim.load("stroop")
    (course,) = run.settle(only="read.control", blank="word", then={2: "READ.control"}).patterns
    assert course.rt is None and not course.activations["word"].any()


def test_a_right_response_outside_the_tolerance_is_not_called_another(cli):
    shown = cli("test xor --train --tolerance 0.001 --noise 0.01 --epochs 500").stdout
    assert "0 (outside the tolerance)" in shown
