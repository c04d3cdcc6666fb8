import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, expected_of, refusal, strict_json, table, write

import pdpsim
from pdpsim.base import bundled

SHOWN = {"#": "mask", "_": "blank"}
MASK = "mask mask mask mask"


def typed(display):
    return " ".join(SHOWN.get(character, character) for character in display)


def assert_settles_as_in_1988(run, folder):
    trials = json.loads((folder / "displays.json").read_text())
    for trial, expected in zip(trials, expected_of(folder)["trials"], strict=True):
        first, *later = trial["displays"]
        (course,) = run.settle(
            inputs=typed(first["show"]),
            then={first["cycles"] + 1: typed(later[0]["show"])} if later else {},
            cycles=sum(each["cycles"] for each in trial["displays"]),
            choice=expected["choice"],
        ).patterns
        for layer, acts in expected["activations"].items():
            np.testing.assert_allclose(course.activations[layer], acts, atol=2e-5, rtol=0)
        np.testing.assert_allclose(course.forced_choice, expected["forced_choice"], atol=2e-5)
        units = [unit for layer in course.probabilities for unit in run.model.unit_names[layer]]
        found = np.hstack(list(course.probabilities.values()))
        for by_unit, wanted in zip(found, expected["probabilities"], strict=True):
            chosen = [by_unit[units.index(unit)] for unit in wanted]
            np.testing.assert_allclose(chosen, list(wanted.values()), atol=2e-5, rtol=0)


@pytest.mark.parametrize("tier", ["interpreted", "compiled", "tailored"])
@pytest.mark.parametrize("case", ["gang", "masked"])
def test_a_generated_net_settles_as_ia_did(case, tier, engine):
    engine(tier)
    folder = REFERENCE / "words" / case
    words = pd.read_csv(folder / "words.csv")
    run = pdpsim.load(pdpsim.generate("words", word_list=words))
    if case == "gang":  # which was run with an fgain of 0.12, in place of 0.05
        run = run.changed(set={"words.rest": 0.12 * words["level"].to_numpy()})
    assert_settles_as_in_1988(run, folder)


def test_the_example_is_what_its_list_generates(cli):
    generated = cli(f"generate words --list '{bundled.PATTERNS / 'word-list.csv'}'").stdout
    example = bundled.networks()["words"].read_text()
    assert example.partition("\nlayers:")[2] == generated.partition("\nlayers:")[2]


def test_a_word_settles_a_letter_that_could_be_k_or_r(cli):
    result = cli("settle words --input 'W O R KR' --choice k4,r4 --format json")
    (course,) = strict_json(result)["patterns"]
    assert course["response"] == "w1 | o2 | r3 | k4 | work"
    assert course["forced_choice"][-1] > 0.9
    (course,) = pdpsim.load("words").settle(inputs="Y E A KR", choice="r4,k4").patterns
    assert course.forced_choice[-1] > 0.9


def test_a_letter_is_seen_best_in_a_word_and_next_best_in_a_pseudoword():
    run = pdpsim.load("words")

    def mean_score(displays):
        scores = []
        for display, choice in zip(displays.split(), ["e2,o2", "m1,g1", "d4,k4"], strict=True):
            result = run.settle(inputs=typed(display), then={16: MASK}, choice=choice)
            scores.append(result.patterns[0].forced_choice.max())
        return np.mean(scores)

    word, pseudoword, alone = map(
        mean_score, ["READ MATE WORD", "REAT MAVE LOND", "_E__ M___ ___D"]
    )
    assert word > pseudoword > alone


def rests(text, **options):
    spec = pdpsim.generate("words", word_list=table(text), **options)
    layer = pdpsim.load(spec).model.spec.layers["words"]
    return dict(zip(layer.units, layer.rest.tolist(), strict=True))


def test_the_log_of_a_frequency_gives_the_level():
    found = rests("Word;Frequency / NONE;1000 / null;10 / true;60 / True;40 / rare;0")
    assert found == pytest.approx({"none": 0, "null": -0.0465, "true": -0.02325, "rare": -0.0465})


def test_a_frequency_may_have_its_thousands_set_off():
    found = rests('word,count / that,"1,000,000" / work,"1,000" / fork,1')
    assert found == pytest.approx({"that": 0, "work": -0.02325, "fork": -0.0465})


def test_words_may_have_any_one_length(caplog):
    caplog.set_level("INFO")
    assert list(rests("word / cat / dog")) == ["cat", "dog"]
    mixed = "word,level / cat,0 / it's,0 / cats,0 / dog,0 / dogs,-1"
    assert rests(mixed) == {"cats": 0, "dogs": -0.05}
    assert "'cat', \"it's\" and 'dog'" in caplog.text
    assert list(rests(mixed, size=3)) == ["cat", "dog"]


def test_a_word_list_may_be_a_data_frame():
    frame = pd.DataFrame({"word": ["work", "word"], "level": [0, -0.5]})
    run = pdpsim.load(pdpsim.generate("words", word_list=frame))
    assert run.settle(inputs="word").patterns[0].response.endswith("| word")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("work,0 / word,-1", "needs a header"),
        ("word,level / work,0 / fork,often", "must be a number, not 'often'"),
        ("word,level / work,0 / fork,120", "head the column `frequency`"),
        ("word,frequency / work,0 / fork,-0.5", "head the column `level`"),
        ("word,level / work,0 / Work,-0.5", "another level in an earlier row"),
        ('word,frequency / work,"1,200" / fork,12', "1,200 in column 2 is ambiguous"),
        ("word,level / work,0", "two words or more"),
        ("word,level / a,0 / an,0", "no word has 4 letters"),
    ],
)
def test_a_faulty_word_list_is_refused(text, message):
    assert message in refusal(rests, text)


def test_too_long_a_list_is_refused():
    letters = "abcdefg"
    many = [a + b + c + d for a in letters for b in letters for c in letters for d in letters]
    assert "keep only the commonest" in refusal(rests, " / ".join(["word", *many]))


def ia_project(parameters):
    rows = (REFERENCE / "words" / "gang" / "words.csv").read_text().split()[1:]
    write("ia/WORD.LIS", "".join(row.replace(",", "\t") + "\t\r\n" for row in rows).encode())
    write("ia/IA.PAR", parameters)
    return write("ia/IA.STR", "set dlevel 2\nset slevel 3\ndo ia.par 1\n")


def test_the_script_of_ia_is_imported(caplog):
    script = ia_project("set param fgain .12\nset param thresh w->w 0\n")
    run = pdpsim.load(pdpsim.import_project(script))
    assert_settles_as_in_1988(run, REFERENCE / "words" / "gang")
    assert not caplog.text


def test_the_parameters_of_ia_are_imported_or_noted(caplog):
    script = ia_project("""
        set param alpha w->l .2
        se pa gam w->l .01
        set param gamma l->l .1
        set param min word -.3
        set param rest word -.2
        set param beta letter .05
        set param oscale letter 8
        set param thresh w->w .075
        set param alpha l->l .1
        set ncycles 25
        trial 1 work end
    """)
    run = pdpsim.load(pdpsim.import_project(script))
    words, letters = run.model.spec.layers["words"], run.model.spec.layers["letters2"]
    assert (words.range, words.rest[0]) == ((-0.3, 1), pytest.approx(-0.2 - 0.05 * 0.2))
    assert (letters.leak, letters.response.scale, run.model.spec.settling.cycles) == (0.05, 8, 25)
    assert run.weights["words->letters1"][:2, 0].tolist() == [-0.01, 0.2]  # a and b, from bill
    assert run.weights["letters3->letters3"][0, :2].tolist() == [0, -0.1]
    assert "`thresh w->w` has no equivalent" in caplog.text
    assert "`alpha l->l` has no equivalent" in caplog.text
    assert "'trial 1 work end' is not imported" in caplog.text


def test_a_script_of_ia_that_calls_itself_is_refused():
    script = Path(ia_project(""))
    script.write_text(f"{script.read_text()}\ndo {script.name} 1\n")
    assert "without end" in refusal(pdpsim.import_project, script)


def test_the_script_of_ia_needs_its_word_list():
    script = ia_project("")
    Path("ia/WORD.LIS").unlink()
    assert "WORD.LIS, which is missing" in refusal(pdpsim.import_project, script)


def test_a_silenced_unit_is_never_the_response(cli):
    assert (
        "Response w1 | o2 | r3 | k4 | (none)"
        in cli("settle words --input WORK --lesion words").stdout
    )
    # Every other word is driven below the 0 that a silenced one shows.
    assert pdpsim.load("words").test(inputs="XXXX", lesion="work").responses[0][-4:] != "work"


def test_the_running_mean_of_a_silenced_unit_does_not_start_from_rest():
    response = {"rule": "most-active", "rate": 0.1, "reaches": 0.5, "scale": 10}
    output = {"units": ["on", "off"], "rest": [0.9, 0.1], "response": response}
    spec = {
        "layers": {"input": 1, "output": output},
        "patterns": "1 1 0\n",
        "settling": {"cycles": 5},
    }
    run = pdpsim.load(spec)
    assert run.test().percent_correct == 100
    assert run.test(lesion="output").percent_correct == 0
    assert run.settle(lesion="on").patterns[0].probabilities["output"][-1].tolist() == [0, 1]
