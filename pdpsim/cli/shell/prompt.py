"""Reading commands at a terminal, with history and completion."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from platformdirs import user_state_dir
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from pdpsim.base import bundled
from pdpsim.base.errors import PdpsimError
from pdpsim.cli.base import COMMANDS
from pdpsim.cli.commands import find_command
from pdpsim.cli.shell.actions import ACTIONS, meant
from pdpsim.cli.shell.session import Session
from pdpsim.model.names import weight_name
from pdpsim.spec.schema import TRAINING_KEYS

MOST_OFFERED = 200


class Completions(Completer):
    def __init__(self, session: Session) -> None:
        self.session = session

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterable[Completion]:
        *before, word = document.text_before_cursor.lstrip().split(" ")
        with suppress(PdpsimError):
            name = meant(before[0]) if before else "help"
            if name in ("load", "patterns", "save"):
                yield from PathCompleter().get_completions(Document(word), complete_event)
            yield from (
                Completion(each, -len(word))
                for each in self.choices(name, word)
                if each.startswith(word)
            )

    def choices(self, name: str, word: str) -> Iterable[str]:
        if name in ("help", "load"):
            return ACTIONS if name == "help" else bundled.networks()
        if name in COMMANDS and (word.startswith("-") or name in ("plot", "analyze")):
            parameters = find_command(name).params
            options = [option for parameter in parameters for option in parameter.opts]
            return options if word.startswith("-") else getattr(parameters[0].type, "choices", ())
        model = self.session.run.model
        if name in ("set", "show"):
            weights = map(
                partial(weight_name, model), range(min(MOST_OFFERED, len(model.network.start)))
            )
            return [*TRAINING_KEYS, *weights]
        return model.need_patterns().names[:MOST_OFFERED] if name == "test" else ()


def history() -> History:
    with suppress(OSError):
        path = Path(user_state_dir("pdpsim", ensure_exists=True)) / "history"
        path.open("a").close()
        return FileHistory(path)
    return InMemoryHistory()


def typed_lines(session: Session) -> Iterator[str]:
    prompt: PromptSession[str] = PromptSession(
        "pdp> ", history=history(), completer=Completions(session), complete_while_typing=False
    )
    while True:
        try:
            yield prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
