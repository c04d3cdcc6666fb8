"""Reading commands at a terminal, with history and completion."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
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
from pdpsim.cli.shell.actions import ACTIONS, full_command_name
from pdpsim.cli.shell.session import Session
from pdpsim.model.names import weight_name
from pdpsim.spec.schema import TRAINING_KEYS

MOST_OFFERED = 200  # how many names of weights or of patterns Tab may offer


class Completions(Completer):
    """What Tab offers at the prompt: commands, options, files, settings, weights and patterns."""

    def __init__(self, session: Session) -> None:
        self.session = session

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterable[Completion]:
        """Yield each way to finish the word that is being typed."""
        *earlier_words, word = document.text_before_cursor.lstrip().split(" ")
        with suppress(PdpsimError):
            # The first word of a line has the same choices as the word after `help`.
            name = full_command_name(earlier_words[0]) if earlier_words else "help"
            if name in ("load", "patterns", "save"):
                yield from PathCompleter().get_completions(Document(word), complete_event)
            for choice in self.choices(name, word):
                if choice.startswith(word):
                    yield Completion(choice, start_position=-len(word))

    def choices(self, name: str, word: str) -> Iterable[str]:
        """Return what may follow the command `name`: its options, if `word` begins with -."""
        if name == "help":
            return ACTIONS
        if name == "load":
            return bundled.networks()
        if name in COMMANDS and word.startswith("-"):
            parameters = find_command(name).params
            return [option for parameter in parameters for option in parameter.opts]
        if name in ("plot", "analyze"):
            kind_argument = find_command(name).params[0]
            return getattr(kind_argument.type, "choices", ())
        model = self.session.run.model
        if name in ("set", "show"):
            count = min(MOST_OFFERED, len(model.network.start))
            weight_names = [weight_name(model, index) for index in range(count)]
            return [*TRAINING_KEYS, *weight_names]
        if name == "test":
            return model.need_patterns().names[:MOST_OFFERED]
        return ()


def history() -> History:
    """Return the history of typed lines, which is kept in a file if one can be written."""
    with suppress(OSError):
        path = Path(user_state_dir("pdpsim", ensure_exists=True)) / "history"
        path.open("a").close()
        return FileHistory(path)
    return InMemoryHistory()


def typed_lines(session: Session) -> Iterator[str]:
    """Yield each line that is typed at the prompt. Ctrl-C drops a line, and Ctrl-D ends them."""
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
