"""Writing a page as HTML. Users' text is never read as markup."""

import base64
import html
from itertools import groupby
from pathlib import Path

from pdpsim import __version__
from pdpsim.base.notation import visible
from pdpsim.display.page import Column, Page, Paragraph, Table, Verbatim

SIGN_CLASSES = {1: "positive", -1: "negative"}
IMAGE_TYPES = {".png": "png", ".svg": "svg+xml", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif"}
# This tells a browser to run no script and to fetch nothing, whatever a page may hold.
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def escaped(text: str) -> str:
    """Return text that is safe to put in HTML, with any control characters made visible."""
    return html.escape(visible(text))


def document_html(title: str, body: str) -> str:
    """Return a whole HTML file, which needs no other. `body` is HTML already."""
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{escaped(title)}</title><style>{style}</style></head>
<body>{body}
<footer>Made by pdpsim {__version__}</footer></body></html>
"""


def image_html(data: bytes, ending: str, description: str, width: int | None = None) -> str:
    """Return an image that holds its own data, which is that of a file with this ending."""
    source = f"data:image/{IMAGE_TYPES[ending.lower()]};base64,{base64.b64encode(data).decode()}"
    size = f' width="{width}"' if width else ""
    return f'<img alt="{escaped(description)}"{size} src="{source}">'


def page_html(page: Page) -> str:
    return "\n".join(part_html(part) for part in page)


def part_html(part: Paragraph | Verbatim | Table) -> str:
    if isinstance(part, Table):
        return table_html(part)
    if isinstance(part, Verbatim):
        return "<pre>" + "\n".join(map(escaped, part.lines)) + "</pre>"
    return f'<p class="{part.tone}">{escaped(part.hanging + part.text)}</p>'


def table_html(table: Table) -> str:
    """Return a table as HTML, in a box that scrolls sideways if the table is wide."""
    columns = table.columns
    rows = zip(*(column.cells for column in columns), strict=True)
    body = "\n".join(f"<tr>{''.join(map(cell_html, columns, row))}</tr>" for row in rows)
    caption = f"<caption>{escaped(table.title)}</caption>" if table.title else ""
    content = f"{caption}<thead>{head_html(columns)}</thead><tbody>{body}</tbody>"
    return f'<div class="scroll"><table>{content}</table></div>'


def head_html(columns: list[Column]) -> str:
    """Return the row of the columns' headings, below a row of their groups if they have any."""
    headings = "".join(
        f'<th class="{column.kind}">{escaped(column.heading)}</th>' for column in columns
    )
    if not any(column.group for column in columns):
        return f"<tr>{headings}</tr>"
    groups = ""
    for group, members in groupby(column.group for column in columns):
        groups += f'<th colspan="{len(list(members))}">{escaped(group)}</th>'
    return f"<tr>{groups}</tr><tr>{headings}</tr>"


def cell_html(column: Column, cell: str) -> str:
    """Return a cell as HTML. Its class is its sign, or else its column's kind."""
    css_class = SIGN_CLASSES.get(column.sign_of(cell), column.kind)
    return f'<td class="{css_class}">{escaped(cell)}</td>'
