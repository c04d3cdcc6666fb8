"""A test of a net may be lent the memory of the test before, and must not show it."""

import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pdpsim
from pdpsim.engine.planning import lending


@pytest.fixture
def layouts(monkeypatch):
    """Keep a list that grows whenever memory is laid out anew."""
    made = []
    new_memory = lending.new_memory

    def counting(*arguments):
        made.append(arguments)
        return new_memory(*arguments)

    monkeypatch.setattr(lending, "new_memory", counting)
    return made


def course(net, cue, **options):
    return np.hstack(list(net.settle(inputs=cue, **options).patterns[0].activations.values()))


def test_trials_of_one_net_lay_out_its_weights_once_and_do_not_affect_one_another(layouts):
    cues = ["wren", "wren=1e308 bird=-1e308", "bird"]
    alone = [course(pdpsim.load("animals"), cue) for cue in cues]
    layouts.clear()
    net = pdpsim.load("animals")
    for cue, expected in zip(cues + cues, alone + alone, strict=True):
        np.testing.assert_array_equal(course(net, cue), expected)
    assert len(layouts) == 1


def test_a_lesion_neither_meets_the_intact_weights_nor_leaves_its_own():
    lesioned = course(pdpsim.load("animals"), "wren", lesion="bird")
    net = pdpsim.load("animals")
    intact = course(net, "wren")
    assert (lesioned != intact).any()
    np.testing.assert_array_equal(course(net, "wren", lesion="bird"), lesioned)
    np.testing.assert_array_equal(course(net, "wren"), intact)


def test_snapshots_of_one_net_are_each_tested_with_their_own_weights():
    run = pdpsim.train("xor", epochs=20, snapshots=5)
    for epoch in (5, 10, 5, 15):
        expected = pdpsim.train("xor", epochs=epoch).test(inputs="1 0").outputs
        np.testing.assert_array_equal(run.at(epoch).test(inputs="1 0").outputs, expected)


def test_threads_do_not_share_the_memory(engine):
    engine("interpreted")  # so that the threads take turns within a trial
    net = pdpsim.load("animals", cycles=5)
    cues = ["wren", "bird"] * 8
    expected = [course(net, cue) for cue in cues]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda cue: course(net, cue), cues))
    np.testing.assert_array_equal(found, expected)


def test_the_memory_goes_when_the_net_does():
    net = pdpsim.load("animals")
    course(net, "wren")
    assert len(lending.kept) == 1
    del net
    gc.collect()
    assert not lending.kept


def test_the_weights_of_a_run_cannot_be_changed_in_place():
    with pytest.raises(ValueError, match="read-only"):
        pdpsim.load("xor").progress.weights[0] = 1


@pytest.mark.parametrize("shape", [(-1,), (1, -1)])
def test_a_callers_array_of_weights_stays_its_own(shape):
    run = pdpsim.load("xor")
    given = np.zeros(9).reshape(shape).copy()
    vector = given if given.ndim == 1 else given[0]
    assert run.with_vector(vector).test().tss == 1
    given[...] = 100  # every output is then 1, and two of the targets are 0
    assert run.with_vector(vector).test().tss == 2


def test_a_saved_run_is_lent_memory_too_and_so_is_a_trial_with_a_later_input(layouts):
    pdpsim.load("animals").save("net.npz")
    net = pdpsim.load("net.npz")
    first, second = (course(net, "wren", then={3: "bird"}) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert len(layouts) == 1


def test_other_kinds_of_test_in_between_change_nothing(engine):
    engine("compiled")
    net = pdpsim.load("necker")
    calls = [{}, {"repeats": 20}, {"noise": 0.1}, {"cycles": 3}]
    alone = [pdpsim.load("necker").settle(**options).to_dict() for options in calls]
    assert [net.settle(**options).to_dict() for options in calls * 2] == alone * 2


def test_an_untrained_run_that_was_saved_or_pickled_is_still_drawn_anew_by_another_seed():
    run = pdpsim.load("xor")
    run.save("net.npz")
    expected = pdpsim.load("xor", seed=7).progress.weights
    for copy in (pdpsim.load("net.npz"), pickle.loads(pickle.dumps(run, protocol=5))):
        np.testing.assert_array_equal(copy.changed(seed=7).progress.weights, expected)
