"""A thin file for each command. One is imported only when it is called, to start quickly."""

import gc
import sys
from importlib import import_module

import click

from pdpsim.cli.base import COMMANDS


def find_command(name: str) -> click.Command:
    """Return the click command of this name, importing its module if need be."""
    file_name = "import_" if name == "import" else name  # `import` is a keyword
    module = f"pdpsim.cli.commands.{file_name}"
    if module not in sys.modules:
        # Imports make many objects and no garbage, so collecting among them only slows the start.
        gc.disable()
        import_module(module)
        gc.freeze()
        gc.enable()
    command = sys.modules[module].command
    command.short_help = COMMANDS[name]
    return command
