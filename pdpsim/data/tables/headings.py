"""The headings that say what a column is for. All are in the spelling that `folded` gives."""

import re

from pdpsim.data.plan import Expected
from pdpsim.data.tables.cells import folded

NAME_HEADINGS = ("name", "names", "pattern", "pname", "id")
INDEX_HEADINGS = ("", "unnamed: 0", "index", "#", "rownames")  # only above the first column
SEQUENCE_HEADINGS = ("sequence", "seq")
FREQUENCY_HEADINGS = ("frequency", "freq")
TARGET_HEADING = re.compile(r"(target|output|out)s? ?\d*|class|label|y")
CLASS_HEADINGS = ("class", "label", "category", "species", "digit")  # its numbers are not amounts
NUMBERING_HEADING = re.compile(r".*[a-z]I[Dd]|(?i:(.*[ _.])?(id|no|nr|row|case|subject|obs)\.?)")


def given_headings(expected: Expected) -> set[str]:
    """Those that the spec, or the training file, leads one to look for."""
    said, fields = expected.columns, expected.plan.fields if expected.plan else ()
    names = (*expected.inputs.names, *expected.outputs.names, *(f.heading for f in fields))
    names += (*said.inputs, *said.targets, *said.name, *said.ignore, *said.classes)
    return {folded(name) for name in names if name and not name.isdecimal()}


def is_marker(heading: str) -> bool:
    known = (*NAME_HEADINGS, *SEQUENCE_HEADINGS, *FREQUENCY_HEADINGS, *CLASS_HEADINGS)
    return heading in known or bool(TARGET_HEADING.fullmatch(heading))
