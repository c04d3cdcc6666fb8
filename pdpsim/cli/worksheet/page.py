"""A worksheet's page: its prose, with what each command really printed or drew."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from markdown_it.token import Token

from pdpsim.base import limits
from pdpsim.base.confinement import is_plainly_in
from pdpsim.base.errors import counted, listed
from pdpsim.cli.worksheet.reading import CODE_BLOCKS, SHELL_PROMPT, TITLE, Worksheet, markdown
from pdpsim.cli.worksheet.steps import NOT_RUN, File, Outcome, Step, Typed, Unclosed
from pdpsim.display.markup import IMAGE_TYPES, document_html, escaped, image_html


class PageWriter:
    """It writes one page. It has a method for each kind of token that needs more than Markdown."""

    def __init__(self, outcomes: Sequence[Outcome], beside: Path) -> None:
        self.outcomes = iter(outcomes)
        self.beside = beside
        self.drawn: set[str] = set()  # the names of the figures that commands have drawn so far
        self.room = limits.WORKSHEET_FIGURES_BYTES

    def body(self, worksheet: Worksheet) -> str:
        reader = markdown()
        rules: Any = vars(reader.renderer)["rules"]
        for kind in CODE_BLOCKS:
            rules[kind] = lambda tokens, index, *_: self.block(tokens[index])
        rules["image"] = lambda tokens, index, *_: self.picture(tokens[index])
        rules["table_open"] = lambda *_: '<div class="scroll"><table>'
        rules["table_close"] = lambda *_: "</table></div>"
        return reader.renderer.render(worksheet.tokens, reader.options, {})

    def block(self, token: Token) -> str:
        """Return a block of code: each of its steps with its outcome, or else just its text."""
        steps = token.meta["steps"]
        is_language = " " not in token.info.strip() or TITLE.search(token.info)
        opening = [] if is_language else [token.info]  # it is text, typed after the fence
        lines = [*opening, *token.content.split("\n")]
        if not steps:
            return "<pre>" + lines_html("\n".join(lines)) + "</pre>"
        if isinstance(steps[0], Unclosed):
            return self.step(steps[0], next(self.outcomes)) + own_lines_html(lines)
        assert token.map
        first_line = token.map[0] + (2 if token.type == "fence" else 1)
        above = lines[: len(opening) + max(0, steps[0].line - first_line)]
        parts = [own_lines_html(above)]
        for step in steps:
            outcome = next(self.outcomes)
            parts.append(self.step(step, outcome))
            if isinstance(step, Typed):
                printed = {"...", *map(str.strip, outcome.printed.splitlines())}
                parts.append(
                    own_lines_html([line for line in step.shown if line.strip() not in printed])
                )
        return "\n".join(filter(None, parts))

    def step(self, step: Step, outcome: Outcome) -> str:
        """Return a step in a frame. A student's own text gets none, so output cannot be faked."""
        text = outcome.printed
        if isinstance(step, File):
            head = f"The file {step.name}"
            text = step.text + text
        elif isinstance(step, Unclosed):
            head = "A block of code"
        else:
            head = f"{SHELL_PROMPT if step.is_for_shell else '$'} {step.text}"
        html = f'<div class="typed">{escaped(head)}</div>'
        if text.strip():
            html += f"<pre>{lines_html(text)}</pre>"
        if outcome.has_failed:
            html += f'<p class="bad">Line {step.line} of the worksheet failed.</p>'
        for name, data in outcome.figures.items():
            self.drawn.add(name)
            html += self.figure(name, data, f"The figure {name}")
        return f'<div class="step{" failed" if outcome.status else ""}">{html}</div>'

    def picture(self, token: Token) -> str:
        """Return a picture in the prose, such as a photograph of some working, or else its caption.

        One that a command has just drawn is on the page already. None is fetched from the web.
        """
        name = unquote(str(token.attrs["src"])).replace("\\", "/")
        caption = f'<span class="quiet">{escaped(token.content)}</span>'
        if PurePosixPath(name).as_posix() in self.drawn:
            return caption
        path = self.beside / name
        try:
            is_allowed = path.suffix.lower() in IMAGE_TYPES and is_plainly_in(path, self.beside)
            if is_allowed and path.is_file():
                with path.open("rb") as file:
                    data = file.read(self.room + 1)
                return f"{self.figure(name, data, token.content)}<br>{caption}"
        except OSError:
            pass
        return f"{caption} ({escaped(name)} is not a picture beside the worksheet.)"

    def figure(self, name: str, data: bytes, description: str) -> str:
        if len(data) > self.room:
            megabytes = limits.WORKSHEET_FIGURES_BYTES // limits.MB
            return f"({escaped(name)} is left out, as a page holds {megabytes} MB of figures.)"
        self.room -= len(data)
        return image_html(data, PurePosixPath(name).suffix, description)


def lines_html(text: str) -> str:
    return "\n".join(map(escaped, text.strip("\n").expandtabs().split("\n")))


def own_lines_html(lines: list[str]) -> str:
    """Return lines that stand beside a command but are not its output, as they may be an answer."""
    text = "\n".join(lines)
    if not text.strip():
        return ""
    about = "The worksheet also has these lines here, which pdpsim did not print:"
    return f'<p class="quiet">{about}</p><pre class="own">{lines_html(text)}</pre>'


def summary(steps: Sequence[Step], outcomes: Sequence[Outcome]) -> str:
    """Say how many commands were run, and on which lines any steps failed."""
    commands = counted(sum(isinstance(step, Typed) for step in steps), "command")
    pairs = zip(steps, outcomes, strict=True)
    failed = [step.line for step, outcome in pairs if outcome.has_failed]
    if not failed:
        return f"It has {commands}, and none failed."
    lines = "line" if len(failed) == 1 else "lines"
    text = f"It has {commands}. It failed on {lines} {listed(failed)}."
    return f"{text} It was stopped there." if NOT_RUN in outcomes else text


def worksheet_html(worksheet: Worksheet, outcomes: Sequence[Outcome], path: Path) -> str:
    """Return the whole page of the worksheet that was read from `path`."""
    tone = "bad" if any(outcome.status for outcome in outcomes) else "quiet"
    about = f"This page was made by running {path.name}. {summary(worksheet.steps, outcomes)}"
    body = PageWriter(outcomes, path.parent.resolve()).body(worksheet)
    return document_html(
        path.name, f'<p class="{tone}">{escaped(about)}</p>\n<main>\n{body}</main>'
    )
