"""What is worked out for a run of an old format, from the little that such a run kept."""

import pytest

from pdpsim.storage.format_1 import fields_of, options_in
from pdpsim.storage.format_2 import from_format_2


@pytest.mark.parametrize(
    ("names", "note", "expected"),
    [
        (["sick"], "yes is 1, no is 0", [(3, "", True, ("no", "yes"), True)]),
        (["2", "7"], "one unit per class", [(3, "", False, ("2", "7"), False)]),
        (
            ["y", "z"],
            "nothing of classes",
            [(3, "y", False, (), False), (4, "z", False, (), False)],
        ),
    ],
)
def test_format_1_gives_its_classes_by_its_notes(names, note, expected):
    facts = {"input_names": ["a", "b"], "target_names": names, "notes": ["it has headings", note]}
    first, second, *targets = fields_of(facts)
    assert [(each.place, each.heading) for each in (first, second)] == [(1, "a"), (2, "b")]
    assert [(t.place, t.heading, t.words, t.classes, t.shared) for t in targets] == expected


def test_format_1_gives_its_options_by_the_words_of_its_commands():
    words = ["--lrate", "0.5", "--set", "layers.hidden.size=3", "--lrate", "0.1"]
    assert options_in(words) == {"lrate": "0.1", "layers.hidden.size": "3"}


def converted(phases_run, **facts):
    """Convert a run of 9 epochs. Each phase that it has run is a status and a last epoch."""
    records = [["name", 1, status, until, None, "", []] for status, until in phases_run]
    facts = {"spec": {"training": {"lrate": 1}}, "earlier_sets": [], "phases": records} | facts
    return from_format_2(facts, {"history": [0] * 9})


def test_format_2_has_no_model_for_the_epochs_before_its_last_change():
    assert converted([])["stretches"] == [(9, 0)]
    assert converted([], earlier_sets=[[2, 4, 0], [6, 3, 0]])["stretches"] == [(6, None), (9, 0)]
    assert converted([("limit", 4), ("limit", 9)])["stretches"] == [(4, None), (9, 0)]


@pytest.mark.parametrize(("status", "last_change"), [("interrupted", 4), ("limit", 9)])
def test_format_2_goes_on_with_the_phases_to_come(status, last_change):
    later = {"spec": {"training": {"lrate": 1, "noise": 2}}, "phase": ["c", ["h1"]], "patterns": {}}
    facts = converted([("limit", 4), (status, 9)], phase=["b", []], later_phases=[later])
    assert facts["curriculum"] == {
        "phases": [("b", 0, [], []), ("c", 1, ["h1"], ["noise"])],
        "finished": 0,
        "is_under_way": status == "interrupted",
        "epochs_done": 0,
        "has_past_phases": False,
    }
    assert facts["other_models"][0]["patterns"] == {"prefix": "phase1_"}
    assert facts["stretches"] == [(last_change, None), (9, 0)]
