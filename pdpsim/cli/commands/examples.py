"""`pdpsim examples`: list the bundled networks, or copy their files into a folder."""

from pathlib import Path

import click

from pdpsim.base import bundled
from pdpsim.base.errors import PdpsimError, notice
from pdpsim.base.safe_writing import write_new_files
from pdpsim.cli.base import Command
from pdpsim.cli.options import format_option, print_result
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph, Verbatim
from pdpsim.spec.parsing import read_document


@click.command("examples", cls=Command)
@click.option(
    "--copy",
    "folder",
    type=Path,
    metavar="DIR",
    help="Copy the specs and patterns into this folder.",
)
@click.option(
    "--labs", is_flag=True, help="With --copy: copy the labs too, as worksheets to fill in."
)
@click.option("--force", is_flag=True, help="Replace files that are there, even edited ones.")
@format_option()
def command(folder: Path | None, labs: bool, force: bool, form: str) -> None:
    """List the bundled networks, or copy them out to edit.

    \b
    Examples:
      pdpsim examples
      pdpsim examples --copy course --labs
    """
    if folder:
        copy_examples(folder, labs, force)
        return
    if labs:
        raise PdpsimError("give a folder for the labs, as in `--copy course --labs`.", "--labs")
    descriptions = {
        name: read_document(path, name).content["description"]
        for name, path in bundled.networks().items()
    }
    listing = [
        {"name": name, "description": description, "topic": bundled.TOPIC_OF[name]}
        for name, description in descriptions.items()
    ]
    print_result(
        form,
        page=lambda: examples_page(descriptions),
        rows=lambda: [("name", "description"), *descriptions.items()],
        content=lambda: {"examples": listing},
    )


def copy_examples(folder: Path, labs: bool, force: bool) -> None:
    """Copy the bundled files into a folder. Only with `force` are existing files replaced."""
    texts = bundled.copies(folder)
    if labs:
        from pdpsim.cli.worksheet.labs import worksheets

        texts |= worksheets(folder)
    to_write = {path: text for path, text in texts.items() if force or not path.exists()}
    write_new_files(to_write, force)
    message = f"Copied {len(to_write)} files to {folder if folder.name else 'this folder'}"
    if kept := len(texts) - len(to_write):
        message += f"; {kept} were there already, and are kept"
    notice(f"{message}.")


def examples_page(descriptions: dict[str, str]) -> Page:
    """Return a page that lists each example's name and description, under its topic."""
    width = max(map(len, descriptions))
    page: Page = []
    for topic, names in bundled.TOPICS.items():
        lines = [f"  {name:{width}}  {descriptions[name]}" for name in names.split()]
        page += [Paragraph(topic, STRONG), Verbatim(lines)]
    hint = "Run one from any folder: pdpsim train xor, or pdpsim settle necker"
    return [*page, Paragraph(hint, QUIET)]
