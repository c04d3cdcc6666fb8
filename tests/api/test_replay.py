"""The commands that make a run again."""

from helpers import XOR, assert_same_bits, write

import pdpsim
from pdpsim.api import replay

SPEC = "layers: {input: 2, hidden: %d, output: 1}\npatterns: a.pat\n"


def spec_with_hidden(size):
    write("a.pat", "0 0 0\n0 1 1\n1 0 1\n1 1 0\n")
    return write("a.yaml", SPEC % size)


def test_stages_are_joined_by_a_file_that_does_not_exist_yet(cli):
    write("run.npz", "in use")
    run = pdpsim.train("xor", epochs=2, set={"layers.hidden.size": 3}).train(epochs=1, lrate=0.25)
    first, second = replay.commands(run)
    assert first == "pdpsim train xor --set layers.hidden.size=3 --epochs 2 --save run-2.npz"
    assert second == "pdpsim train run-2.npz --epochs 1 --lrate 0.25"
    cli(first.removeprefix("pdpsim "))
    cli(second.removeprefix("pdpsim ") + " --save again.npz")
    assert_same_bits(pdpsim.load("again.npz"), run)


def test_once_its_spec_is_edited_a_run_is_made_again_from_its_saved_copy():
    unsaved = pdpsim.train(spec_with_hidden(2), epochs=2)
    saved = pdpsim.train("a.yaml", epochs=2, save="a.npz")
    assert replay.commands(saved) == ["pdpsim train a.yaml --epochs 2"]
    spec_with_hidden(3)
    assert replay.commands(saved) == ["pdpsim train a.npz --restart --epochs 2"]
    assert replay.commands(unsaved) == []


def test_a_criterion_that_was_given_afterwards_is_a_stage_of_no_epochs():
    run = pdpsim.train("xor", epochs=2).changed(ecrit=2)
    assert replay.commands(run)[1:] == ["pdpsim train run.npz --ecrit 2 --epochs 0"]


def test_no_command_is_given_for_arrays_or_for_weights_that_were_set_by_hand():
    assert replay.commands(pdpsim.train("xor", epochs=1, patterns=XOR)) == []
    assert replay.commands(pdpsim.train("xor", epochs=1).with_weights({"i1->h1": 1})) == []


def test_the_next_command_goes_on_from_a_saved_run_and_not_from_an_unsaved_one():
    unsaved = pdpsim.train("xor", epochs=2)
    unsaved.save("a.npz")
    reopened = pdpsim.load("a.npz", lrate=0.25)
    assert replay.next_command(reopened, 7) == "pdpsim train a.npz --lrate 0.25 --seed 7"
    assert replay.next_command(unsaved, 7) is None
