"""A few patterns or one cycle are worked out alone, and are just as they are among all the rest."""

import numpy as np
import pytest
from helpers import refusal, write
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim
from pdpsim.base import limits
from pdpsim.engine import Job
from pdpsim.testing import passes, sentences

COUNT = 9
UNMARKED_FIRST = np.isin(np.arange(COUNT), [3, 4, 7])  # sequences of 3, 1, 3 and 2 patterns
TEXT = "a b c d\nb a d\nc c a b\nd a\na d c b\n"


def pool(activation="logistic", size=4, count=COUNT, resets=None, **settling):
    draw = np.random.default_rng(0)
    weights = np.triu(draw.uniform(-1, 1, (size, size)), 1)
    patterns = {"inputs": draw.uniform(-1, 1, (count, size))}
    if resets is not None:
        patterns["resets"] = resets
    return {
        "layers": {"pool": {"size": size, "activation": activation, "external": "add"}},
        "connections": [{"from": "pool", "to": "pool", "weights": weights + weights.T}],
        "settling": {"cycles": 3} | settling,
        "patterns": patterns,
    }


def with_context(resets=None):
    patterns = pool(resets=resets)["patterns"] | {"targets": np.zeros((COUNT, 1))}
    layers = {"input": 4, "context": {"copy": "hidden"}, "hidden": 3, "output": 1}
    return {"layers": layers, "settling": {"cycles": 3, "dt": 0.5}, "patterns": patterns}


def sparse_but_for_some():
    """Large enough for BLAS and for two blocks. Its inputs are mostly 0, but not in every row."""
    inputs = np.random.default_rng(0).uniform(-1, 1, (99, 40))
    inputs[8:97] = 0
    patterns = {"inputs": inputs, "targets": np.zeros((99, 2))}
    layers = {"input": 40, "hidden": 50, "output": 2}
    return {"layers": layers, "settling": {"cycles": 3, "dt": 0.5}, "patterns": patterns}


NETS = {
    "alone": pool(),
    "sequences": pool("iac", resets=UNMARKED_FIRST),
    "stochastic": pool("stochastic", resets=UNMARKED_FIRST, anneal="0:3,8:0.5"),
    "random order": pool("stochastic", resets=UNMARKED_FIRST, order="random", anneal="0:3,8:0.1"),
    "graded, in random order": pool("dma", order="random"),
    "stream": with_context(),
    "context": with_context(UNMARKED_FIRST),
    "blocks": pool(size=50),
    "sparse": sparse_but_for_some(),
}
every_net = pytest.mark.parametrize("name", NETS)


@pytest.fixture
def presented(monkeypatch):
    """The number of patterns that each call of the engine presents."""
    counts, call = [], Job.run_kernel

    def counted(job, *arguments):
        counts.append(job.count)
        call(job, *arguments)

    monkeypatch.setattr(Job, "run_kernel", counted)
    return counts


@every_net
@pytest.mark.parametrize("conditions", [{}, {"noise": 0.3, "flip": 0.2}])
def test_a_chosen_pattern_settles_as_it_does_among_them_all(name, conditions):
    run = pdpsim.load(NETS[name])
    whole = run.settle(**conditions).to_dict()["patterns"]
    for rows in ([2], [3], [-1], [8, 1, 5, 1]):
        expected = [whole[row] for row in rows]
        found = run.settle(only=[each["name"] for each in expected], **conditions)
        assert found.to_dict()["patterns"] == expected


@pytest.mark.parametrize("name", ["alone", "random order", "stream"])
@pytest.mark.parametrize("lesion", [(), "25%"])
def test_its_end_states_are_the_same_too(name, lesion, monkeypatch):
    monkeypatch.setattr(passes, "BATCH_VALUES", 400)  # so that the repeats come in several batches
    run = pdpsim.load(NETS[name])
    layer = "hidden" if name == "stream" else "pool"
    conditions = {"noise": 0.2, "repeats": 11, "lesion": lesion and f"{layer}:{lesion}"}
    whole = run.settle(**conditions).to_dict()["patterns"]
    assert run.settle(only="p7", **conditions).to_dict()["patterns"] == [whole[6]]


@pytest.mark.parametrize(
    ("name", "count"), [("alone", 1), ("random order", 2), ("context", 2), ("stream", 6)]
)
def test_only_what_bears_on_it_is_run_and_only_it_is_kept(name, count, presented, monkeypatch):
    run = pdpsim.load(NETS[name])
    monkeypatch.setattr(limits, "KEPT_VALUES", 100)
    assert "--only" in refusal(run.settle)
    run.settle(only="p6", noise=0.1)
    run.settle(only="p6", noise=0.1, repeats=2)
    run.trace_cycle(only="p6")
    assert presented == [count] * 3


@every_net
@pytest.mark.parametrize("cycle", [1, 3])
def test_a_traced_cycle_of_a_late_pattern_leads_to_its_activations(name, cycle):
    run = pdpsim.load(NETS[name])
    course, names = run.settle().patterns[6], run.model.unit_names
    ends = {(u.layer, u.unit): u.after for u in run.trace_cycle(cycle, only="p7").updates}
    expected = [course.activations[u][cycle - 1, names[u].index(unit)] for u, unit in ends]
    assert expected
    assert_array_equal(list(ends.values()), expected)


def test_a_trace_in_random_order_keeps_a_few_values_for_each_update(monkeypatch):
    run, logs, call = (
        pdpsim.load(pool("dma", size=30, order="random", cycles=500)),
        [],
        Job.run_kernel,
    )

    def noted(job, runs, log, *others):
        logs.append(log)
        call(job, runs, log, *others)

    monkeypatch.setattr(Job, "run_kernel", noted)
    updates = run.trace_cycle(1).updates
    assert len(updates) == 30 and [log.recording.size for log in logs] == [30 * 11]
    acts, given = np.zeros(30), run.model.patterns.inputs[0]
    for update in updates:
        k = int(update.unit[1:]) - 1
        assert (update.before, update.external) == (acts[k], given[k])
        assert update.net == pytest.approx(0.15 * (run.weights["pool->pool"][k] @ acts + given[k]))
        acts[k] = update.after


def test_too_many_updates_to_trace_are_refused():
    run = pdpsim.load(pool("dma", order="random", updates=5_000_000))
    assert "Give fewer --updates" in refusal(run.trace_cycle)


def reader(hidden=3, context=True, **more):
    layers = {"input": "auto", "context": {"copy": "hidden"}, "hidden": hidden, "output": "auto"}
    if not context:
        del layers["context"]
    patterns = {"sentences": str(write("a.txt", TEXT))}
    return pdpsim.load({"layers": layers, "patterns": patterns} | more)


@pytest.mark.parametrize(("hidden", "context"), [(3, True), (3, False), (250, False)])
def test_words_get_the_same_noise_in_parts_as_in_one_pass(hidden, context, monkeypatch):
    run = reader(hidden, context)
    whole = run.test(noise=0.5, repeats=2)
    outputs, rows = whole.outputs, np.flatnonzero(np.array(whole.names) == "d")
    assert_array_equal(whole.only(["d"]).outputs, outputs[rows])
    monkeypatch.setattr(sentences, "VALUES_AT_ONCE", 12)
    parted = run.test(noise=0.5, repeats=2)
    assert_array_equal(parted.surprisal, whole.surprisal)
    assert_array_equal(parted.outputs, outputs)
    assert run.test().tss == pytest.approx(run.test().pss.sum(), rel=1e-12)


def test_the_outputs_of_a_chosen_word_are_those_that_were_scored():
    hidden = {"size": 3, "activation": "stochastic"}
    tested = reader(hidden, settling={"cycles": 3}).test(only="d")
    assert_allclose(((tested.outputs - np.asarray(tested.targets)) ** 2).sum(axis=1), tested.pss)


def test_one_word_of_a_text_settles_within_its_sentence(presented):
    run = reader(settling={"cycles": 3})
    whole = run.settle(noise=0.2).to_dict()["patterns"]
    assert run.settle(only="c", noise=0.2).to_dict()["patterns"] == [whole[2]]
    assert presented == [len(whole), 3]


@pytest.mark.parametrize("command", ["plot cycles a.npz --only p6", "report a.npz --out a.html"])
def test_pictures_of_one_pattern_need_room_for_that_one_alone(cli, command, monkeypatch):
    pdpsim.load(NETS["context"], cycles=40).save("a.npz")
    monkeypatch.setattr(limits, "KEPT_VALUES", 1000)
    assert "too many activations" in cli("settle a.npz --at 0", status=2).output
    assert "too many" not in cli(f"{command} --at 0").output
