"""Sentences: reading them, and what a test says of their words."""

import numpy as np
import pytest
from helpers import refusal, strict_json, write

import pdpsim
from pdpsim.data.formats.sentences import as_lines

SPEC = """
layers:
  input: auto
  context: {copy: hidden}
  hidden: 5
  output: {size: auto, activation: softmax}
patterns: {sentences: a.txt}
training: {loss: cross-entropy, epochs: 300, lrate: 0.1, momentum: 0}
"""
CLEAN = "the dog barks\nthe cat purrs\n"


def load(text, **settings):
    write("a.txt", text)
    return pdpsim.load(write("a.yaml", SPEC), **settings)


def test_each_word_is_one_unit_and_its_target_is_the_next():
    model = load(CLEAN).model
    assert model.unit_names["output"] == ["barks", "cat", "dog", "purrs", "the", "<end>"]
    assert np.asarray(model.patterns.inputs).argmax(axis=1).tolist() == [4, 2, 0, 4, 1, 3]
    assert np.asarray(model.patterns.targets).argmax(axis=1).tolist() == [2, 0, 5, 1, 3, 5]
    assert model.patterns.resets.tolist() == [True, False, False] * 2


@pytest.mark.parametrize(
    "text",
    [
        b"The dog barks.\r\n\r\nthe  cat\tpurrs !\r\n",
        "\ufeff# Two sentences\nthe dog barks <end>\n“the cat, purrs”".encode(),
        "the dog—barks。\nthe...cat purrs".encode(),
        CLEAN.encode("utf-16"),
    ],
)
def test_text_as_people_type_it(text):
    assert load(text).test().tss == load(CLEAN).test().tss


def test_surprisal_is_in_bits_of_the_word_that_came():
    run = load(CLEAN).train()
    tested = run.test(inputs=["the cat purrs"])
    assert tested.next_words == ["cat", "purrs", "<end>"]
    np.testing.assert_allclose(tested.surprisal, -np.log2(tested.outputs[[0, 1, 2], [1, 3, 5]]))
    np.testing.assert_allclose(tested.surprisal, [1, 0, 0], atol=0.15)
    assert {word for word, _ in tested.likeliest[0][:2]} == {"cat", "dog"}


def test_words_give_what_rows_of_ones_and_zeros_give():
    run = load(CLEAN, epochs=5)
    given = run.model.patterns
    rows = {"inputs": np.asarray(given.inputs), "targets": np.asarray(given.targets)}
    dense = pdpsim.train("a.yaml", patterns=rows | {"resets": given.resets}, epochs=5)
    np.testing.assert_array_equal(run.train().progress.weights, dense.progress.weights)
    np.testing.assert_allclose(run.train().test().pss, dense.test().pss)


def test_held_out_text_and_probes_use_the_same_words():
    write("b.txt", "the cat barks\nthe cow purrs\n")
    held_out = load(CLEAN, test_patterns={"sentences": "b.txt"}).model.held_out
    assert held_out.names == ["the", "cat", "barks", "the", "purrs"]
    assert held_out.notes == ("passed over 1 word that the net lacks, from line 2: 'cow'",)
    assert "'cow'" in refusal(load(CLEAN).test, inputs=["the cow"])
    write("b.txt", "cat barks\n")
    assert load(CLEAN, test_patterns="b.txt").test(held_out=True).next_words == ["barks", "<end>"]


def test_a_saved_run_grows_with_the_words_and_not_with_the_vocabulary():
    words = np.random.default_rng(1).integers(1000, size=(2000, 10))
    run = load("".join(" ".join(f"w{k}" for k in row) + "\n" for row in words))
    run.save(path := write("a.npz", "").with_name("b.npz"))
    assert path.stat().st_size < 1_500_000  # a byte for each word in each row would be 40 MB
    assert pdpsim.load(path).model.patterns.names == run.model.patterns.names


def test_commands_speak_of_words(cli):
    load(CLEAN).train(save="a.npz")
    assert "surprisal" in cli("test a.npz").output
    found = strict_json(cli("test a.npz --format json"))
    assert found["perplexity"] == pytest.approx(2 ** found["surprisal"])
    assert len(pdpsim.load("a.npz").representations(average=True).names) == 5


def test_prose_that_is_not_a_sentence_to_a_line_is_warned_of(cli):
    load("Dr. Dog barks\nThe dog barks. The cat purrs.\n")
    assert "a.txt:2: a line is one sentence" in cli("describe a.yaml").output


def test_a_full_stop_inside_a_word_does_not_lose_its_average():
    tested = load("dogs e.g bark\ncats e.g purr\ne is short\n").test()
    averaged = tested.averaged()
    assert "e.g" in averaged.names
    assert [row["name"] for row in averaged.to_dict()["patterns"]] == averaged.names
    some, behind = averaged.only(["e.g", "is"]), np.isin(tested.names, ["e.g", "is"])
    assert some.names == ["e.g", "is"]
    assert some.tss == pytest.approx(tested.pss[behind].sum())
    assert some.totals()["surprisal"] == pytest.approx(tested.surprisal[behind].mean())
    assert some.only(["is"]).tss == pytest.approx(tested.only(["is"]).tss)


PROSE = "The dog\nbarks. “The cat purrs!” Dr. Dog\n# a comment\nbarks ?\n\nA title\n\nthe cat"
PROSE_LINES = (
    "the dog barks <end>\nthe cat purrs <end>\nDr dog barks <end>\nA title <end>\nthe cat <end>\n"
)
STOPS = {"sentences": "a.txt", "split": "stops"}
LATER = "the cat\nbarks. the dog purrs."
LATER_LINES = "the cat barks <end>\nthe dog purrs <end>\n"


@pytest.mark.parametrize("text", [PROSE, "The dog\nbarks.\n", "the dog barks. the cat purrs.\n"])
def test_the_warning_of_prose_names_a_key_that_ends_it(text, cli):
    load(text)
    assert "`{sentences: FILE, split: stops}`" in " ".join(cli("describe a.yaml").stderr.split())
    for split in ("stops", "lines"):
        write("b.yaml", SPEC.replace("a.txt", f"a.txt, split: {split}"))
        assert cli("describe b.yaml").stderr == ""


def test_prose_is_split_at_its_stops():
    assert as_lines(load(PROSE, patterns=STOPS).model.patterns) == PROSE_LINES
    assert "Did you mean 'stops'" in refusal(load, PROSE, patterns=STOPS | {"split": "stop"})


def test_later_text_is_split_as_the_training_text_was():
    write("b.txt", LATER)
    run = load(PROSE, patterns=STOPS, test_patterns="b.txt", epochs=1).train()
    run.save("a.npz")
    for again in (run, pdpsim.load("a.npz"), pdpsim.load(write("e.yaml", run.to_spec()))):
        assert as_lines(again.model.patterns) == PROSE_LINES
        assert as_lines(again.model.held_out) == LATER_LINES
        assert as_lines(again.test("b.txt").patterns) == LATER_LINES
        typed = again.test(inputs=["the cat barks", "the dog purrs"])
        assert as_lines(typed.patterns) == LATER_LINES
    assert run.test({"sentences": ["the cat", "barks"]}).patterns.sequence_count == 2
    by_lines = run.test({"sentences": "b.txt", "split": "lines"}).patterns
    assert as_lines(by_lines) == "the cat <end>\nbarks the dog purrs <end>\n"


@pytest.mark.parametrize("later", ["b.txt", {"sentences": "b.txt"}])
def test_an_option_and_a_phase_keep_the_split(later):
    write("b.txt", "the owl\nhoots . the dog purrs.")
    load(PROSE)
    write("a.yaml", SPEC.replace("a.txt", "a.txt, split: stops"))
    wanted = "the owl hoots <end>\nthe dog purrs <end>\n"
    assert as_lines(pdpsim.load("a.yaml", patterns="b.txt").model.patterns) == wanted
    run = pdpsim.train("a.yaml", phases=[{"epochs": 1}, {"epochs": 1, "patterns": later}])
    assert as_lines(run.model.patterns) == wanted
    assert "." not in run.model.unit_names["input"]


def test_new_words_are_counted_even_in_a_saved_run(cli):
    write("b.txt", "the cow barks\nmoo moo\n")
    load(CLEAN, test_patterns="b.txt", epochs=1).train(save="a.npz")
    said = " ".join(cli("train a.npz --epochs 1").output.split())
    assert "passed over 3 words that the net lacks, from line 1: 'cow' and 'moo'" in said
    assert "unknown word 'moo'" in refusal(load(CLEAN).test, write("c.txt", "moo\n"))
