"""The manual is run as it is printed.

Each page is read as a worksheet is. A command is followed by lines that it must print, in order;
`...` stands for lines left out. `pycon` blocks are doctests.
"""

import doctest
import re
import shlex
from pathlib import Path

import click
import pytest
from helpers import REFERENCE, ROOT, copy_folder, write

import pdpsim
from pdpsim.cli.base import COMMANDS
from pdpsim.cli.commands import find_command
from pdpsim.cli.shell.actions import ACTIONS
from pdpsim.cli.worksheet.performing import Performer
from pdpsim.cli.worksheet.reading import read_worksheet
from pdpsim.cli.worksheet.steps import File
from pdpsim.spec.overrides import OPTION_KEYS
from pdpsim.spec.schema import (
    TOP_KEYS,
    UNIT_TYPES,
    Columns,
    ConnectionSpec,
    LayerSpec,
    Settling,
    Training,
    keys_of,
)

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NUMBER = re.compile(r"(?<![\w.-])\d[\d,]*\d(?:\.\d+)?(?![\w-])|(?<![\w.])\d\.\d+")
# Commands in `sh` blocks set a machine up, or time it: .ci/run and the benchmarks cover those.
NOT_RUN = (
    "PDPSIM_CHECKS=",
    "python3 -m venv",
    "pip install",
    "python -m benchmarks",
    "python tests/fuzz.py",
    "eval ",
    "_PDPSIM_COMPLETE",
    ".ci/",
    "for ",
    "foreach ",
    "source ",
)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def add_old_projects():
    for file in (REFERENCE / "pdp/xor-by-epoch/pdp").iterdir():
        write(f"XOR{file.suffix.upper()}", file.read_text().replace("case.", "xor."))
    copy_folder(REFERENCE / "tlearn/srn", "srn")


def check_step(performer, step):
    outcome = performer.perform(step)
    if isinstance(step, File):
        assert outcome.status == 0, outcome.printed
        return
    assert outcome.status == int(step.text.partition("  # exits with ")[2] or 0), outcome.printed
    printed = iter(outcome.printed.splitlines())
    for line in step.shown:
        assert line in ("...", "") or line in printed, f"{step.text} does not print {line!r}"


@every_page
def test_commands_print_what_the_page_shows(page):
    add_old_projects()
    performer = Performer()
    variables = {}
    for block in read_worksheet(text_of(page)).tokens:
        if block.info == "sh":
            assert all(line.startswith(NOT_RUN) for line in block.content.splitlines())
        elif block.info == "pycon":
            test = doctest.DocTestParser().get_doctest(block.content, variables, page.name, None, 0)
            assert not doctest.DocTestRunner().run(test, clear_globs=False).failed
            variables = test.globs
        else:
            for step in block.meta.get("steps", ()):
                check_step(performer, step)


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if p.stem[0].isdigit() or p.stem == "answers"],
    ids=lambda page: page.stem,
)
def test_numbers_in_a_labs_prose_come_from_its_output(page):
    tokens = read_worksheet(text_of(page)).tokens
    code = "".join(token.content for token in tokens if token.type == "fence")
    shown = {
        float(n.replace(",", "")) for n in re.findall(r"\d[\d,]*\d(?:\.\d+)?|\d(?:\.\d+)?", code)
    }
    prose = "\n".join(token.content for token in tokens if token.type == "inline")
    for quoted in NUMBER.findall(
        re.sub(r"`.*?`|\(19\d\d\)|\]\(.*?\)|\b1988\b|Labs? 1[0-5]\b", "", prose)
    ):
        digits = len(quoted.partition(".")[2])
        assert float(quoted.replace(",", "")) in {round(value, digits) for value in shown}, quoted


@every_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#]+)", text_of(page)):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_documented_and_its_examples_run(cli, name):
    add_old_projects()
    section = text_of("docs/commands.md").partition(f"\n## {name}\n")[2].partition("\n## ")[0]
    assert section
    shared = text_of("docs/commands.md").partition("\n## train\n")[0]
    for option in find_command(name).params:
        if isinstance(option, click.Option) and option.name not in OPTION_KEYS:
            assert re.search(rf"{option.opts[0]}\b(?!-)", section + shared), option.opts
    examples = re.findall(r"(?m)^ +pdpsim (.*)$", cli(f"{name} --help").stdout)
    assert examples
    for example in examples:
        assert cli(shlex.join(shlex.split(example)), input="").output


def names_with_a_row(text):
    """The names in code at the head of a table's row. A mention in passing does not count."""
    heads = " ".join(re.findall(r"(?m)^\| (.*?) \|", text))
    return {name for code in re.findall(r"`(.*?)`", heads) for name in re.findall(r"[\w-]+", code)}


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        ("Layers", LayerSpec),
        ("Connections", ConnectionSpec),
        ("Settling", Settling),
        ("Training", Training),
    ],
)
def test_every_key_has_a_row_in_its_own_section(heading, section):
    text = text_of("docs/spec.md").partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    assert keys_of(section).keys() - names_with_a_row(text) == set()


def test_every_column_key_shell_command_method_and_finding_has_a_row():
    methods = [name for name in dir(pdpsim.Run) if not name.startswith("_")]
    functions = [name for name in pdpsim.__all__ if name.islower()]
    sources = "".join(
        path.read_text(encoding="utf-8") for path in Path(ROOT, "pdpsim/analysis").rglob("*.py")
    )
    for page, names in (
        ("tables", keys_of(Columns)),
        ("shell", ACTIONS),
        ("python", [*functions, *methods]),
        ("diagnosis", re.findall(r'(?:Finding|Cause)\(\s*"([a-z-]+)"', sources)),
    ):
        assert set(names) - names_with_a_row(text_of(f"docs/{page}.md")) == set(), page


def test_every_section_unit_and_public_class_is_named():
    for page, names in (("spec", [*TOP_KEYS, *UNIT_TYPES]), ("python", pdpsim.__all__)):
        text = text_of(f"docs/{page}.md")
        assert [name for name in names if not re.search(rf"`(\w+\.)?{name}\b", text)] == []
