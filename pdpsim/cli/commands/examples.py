from pathlib import Path

import click

from pdpsim.base import bundled
from pdpsim.base.errors import notice
from pdpsim.base.safe_writing import write_new_files
from pdpsim.cli.base import Command
from pdpsim.cli.options import emit, format_option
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
@click.option("--force", is_flag=True, help="Replace files that are there, even edited ones.")
@format_option()
def command(folder: Path | None, force: bool, form: str) -> None:
    """List the bundled networks, or copy them out to edit.

    \b
    Examples:
      pdpsim examples
      pdpsim examples --copy labs
    """
    if folder:
        texts = bundled.copies(folder)
        new = {path: text for path, text in texts.items() if force or not path.exists()}
        write_new_files(new, force)
        kept = f"; {len(texts) - len(new)} were there already, and are kept" * (new != texts)
        notice(f"Copied {len(new)} files to {folder if folder.name else 'this folder'}{kept}.")
        return
    found = {
        name: read_document(path, name).content["description"]
        for name, path in bundled.networks().items()
    }
    width = max(map(len, found))
    page: Page = []
    for topic, names in bundled.TOPICS.items():
        lines = [f"  {name:{width}}  {found[name]}" for name in names.split()]
        page += [Paragraph(topic, STRONG), Verbatim(lines)]
    page.append(
        Paragraph("Run one from any folder: pdpsim train xor, or pdpsim settle necker", QUIET)
    )
    listing = [
        {"name": name, "description": description, "topic": bundled.TOPIC_OF[name]}
        for name, description in found.items()
    ]
    emit(
        form,
        lambda: page,
        lambda: [("name", "description"), *found.items()],
        lambda: {"examples": listing},
    )
