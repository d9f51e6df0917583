"""CSV and TSV, as RFC 4180 has them and as people save them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from samehand.errors import InputError
from samehand.sources.columns import POST_COLUMNS, Layout, fold, position
from samehand.sources.exports import Export
from samehand.sources.readers.tabular import to_post
from samehand.sources.records import NoPostsError, Reason, Record, Remark, unusable

SEPARATORS = ",\t;|"
ROWS_ABOVE_HEADER = 50
LONGEST_FIELD = 1 << 24
REREAD_LINES = 1_000_000  # Past this, recovery from stray quotes would take quadratic time.
BACKSLASHED = re.compile(r'\\(["\\])')
# Gitter's archive has no header: room id, room, time, user id, user name, message id, text.
GITTER_ROW = re.compile(r"[0-9a-f]{24}\t[^\t]+\t\d{4}-[^\t]+\t[0-9a-f]{24}\t[^\t]+\t[0-9a-f]{24}\t")
GITTER_COLUMNS = {"thread": "2", "time": "3", "account": "5", "post_id": "6", "text": "7"}


@dataclass(frozen=True)
class Header:
    separator: str
    padded: bool  # A space follows each separator.
    names: list[str]
    lines: int  # How many lines precede the data.


class Line(NamedTuple):
    number: int
    cells: list[str] | str  # Its text, if it does not fit the header.
    ended: bool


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
    for line, cells, ended in rows:
        if isinstance(cells, str):
            yield unusable(Reason.MALFORMED, cells, export.where(line))
        elif cells == header.names:
            yield unusable(Reason.NOT_A_POST, header.separator.join(cells), export.where(line))
        else:
            post = to_post({field: cells[index] for field, index in found.items()}, export.where(line))
            post.maybe_cut = not ended
            yield post
            if not ended:
                yield Remark("a table's last line has no line end; if the file was cut short, that post is damaged")


def table(export: Export, layout: Layout) -> tuple[Header, Iterator[Line]]:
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

    def put_back(self, keeping: int = 0) -> None:
        self.returned.extendleft(reversed(self.taken[keeping:]))
        self.reread += len(self.taken) - 1
        del self.taken[keeping:]


def _rows(source: Iterable[str], header: Header, name: str) -> Iterator[Line]:
    lines, number, backslashes = _Lines(source), header.lines + 1, False
    plain, escaped = (
        csv.reader(text, delimiter=header.separator, skipinitialspace=header.padded, strict=True)
        for text in (lines, map(_quotes_doubled, lines))
    )
    while True:
        lines.taken = []
        cells, text = _record(plain), "".join(lines.taken)
        if not text:
            return
        # Some escaped quotes also parse as closing ones, so a file that has shown its dialect is held to it.
        if ('"' in text and "\\" in text) if backslashes else ('\\"' in text and not _fitted(cells, header)):
            lines.put_back()
            cells = _record(escaped)
            if not (backslashes := bool(_fitted(cells, header))):
                lines.put_back()
                cells = _record(plain)
        if cells is None or _unquoted_tsv(lines.taken, header):
            lines.put_back(keeping=1)
            cells = _literal_tsv(lines.taken[0], header)
        if lines.reread > REREAD_LINES + 100 * number:
            raise InputError(f"{name}, line {number}: quotes open here and do not close. Export the file again.")
        if cells is None or any(map(str.strip, cells)):
            fitted = _fitted(cells, header) or "".join(lines.taken).rstrip("\r\n")
            yield Line(number, fitted, lines.taken[-1].endswith(("\n", "\r")))
        number += len(lines.taken)


def _record(reader: Iterator[list[str]]) -> list[str] | None:
    try:
        return next(reader, None)
    except csv.Error:
        return None


def _quotes_doubled(line: str) -> str:
    """Spark and MySQL escape a quote, and a backslash, with a backslash."""
    return BACKSLASHED.sub(lambda found: '""' if found[1] == '"' else found[1], line)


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


def _literal_tsv(line: str, header: Header) -> list[str] | None:
    """A TSV line whose quotes mean nothing. One without an end may be a quoted field that was cut short."""
    cells = line.rstrip("\r\n").split("\t")
    cut = not line.endswith(("\n", "\r")) and cells[-1].startswith('"') and cells[-1].count('"') % 2
    return cells if header.separator == "\t" and not cut else None
