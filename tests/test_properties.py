"""Seeded property tests: for any input of a kind, something holds."""

from pathlib import Path

import numpy as np
import pytest
from helpers import assert_same_bits, net, write
from hypothesis import example, given, settings
from hypothesis import strategies as st
from readers import READERS, error_in_reading

import pdpsim
from pdpsim.data.patterns import make_patterns
from pdpsim.data.writing import as_text
from pdpsim.engine import ACTIVATIONS
from pdpsim.spec.parsing import parse_yaml
from pdpsim.spec.schema import UNIT_TYPES
from pdpsim.spec.to_yaml import as_yaml

TOKENS = [
    *" \t\n,;|*#\"'-.:[]{}()%&=0",
    "---",
    "1e308",
    "-1",
    "99999999999999999999",
    "nan",
    "é",
    "²",
    "end",
    "\0",
]
edits = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 8),
        st.sampled_from([t.encode() for t in TOKENS]) | st.binary(max_size=3),
    ),
    min_size=1,
    max_size=4,
)


@pytest.mark.parametrize("name", READERS)
def test_each_sample_is_read(name):
    assert error_in_reading(name, READERS[name][0]) is None


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=100)
@given(edits=edits, noise=st.none() | st.none() | st.binary(max_size=60))
def test_any_bytes_give_a_result_or_a_message_and_are_left_as_they_are(name, edits, noise):
    data = READERS[name][0]
    for share, length, piece in edits:
        start = int(share * len(data))
        data = data[:start] + piece + data[start + length :]
    data = data if noise is None else noise
    error = error_in_reading(name, data)
    assert error is None or error.complaint.strip()
    assert Path(name).read_bytes() == data


finite = st.floats(allow_nan=False, allow_infinity=False)


@given(
    st.lists(
        st.tuples(
            st.text(max_size=6),
            finite,
            finite,
            finite | st.just(np.nan),
            st.booleans(),
            st.integers(1, 2),
        ),
        min_size=1,
        max_size=6,
    )
)
@example([("p", 0.0, 0.0, np.nan, False, 1)] * 2)
def test_patterns_that_are_written_read_back(rows):
    names, a, b, targets, resets, frequencies = zip(*rows, strict=True)
    arrays = (
        np.column_stack([a, b]) + 0.0,
        np.array(targets)[:, None] + 0.0,
        np.array(resets),
        np.array(frequencies, dtype=float),
    )
    patterns = make_patterns(*arrays, given_names=names)
    assert (
        pdpsim.load(
            net(2, 1), patterns=write("a.pat", as_text(patterns).encode())
        ).model.patterns.digest
        == patterns.digest
    )


words = st.text(min_size=1, max_size=8).filter(lambda text: text == text.strip() and text != "<<")


@given(st.dictionaries(words, words | st.lists(words, min_size=1, max_size=3), min_size=1))
def test_any_names_survive_yaml(layers):
    assert parse_yaml(as_yaml({"layers": layers}), "a.yaml", {}) == {"layers": layers}


@st.composite
def specs(draw):
    rule = draw(st.sampled_from(["hebb", "perceptron", "delta", "backprop"]))
    kinds = st.sampled_from(
        [
            k
            for k in UNIT_TYPES
            if ACTIVATIONS[k].has_slope or (rule != "backprop" and not ACTIVATIONS[k].dynamics)
        ]
    )
    layer = st.fixed_dictionaries(
        {"size": st.integers(1, 3), "activation": kinds, "bias": st.booleans()}
    ).filter(lambda layer: layer["activation"] != "softmax" or layer["size"] > 1)
    hidden = draw(st.lists(layer, max_size=2 if rule == "backprop" else 0))
    output, count = draw(layer), draw(st.integers(1, 4))
    cells = st.sampled_from([0, 1, -1, 0.5, 30])
    table = np.reshape(draw(st.lists(cells, min_size=5 * count, max_size=5 * count)), (count, 5))
    choices = {
        "update": ["pattern", "epoch", 2],
        "order": ["sequential", "shuffled", "sampled"],
        "lrate": [0, 0.1, 50],
        "noise": [0.2],
        "weight_decay": [0.1],
        "tmax": [0.8],
        "tolerance": [0.01],
        "precision": ["float32"],
        "seed": [0, 2**60],
    }
    training = draw(
        st.fixed_dictionaries({}, optional={key: st.sampled_from(v) for key, v in choices.items()})
    )
    spec = net(
        2,
        *hidden,
        output["size"],
        output=output,
        patterns=(table[:, :2], table[:, 2 : 2 + output["size"]]),
        rule=rule,
        **training,
    )
    if draw(st.booleans()):
        spec["layers"]["context"] = {"copy": draw(st.sampled_from(list(spec["layers"])))}
    return spec


@settings(max_examples=200)
@given(specs())
def test_any_valid_spec_trains_saves_and_resumes(spec):
    Path("a.npz").unlink(missing_ok=True)  # a run that diverges would not replace the last spec's
    whole, half = pdpsim.train(spec, epochs=4), pdpsim.train(spec, epochs=2, save="a.npz")
    assert_same_bits(pdpsim.load("a.npz"), half)
    assert whole.to_dict()["epochs"] == len(whole.tss)
    if whole.epochs > 2:
        assert_same_bits(pdpsim.train("a.npz"), whole)
