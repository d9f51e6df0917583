"""CSV and TSV, as RFC 4180 has them and as people save them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from samehand.errors import InputError
from samehand.sources.columns import POST_COLUMNS, Layout, fold, position
from samehand.sources.exports import Export
from samehand.sources.readers.tabular import to_post
from samehand.sources.records import NoPostsError, Reason, Record, Remark, unusable

SEPARATORS = ",\t;|"
ROWS_ABOVE_HEADER = 50
LONGEST_FIELD = 1 << 24
REREAD_LINES = 1_000_000  # Past this, recovery from stray quotes would take quadratic time.
# Gitter's archive has no header: room id, room, time, user id, user name, message id, text.
GITTER_ROW = re.compile(r"[0-9a-f]{24}\t[^\t]+\t\d{4}-[^\t]+\t[0-9a-f]{24}\t[^\t]+\t[0-9a-f]{24}\t")
GITTER_COLUMNS = {"thread": "2", "time": "3", "account": "5", "post_id": "6", "text": "7"}


@dataclass(frozen=True)
class Header:
    separator: str
    padded: bool  # A space follows each separator.
    names: list[str]
    lines: int  # How many lines precede the data.


def read(export: Export) -> Iterator[Record]:
    layout = POST_COLUMNS.choosing(export.settings.columns)
    return _posts(export, layout)


def read_gitter(export: Export) -> Iterator[Record]:
    return _posts(export, POST_COLUMNS.choosing(GITTER_COLUMNS | export.settings.columns))


def _posts(export: Export, layout: Layout) -> Iterator[Record]:
    header, rows = table(export, layout)
    found = layout.require(header.names, export.name)
    yield from layout.guesses(header.names, found)
    if header.lines > 1:
        yield Remark(f"the header was found on line {header.lines}; what stands above it was passed over")
    for line, cells in rows:
        if isinstance(cells, str):
            yield unusable(Reason.MALFORMED, cells, export.where(line))
        elif cells == header.names:
            yield unusable(Reason.NOT_A_POST, header.separator.join(cells), export.where(line))
        else:
            yield to_post({field: cells[index] for field, index in found.items()}, export.where(line))


def table(export: Export, layout: Layout) -> tuple[Header, Iterator[tuple[int, list[str] | str]]]:
    """The header, and each row with its line number: its cells, or its text if it does not fit the header."""
    csv.field_size_limit(LONGEST_FIELD)
    lines = export.lines()
    top = list(islice(lines, ROWS_ABOVE_HEADER))
    if not any(line.strip() for line in top):
        raise NoPostsError(f"{export.name} is empty.")
    if "\0" in top[0][:2]:
        raise export.wrong_encoding()
    try:
        header = _header(top, layout)
    except csv.Error:
        raise InputError(f"{export.name} has a field of over {LONGEST_FIELD:,} characters.") from None
    return header, _rows(chain(top[header.lines :], lines), header, export.name)


def _header(top: list[str], layout: Layout) -> Header:
    """The first line that names the needed columns; failing that, the best attempt, for the error to show."""
    attempts = [
        Header(separator, _padded(line, separator), [name.strip() for name in cells], number)
        for number, line in enumerate(top, 1)
        for separator in SEPARATORS
        if line.strip() and (cells := next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    ]
    for header in attempts:
        found = layout.match(header.names, positions=False)
        if all(name in found for name in layout.required):
            return header
    if any(position(layout.chosen.get(name, "")) is not None for name in layout.required):
        return _by_position(top, layout)
    return max(attempts, key=lambda header: (len(layout.match(header.names)), len(header.names) > 1, -header.lines))


def _by_position(top: list[str], layout: Layout) -> Header:
    """For columns given by number: the separator that yields the most rows of one sufficient width."""
    needed = 1 + max(position(name) or 0 for name in layout.chosen.values())
    trials = []
    for separator in SEPARATORS:
        rows = [cells for cells in csv.reader(top, delimiter=separator) if cells]
        widths = [len(cells) for cells in rows]
        width = max(widths, key=widths.count)
        trials.append((width >= needed, widths.count(width), separator == "\t", width, separator, rows[0]))
    *_, width, separator, first = max(trials)
    numbered = Header(separator, False, [f"column {number + 1}" for number in range(width)], 0)
    # Numbers may also be given for a file that has a header, which must not become a post.
    known = {fold(name) for field, synonyms in layout.synonyms.items() for name in (field, *synonyms.split())}
    named = sum(fold(cell) in known for cell in first) >= 2 and len(first) == width
    if named or any(position(name) is None and name in first for name in layout.chosen.values() if name):
        return replace(numbered, names=first, lines=next(n for n, line in enumerate(top, 1) if line.strip()))
    return numbered


def _padded(line: str, separator: str) -> bool:
    return 0 < line.count(separator) == line.count(separator + " ")


class _Lines:
    """Lines that can be put back, so that a stray quote costs one row and not all the rows that it swallowed."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.fresh = iter(lines)
        self.returned: deque[str] = deque()
        self.taken: list[str] = []
        self.reread = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.taken.append(self.returned.popleft() if self.returned else next(self.fresh))
        return self.taken[-1]

    def keep_first(self) -> None:
        self.returned.extendleft(reversed(self.taken[1:]))
        self.reread += len(self.taken) - 1
        del self.taken[1:]


def _rows(source: Iterable[str], header: Header, name: str) -> Iterator[tuple[int, list[str] | str]]:
    lines, number = _Lines(source), header.lines + 1
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=header.padded, strict=True)
    while True:
        lines.taken = []
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        if cells is None or _unquoted_tsv(lines.taken, header):
            lines.keep_first()
            if lines.reread > REREAD_LINES + 100 * number:
                raise InputError(f"{name}, line {number}: quotes open here and do not close. Export the file again.")
            cells = _salvage(lines.taken[0], header)
        if cells is None or any(map(str.strip, cells)):
            yield number, _fitted(cells, header) or "".join(lines.taken).rstrip("\r\n")
        number += len(lines.taken)


def _fitted(cells: list[str] | None, header: Header) -> list[str] | None:
    width = len(header.names)
    if cells is None or len(cells) == width:
        return cells
    surplus = cells[width:] or header.names[len(cells) :]
    return None if any(map(str.strip, surplus)) else (cells + [""] * width)[:width]


def _unquoted_tsv(lines: list[str], header: Header) -> bool:
    """Whether a quoted field in truth spans whole rows of a TSV in which quotes mean nothing."""
    tabs = len(header.names) - 1
    return len(lines) > 1 and header.separator == "\t" and all(line.count("\t") == tabs for line in lines)


def _salvage(line: str, header: Header) -> list[str] | None:
    """A line with stray quotes: escaped by backslashes, as Spark and MySQL write, or in a TSV, meant literally."""
    if '\\"' in line:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=header.separator, escapechar="\\", strict=True))
    return line.rstrip("\r\n").split("\t") if header.separator == "\t" else None
