"""An error names the key that was meant, and writing that key mends it."""

import re

import pytest
from helpers import XOR, net, refusal, table

import pdpsim


def links(*pairs):
    return [dict(zip(("from", "to"), pair.split(">"), strict=True)) for pair in pairs]


CLEAN_UP = {
    "layers": {"input": 2, "hidden": 3, "meaning": 1, "cleanup": 4},
    "connections": links("input>hidden", "hidden>meaning", "meaning>cleanup", "cleanup>meaning"),
    "settling": {"cycles": 4},
}
TWO_OUTPUTS = {
    "layers": {"input": 1, "hidden": 3, "meaning": 1, "sound": 1},
    "connections": links("input>hidden", "hidden>meaning", "hidden>sound", "meaning>sound"),
}


@pytest.mark.parametrize("header", ["", "a,b,c / "])
@pytest.mark.parametrize(("spec", "outputs"), [(CLEAN_UP, 1), (TWO_OUTPUTS, 2)])
def test_an_output_that_sends_is_asked_to_say_so(spec, outputs, header):
    spec = spec | {"patterns": table(f"{header}0,0,0 / 0,1,1 / 1,0,1 / 1,1,0")}
    message = refusal(pdpsim.load, spec)
    assert "fit if 'meaning' is an output: give that layer `output: true`" in message
    assert pdpsim.load(spec, set={"meaning.output": True}).test().outputs.shape == (4, outputs)


def test_other_faults_of_the_patterns_are_not_laid_to_an_output():
    chain = net(2, 1, 1, patterns=table("0,0,0,1 / 0,1,1,0 / 0,1,1,1"))
    assert "output: true" not in refusal(pdpsim.load, chain)
    too_wide = table("0,0,0,0,1 / 0,1,1,0,0 / 0,1,1,1,1")
    assert "output: true" not in refusal(pdpsim.load, CLEAN_UP | {"patterns": too_wide})


@pytest.mark.parametrize("value", ["a quarter", 25, "random", [[1, 2], [0, 1]]])
def test_links_says_what_it_takes(value):
    spec = net(2, 2, 1, patterns=XOR)
    message = refusal(pdpsim.load, spec, set={"connections.0.links": value})
    assert (
        "links must be one-to-one, no-self, a share such as 25%, or a row of 1s and 0s" in message
    )
    example = re.search(r"such as (\[.*\]);", message)[1]
    assert example == "[[1, 0], [1, 1]]"
    weights = pdpsim.load(spec, set={"connections.0.links": [[1, 0], [1, 1]]}).weights
    assert (weights["input->hidden"] != 0).tolist() == [[True, False], [True, True]]


@pytest.mark.parametrize(
    ("source", "key", "value"),
    [
        ("animals", "leak", 0.2),
        ("xor", "activation", "tanh"),
        ("xor", "frozen", True),
        ("xor", "hidden", 5),
        ("xor", "missing", "drop"),
        ("xor", "decay", 0.01),
    ],
)
def test_a_part_of_a_key_is_answered_with_the_whole(source, key, value):
    whole_keys = re.findall(
        rf"`(\S+{key}|{key}\S+)`", refusal(pdpsim.load, source, set={key: value})
    )
    assert whole_keys
    for whole in whole_keys:
        changed = pdpsim.load(source, set={whole: value})
        assert changed.model.content() != pdpsim.load(source).model.content()


def test_the_shell_names_the_key_of_a_layer(cli):
    shown = cli("shell animals", input="set leak 0.2\nset layers.*.leak 0.2\n", status=2).output
    assert "`layers.*.leak`" in shown and shown.count("rror") == 1
