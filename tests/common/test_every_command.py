"""Every command, in every format, on every bundled example, succeeds or gives one clear error.

The commands, their kinds and their formats are read from the command line's own declarations.
"""

import csv
import io
import json
import shlex
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from helpers import REFERENCE, strict_json
from sampling import sampled

import pdpsim
from pdpsim.api.generating import SPEC_KINDS
from pdpsim.base import bundled
from pdpsim.base.jsonable import jsonable
from pdpsim.base.safe_writing import FIGURE_KINDS
from pdpsim.cli.base import BAD_INPUT, COMMANDS
from pdpsim.cli.commands import find_command
from pdpsim.cli.main import main
from pdpsim.display.formats import json_pieces
from pdpsim.display.plots import kind as sources
from pdpsim.display.plots.drawing import KINDS

EXAMPLES = list(bundled.networks())
FEW_EPOCHS = 3
# What cannot be read from the declarations: words that a command needs, or that keep it short.
MORE_WORDS = {
    "train": f"--epochs {FEW_EPOCHS}",
    "sweep": f"--epochs {FEW_EPOCHS} --seeds 2 --jobs 1",
    "predict": shlex.quote(str(bundled.PATTERNS / "xor.pat")),
    "report": "--out page.html",
    "import": shlex.quote(str(REFERENCE / "pdp" / "hebb" / "pdp" / "case.str")),
    "generate boolean": "--table 0110",
    "generate words": f"--list {shlex.quote(str(REFERENCE / 'words' / 'gang' / 'words.csv'))}",
    "generate sentences": "--from words.npz",
    "generate memory": f"--table {shlex.quote(str(bundled.PATTERNS / 'animals.csv'))}",
}
SHELL_SCRIPT = "describe\nweights\nshow\ntrain 1\ntest\n"
SWEEP_FILES = {sources.SWEEP: "--out", sources.CURVES: "--curves", sources.ITEMS: "--items"}
FILE_STARTS = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF", "html": b"<!doctype html"}
FIGURE = "figure"
# Small examples, of which one at least suits each command.
SMALL_EXAMPLES = ("xor", "lms-bowl", "necker", "map-animals")


class Call(NamedTuple):
    command: str
    kind: str
    form: str

    def __str__(self):
        return " ".join(filter(None, self))

    @property
    def parameters(self):
        return {each.name: each for each in find_command(self.command).params}

    @property
    def source(self):
        """What it takes for its MODEL, as a plot would name that; None if it takes no example."""
        if self.command == "plot":
            source = KINDS[self.kind].source
            return None if source == sources.NAMES else source
        return sources.ONE_RUN if "model" in self.parameters else None


class Case(NamedTuple):
    call: Call
    example: str
    is_trained: bool

    def __str__(self):
        return f"{self.call}: {self.example}, {'trained' if self.is_trained else 'untrained'}"


def every_call():
    for command in COMMANDS:
        parameters = Call(command, "", "").parameters
        kinds = parameters["kind"].type.choices if "kind" in parameters else [""]
        forms = parameters["form"].type.choices if "form" in parameters else [""]
        if command == "plot":
            forms = ["", FIGURE]
        for kind, form in product(kinds, forms):
            yield Call(command, kind, form)


CALLS = list(every_call())
CASES = [
    Case(call, example, is_trained)
    for call, example, is_trained in product(CALLS, EXAMPLES, (False, True))
    if call.source
]


@pytest.fixture(scope="module")
def saved_run(tmp_path_factory):
    """Gives the path of an example after a few epochs. One that cannot learn is saved as it is."""
    folder = tmp_path_factory.mktemp("runs")

    @cache
    def path_of(example):
        run = pdpsim.load(example)
        with suppress(pdpsim.PdpsimError):
            run = run.train(epochs=FEW_EPOCHS, snapshots=1, gcor=True)
        run.save(folder / f"{example}.npz")
        return str(folder / f"{example}.npz")

    return path_of


def invoke(words):
    """An exception other than the command's own exit goes through, and fails the test."""
    return CliRunner().invoke(main, words, SHELL_SCRIPT, catch_exceptions=False, prog_name="pdpsim")


def more_words(call):
    return shlex.split(MORE_WORDS.get(f"{call.command} {call.kind}".strip(), ""))


def figure_name(case):
    """The types of file take turns, as they share all of the drawing but its last step."""
    turn = list(KINDS).index(case.call.kind) + EXAMPLES.index(case.example) + case.is_trained
    return f"figure.{FIGURE_KINDS[turn % len(FIGURE_KINDS)]}"


def outcome_of(case, saved_run):
    call = case.call
    model = saved_run(case.example) if case.is_trained else case.example
    words = [call.command, call.kind] if call.kind else [call.command]
    if call.source in SWEEP_FILES:
        file, short = f"{case.example}.csv", shlex.split(MORE_WORDS["sweep"])
        swept = invoke(["sweep", model, *short, SWEEP_FILES[call.source], file])
        if swept.exit_code:
            return swept
        words.append(file)
    elif call.source:
        words.append(model)
        if "at" in call.parameters and not case.is_trained:
            words += ["--at", "0"]  # or else some refuse to look at start weights
    if call.kind == "sentences":
        spec = {"layers": {"input": "auto", "output": "auto"}, "patterns": {"sentences": ["a b"]}}
        pdpsim.train(spec, epochs=FEW_EPOCHS, save="words.npz")
    if call.form == FIGURE:
        words += ["--out", figure_name(case)]
    elif call.form:
        words += ["--format", call.form]
    return invoke(words + more_words(call))


def assert_is_sound(result, form):
    errors = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    assert "Traceback" not in result.output
    if result.exit_code:
        assert (result.exit_code, len(errors)) == (BAD_INPUT, 1), result.output
        assert "Usage:" not in result.stderr, "the command was mistyped: mend MORE_WORDS"
        assert form not in ("csv", "json", "yaml") or result.stdout == ""
        return
    assert not errors
    written = [path for path in Path().iterdir() if path.suffix[1:] in FILE_STARTS]
    assert result.stdout.strip() or any(Path().iterdir())
    assert written or form != FIGURE
    for path in written:
        assert path.read_bytes().lower().startswith(FILE_STARTS[path.suffix[1:]].lower())
    if form == "json":
        assert isinstance(strict_json(result), dict)
    elif form == "csv":
        header, *rows = csv.reader(io.StringIO(result.stdout), strict=True)
        assert {len(row) for row in rows} <= {len(header)}
    elif form == "yaml":
        assert "layers" in yaml.load(result.stdout, getattr(yaml, "CBaseLoader", yaml.BaseLoader))


@pytest.mark.parametrize("case", sampled(CASES, 15), ids=str)
def test_a_command_succeeds_or_gives_one_error(case, saved_run):
    assert_is_sound(outcome_of(case, saved_run), case.call.form)


EXPERIMENT_CASES = list(
    product(
        ("test", "settle", f"sweep {MORE_WORDS['sweep']}"),
        ("--items items.csv", "--by name", "--by name --reaches 0.6 --items items.csv"),
        ("table", "csv", "json"),
        EXAMPLES,
    )
)


@pytest.mark.parametrize("case", sampled(EXPERIMENT_CASES, 12), ids=" ".join)
def test_the_options_of_an_experiment_succeed_or_give_one_error(case, saved_run):
    command, options, form, example = case
    words = [*command.split(), saved_run(example), *options.split(), "--format", form]
    result = invoke(words)
    assert_is_sound(result, form)
    if result.exit_code == 0 and "--items" in options:
        header, *rows = csv.reader(io.StringIO(Path("items.csv").read_text()), strict=True)
        assert {len(row) for row in rows} == {len(header)}


@pytest.mark.parametrize("call", CALLS, ids=str)
def test_each_command_succeeds_on_some_example(call, saved_run, engine):
    """Otherwise a command could pass every check above by refusing everything."""
    engine("interpreted")
    for example in SMALL_EXAMPLES:
        result = outcome_of(Case(call, example, True), saved_run)
        if result.exit_code == 0:
            break
    remedy = f"Give `{call}` what it needs in MORE_WORDS, or an example in SMALL_EXAMPLES."
    assert result.exit_code == 0, f"{result.stderr}{remedy}"
    if call.kind not in SPEC_KINDS or call.form != "csv":  # a spec is no CSV, as its warning says
        assert_is_sound(result, call.form)


def test_the_words_that_are_added_are_for_commands_that_exist():
    assert set(MORE_WORDS) <= {f"{call.command} {call.kind}".strip() for call in CALLS}


def test_an_annealing_schedule_is_described_in_json(cli):
    written = yaml.safe_load(bundled.networks()["necker-annealed"].read_text())["settling"]
    described = strict_json(cli("describe necker-annealed --format json"))
    assert described["settling"]["anneal"] == {str(k): v for k, v in written["anneal"].items()}
    assert described == pdpsim.load("necker-annealed").describe().to_dict()


def results_of(run):
    """Each makes one of the results that have a `to_dict`."""
    return [
        lambda: run,
        run.describe,
        run.test,
        run.tests,
        lambda: run.predict(run.model.need_patterns()),
        run.settle,
        run.trace,
        run.trace_cycle,
        lambda: run.representations().similarity(),
        lambda: run.representations().cluster(),
        lambda: run.representations().pca(),
        lambda: pdpsim.sweep(run, seeds=2, epochs=1, jobs=1),
    ]


@pytest.mark.parametrize(
    "example", dict.fromkeys(["necker-annealed", "xor", *sampled(EXAMPLES, 0)])
)
def test_to_dict_gives_what_json_gives_back(example, saved_run):
    found = []
    for result in results_of(pdpsim.load(saved_run(example))):
        try:
            found.append(result().to_dict())
        except pdpsim.PdpsimError:
            continue
    assert found
    for content in found:
        assert json.loads(json.dumps(content, allow_nan=False)) == content


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({0: 2.0, np.int64(20): {1.5: np.inf}}, {"0": 2.0, "20": {"1.5": None}}),
        ({"a\udcff": "b\udcff"}, {"a?": "b?"}),
        (np.array([{1: np.nan}, (1, 2)], dtype=object), [{"1": None}, [1, 2]]),
        (np.array(["a\udcff"]), ["a?"]),
        (np.array([[1.0, np.nan], [3.0, 4.0]]).T, [[1.0, 3.0], [None, 4.0]]),
        ([Path("a.pat"), np.float32("inf"), np.True_], ["a.pat", None, True]),
    ],
)
def test_keys_and_values_that_json_lacks_are_converted(value, expected):
    assert jsonable(value) == expected
    assert json.loads("".join(json_pieces({"value": value}))) == {"value": expected}
