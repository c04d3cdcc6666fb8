import json
import os
from functools import reduce
from itertools import product
from operator import getitem
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from helpers import AND, FORMAT_1, ROOT, XOR, assert_same_bits, featured_nets, net, refusal, write
from sampling import sampled

import pdpsim
from pdpsim.cli.main import main

NETS = featured_nets(4)


def test_the_handbook_xor_resumes_to_the_same_end():
    pdpsim.train("xor-handbook", epochs=200, save="a.npz")
    assert_same_bits(pdpsim.train("a.npz"), pdpsim.train("xor-handbook"))


@pytest.mark.parametrize("name", NETS)
def test_every_feature_resumes_bit_for_bit(name):
    pdpsim.train(NETS[name], epochs=2, gcor=True, save="a.npz")
    assert_same_bits(
        pdpsim.train("a.npz", epochs=3, gcor=True), pdpsim.train(NETS[name], epochs=5, gcor=True)
    )


@pytest.mark.parametrize("name", NETS)
def test_an_exported_spec_is_the_same_net(name):
    run = pdpsim.train(NETS[name])
    again = pdpsim.load(write("a.yaml", run.to_spec()))
    widths_left = {"neighbourhood": 0} if name == "map" else {}
    assert (again.test().tss, again.settings) == (run.final_tss, run.settings | widths_left)
    assert (again.progress.weights == run.progress.weights).all()


def test_a_second_list_wipes_out_the_first():
    pdpsim.train("forgetting", save="a.npz")
    write("ac.pat", (ROOT / "patterns/list-ac.pat").read_text())
    first = pdpsim.load("a.npz").model.patterns
    second = pdpsim.train("a.npz", patterns="ac.pat")
    assert second.status == "solved"
    assert second.test(first).percent_correct < 50


def test_a_change_of_rule_leaves_the_units_alone_and_a_change_of_shape_is_refused():
    run = pdpsim.train("lms", epochs=2)
    assert run.train(rule="backprop").model.spec.layers["output"].activation == "linear"
    assert "cannot change" in refusal(pdpsim.train("xor").train, set={"layers.hidden.size": 3})


def test_a_run_of_format_1_opens_whole_and_goes_on():
    run = pdpsim.load(FORMAT_1 / "lab.npz")
    settings = {
        "epochs": 4,
        "noise": 0.1,
        "patterns": "---\na 0 1\nb 1 *\n---\nc 1 0\n",
        "test_patterns": "d 0 1\n",
        "order": "shuffled",
        "momentum": 0.5,
    }
    again = pdpsim.train("elman-xor", snapshots=2, gcor=True, **settings)
    assert_same_bits(run, again)
    assert (run.snapshots, run.test().names) == ([0, 2, 4], ["a", "b", "c"])
    assert_same_bits(run.train(gcor=True), again.train(gcor=True))


def test_a_run_that_is_cut_short_altered_or_newer_is_explained():
    pdpsim.train("or", save="a.npz")
    data, arrays = Path("a.npz").read_bytes(), dict(np.load("a.npz"))
    for length in range(0, len(data), 97):
        assert "not a whole .npz file" in refusal(pdpsim.load, write("b.npz", data[:length]))
    for change, message in (
        ({"format_version": 4}, "Upgrade pdpsim"),
        ({"weights": [1.0]}, "damaged"),
        ({"facts": [1]}, "damaged"),
    ):
        np.savez("b.npz", **arrays | change)
        assert message in refusal(pdpsim.load, "b.npz")


def places_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places_in(value[key], (*path, key))


def save_with_fact(arrays, path, value):
    facts = json.loads(arrays["facts"].tobytes())
    reduce(getitem, path[:-1], facts)[path[-1]] = value
    np.savez("b.npz", **arrays | {"facts": np.frombuffer(json.dumps(facts).encode(), np.uint8)})


@pytest.fixture
def saved_in_phases(engine):
    engine("interpreted")
    later = {"lesion": "h1", "patterns": AND, "set": {"layers.hidden.temperature": 2}}
    spec = net(2, 2, 1, patterns=XOR, epochs=2, keep="best", ecrit=0)
    spec |= {"test_patterns": {"A": XOR}, "phases": [{}, later]}
    pdpsim.train(write("a.yaml", json.dumps(spec)), snapshots=1, save="a.npz")
    return dict(np.load("a.npz"))


def test_a_phase_with_no_number_for_its_tss_is_one_error(cli, saved_in_phases):
    save_with_fact(saved_in_phases, ("phases", 0, 4), {})
    assert "damaged" in cli("train b.npz", 2).stderr


def test_whatever_fact_is_damaged_there_is_at_most_one_error(saved_in_phases):
    places = list(places_in(json.loads(saved_in_phases["facts"].tobytes())))[1:]
    cases = product(places, [{}, [], None, "x", -1, 7, 10**30, [[1]]])
    failures = []
    for path, value in sampled(cases, 150):
        save_with_fact(saved_in_phases, path, value)
        for command in (
            "train b.npz --epochs 1",
            "train b.npz --restart",
            "plot error b.npz --at 1",
        ):
            result = CliRunner().invoke(main, command.split())
            # A valid value may make it diverge, which has the same status as a traceback.
            is_clean = isinstance(result.exception, SystemExit | None)
            if not is_clean or result.stderr.count("Error") != (result.exit_code == 2):
                failures.append((path, value, command, result.exception))
    assert failures == []


def test_a_full_disk_leaves_the_old_file_whole(monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    pdpsim.train("or", save="a.npz")
    monkeypatch.setattr(os, "fsync", full)
    assert "no space left" in refusal(pdpsim.train("and").save, "a.npz")
    assert (pdpsim.load("a.npz").epochs, [path.name for path in Path().iterdir()]) == (2, ["a.npz"])


def test_a_path_that_cannot_be_written_is_reported_before_training():
    assert "cannot write" in refusal(pdpsim.train, "xor", save="nowhere/a.npz", watch=pytest.fail)


def test_a_run_never_replaces_its_patterns():
    np.savez("data.npz", inputs=[[0, 1]], targets=[[1]])
    assert "one of the command's inputs" in refusal(
        pdpsim.train, "xor", patterns="data.npz", save="data.npz"
    )


def test_a_long_run_leaves_checkpoints(monkeypatch):
    monkeypatch.setattr("pdpsim.storage.checkpoints.CHECKPOINT_SECONDS", -1)
    seen = []
    pdpsim.train(
        "xor-handbook",
        watch_every=100,
        save="a.npz",
        watch=lambda run: seen.append(pdpsim.load("a.npz")),
    )
    assert [(run.epochs, run.status) for run in seen] == [
        (100, "interrupted"),
        (200, "interrupted"),
        (289, "solved"),
    ]
    assert_same_bits(seen[0].train(), seen[-1])


def test_a_run_that_was_watched_does_not_gain_later_snapshots():
    seen = []
    pdpsim.train("xor", epochs=6, snapshots=1, watch=seen.append, watch_every=2)
    assert [run.snapshots for run in seen] == [[0, 1, 2], [0, 1, 2, 3, 4], [*range(7)]]


def test_a_saved_untrained_run_is_drawn_afresh_by_another_seed():
    pdpsim.load("xor").save("a.npz")
    assert_same_bits(pdpsim.train("a.npz", seed=5), pdpsim.train("xor", seed=5))


def test_a_lesioned_net_with_a_symmetric_connection_is_exported():
    spec = net(2, 3, 1, patterns=XOR, epochs=2) | {"settling": {"cycles": 3}}
    spec["connections"] = [
        {"from": "input", "to": "hidden"},
        {"from": "hidden", "to": "output", "symmetric": True},
    ]
    run = pdpsim.train(spec | {"phases": [{"epochs": 1}, {"lesion": "h1"}]})
    again = pdpsim.train(write("a.yaml", run.to_spec()))
    assert again.weights["hidden->output"][0, 0] == 0 != again.weights["hidden->output"][0, 1]
