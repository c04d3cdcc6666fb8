"""Typed numbers are never run together into one."""

import pytest
from helpers import net, refusal

import pdpsim


@pytest.mark.parametrize(
    ("inputs", "text", "count"),
    [
        (1, "100 110 117", 3),
        (1, "[100, 110, 117]", 3),
        (1, "100,110,117", 3),
        (1, "1\xa0000.5", 2),
        (2, "100 110, 117", 3),
        (2, "100 110; 117 120", 4),
    ],
)
def test_too_many_numbers_are_refused(inputs, text, count):
    assert f", not {count}. Give i1" in refusal(pdpsim.load(net(inputs, 1)).test, inputs=text)


@pytest.mark.parametrize(
    "text", ["100 110.5", "100, 110.5", "100,110.5", "100; 110,5", "100 110,5"]
)
def test_a_number_for_each_input_is_read(text):
    assert pdpsim.load(net(2, 1)).test(inputs=text).patterns.inputs.tolist() == [[100, 110.5]]


def test_a_net_with_context_is_told_how_to_give_steps():
    spec = net(1, 2, 1)
    spec["layers"] = {"context": {"copy": "hidden"}, **spec["layers"]}
    run = pdpsim.load(spec)
    assert "give --input once for each step" in refusal(run.test, inputs="100 110 117")
    as_sequence = run.test("---\n1 *\n1 *\n0 *\n").outputs
    assert run.test(inputs=["1", "1", "0"]).outputs.tolist() == as_sequence.tolist()
    assert as_sequence[0] != as_sequence[1]
