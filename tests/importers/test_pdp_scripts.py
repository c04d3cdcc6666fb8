"""What each command of a 1988 script, and each clue beside it, does to the imported spec."""

import math

import pytest
import yaml
from helpers import refusal, write

import pdpsim

SIZES = "definitions: nunits 3 ninputs 2 noutputs 1 end\n"
ONE_LAYER = SIZES + "network: %r 2 1 0 2 end biases: %r 2 1 end"
PATTERNS = "p 0 1 1\nq 1 0 0\n"
LOADS = "get network a.net get patterns a.pat\n"
POOL = "definitions: nunits 2 end constraints:\nb 2\nend network: .b b. end\n"


def spec_path(script, program=None, **files):
    for suffix, text in ({"net": ONE_LAYER, "pat": PATTERNS} | files).items():
        write(f"a.{suffix}", text)
    return pdpsim.import_project(write("a.str", script), "new", program=program, force=True)


def spec(*arguments, **files):
    return yaml.safe_load(spec_path(*arguments, **files).read_text())


def patterns(*arguments, **files):
    return pdpsim.load(spec_path(*arguments, **files)).model.patterns


@pytest.mark.parametrize(
    ("script", "program", "key", "value"),
    [
        ("", "bp", "epochs", 500),
        ("", "bp", "init_range", 0.5),
        ("set param wrange 3", "bp", "init_range", 0.5),  # no weights are drawn after it
        ("set param wrange 3 newstart", "bp", "init_range", 1.5),
        ("set param tmax .9", "bp", "tmax", 0.9),
        ("set seed -7", "bp", "seed", 7),
        ("set lflag 0", "bp", "lrate", 0),
        ("set mode lgrain pattern", "bp", "update", "pattern"),
        ("set mode lgrain epoch", "pa", "update", "pattern"),
        ("strain", "bp", "order", "sequential"),
        ("ptrain", "bp", "order", "shuffled"),
        ("quit set nepochs 9", "bp", "epochs", 500),
        ("do a.more 1", "bp", "epochs", 9),
        ("", "pa", "momentum", 0),
        ("set mode lt 1 set mode linear 1", "pa", "rule", "delta"),
        ("set param noise .6", "pa", "noise", pytest.approx(math.sqrt(1.2**2 / 12), abs=1e-6)),
    ],
)
def test_a_scripts_settings_become_training_keys(script, program, key, value):
    assert spec(LOADS + script, program, more="set nepochs 9")["training"][key] == value


def test_a_reset_forgets_weights_that_were_set_and_in_pa_makes_them_zero():
    script = LOADS + "set weight 2 1 .7 "
    assert spec(script, "bp")["connections"][0]["weights"] == [["random", 0.7]]
    assert "weights" not in spec(script + "reset", "bp")["connections"][0]
    assert spec(script + "reset", "pa")["connections"][0]["weights"] == 0


def test_a_rate_of_zero_freezes_a_weight_even_after_a_new_lrate():
    script = LOADS + "set conf epsilon 2 0 0 set conf epsilon 2 1 .1 set param lrate .2"
    path = spec_path(script, "bp")
    assert yaml.safe_load(path.read_text())["connections"][0]["frozen"] == [[1, 0]]
    assert "rate of their own" not in path.read_text()


def test_a_script_may_edit_patterns_by_name_or_by_number():
    edits = "get unames a b c end set env ipattern q b .5 set env tpattern 0 0 .25"
    edited = patterns(f"{LOADS}{edits} set env pname 1 last", "bp")
    assert edited.names == ["p", "last"]
    assert edited.inputs.tolist() == [[0, 1], [1, 0.5]]
    assert edited.targets.tolist() == [[0.25], [0]]


@pytest.mark.parametrize(
    ("weights", "note"), [("1 2", "keep their start"), ("1 2 0 0 3 4", "are unused")]
)
def test_a_weights_file_of_the_wrong_length_is_used_as_far_as_it_goes(weights, note, caplog):
    found = spec(LOADS + "get weights a.wts", "bp", wts=weights)
    assert found["connections"][0]["weights"] == [[1, 2]]
    assert "for 5 places" in caplog.text and note in caplog.text


@pytest.mark.parametrize(
    ("script", "template", "program"),
    [
        (LOADS, "ndp", "pa"),
        (LOADS, "gcor", "bp"),
        (LOADS + "set param wrange 1", "", "bp"),
        (LOADS + "set mode lgrain pattern", "ndp", "bp"),
    ],
)
def test_the_template_and_the_script_tell_bp_from_pa(script, template, program):
    assert f"the 1988 {program} program" in spec(script, tem=template)["description"]


@pytest.mark.parametrize(
    ("biases", "template", "program"),
    [("", "", "iac"), ("biases: bb end", "", "cs"), ("", "goodness", "cs")],
)
def test_the_template_and_the_biases_tell_iac_from_cs(biases, template, program):
    found = spec("get network a.net", net=POOL + biases, tem=template)
    assert f"the 1988 {program} program" in found["description"]


def test_a_script_for_ia_is_recognised_by_its_trials():
    assert "`ia` takes its words from WORD.LIS" in refusal(spec, "trial 1 work end cycle")


def test_input_adds_to_the_cue_unless_it_is_told_to_clear_it():
    script = "get network a.net input n 0 .5 end input {} 1 -1 end"
    assert patterns(script.format("n"), "iac", net=POOL).inputs.tolist() == [[0.5, -1]]
    assert patterns(script.format("y"), "iac", net=POOL).inputs.tolist() == [[0, -1]]


def test_units_with_the_same_name_get_their_numbers():
    found = spec("get network a.net get unames x x end", "iac", net=POOL)
    assert found["layers"]["pool"]["units"] == ["x0", "x1"]


def test_cl_cuts_inputs_to_whole_numbers():
    script = "set ninputs 2 set noutputs 2 get patterns a.pat"
    assert patterns(script, pat="p 1.5 .9").inputs.tolist() == [[1, 0]]


def test_negative_targets_do_not_change_what_pas_threshold_units_give():
    run = pdpsim.load(spec_path(LOADS + "set mode lt 1 reset", "pa", pat="p + - -\nq - + +"))
    assert run.test().outputs.tolist() == [[0], [0]]


def test_a_word_value_may_be_on_the_line_after_its_variable():
    assert spec(LOADS + "set mode lgrain\nep")["training"]["update"] == "epoch"


def test_what_follows_a_quit_in_a_called_script_needs_no_note():
    write("b.str", "quit\n")
    assert "goes on" not in spec_path(LOADS + "do b.str 1\nset nepochs 7\n", "bp").read_text()
