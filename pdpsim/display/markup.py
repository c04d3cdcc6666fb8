"""A page as HTML. Users' text is never read as markup."""

import html
from itertools import groupby

from pdpsim.base.notation import visible
from pdpsim.display.page import Column, Page, Paragraph, Table, Verbatim


def escaped(text: str) -> str:
    return html.escape(visible(text))


def table_html(table: Table) -> str:
    def cell(column: Column, text: str) -> str:
        kind = {1: "positive", -1: "negative", 0: column.kind}[column.sign_of(text)]
        return f'<td class="{kind}">{escaped(text)}</td>'

    columns = table.columns
    groups = [(name, len(list(members))) for name, members in groupby(c.group for c in columns)]
    above = "".join(f'<th colspan="{count}">{escaped(name)}</th>' for name, count in groups)
    headings = "".join(f'<th class="{c.kind}">{escaped(c.heading)}</th>' for c in columns)
    head = f"<tr>{above}</tr>" * any(name for name, _ in groups) + f"<tr>{headings}</tr>"
    rows = zip(*(column.cells for column in columns), strict=True)
    body = "\n".join(f"<tr>{''.join(map(cell, columns, row))}</tr>" for row in rows)
    caption = f"<caption>{escaped(table.title)}</caption>" if table.title else ""
    content = f"{caption}<thead>{head}</thead><tbody>{body}</tbody>"
    return f'<div class="scroll"><table>{content}</table></div>'


def page_html(page: Page) -> str:
    def part_html(part: Paragraph | Verbatim | Table) -> str:
        if isinstance(part, Table):
            return table_html(part)
        if isinstance(part, Verbatim):
            return "<pre>" + "\n".join(map(escaped, part.lines)) + "</pre>"
        return f'<p class="{part.tone}">{escaped(part.hanging + part.text)}</p>'

    return "\n".join(map(part_html, page))
