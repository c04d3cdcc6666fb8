"""Each fault in a spec gets its own message, at the line or the option that has it."""

import pytest
from helpers import write

import pdpsim
from pdpsim import PdpsimError

NET = "layers: {input: 2, hidden: 2, output: 1}"
POOL = "layers: {pool: {size: 2, external: add}} / connections: [{from: pool, to: pool}]"
CYCLES = "settling: {cycles: 5}"
WITH_CONTEXT = "layers: {input: 2, context: {copy: hidden}, hidden: 2, output: 1}"


def refusal(lines, **options):
    write("a.yaml", lines.replace(" / ", "\n"))
    with pytest.raises(PdpsimError) as caught:
        pdpsim.load("a.yaml", **options)
    return caught.value.message


@pytest.mark.parametrize(
    ("lines", "line", "message"),
    [
        (f"{NET} / --- / {NET}", 3, "a line `---` has begun a second spec"),
        (f"{NET} / training: *usual", 2, "*usual refers to nothing"),
        (f"{NET} / [a, b]: 1", 2, "a key must be a word"),
        (f"{NET} / training: {{lrate: 0,5}}", 2, "Within braces, write decimals with a point"),
        (f"{NET} / columns: {{ignore: a, b}}", 2, "To list several columns, write [this, that]"),
        (f"{NET} / training: {{seed: 1e30}}", 2, "seed must be at most"),
        (f"{NET} / training: {{holdout: 1}}", 2, "holdout must be a share from 0 to below 1"),
        (f"{NET} / training: {{through_time: 2}}", 2, "through_time must be true or false"),
        (f"{NET} / settling: {{cycles: 2, anneal: 3}}", 2, "must give temperatures by cycle"),
        (f"{NET} / settling: {{cycles: 2, scored_cycles: 3}}", 2, "more than the 2 cycles"),
        (f"{NET} / phases: two", 2, "phases must be a list"),
        (f"{NET} / phases: / - {{seed: 2}}", 3, "a phase cannot change seed"),
        (f"{NET} / connections: [{{from: input}}]", 2, "needs both `from` and `to`"),
        (f"{NET} / connections: input", 2, "connections must be a list"),
        ("layers: {a->b: 2, output: 1}", 1, "a name without ->"),
        ("layers: {input: 2, output: {units: [a, a]}}", 1, "'a' is empty or repeated"),
        ("layers: {input: {shape: 5}, output: 1}", 1, "must be [rows, columns]"),
        ("layers: {input: {size: 5, shape: 2x2}, output: 1}", 1, "5 units, which do not fill"),
        ("layers: {input: {size: 3, units: [a, b]}, output: 1}", 1, "size 3, but `units` names 2"),
        ("layers: {input: 2, hidden: auto, output: 1}", 1, "Only inputs and outputs can be `auto`"),
        ("layers: {input: 2, output: {size: 1, decay: 1}}", 1, "needs `copy: LAYER` beside it"),
        ("layers: {input: {size: 2, bias: 1}, output: 1}", 1, "so `bias` would do nothing"),
        ("layers: {input: 2, output: {size: 1, bias_limits: 3}}", 1, "must be [min, max]"),
        ("layers: {input: 2, output: {size: 1, bias_limits: [1, 0]}}", 1, "a min above its max"),
        ("layers: {input: 2, output: {size: 1, range: [1, 0]}}", 1, "must be [min, max]"),
        ("layers: {input: 2, c: {copy: output, size: 3}, output: 1}", 1, "as large as the layer"),
        (f"{WITH_CONTEXT} / {CYCLES} / training: {{through_time: on}}", 3, "through cycles, not"),
        (f"{NET} / training: {{through_time: on}}", 2, "no context for error to go back through"),
        (f"{POOL} / {CYCLES} / training: {{rule: hebb, tmax: 0.9}}", 4, "tmax is for targets"),
        (f"{NET} / {CYCLES} / training: {{rule: competitive}}", 1, "do not settle"),
    ],
)
def test_a_fault_in_a_spec_is_named_with_its_line(lines, line, message):
    found = refusal(lines)
    assert found.startswith(f"a.yaml:{line}: ")
    assert message in found


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("phases.first.lrate", "there are no phases to change here"),
        ("layers.*.leak", "no layer of this net has a leak"),
        ("connections.frozen", "names no key"),
        ("connections.2.frozen", "unknown connection '2'"),
        ("middle.size", "To add a layer, edit the spec"),
    ],
)
def test_an_override_that_has_no_place_is_named_as_the_option(key, message):
    found = refusal(NET, set={key: 1})
    assert found.startswith(f"--set {key}: ")
    assert message in found


def test_fewer_cycles_by_option_lower_the_scored_ones_unless_those_are_an_option_too():
    lines = f"{NET} / settling: {{cycles: 9, scored_cycles: 6}}"
    assert "more than the 4 cycles" in refusal(lines, cycles=4, scored_cycles=5)
    assert pdpsim.load("a.yaml", cycles=4).model.spec.settling.scored_cycles == 4


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("my data.pat", "Check the name."),
        ("0 1 1", "write `patterns: |` above them"),
        ("xor.pat", "`pdpsim examples --copy .`"),
    ],
)
def test_the_remedy_for_a_missing_pattern_file_depends_on_its_name(name, remedy):
    assert remedy in refusal(f"{NET} / patterns: {name}")


def test_a_spec_that_was_copied_from_a_page_with_its_fences_is_read():
    write("a.yaml", f"```yaml\n{NET}\n```\n")
    assert list(pdpsim.load("a.yaml").model.spec.layers) == ["input", "hidden", "output"]
