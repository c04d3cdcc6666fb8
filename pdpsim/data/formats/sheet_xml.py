"""What a workbook's XML shows and the calamine library does not.

That is how far its sheets extend, and which of its formulas have no result.
"""

import re
from pathlib import PurePosixPath
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

# The opening tag of an .xlsx cell. The groups are its column's letters and its row's number.
CELL = rb"<(?:\w+:)?c\s[^>]*?\br=[\"']([A-Za-z]+)(\d+)[\"'][^>/]*>"
# A formula, just inside a cell. The group is its stored result, if it has one.
FORMULA = rb"\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v>([^<]*))?"
ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)\b(?!-)([^>]*)>")
ODS_REPEATS = re.compile(rb"number-(?:rows|columns)-repeated=[\"'](\d{1,18})")
# Longer names of cells are far beyond every limit, and are cut short to keep the arithmetic quick.
MOST_LETTERS = 9
MOST_DIGITS = 18


def column_number(letters: bytes) -> int:
    """Return the number of a spreadsheet's column: 1 for A, and 27 for AA."""
    number = 0
    for letter in letters[:MOST_LETTERS].upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def xlsx_extent(sheet: bytes) -> int:
    """Return how many cells lie in the rectangle from A1 that covers an .xlsx sheet."""
    places = re.findall(CELL, sheet)
    columns = {letters for letters, _ in places}
    last_column = max(columns, key=lambda letters: (len(letters), letters), default=b"")
    last_row = max((int(digits[:MOST_DIGITS]) for _, digits in places), default=0)
    return column_number(last_column) * last_row


def ods_extent(content: bytes) -> int:
    """Return how many cells lie in the rectangles from A1 that cover the sheets of an .ods file.

    In its XML, one row or cell may stand for any number of like ones.
    """
    total = 0  # of the sheets before this one
    row = column = 0  # how far the XML has come
    height = width = 0  # how far the filled cells reach
    for match in ODS_TAG.finditer(content):
        tag, attributes = match.groups()
        repeated = ODS_REPEATS.search(attributes)
        repeats = int(repeated[1]) if repeated else 1
        if tag == b"table":
            total += height * width
            row = height = width = 0
        elif tag == b"table-row":
            row += repeats
            column = 0
        else:
            column += repeats
            is_filled = b"value-type" in attributes or not attributes.endswith(b"/")
            if is_filled:
                height = row
                width = max(width, column)
    return total + height * width


def uncalculated_cells(archive: ZipFile) -> dict[str, list[tuple[int, int]]]:
    """Return, for each sheet of an .xlsx, the (row, column) from 0 of each formula with no result.

    A script that writes formulas cannot work them out. It stores no result, or else 0 for each,
    and asks that the book be calculated when it is opened.
    """
    book = archive.read("xl/workbook.xml")
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in relations}
    is_by_script = b"fullCalcOnLoad" in book or b"calcPr" not in book
    found = {}
    for sheet in fromstring(book).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        name = f"xl/worksheets/{files.get(link)}"
        xml = archive.read(name) if name in archive.namelist() else b""
        found[sheet.get("name", "")] = uncalculated_in_sheet(xml, is_by_script)
    return found


def uncalculated_in_sheet(xml: bytes, is_by_script: bool) -> list[tuple[int, int]]:
    """Return the (row, column), from 0, of each formula in one sheet that has no result."""
    if not re.search(rb"[<:]f\b", xml):  # This shows quickly that there are no formulas.
        return []
    formulas = list(re.finditer(CELL + FORMULA, xml))
    are_all_blank = is_by_script and all(match[3] in (None, b"", b"0") for match in formulas)
    cells = []
    for match in formulas:
        letters, digits, result = match.groups()
        gives_text = b't="str"' in match[0]  # Its result may rightly be empty.
        if are_all_blank or not (result or gives_text):
            cells.append((int(digits) - 1, column_number(letters) - 1))
    return cells
