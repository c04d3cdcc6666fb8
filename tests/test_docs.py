"""The manual is run as it is printed.

A `console` block holds commands after `$ ` (and after `pdp> ` for the shell), each followed by
lines that it prints, in order; `...` stands for lines left out. A block with `title="NAME"` is
written to that file first, and `pycon` blocks are doctests.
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
BLOCK = re.compile(r'^```(\w*)(?: title="(.*?)")?\n(.*?)^```$', re.M | re.S)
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
    "source ",
)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def add_old_projects():
    for file in (REFERENCE / "pdp/xor-by-epoch/pdp").iterdir():
        write(f"XOR{file.suffix.upper()}", file.read_text().replace("case.", "xor."))
    copy_folder(REFERENCE / "tlearn/srn", "srn")


def check_session(cli, session):
    command, *shown = session.rstrip("\n").split("\n")
    command, _, comment = command.partition("  # exits with ")
    command, _, file = command.partition(" > ")
    assert command.startswith("pdpsim ")
    typed = "".join(f"{line[5:]}\n" for line in shown if line.startswith("pdp> "))
    result = cli(command.removeprefix("pdpsim "), int(comment or 0), typed)
    if file:
        write(file, result.stdout)
    printed = iter(result.output.splitlines())
    for line in shown:
        assert line in ("...", "") or line in printed, f"{command} does not print {line!r}"


@every_page
def test_commands_print_what_the_page_shows(cli, page):
    add_old_projects()
    variables = {}
    for kind, title, body in BLOCK.findall(text_of(page)):
        if title:
            write(title, body.encode())
        elif kind == "console":
            for session in re.split(r"(?m)^\$ ", body)[1:]:
                check_session(cli, session)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(body, variables, page.name, None, 0)
            assert not doctest.DocTestRunner().run(test, clear_globs=False).failed
            variables = test.globs
        elif kind == "sh":
            assert all(line.startswith(NOT_RUN) for line in body.splitlines())


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.parent.name == "labs"], ids=lambda page: page.stem
)
def test_numbers_in_a_labs_prose_come_from_its_output(page):
    text = text_of(page)
    shown = {
        float(n.replace(",", ""))
        for _, _, body in BLOCK.findall(text)
        for n in re.findall(r"\d[\d,]*\d(?:\.\d+)?|\d(?:\.\d+)?", body)
    }
    for quoted in NUMBER.findall(
        re.sub(r"`.*?`|\(19\d\d\)|\]\(.*?\)|\b1988\b|(Lab |\[)1[0-5]\b", "", BLOCK.sub("", text))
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
