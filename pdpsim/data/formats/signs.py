"""Recognising a format of text by its first lines, as most have no suffix of their own.

This is kept apart from the readers, so that a plain pattern file does not wait for their import.
For the same reason, a word of each sign is looked for before its regular expression is compiled.
"""

import re

from pdpsim.data.coding import Expected

SIGN_LENGTH = 100_000  # A format is recognised within so many characters of the start.
EXACT_SIGN = "# exact: "
ARFF_SIGN = r"(?i)(?:\s|%[^\n]*\n)*+@relation\b"
SNNS_SIGN = r"(?i)(?:\s|#[^\n]*\n)*+SNNS pattern definition file"
EMERGENT_SIGN = r'(?m)^[ \t,;]*"?_[hd]:"?[ \t,;]'
MESH_COMMENTS = r"(?:[ \t]*[%#][^\n]*\n)*+"
MESH_SIGN = (
    r"(?i)(?:BeginItem[ \t]*(?:%[^\n]*)?|Item \S[^\n]*)\n"
    rf"(?:{MESH_COMMENTS}[^\n]*\n){{0,5}}?{MESH_COMMENTS}[ \t]*Input\s"
)
# The first line of a FANN file counts its patterns, its inputs and its outputs.
FANN_COUNTS = re.compile(r"\s*+(\d{1,9})[ \t]+(\d{1,9})[ \t]+(\d{1,9})[ \t]*\n", re.ASCII)
FANN_SAMPLE_LINES = 12  # below the counts, in which the first pattern is looked for


def is_exact(given: object) -> bool:
    """True for the rows of an exported spec, which formats/exact.py writes and reads."""
    beginnings = (f"{EXACT_SIGN}name |", f"{EXACT_SIGN}word |")
    return isinstance(given, str) and given.startswith(beginnings)


def simulator_of(text: str, expected: Expected) -> str | None:
    """Return the program whose format a text is in: such as Weka or FANN; or else None."""
    start = text[:SIGN_LENGTH].lower()
    if "@relation" in start and re.match(ARFF_SIGN, start):
        return "Weka"
    if "snns" in start and re.match(SNNS_SIGN, start):
        return "SNNS"
    if ("_h:" in start or "_d:" in start) and re.search(EMERGENT_SIGN, start):
        return "Emergent"
    if is_fann(text, expected):
        return "FANN"
    if "item" in start and re.search(MESH_SIGN, start):
        return "Mesh"
    return None


def is_fann(text: str, expected: Expected) -> bool:
    """True if a text has three counts, and then the values or a first pattern that they promise."""
    if not (match := FANN_COUNTS.match(text)):
        return False
    count, inputs, outputs = map(int, match.groups())
    if not count:
        return False
    lines = text[match.end() :].split("\n", FANN_SAMPLE_LINES)[:FANN_SAMPLE_LINES]
    widths = [len(line.split()) for line in lines if line.split()][:2]
    # A plain file may have three numbers in every row, and then its first row looks like counts.
    may_be_plain = set(widths) == {3}
    if not may_be_plain and (widths == [inputs, outputs] or widths[:1] == [inputs + outputs]):
        return True
    if expected.size == 3 and (expected.inputs.size, expected.outputs.size) != (inputs, outputs):
        return False
    promised = 3 + count * (inputs + outputs)
    if not inputs or promised > len(text):
        return False
    return len(text.split(maxsplit=promised)) == promised
