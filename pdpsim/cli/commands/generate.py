"""`pdpsim generate`: print or write a standard set of patterns, or a spec."""

from pathlib import Path
from typing import Any

import click

from pdpsim.api.generating import KINDS, SPEC_KINDS, generate
from pdpsim.api.loading import train
from pdpsim.base.errors import PdpsimError, counted, notice
from pdpsim.base.notation import typed_word, visible
from pdpsim.base.safe_writing import write_new_files
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    COUNT,
    EPOCH,
    Value,
    format_option,
    print_data,
    print_result,
    warn_of_unused,
)
from pdpsim.data.formats.sentences import END, as_lines
from pdpsim.data.patterns import Patterns
from pdpsim.data.writing import as_rows, as_text
from pdpsim.display.formats import csv_pieces
from pdpsim.display.heading import what_was_read
from pdpsim.spec.to_yaml import as_yaml
from pdpsim.spec.values import between

LISTING = "\b\nKINDs:\n" + "\n".join(
    f"  {name:11} {maker.__doc__}" for name, maker in KINDS.items()
)


@click.command("generate", cls=Command, epilog=LISTING)
@click.argument("kind", type=click.Choice(list(KINDS), case_sensitive=False), metavar="KIND")
@click.option(
    "--size", "--bits", type=COUNT, help="Inputs; or digits in addition, or letters in words."
)
@click.option("--count", type=COUNT, help="For the random kinds and sentences: how many.")
@click.option(
    "--outputs", type=COUNT, help="orthogonal, random: targets; by default as many as inputs."
)
@click.option(
    "--density",
    type=Value("x", between(0, 1)),
    help="random, prototypes: the chance that a unit is on.",
)
@click.option("--instances", type=COUNT, help="prototypes: how many of each; by default 10.")
@click.option("--flip", type=Value("p", between(0, 1)), help="prototypes: the chance of a change.")
@click.option("--table", metavar="X", help="boolean: the targets, such as 0110. memory: a file.")
@click.option("--list", "word_list", metavar="FILE", help="words: a table of word and level.")
@click.option("--seed", type=EPOCH, metavar="N", help="For the random kinds; by default 1.")
@click.option("--from", "source", metavar="RUN", help="sentences: the saved run that makes them.")
@click.option("--train", "trains", is_flag=True, help="sentences: train the spec of --from first.")
@click.option("--bipolar", is_flag=True, help="Write -1 in place of 0.")
@click.option("--out", type=Path, metavar="FILE", help="Write a .pat, .csv, .txt or .yaml file.")
@click.option("--force", is_flag=True, help="Replace that file if it exists.")
@format_option()
def command(
    kind: str, out: Path | None, force: bool, form: str, trains: bool, **options: Any
) -> None:
    """Write a standard set of patterns, the spec of a model, or a net's own sentences.

    \b
    Examples:
      pdpsim generate parity --size 3
      pdpsim generate orthogonal --size 8 --count 4 --out pairs.pat
      pdpsim generate sentences --from reber --train --count 5
    """
    given = {key: value for key, value in options.items() if value is not None}
    if trains and "source" in given:
        given["source"] = train(given["source"])
    else:
        warn_of_unused(["trains"], "there is no --from")
    generated = generate(kind, **given)
    if out:
        warn_of_unused(["form"], "the file's name gives its format")
    else:
        warn_of_unused(["force"], "there is no --out")
    comment = f"{kind}: {KINDS[kind].__doc__}"
    if kind in SPEC_KINDS:
        output_spec(kind, generated, out, force, form)
    elif kind == "sentences":
        output_sentences(generated, out, force, form)
    elif out:
        write_patterns(generated, comment, out, force)
    else:
        print_patterns(generated, comment, form)


def write_patterns(patterns: Patterns, comment: str, out: Path, force: bool) -> None:
    """Write patterns to a file: as CSV if it is a .csv, or else as text headed by `comment`."""
    suffix = out.suffix.lower()
    if suffix not in (".pat", ".txt", ".csv", ""):
        raise PdpsimError("the name must end in .pat or .csv.", out)
    if suffix == ".csv":
        text = "".join(csv_pieces(as_rows(patterns)))
    else:
        text = as_text(patterns, comment)
    write_new_files({out: text}, force)
    notice(f"Wrote {out}: {what_was_read(patterns)}.")


def print_patterns(patterns: Patterns, comment: str, form: str) -> None:
    """Print patterns as CSV or JSON or, in place of a table, as the text of a .pat file."""
    if form == "table":
        click.echo(as_text(patterns, comment), nl=False)
        return
    content = {"names": patterns.names, "inputs": patterns.inputs, "targets": patterns.targets}
    print_result(form, page=lambda: [], rows=lambda: as_rows(patterns), content=lambda: content)


def output_sentences(patterns: Patterns, out: Path | None, force: bool, form: str) -> None:
    """Write some sentences to `out`, or print them, with one on each line or row."""
    warn_of_unused(["bipolar"], "sentences are words")
    sentences = [line.removesuffix(f" {END}") for line in as_lines(patterns).splitlines()]
    if out:
        if out.suffix.lower() not in (".txt", ""):
            raise PdpsimError("sentences are plain text, so the name must end in .txt.", out)
        write_new_files({out: "".join(f"{sentence}\n" for sentence in sentences)}, force)
        notice(f"Wrote {out}: {counted(len(sentences), 'sentence')}.")
    elif form == "table":
        print_data(f"{visible(sentence)}\n" for sentence in sentences)
    else:
        rows = [["sentence"], *([sentence] for sentence in sentences)]
        print_result(form, page=list, rows=lambda: rows, content=lambda: {"sentences": sentences})


def output_spec(kind: str, spec: dict[str, Any], out: Path | None, force: bool, form: str) -> None:
    """Write a spec to `out`, or print it as YAML or JSON if there is no `out`."""
    unused = ["bipolar"]
    if form == "csv" and not out:
        unused.append("form")
    warn_of_unused(unused, "this is a spec")
    if kind == "memory":
        comment = "An interactive-activation memory. A name with _ before it is a hidden unit."
        cue = next(iter(spec["layers"].values()))["units"][0]
    else:
        comment = "The interactive activation model of McClelland and Rumelhart (1981)."
        cue = spec["layers"]["words"]["units"].split()[0].upper()
    text = as_yaml(spec, (comment,))
    if out:
        if out.suffix.lower() not in (".yaml", ".yml"):
            raise PdpsimError("this is a spec, so the name must end in .yaml.", out)
        write_new_files({out: text}, force)
        notice(f"Wrote {out}. Try: pdpsim settle {typed_word(str(out))} --input {typed_word(cue)}")
    elif form == "json":
        print_result(form, page=lambda: [], rows=lambda: [], content=lambda: spec)
    else:
        print_data([text])
