"""What a workbook's XML shows and calamine does not: its extent, and formulas with no result."""

import re
from pathlib import PurePosixPath
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

CELL = rb"<(?:\w+:)?c\s[^>]*?\br=[\"']([A-Za-z]+)(\d+)[\"'][^>/]*>"
FORMULA = rb"\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v>([^<]*))?"
ODS_PART = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)\b(?!-)([^>]*)>")
ODS_REPEATS = re.compile(rb"number-(?:rows|columns)-repeated=[\"'](\d{1,18})")


def column_number(letters: bytes) -> int:
    return sum(26**k * (letter & 31) for k, letter in enumerate(reversed(letters[:9])))


def xlsx_extent(sheet: bytes) -> int:
    places = re.findall(CELL, sheet)
    widest = max({letters for letters, _ in places}, key=lambda s: (len(s), s), default=b"")
    return column_number(widest) * max((int(row[:18]) for _, row in places), default=0)


def ods_extent(content: bytes) -> int:
    """Summed over the sheets. A row or a cell may stand for any number of like ones."""
    total = row = column = height = width = 0
    for part, attributes in (match.groups() for match in ODS_PART.finditer(content)):
        repeats = int(found[1]) if (found := ODS_REPEATS.search(attributes)) else 1
        if part == b"table":
            total, row, height, width = total + height * width, 0, 0, 0
        elif part == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value-type" in attributes or not attributes.endswith(b"/"):
                height, width = row, max(width, column)
    return total + height * width


def uncalculated_cells(archive: ZipFile) -> dict[str, list[tuple[int, int]]]:
    """By sheet: each one's row and column, from 0.

    A script that writes formulas cannot work them out. It stores no result, or else 0 for each,
    and asks that the book be calculated when it is opened.
    """
    book = archive.read("xl/workbook.xml")
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in relations}
    by_script = b"fullCalcOnLoad" in book or b"calcPr" not in book
    found = {}
    for sheet in fromstring(book).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        name = f"xl/worksheets/{files.get(link)}"
        xml = archive.read(name) if name in archive.namelist() else b""
        formulas = list(re.finditer(CELL + FORMULA, xml)) if re.search(rb"[<:]f\b", xml) else []
        all_zero = by_script and all(match[3] in (None, b"", b"0") for match in formulas)
        found[sheet.get("name", "")] = [
            (int(match[2]) - 1, column_number(match[1]) - 1)
            for match in formulas
            if all_zero or (not match[3] and b't="str"' not in match[0])  # text may be empty
        ]
    return found
