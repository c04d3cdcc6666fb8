"""A spec's `tests` and `conditions`, `--by`, and the items of one net."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import auto, measurements, refusal, strict_json, table, write
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import pdpsim
from pdpsim.api import run as api_run
from pdpsim.base import limits

WORDS = "cat 1 0 0 1 0\ndog 0 1 0 0 1\nyak 0 0 1 1 0\nemu 1 1 0 0 1\n"
CONDITIONS = "word,size,Kind\ncat,2,pet\nDog,10,pet\nyak,10,Wild\nemu,2,wild\nzog,2,none\n"
SPEC = """
    layers: {input: 3, hidden: 6, output: [left, right]}
    patterns: words.pat
    conditions: kinds.csv
    training: {epochs: 60}
    tests:
      - {name: intact}
      - {name: mild, lesion: "hidden:50%", repeats: 4}
      - {name: new, patterns: new.pat}
"""


@pytest.fixture(autouse=True)
def files():
    write("words.pat", WORDS)
    write("new.pat", "zog 1 0 1 1 0\n")
    write("kinds.csv", CONDITIONS)
    write("a.yaml", SPEC)


def with_test(line):
    return write("b.yaml", f"{SPEC}      - {line}\n")


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        ('lesion: "hidden:50%", repeats: 4', {"lesion": "hidden:50%", "repeats": 4}),
        ("lesion: [h1-h3, h5]", {"lesion": "h1,h2,h3,h5"}),
        ("noise: 0.3, flip: 0.1", {"noise": 0.3, "flip": 0.1}),
        ("blank: i2-3", {"blank": "i2,i3"}),
        ("patterns: new.pat", {"patterns": "new.pat"}),
        ("set: {hidden.temperature: 3}", {"hidden.temperature": 3}),
        ("set: {connections.input->hidden.weights: 1}", {"connections.0.weights": 1}),
        ("cycles: 9, reaches: 0.55", {"cycles": 9, "reaches": 0.55}),
        ("dt: 0.5, order: together", {"dt": 0.5, "unit_order": "together"}),
    ],
)
def test_a_listed_test_is_the_one_that_options_give(line, arguments):
    run = pdpsim.train(with_test(f"{{name: own, {line}}}"))
    assert run.tests()["own"].to_dict() == run.test(**arguments).to_dict()
    assert run.tests()["own"].tss != run.test().tss


def test_settling_keys_put_a_plain_net_in_cascade():
    run = pdpsim.train(with_test("{name: slow, cycles: 9}"))
    last = [course.activations["output"][-1] for course in run.settle(cycles=9).patterns]
    assert_array_equal(run.tests("slow")["slow"].outputs, last)


def test_the_command_runs_them_all_unless_an_option_chooses(cli):
    run = pdpsim.train("a.yaml", save="r.npz")
    content = strict_json(cli("test r.npz --format json"))
    assert content == run.tests().to_dict()
    assert [row["name"] for row in content["tests"]] == ["intact", "mild", "new"]
    assert content["tests"][1]["tss"] == run.test(lesion="hidden:50%", repeats=4).tss
    assert {"percent_correct", "tss", "mean_rt"} <= content["tests"][0].keys()
    frame = pd.read_csv(io.StringIO(cli("test r.npz --format csv").stdout))
    assert_frame_equal(frame, run.tests().to_frame())
    for option in ("--only cat", "--noise 0.1", "--patterns new.pat", "--all", "--test MILD"):
        assert "patterns" in strict_json(cli(f"test r.npz {option} --format json"))
    assert len(strict_json(cli("test r.npz --repeats 9 --format json"))["tests"][1]["repeats"]) == 9


def test_a_saved_run_and_an_exported_spec_need_none_of_the_files():
    run = pdpsim.train("a.yaml", save="r.npz")
    write("r.yaml", run.to_spec())
    for name in ("words.pat", "new.pat", "kinds.csv"):
        Path(name).unlink()
    for source in ("r.npz", "r.yaml"):
        assert_frame_equal(pdpsim.load(source).tests().items(), run.tests().items())
    assert_frame_equal(pdpsim.train("r.npz", restart=True).tests().items(), run.tests().items())
    more = pdpsim.load("r.npz", set={"tests.mild.repeats": 6}).tests().items()
    assert more.test.value_counts().to_dict() == {"mild": 24, "intact": 4, "new": 1}
    assert pdpsim.load("r.npz", set={"tests": "none"}).tests().names == ["training"]


def test_groups_are_by_two_conditions_in_any_letter_case(cli):
    run = pdpsim.train("a.yaml", save="r.npz")
    groups = run.test().by("kind", "size")
    assert {key: part.names for key, part in groups.items()} == {
        ("pet", "2"): ["cat"],
        ("pet", "10"): ["dog"],
        ("Wild", "2"): ["emu"],
        ("Wild", "10"): ["yak"],
    }
    content = strict_json(cli("test r.npz --by kind,size --format json"))
    assert content["by"] == ["Kind", "size"]
    intact, _, new = content["tests"]
    assert [group["value"] for group in intact["groups"]] == list(map(list, groups))
    assert [group["tss"] for group in intact["groups"]] == [part.tss for part in groups.values()]
    assert [group["value"] for group in new["groups"]] == [["none", "2"]]
    settled = strict_json(cli("settle r.npz --by size --format json"))
    assert [(group["value"], group["count"]) for group in settled["groups"]] == [
        ("2", 2),
        ("10", 2),
    ]


def test_analyses_average_each_group_and_plots_colour_it(cli):
    run = pdpsim.train("a.yaml", save="r.npz")
    hidden = run.test().activations["hidden"]
    found = strict_json(cli("analyze similarity r.npz --by kind --measure distance --format json"))
    assert found["names"] == ["pet", "Wild"]
    distance = np.linalg.norm(hidden[:2].mean(axis=0) - hidden[2:].mean(axis=0))
    assert found["matrix"][0][1] == pytest.approx(distance)
    for kind in ("pca", "hidden"):
        points = pdpsim.plot(kind, run, by="kind").axes[0].collections
        assert {each.get_label(): len(each.get_offsets()) for each in points} == {
            "pet": 2,
            "Wild": 2,
        }
    assert [axes.get_title()[:13] for axes in pdpsim.plot("fit", run, by="kind").axes] == [
        "training, pet",
        "training, Wil",
    ]


def test_words_are_grouped_by_their_conditions():
    spec = auto(3, patterns={"sentences": ["cat runs", "dog runs", "cat sits"]}, epochs=3)
    spec["conditions"] = {"word": ["cat", "dog", "runs", "sits"], "class": list("nnvv")}
    run = pdpsim.train(spec)
    assert run.test().by("class")["n"].names == ["cat", "dog", "cat"]
    means = run.representations(by="class")
    assert_allclose(means.activations[1], run.test().activations["hidden"][1::2].mean(axis=0))
    assert run.tests().items()["class"].tolist() == list("nvnvnv")


@pytest.mark.parametrize(
    "given",
    [
        "The words\n\nword;size;Kind\ncat;2,0;pet\nDog;10;pet\n\nyak;10;Wild\nemu;2;wild\n",
        '"","word","size","Kind"\n"1","cat",2,"pet"\n"2","dog",10,"pet"\n'
        '"3","yak",10,"Wild"\n"4","emu",2,"wild"\n',
        "word\tsize\tKind\r\n cat \t2\tpet\r\ndog\t10\tPET\r\nyak\t10\tWild\r\nemu\t2\twild\r\n",
        CONDITIONS + "cat,2,pet\n",
        pd.read_csv(io.StringIO(CONDITIONS), keep_default_na=False),
        {
            "w": ["cat", "dog", "yak", "emu"],
            "size": [2, 10, 10, 2],
            "Kind": ["pet"] * 2 + ["Wild"] * 2,
        },
    ],
)
def test_conditions_may_be_given_as_people_have_them(given):
    clean = pdpsim.load("a.yaml").test().items()
    if isinstance(given, str):
        given = write("other.csv", given.encode())
    assert_frame_equal(pdpsim.load("a.yaml", set={"conditions": given}).test().items(), clean)


@pytest.fixture
def no_training(monkeypatch):
    def refuse(*arguments):
        raise AssertionError("training began")

    monkeypatch.setattr(api_run, "train_and_save", refuse)
    monkeypatch.setattr("pdpsim.sweeps.workers.run_task", refuse)


@pytest.mark.usefixtures("no_training")
@pytest.mark.parametrize("command", ["train", "test --train", "sweep"])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{name: x, lesion: "hiden:5%"}', "b.yaml:9: in the test 'x', unknown layer or connection"),
        ("{lesion: h9}", "b.yaml:9: in the test '4', unknown unit 'h9'"),
        ("{lesion: h3-h1}", "'h3-h1' is not a range of units"),
        ("{blank: h1}", "only inputs can be left blank"),
        ("{patterns: AB}", "unknown file or set 'AB'"),
        ("{patterns: lost.pat}", "b.yaml:9: there is no pattern file 'lost.pat'"),
        ("{patterns: held-out}", "there are no held-out patterns"),
        ('{patterns: "ox 1 1 1 0 1\\n"}', "kinds.csv: there is no row for 1 pattern of"),
        ("{name: mild}", "the test 'mild' needs a name of its own"),
        ("{lesions: h1}", "b.yaml:9: unknown key 'lesions'. Did you mean 'lesion'?"),
        ("{repeats: 0}", "b.yaml:9: repeats must be a whole number"),
        ("{set: {lrate: 1}}", "b.yaml:9: a test cannot `set` lrate"),
        ("{set: {hidden.size: 2}}", "cannot change"),
        ("{set: {hiden.bias: 2}}", "unknown layer 'hiden'"),
    ],
)
def test_a_faulty_test_is_one_error_before_any_training(cli, command, line, message):
    assert message in " ".join(cli(f"{command} {with_test(line)}", 2).stderr.split())


@pytest.mark.usefixtures("no_training")
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("test --train --by kin", "--by: unknown column 'kin'. Did you mean 'Kind'?"),
        ("sweep --by kind,sise", "unknown column 'sise'"),
        ("settle --train --by sise", "unknown column 'sise'"),
        ("analyze pca --train --by sise", "unknown column 'sise'"),
        ("plot pca --train --by sise", "unknown column 'sise'"),
        ("test --train --only cow", "unknown pattern 'cow'"),
        ('settle --train --only "z*"', "no pattern matches 'z*'"),
        ("test --train --lesion h7", "unknown unit 'h7'"),
        ("test --train --test mold", "unknown test 'mold'"),
        ("test --train --items kinds.csv", "one of the command's inputs"),
        ("sweep --items new.pat", "one of the command's inputs"),
        ("sweep --vary hidden.size=6,2 --set tests.mild.lesion=h5", "unknown unit 'h5'"),
        ("sweep --seeds 5000000 --items i.csv", "too many rows of items: 105,000,000"),
    ],
)
def test_a_wrong_name_is_one_error_before_any_training(cli, command, message):
    assert message in " ".join(cli(f"{command} a.yaml", 2).stderr.split())
    assert not Path("i.csv").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CONDITIONS + "cat,3,pet\n", "kinds.csv:7: 'cat' has other conditions in an earlier row"),
        ("word,size,size\ncat,1,2\n", "two columns are headed 'size'"),
        ("word\ncat\ndog\n", "conditions need a header"),
    ],
)
def test_a_faulty_table_of_conditions_is_one_error(text, message):
    write("kinds.csv", text)
    assert message in refusal(pdpsim.load, "a.yaml")


def test_only_the_patterns_that_are_tested_need_conditions():
    write("kinds.csv", "word,size\nzog,2\n")
    assert "no row for 4 patterns of words.pat: 'cat'" in refusal(pdpsim.train, "a.yaml")
    run = pdpsim.train("a.yaml", set={"tests": [{"patterns": "new.pat"}]})
    assert run.tests().items()["size"].tolist() == [2]
    assert run.test(inputs="1 1 1").items()["size"].isna().all()


def test_a_wildcard_chooses_every_name_that_it_matches():
    run = pdpsim.load("a.yaml")
    assert run.test(only=["emu", "?A*", "*u"]).names == ["emu", "cat", "yak"]
    assert [course.name for course in run.settle(only="*a*").patterns] == ["cat", "yak"]
    odd = pdpsim.load("a.yaml", patterns="a* 1 0 0 1 0\nab 0 1 0 0 1\n[b] 0 1 1 0 1\n")
    assert (odd.test(only="a*").names, odd.test(only="[b*").names) == (["a*"], ["[b]"])


def test_a_name_with_a_dash_is_no_range():
    spec = {"layers": {"input": ["a", "b", "c", "a-c"], "output": 1}, "patterns": "1 1 1 1 1\n"}
    run = pdpsim.load(spec)
    assert run.test(blank="a-c").inputs.tolist() == [[1, 1, 1, 0]]
    assert run.test(blank="b-a-c").inputs.tolist() == [[1, 0, 0, 0]]
    assert run.test(blank="a-b:50%").inputs.sum() == 3


def test_items_have_each_repeats_own_scores(cli):
    run = pdpsim.train("a.yaml", save="r.npz", seed=3)
    cli("test r.npz --items items.csv")
    items = pd.read_csv("items.csv", keep_default_na=False, na_values=[""])
    assert list(items) == [
        *("seed", "test", "repeat", "pattern", "size", "Kind"),
        *("expected", "response", "correct", "pss", "cross_entropy", "rt"),
    ]
    assert_frame_equal(items, run.tests().items(), check_dtype=False)
    assert (items.seed == 3).all() and items.correct.dtype == int
    third = items[(items.test == "mild") & (items.repeat == 3)]
    alone = run.tests()["mild"].repeat(3)
    assert third.pattern.tolist() == alone.names and third.response.tolist() == alone.responses
    assert_allclose(third.pss, ((alone.outputs - alone.targets) ** 2).sum(axis=1))
    assert 100 * items[items.test == "mild"].correct.mean() == run.tests()["mild"].percent_correct


def test_with_no_tests_each_set_has_items_and_ignored_columns_are_conditions(cli):
    spec = auto(2, columns={"ignore": ["site", "eggs"]}, patterns=measurements(count=30), epochs=2)
    pdpsim.train(spec, holdout=0.3, save="r.npz")
    cli("test r.npz --items items.csv")
    items = pd.read_csv("items.csv")
    assert items.test.value_counts().to_dict() == {"training": 21, "held-out": 9}
    birds = pd.read_csv("birds.csv").iloc[items.pattern.str[1:].astype(int) - 1]
    assert_array_equal(items[["site", "eggs", "expected"]], birds[["site", "eggs", "kind"]])
    cli("test r.npz --held-out --noise 0.1 --repeats 2 --items items.csv")
    assert pd.read_csv("items.csv").test.value_counts().to_dict() == {"held-out": 18}

    sets = {"A": measurements("a.csv", 3), "B": measurements("b.csv", 6)}
    run = pdpsim.train(spec, test_patterns=sets, save="r.npz")
    assert run.tests().names == ["training", "A", "B"]
    assert run.test(held_out=True).items().test.tolist() == list("AAABBBBBB")


def test_names_stay_text_in_items(cli):
    names = ["=1+1", 'a,"b"', "NA", "007", "-x"]
    patterns = {"inputs": np.eye(5), "targets": np.eye(5), "names": names}
    spec = {"layers": {"input": 5, "output": {"size": 5, "response": "nearest"}}}
    spec["conditions"] = {"name": names, "rt": ["@a", "b", "c", "d", "e"]}
    spec |= {"patterns": patterns, "tests": [{"name": "+t"}]}
    run = pdpsim.train(spec, save="r.npz")
    cli("test r.npz --items items.csv")
    rows = list(csv.DictReader(Path("items.csv").read_text().splitlines()))
    guarded = ["'=1+1", 'a,"b"', "NA", "007", "'-x"]
    assert [row["pattern"] for row in rows] == [row["response"] for row in rows] == guarded
    assert (rows[0]["test"], rows[0]["condition.rt"], rows[0]["rt"]) == ("'+t", "'@a", "")
    assert run.tests().items().expected.tolist() == names


def test_items_replace_only_those_of_one_run(cli, monkeypatch):
    pdpsim.train("a.yaml", save="r.npz")
    cli("test r.npz --items items.csv")
    cli("settle r.npz --reaches 0.55 --only cat --items items.csv")
    assert pd.read_csv("items.csv")[["test", "pattern"]].values.tolist() == [["training", "cat"]]
    pdpsim.sweep("a.yaml", seeds=2, items="sweep.csv")
    for name in (table("a,b / 1,2"), "sweep.csv"):
        assert "is not the items of one run" in cli(f"test r.npz --items {name}", 2).stderr
    monkeypatch.setattr(limits, "ITEM_ROWS", 20)
    assert "too many rows of items: 21" in cli("test r.npz --items items.csv", 2).stderr
    assert len(pd.read_csv("items.csv")) == 1


def test_the_items_of_amounts_have_numbers_in_the_files_units():
    spec = auto(2, columns={"targets": "eggs"}, patterns=measurements(count=30), epochs=2)
    tested = pdpsim.train(spec).test()
    assert_array_equal(tested.items().response, tested.outputs[:, 0])
    assert_array_equal(tested.items().expected, pd.read_csv("birds.csv").eggs)


def test_results_can_be_listed_and_new_patterns_are_named_by_their_file():
    run = pdpsim.train("a.yaml")
    assert list(run.tests()) == ["intact", "mild", "new"] and "new" in run.tests()
    assert run.settle("new.pat").items().test.tolist() == ["new.pat"]
    assert run.test(flip="10%").tss == run.test(flip=0.1).tss


def test_patterns_with_no_target_count_in_no_mean_pss(cli):
    write("words.pat", WORDS.replace("0 1 0 0 1", "0 1 0 * *").replace("0 1 1 0", "0 1 * *"))
    write("kinds.csv", CONDITIONS.replace("size", "count"))
    run = pdpsim.train("a.yaml", save="r.npz")
    assert run.test().mean_pss == run.test().tss / 2
    assert run.test().by("count")["10"].mean_pss is None
    few, many = pdpsim.sweep("a.yaml", seeds=1, by="count").runs[0]["tests"][0]["groups"]
    assert (few["mean_pss"], many["mean_pss"]) == (pytest.approx(run.test().tss / 2), None)
    assert cli("test r.npz --by count --format csv").stdout.startswith(
        "test,condition.count,count,"
    )


@pytest.mark.usefixtures("no_training")
@pytest.mark.parametrize(
    "command",
    [
        "test --repeats 9000000",
        "test --train --set tests.mild.repeats=9000000",
        "test --test mild --repeats 9000000",
        "test --train --noise 1 --repeats 9000000",
        "settle --train --noise 1 --repeats 9000000",
        "settle --noise 1 --repeats 9000000",
    ],
)
def test_too_many_items_are_refused_before_any_are_made(cli, command, monkeypatch):
    monkeypatch.setattr(limits, "ITEM_ROWS", 30_000_000)
    assert "too many rows of items: 36,000,0" in cli(f"{command} a.yaml --items i.csv", 2).stderr


@pytest.mark.parametrize("row", ["zog,,", "zog"])
def test_a_nonword_may_have_a_row_with_no_conditions(row):
    write("kinds.csv", CONDITIONS.replace("zog,2,none", row))
    run = pdpsim.train("a.yaml", set={"tests": [{"patterns": "new.pat"}]})
    assert run.tests().items()["size"].isna().tolist() == [True]
