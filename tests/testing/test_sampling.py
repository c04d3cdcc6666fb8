"""`generate sentences`: a trained net says sentences of its own."""

from collections import Counter
from pathlib import Path

import pytest
from helpers import auto, refusal, strict_json

import pdpsim
from pdpsim.data.formats.sentences import as_lines


@pytest.fixture(scope="module")
def run():
    """The last word depends on the first, so only a net that keeps its context can say them."""
    text = ["cats often run"] * 3 + ["dog often runs"]
    spec = auto(6, patterns={"sentences": text}, output={"activation": "softmax"})
    spec["layers"] = {"context": {"copy": "hidden"}} | spec["layers"]
    return pdpsim.train(
        spec, through_time=True, loss="cross-entropy", lrate=0.1, epochs=60, ecrit=0
    )


def said(run, **options):
    return as_lines(pdpsim.generate("sentences", source=run, **options)).splitlines()


def test_each_sentence_comes_as_often_as_the_nets_probabilities_say(run):
    counts = Counter(said(run, count=600))
    for sentence, first_share in (("cats often run", 0.75), ("dog often runs", 0.25)):
        chance = first_share * 2 ** -run.test(inputs=sentence).surprisal.sum()
        assert chance > 0.8 * first_share
        assert abs(counts[f"{sentence} <end>"] - 600 * chance) < 3 * (600 * chance) ** 0.5


def test_the_seed_fixes_them_whatever_their_count(run):
    assert said(run, count=30)[:20] == said(run, count=20) != said(run, count=20, seed=2)


def test_they_are_printed_or_written_as_text_that_a_net_can_be_trained_on(cli, run):
    run.save("r.npz")
    printed = cli("generate sentences --from r.npz --count 7").stdout
    cli("generate sentences --from r.npz --count 7 --out said.txt")
    assert Path("said.txt").read_text() == printed
    content = strict_json(cli("generate sentences --from r.npz --count 7 --format json"))
    assert content["sentences"] == printed.splitlines()
    assert run.test("said.txt").patterns.sequence_count == 7


def test_a_sentence_that_does_not_end_is_cut_off_with_a_warning(run, caplog):
    endless = run.with_weights({"bias-><end>": -100})
    assert len(said(endless, count=1)[0].split()) == 51
    assert "1 sentence reached the limit of 50 words" in caplog.text


def test_only_a_trained_net_of_words_can_say_any(cli):
    assert "--from" in cli("generate sentences", 2).stderr
    assert "untrained" in refusal(pdpsim.generate, "sentences", source="reber")
    assert "does not predict words" in refusal(said, pdpsim.train("or"))
