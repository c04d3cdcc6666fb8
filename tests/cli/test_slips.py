"""Mistakes that a student makes, and what each is told."""

import pytest
from helpers import KIND, auto, measurements, strict_json, table, write

import pdpsim

SPEC = "layers: {input: 2, hidden: 2, output: 1}\n"


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("elman-xor --through-time --update 5", True),
        ("--through-time elman-xor --update 5", True),
        ("cue --no-through-time", False),
        ("cue --through-time False", False),
        ("cue --through-time=no", False),
    ],
)
def test_a_key_that_is_true_or_false_may_stand_alone(cli, words, value):
    found = strict_json(cli(f"describe {words} --format json"))
    assert found["settings"]["through_time"] is value


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("settle animals --input mammal flies", "Put double quotes"),
        ("test xor --holdout --by shade", "--holdout needs a value"),
        ("settle animals --lesion _carp-", "has lost the rest of its arrow"),
        ("plot surface lms-bowl --train --weight i1-", "has lost the rest of its arrow"),
        ("test hopfield --blank 50%", "Write it like pool:50%"),
        ("test letters.npz", "add --save letters.npz"),
        ("train necker", "not one to train. To run it, use `pdpsim settle`"),
        ("test necker", "`pdpsim settle` needs none"),
        ("settle fruit.csv", "generate memory"),
        ("cycle", "is typed in the shell"),
    ],
)
def test_a_slip_in_a_command_is_told_its_remedy(cli, command, told):
    assert told in cli(command, 2).stderr


@pytest.mark.parametrize(
    ("line", "told"), [("pdpsim settle animals", "leave out `pdpsim`"), ("cylce", "mean `cycle`?")]
)
def test_a_slip_in_the_shell_is_told_its_remedy(cli, line, told):
    assert told in cli("shell animals", 2, line).stderr


def test_in_the_shell_a_net_with_no_patterns_settles_on_a_cue(cli):
    assert "wren: settled at cycle 64" in cli("shell animals", input="settle wren").stdout


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (SPEC + "patterns = a.pat\ntraining: {}\n", "a.yaml:2: "),
        (SPEC + "columns: {ignore: year, shade}\n", "write [this, that]"),
        ("layers: {input: 2, hidden:8, output: 1}\n", "needs a space after its colon"),
    ],
)
def test_a_slip_in_a_spec_is_told_its_line_or_its_remedy(cli, text, told):
    assert told in cli(f"describe {write('a.yaml', text)}", 2).stderr


def test_a_chance_may_be_a_percentage(cli):
    tests = [cli(f"test hopfield --train --flip {each}").stdout for each in ("20%", "0.2")]
    assert tests[0] == tests[1]


def test_a_last_row_that_lacks_its_number_is_no_footnote(cli):
    things = table("name,colour,legs / dog,brown,4 / cat,black,4 / crow,black,2 / snake,green,")
    assert pdpsim.generate("memory", table=things)["layers"]["name"]["units"][-1] == "snake"
    table("name,legs / dog,4 / cat,4 / crow,2 / From our survey")
    assert "skipped line 5" in cli(f"generate memory --table {things}").stderr


def test_inputs_that_need_scaling_get_no_advice_on_the_lrate_that_would_suit_them():
    run = pdpsim.train(auto(3, columns=KIND, patterns=measurements(), scale="none", lrate=0.5))
    codes = [finding.code for finding in run.diagnosis]
    assert codes[0] == "unscaled-inputs" and "unsuited-lrate" not in codes
