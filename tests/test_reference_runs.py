import shlex

import numpy as np
import pytest
from helpers import REFERENCE, assert_near, assert_trains_as_in_1988, expected_of, strict_json

import pdpsim


def assert_matches(found, folder):
    expected = expected_of(folder)
    assert found["epochs"] == expected["epochs"]
    np.testing.assert_allclose(found["tss"], expected["tss"], atol=2e-4, rtol=0)
    assert found["final_tss"] == pytest.approx(expected["final_tss"], abs=2e-4)
    for kind in ("weights", "biases"):
        for ours, theirs in zip(found[kind].values(), expected[kind].values(), strict=True):
            np.testing.assert_allclose(ours, theirs, atol=2e-4, rtol=0)


def cases(program):
    return pytest.mark.parametrize(
        "folder", sorted((REFERENCE / program).iterdir()), ids=lambda p: p.name
    )


@cases("pdp")
@pytest.mark.parametrize("tier", ["interpreted", "compiled"])
def test_a_spec_gives_what_the_1988_program_gave(cli, engine, folder, tier):
    engine(tier)
    assert_matches(
        strict_json(cli(f"train {shlex.quote(str(folder))}/case.yaml --format json")), folder
    )


@cases("pdp")
def test_an_imported_script_gives_what_the_1988_program_gave(cli, folder):
    cli(f"import {shlex.quote(str(folder))}/pdp/case.str --out new")
    assert_matches(strict_json(cli("train new/case.yaml --format json")), folder)


@cases("lens")
@pytest.mark.parametrize("tier", ["interpreted", "compiled"])
def test_a_spec_gives_the_weights_that_lens_gave(engine, folder, tier):
    engine(tier)
    run, expected = (
        pdpsim.train(folder / "case.yaml"),
        expected_of(folder),
    )
    for kind, found in (("weights", run.weights), ("biases", run.biases)):
        assert found.keys() == expected[kind].keys()
        for name, values in found.items():
            np.testing.assert_allclose(values, expected[kind][name], atol=1e-7, rtol=0)


MAGNIFIES_ROUNDING = "contrastive-xor"


def test_one_case_of_learning_cannot_be_repeated_more_closely_than_rounding_allows():
    run = pdpsim.load(REFERENCE / "learning" / MAGNIFIES_ROUNDING / "case.yaml")
    nudged = run.with_vector(np.nextafter(run.progress.weights, np.inf))
    assert 1e-7 < abs(run.train().progress.weights - nudged.train().progress.weights).max() < 2e-4


@cases("learning")
@pytest.mark.parametrize("tier", ["interpreted", "compiled", "tailored"])
def test_a_spec_learns_as_lens_or_minisom_did(engine, folder, tier):
    engine(tier)
    run, expected = pdpsim.train(folder / "case.yaml"), expected_of(folder)
    within = 2e-5 if folder.name == MAGNIFIES_ROUNDING else 1e-9
    for kind, found in (("weights", run.weights), ("biases", run.biases)):
        assert found.keys() == expected.get(kind, {}).keys()
        for name, values in found.items():
            np.testing.assert_allclose(values, expected[kind][name], atol=within, rtol=0)
    np.testing.assert_allclose(run.test().outputs, expected["outputs"], atol=within, rtol=0)
    if "tss" in expected:
        assert run.final_tss == pytest.approx(expected["tss"], abs=1e-9)


@cases("tlearn")
def test_an_imported_project_gives_what_tlearn_gave(folder):
    expected = expected_of(folder)
    spec = pdpsim.import_project(folder / "net.cf", "new", weights=folder / "start.wts")
    run = pdpsim.train(spec, **expected["training"])
    np.testing.assert_allclose(run.tss, expected["tss"], atol=2e-3, rtol=0)
    final = pdpsim.load(
        pdpsim.import_project(folder / "net.cf", "end", weights=folder / "final.wts")
    )
    np.testing.assert_allclose(run.progress.weights, final.progress.weights, atol=2e-3, rtol=0)


@cases("settling")
@pytest.mark.parametrize("tier", ["interpreted", "compiled"])
def test_a_spec_settles_as_the_1988_programs_did(engine, folder, tier):
    expected, run = expected_of(folder), pdpsim.load(folder / "case.yaml")
    if "states" in expected and tier == "interpreted":
        pytest.skip("its shares take 40,000 repeats")
    engine(tier)
    if "weights" in expected:
        assert_trains_as_in_1988(run.train(), expected)
    elif "settle" in expected:
        for course, wanted in zip(run.settle().patterns, expected["settle"], strict=True):
            assert_near(course.activations, wanted)
    elif "end" in expected:
        (course,) = run.settle().patterns
        assert_near({"pool": course.activations["pool"][-1]}, expected["end"]["activations"])
        assert course.goodness[-1] == pytest.approx(expected["end"]["goodness"], abs=5e-5)
    else:
        (ends,) = run.settle(repeats=40_000).to_dict()["patterns"]
        for wanted in expected["states"]:
            (state,) = (s for s in ends["states"] if s["activations"] == wanted["activations"])
            assert state["share"] == pytest.approx(wanted["share"], abs=0.01)
            assert state["goodness"] == pytest.approx(wanted["goodness"], abs=5e-5)
