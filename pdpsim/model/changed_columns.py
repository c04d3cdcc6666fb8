"""Refusing a change of `columns` that a trained net could only pass over.

Its training file has fixed what each column is for, and its patterns have been read already.
"""

from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import IGNORE, INPUTS, TARGETS, Coding
from pdpsim.data.tables.cells import folded
from pdpsim.spec.document import Document
from pdpsim.spec.schema import Spec

REMEDY = "Train the first spec afresh, with this setting."


def check_roles_are_kept(document: Document, spec: Spec, coding: Coding, keys: set[str]) -> None:
    """Refuse a key, if it was just given, that finds a new use for a column of the training file.

    A heading that the training file lacks is allowed, as it may be that of a later file.
    """
    for role in (INPUTS, TARGETS, IGNORE):
        if f"columns.{role}" not in keys and "columns" not in keys:
            continue
        entries = getattr(spec.columns, role)
        headings = [part.strip() for entry in entries for part in entry.split(",")]
        for heading in headings:
            if role != IGNORE and heading in spec.columns.ignore:  # `ignore` wins, in any file
                continue
            if role_now := other_role(coding, heading, role):
                raise PdpsimError(
                    f"{role} cannot change, as the net was trained with column {heading}"
                    f" {role_now}. {REMEDY}",
                    document.where("columns", role),
                )


def other_role(coding: Coding, heading: str, role: str) -> str:
    """Say what the training file's column of this heading is for, if that clashes with `role`."""
    roles = {field.role for field in coding.fields if folded(field.heading) == folded(heading)}
    if not heading or not roles or role in roles:
        return ""
    if INPUTS in roles:
        return "as an input"
    if TARGETS in roles:
        return "as a target"
    return "" if role == IGNORE else "as neither input nor target"


def check_rows_are_kept(document: Document, spec: Spec, old: Spec) -> None:
    """Refuse to change how the rows follow one another, in patterns that are not read again."""
    reasons = {
        "ahead": "the net's patterns already have their targets",
        "stream": "the net's patterns already have their sequences",
    }
    for key, reason in reasons.items():
        if getattr(spec.columns, key) != getattr(old.columns, key):
            message = f"{key} cannot change, as {reason}. {REMEDY}"
            raise PdpsimError(message, document.where("columns", key))
