"""`pdpsim import`: convert another simulator's project to a spec and its patterns."""

from pathlib import Path

import click

from pdpsim.base.errors import notice
from pdpsim.base.notation import typed_word
from pdpsim.cli.base import Command
from pdpsim.importers.project import PROGRAMS, import_project
from pdpsim.spec.parsing import read_document


@click.command("import", cls=Command)
@click.argument("file", type=Path)
@click.option(
    "--out",
    type=Path,
    default=Path(),
    metavar="DIR",
    help="The folder to write to; by default this one.",
)
@click.option("--weights", type=Path, metavar="FILE", help="A .wts file of start weights.")
@click.option(
    "--patterns",
    type=Path,
    metavar="FILE",
    help="A .pat or .data file, in place of the project's own.",
)
@click.option(
    "--program",
    type=click.Choice(PROGRAMS, case_sensitive=False),
    help="Which program the files are for, if they do not show it.",
)
@click.option("--force", is_flag=True, help="Replace files that exist.")
def command(
    file: Path,
    out: Path,
    weights: Path | None,
    patterns: Path | None,
    program: str | None,
    force: bool,
) -> None:
    """Convert a project of the 1988 bp, pa, iac, cs, aa, cl or ia programs, or of tlearn.

    FILE is a .str script or a .net file, or tlearn's .cf. Whatever has no exact equivalent is named
    in a warning, and in a comment in the spec. LENS .ex files need no import: give them to
    --patterns.

    \b
    Example:
      pdpsim import XOR.STR --out converted
    """
    spec = import_project(
        file, out, weights=weights, patterns=patterns, program=program, force=force
    )
    learns = "training" in read_document(spec, spec.name).content
    next_command = "train" if learns else "settle"
    notice(f"Wrote {spec}. Try: pdpsim {next_command} {typed_word(str(spec))}")
