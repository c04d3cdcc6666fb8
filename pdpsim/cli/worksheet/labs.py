"""The manual's labs, as worksheets that a student fills in."""

import re
from pathlib import Path

from pdpsim.base import bundled
from pdpsim.cli.worksheet.reading import read_worksheet
from pdpsim.cli.worksheet.steps import File

INSTRUCTIONS = """
**Name:**

> Type your name above, and your answer below each question. To show a command in an answer, put
> it on a line of its own that begins with `$ pdpsim`. Then make the page to hand in, which runs
> every command again: `pdpsim report {stem}.md --out {stem}.html`
"""
GLOSSARY = "glossary.md"


def worksheets(folder: Path) -> dict[Path, str]:
    """Return the labs' worksheets, the files in them and the glossary, each by its path there."""
    labs = sorted(bundled.LABS.glob("[0-9]*.md"))
    texts = {folder / lab.name: as_worksheet(lab) for lab in labs}
    for text in list(texts.values()):
        files = [step for step in read_worksheet(text).steps if isinstance(step, File)]
        texts |= {folder / file.name: file.text for file in files}
    glossary = (bundled.LABS / GLOSSARY).read_text(encoding="utf-8")
    return texts | {folder / GLOSSARY: standing_alone(glossary)}


def as_worksheet(lab: Path) -> str:
    """Return a lab with a place for a name, and one for the answer to each question."""
    title, _, text = standing_alone(lab.read_text(encoding="utf-8")).partition("\n")
    lesson, heading, questions = text.partition("\n## Questions\n")
    places = []
    for number, question in enumerate(re.split(r"(?m)^\d+\. ", questions)[1:], 1):
        unindented = re.sub(r"(?m)^ +", "", question.strip())
        places.append(f"\n### Question {number}\n\n{unindented}\n\n**Answer:**\n")
    return f"{title}\n{INSTRUCTIONS.format(stem=lab.stem)}{lesson}{heading}{''.join(places)}"


def standing_alone(text: str) -> str:
    """Return a page of the manual without its links. Its figures are those that it draws."""
    text = text.replace("](../figures/", "](")
    return re.sub(r"(?<!!)\[([^]]*)\]\([^)]*\.md(#[^)]*)?\)", r"\1", text)
