"""Reading a worksheet into its prose and its steps."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pdpsim.cli.base import COMMANDS
from pdpsim.cli.worksheet.steps import File, Step, Typed, Unclosed

TITLE = re.compile(r"""\btitle\s*=\s*(?:["“](.*?)["”]|['‘](.*)['’]|(\S+))""", re.IGNORECASE)
# A line that is pasted from a terminal has its prompt: that of PowerShell, cmd, bash or zsh.
TERMINAL_PROMPT = r"(?:\(\S+\) )?(?:(?:PS )?[A-Z]:\\[^>]*>|\S+@[^$%]*[$%])"
IN_PROSE = re.compile(rf"(?:\$|{TERMINAL_PROMPT})\s*(?i:pdpsim)\b|pdp>")
PROMPTED = re.compile(rf"\s*(\$(?=\s|(?i:pdpsim))|pdp>|{TERMINAL_PROMPT})\s*([^#\s].*)")
UNPROMPTED = re.compile(r"\s*()(pdpsim\s+[a-z].*)")  # for a block in which no line has a prompt
TIMES_SIGN = re.compile(r"(?<=[\w)])\*(?=[\w(]|-?\.?\d)")  # Markdown would set 2*3*4 in italics
BARE_COMMAND = re.compile(rf"`?(?:\$ *)?(pdpsim +(?:{'|'.join(COMMANDS)})\b[^`]*)`?")
OPTION = re.compile(r"--[a-z]")
HEADING = re.compile(r"#+ ")
FENCES = ("```", "~~~")
BACKSLASH = " \\"
ANSWER = "**Answer:**"
IN_ANSWER = "in an answer"  # a key of markdown-it's `env`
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
    reader.disable("reference")  # it would hide a line such as "[1]: yes"
    reader.inline.ruler.before("emphasis", "times", times_sign)
    interrupted = ["paragraph", "blockquote", "list"]
    reader.block.ruler.before("table", "command", command_in_prose, {"alt": interrupted})
    reader.block.ruler.before("code", "answer", answer_as_typed)
    return reader


def line_at(state: Any, number: int) -> str:
    """Return a line of the text that markdown-it is reading, without its indentation."""
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def command_on(state: Any, number: int) -> str:
    """Return the command on a line of prose, with its prompt; or "" if the line is not one.

    In an answer it needs no prompt, and may be in backticks, since that is how questions give it.
    """
    line = line_at(state, number)
    text = line.removeprefix(ANSWER).strip()
    if IN_PROSE.match(text):
        return text
    is_in_answer = state.env.get(IN_ANSWER) or line.startswith(ANSWER)
    if is_in_answer and (match := BARE_COMMAND.fullmatch(text)):
        return f"$ {match[1]}"
    return ""


def command_in_prose(state: Any, start: int, end: int, is_only_looking: bool) -> bool:
    """Make a block of code of a command among prose, for markdown-it.

    It goes on in the next line if that begins with an option, or if it ends in a backslash.
    """
    command = command_on(state, start)
    if not command or is_only_looking:
        return bool(command)
    if line_at(state, start).startswith(ANSWER):
        state.env[IN_ANSWER] = True
        push_answer(state, ANSWER)
    state.line = start + 1
    while state.line < end and (
        command.endswith(BACKSLASH) or OPTION.match(line_at(state, state.line))
    ):
        command = f"{command.removesuffix(BACKSLASH).strip()} {line_at(state, state.line).strip()}"
        state.line += 1
    token = state.push("code_block", "code", 0)
    token.content = command
    token.map = [start, state.line]
    return True


def answer_as_typed(state: Any, start: int, end: int, is_only_looking: bool) -> bool:
    """Keep the lines of an answer as they were typed, for markdown-it.

    An answer runs up to the next heading. Markdown would join its lines, and would take the minus
    of "- 0.25" for the mark of a list.
    """
    if line_at(state, start).startswith(ANSWER):
        state.env[IN_ANSWER] = True
    elif HEADING.match(line_at(state, start)):
        state.env[IN_ANSWER] = False
    if not state.env.get(IN_ANSWER):
        return False
    lines = []
    for number in range(start, end):
        line = line_at(state, number)
        if not line or line.startswith(FENCES) or HEADING.match(line) or command_on(state, number):
            break
        lines.append(line)
    if lines:
        push_answer(state, "\n".join(lines))
        state.line = start + len(lines)
    return bool(lines)


def push_answer(state: Any, text: str) -> None:
    state.push("paragraph_open", "p", 1).attrSet("class", "answer")
    state.push("inline", "", 0).content = text
    state.push("paragraph_close", "p", -1)


def times_sign(state: Any, is_only_looking: bool) -> bool:
    """Take a star between two numbers or names for plain text, for markdown-it."""
    if not TIMES_SIGN.match(state.src, state.pos):
        return False
    if not is_only_looking:
        state.pending += "*"
    state.pos += 1
    return True


def read_worksheet(text: str) -> Worksheet:
    tokens = markdown().parse(text)
    for token in tokens:
        if token.type in CODE_BLOCKS:
            token.meta["steps"] = list(steps_in(token))
    return Worksheet(tokens)


def steps_in(block: Token) -> Iterator[Step]:
    """Yield the file that a block of code holds, or else its commands."""
    assert block.map
    first_line = block.map[0] + 1
    if is_left_open(block):
        yield Unclosed(first_line)
        return
    if title := TITLE.search(block.info):
        yield File(first_line, title[1] or title[2] or title[3] or "", block.content)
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


def is_left_open(block: Token) -> bool:
    """True if a fenced block runs on to the end of the worksheet, or into the next block."""
    assert block.map
    if block.type != "fence":
        return False
    lines = block.content.split("\n")[:-1]
    has_closing_line = block.map[1] - block.map[0] >= len(lines) + 2
    return not has_closing_line or any(line.lstrip().startswith(block.markup) for line in lines)


def commands_in(lines: list[str], first_line: int, form: re.Pattern[str]) -> list[Typed]:
    """Return the commands among some lines. One that ends in a backslash goes on in the next."""
    commands: list[Typed] = []
    for number, line in enumerate(lines, first_line):
        if commands and commands[-1].text.endswith(BACKSLASH) and not commands[-1].shown:
            commands[-1] = commands[-1]._replace(text=commands[-1].text[:-1] + line.strip())
        elif match := form.match(line):
            commands.append(Typed(number, match[1] == SHELL_PROMPT, match[2].rstrip(), []))
        elif commands:
            commands[-1].shown.append(line)
    return commands
