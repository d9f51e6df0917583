"""An Excel workbook (.xlsx), whose sheets are read as the CSV files that they could be saved as."""

import re
from collections.abc import Iterator
from datetime import date, time
from functools import partial
from itertools import chain, islice
from typing import Any

from samehand.errors import InputError
from samehand.sources.cells.identifiers import EXACT_DIGITS
from samehand.sources.files.exports import Export
from samehand.sources.readers import archives, delimited
from samehand.sources.readers.delimited import ROWS_ABOVE_HEADER, Header, TableRow
from samehand.sources.rows.columns import POST_COLUMNS, Layout
from samehand.sources.rows.records import Parsed, Remark

MOST_CELLS = 50_000_000
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Za-z]+)(\d{1,10})["'][^<>]*(?<!/)>""")
BLOCK = 1 << 22

Table = tuple[str, Header, Iterator[TableRow]]


def is_workbook(archive: archives.Archive) -> bool:
    return any(str(path).lower() == "xl/workbook.xml" for path in archive.members)


def read(export: Export) -> Iterator[Parsed]:
    layout = POST_COLUMNS.choosing(export.settings.columns)
    fitting, others = tables(export, layout)
    for sheet, header, rows in fitting:
        yield from delimited.posts(export, layout, header, rows, partial(where, sheet))
    if others:
        yield Remark("some sheets of a workbook are hidden or have no account and text columns, and were passed over")


def where(sheet: str, row: int) -> str:
    return f"sheet {sheet}, row {row}"


def tables(export: Export, layout: Layout) -> tuple[list[Table], int]:
    """Returns the sheets that have the needed columns, or else the first one, and how many others hold anything."""
    found, hidden = sheets(export)
    if not found:
        raise InputError(f"{export.name} has no sheet that is visible and holds anything.")
    read = [_table(name, rows, layout) for name, rows in found]
    fitting = [table for table in read if not set(layout.lacking(layout.match(table[1].names))) & {*layout.required}]
    return fitting or read[:1], hidden + len(read) - len(fitting)


def sheets(export: Export) -> tuple[list[tuple[str, Iterator[list[str]]]], int]:
    """Returns the name and the rows of each visible sheet that holds anything, and the number of hidden ones."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    _check_size(export)
    try:
        with export.stored() as stream, CalamineWorkbook.from_filelike(stream) as book:
            listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            shown = [
                book.get_sheet_by_name(sheet.name) for sheet in listed if sheet.visible == SheetVisibleEnum.Visible
            ]
    except CalamineError as error:
        raise InputError(f"{export.name} cannot be read as an Excel workbook ({error}). Save it as .xlsx.") from None
    return [(sheet.name, _rows(sheet)) for sheet in shown if sheet.start], len(listed) - len(shown)


def _check_size(export: Export) -> None:
    """Refuses a workbook of too many cells. The library holds full grids, so two far-apart cells can fill memory."""
    cells = 0
    with archives.opened(export) as archive:
        if not is_workbook(archive):
            raise InputError(f"{export.name} is a zip, but no Excel workbook. Unpack it, or save it as .xlsx or CSV.")
        for member in archive.members.values():
            height, width, tail = 0, 0, b""
            with archive.zip.open(member) as stream:
                while block := stream.read(BLOCK):
                    places, tail = FILLED_CELL.findall(tail + block), block[-1000:]
                    height = max(height, 0, *(int(row) for _, row in places))
                    width = max(width, 0, *map(_column, {column for column, _ in places}))
            cells += height * width
    if cells > MOST_CELLS:
        raise InputError(f"{export.name} spans over {MOST_CELLS:,} cells. Save the table as CSV.")


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:8][::-1]))


def _rows(sheet: Any) -> Iterator[list[str]]:
    """Returns a sheet's rows as text, with the empty columns to the left of its table, which the library omits."""
    margin = [""] * sheet.start[1]
    return ([*margin, *map(_text, row)] for row in sheet.iter_rows())


def _text(cell: object) -> str:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        if abs(cell) >= 10**EXACT_DIGITS:
            return f"{cell:.{EXACT_DIGITS - 1}E}"
        return str(int(cell) if cell == int(cell) else cell)
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _table(name: str, rows: Iterator[list[str]], layout: Layout) -> Table:
    top = list(islice(rows, ROWS_ABOVE_HEADER))
    header = delimited.header_among(top, layout)
    numbered = enumerate(chain(top[header.lines :], rows), header.lines + 1)
    return name, header, (TableRow(number, cells, True) for number, cells in numbered if any(map(str.strip, cells)))
