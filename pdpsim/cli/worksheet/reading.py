"""Reading a worksheet into its prose and its steps."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pdpsim.cli.worksheet.steps import File, Step, Typed

TITLE = re.compile(r"""\btitle\s*=\s*(?:["'“”](.*?)["'“”]|(\S+))""", re.IGNORECASE)
PROMPTED = re.compile(r"\s*(\$(?=\s|pdpsim)|pdp>)\s*(.*)")
UNPROMPTED = re.compile(r"\s*()(pdpsim\s+[a-z].*)")  # for a block in which no line has a prompt
IN_PROSE = re.compile(r"\$\s*pdpsim\b|pdp>")
AFTER_ANSWER = re.compile(
    r"(?m)^\*\*Answer:\*\* *(?=\$ *pdpsim )"
)  # so the command begins its line
SHELL_PROMPT = "pdp>"
CODE_BLOCKS = ("fence", "code_block")
COMMAND_LANGUAGES = ("", "console", "shell", "sh", "bash", "zsh", "powershell", "cmd", "terminal")


class Worksheet(NamedTuple):
    """A worksheet's Markdown. A token that holds steps has them in `meta["steps"]`."""

    tokens: list[Token]

    @property
    def steps(self) -> list[Step]:
        return [step for token in self.tokens for step in token.meta.get("steps", ())]


def markdown() -> MarkdownIt:
    """Return a reader of Markdown that leaves HTML as text, and knows commands among prose."""
    reader = MarkdownIt("commonmark", {"html": False}).enable("table")
    interrupted = ["paragraph", "reference", "blockquote", "list"]
    reader.block.ruler.before("table", "command", command_in_prose, {"alt": interrupted})
    return reader


def command_in_prose(state: Any, start: int, end: int, is_only_looking: bool) -> bool:
    """Make a block of code of a line of prose that begins with a prompt, for markdown-it."""
    text = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
    if not IN_PROSE.match(text):
        return False
    if not is_only_looking:
        token = state.push("code_block", "code", 0)
        token.content = text
        token.map = [start, start + 1]
        state.line = start + 1
    return True


def read_worksheet(text: str) -> Worksheet:
    tokens = markdown().parse(AFTER_ANSWER.sub("", text))
    for token in tokens:
        if token.type in CODE_BLOCKS:
            token.meta["steps"] = list(steps_in(token))
    return Worksheet(tokens)


def steps_in(block: Token) -> Iterator[Step]:
    """Yield the file that a block of code holds, or else its commands."""
    assert block.map
    first_line = block.map[0] + 1
    if title := TITLE.search(block.info):
        yield File(first_line, title[1] or title[2] or "", block.content)
        return
    if block.type == "fence":
        first_line += 1
    lines = block.content.rstrip("\n").split("\n")
    language = block.info.strip().lower()
    if language in ("markdown", "md"):  # it is an example of a worksheet
        return
    if any(map(IN_PROSE.match, map(str.lstrip, lines))):
        yield from commands_in(lines, first_line, PROMPTED)
    elif language in COMMAND_LANGUAGES:
        has_prompts = any(map(PROMPTED.match, lines))
        yield from commands_in(lines, first_line, PROMPTED if has_prompts else UNPROMPTED)


def commands_in(lines: list[str], first_line: int, form: re.Pattern[str]) -> list[Typed]:
    """Return the commands among some lines. One that ends in a backslash goes on in the next."""
    commands: list[Typed] = []
    for number, line in enumerate(lines, first_line):
        if commands and commands[-1].text.endswith(" \\") and not commands[-1].shown:
            commands[-1] = commands[-1]._replace(text=commands[-1].text[:-1] + line.strip())
        elif match := form.match(line):
            commands.append(Typed(number, match[1] == SHELL_PROMPT, match[2].rstrip(), []))
        elif commands:
            commands[-1].shown.append(line)
    return [command for command in commands if command.text[:1] not in ("", "#")]
