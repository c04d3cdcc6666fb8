"""What the public Run promises to a Python user."""

import inspect

import pytest
from helpers import refusal
from numpy.testing import assert_array_equal

import pdpsim


def test_training_returns_a_new_run_and_leaves_the_old_one_as_it_was():
    first = pdpsim.train("xor", epochs=2)
    weights = first.weights["input->hidden"].copy()
    second = first.train(epochs=3)
    assert (first.epochs, second.epochs) == (2, 5)
    assert_array_equal(first.weights["input->hidden"], weights)
    assert_array_equal(second.tss[:2], first.tss)


def test_ctrl_c_leaves_the_epochs_that_were_finished():
    seen = []

    def watch(run):
        seen.append(run.epochs)
        if run.epochs == 4:
            raise KeyboardInterrupt

    with pytest.raises(pdpsim.Interrupted) as caught:
        pdpsim.train("xor", watch=watch, watch_every=2)
    assert seen == [2, 4]
    assert (caught.value.run.status, caught.value.run.epochs) == ("interrupted", 4)


def test_only_untrained_weights_that_were_given_are_set_by_hand():
    drawn = pdpsim.load("xor")
    edited = drawn.with_weights({"i1->h1": 3})
    assert edited.is_set_by_hand and pdpsim.load("xor-hand-skip").is_set_by_hand
    assert not drawn.is_set_by_hand and not edited.train(epochs=1).is_set_by_hand
    assert "untrained" in refusal(drawn.check_trained)


def test_a_weight_that_is_set_by_hand_changes_the_verdict():
    solved = pdpsim.train("and")
    always_on = solved.with_weights({"bias->o1": 100})
    assert (solved.status, solved.final_tss) == ("solved", 0)
    assert (always_on.status, always_on.final_tss) == ("limit", 3)


def test_a_dict_has_only_the_series_that_were_kept():
    assert not {"gcor", "test_tss", "phases"} & pdpsim.train("xor", epochs=2).to_dict().keys()
    assert len(pdpsim.train("xor", epochs=2, gcor=True).to_dict()["gcor"]) == 2


@pytest.mark.parametrize("function", [pdpsim.load, pdpsim.train, pdpsim.Run.test])
def test_help_explains_every_argument(function):
    arguments = set(inspect.signature(function).parameters) - {"self"}
    assert [name for name in arguments if name not in function.__doc__] == []
