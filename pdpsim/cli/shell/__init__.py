"""The interactive shell's commands and its prompt."""
