"""CSV and TSV, as RFC 4180 has them and as people save them."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from samehand.errors import InputError
from samehand.sources.files.exports import UNDECODED, Export
from samehand.sources.readers.tabular import to_post
from samehand.sources.rows.columns import POST_COLUMNS, Layout, fold, position
from samehand.sources.rows.records import NoPostsError, Parsed, Reason, Remark, unusable, user_id

SEPARATORS = ",\t;|"
ROWS_ABOVE_HEADER = 50
LONGEST_FIELD = 1 << 24
REREAD_LINES = 1_000_000  # Past this, recovery from stray quotes would take quadratic time.
BACKSLASHED = re.compile(r'\\(["\\])')
# Gitter's archive has no header: room id, room, time, user id, user name, message id, text.
GITTER_ROW = re.compile(r"[0-9a-f]{24}\t[^\t]+\t\d{4}-[^\t]+\t[0-9a-f]{24}\t[^\t]+\t[0-9a-f]{24}\t")
GITTER_COLUMNS = {"thread": "2", "time": "3", "account": "5", "post_id": "6", "text": "7"}
GITTER_USER_ID = 3  # Counted from 0.


@dataclass(frozen=True)
class Header:
    separator: str
    padded: bool  # A space follows each separator.
    names: list[str]
    lines: int  # How many lines precede the data.


class TableRow(NamedTuple):
    number: int
    cells: list[str] | str  # Its text, if it does not fit the header.
    ended: bool


def read(export: Export) -> Iterator[Parsed]:
    layout = POST_COLUMNS.choosing(export.settings.columns)
    yield from posts(export, layout, *table(export, layout), export.where)


def read_gitter(export: Export) -> Iterator[Parsed]:
    layout = POST_COLUMNS.choosing(GITTER_COLUMNS | export.settings.columns)
    yield from posts(export, layout, *table(export, layout), export.where, GITTER_USER_ID)


def posts(
    export: Export,
    layout: Layout,
    header: Header,
    rows: Iterable[TableRow],
    where: Callable[[int], str],
    user_column: int | None = None,
) -> Iterator[Parsed]:
    """Yields the records of a table's rows. `where` names a row by its number, and `user_column` is Gitter's."""
    found = layout.require(header.names, export.name)
    yield from layout.guesses(header.names, found, fixed=user_column is not None)
    if header.lines > 1:
        yield Remark(f"the header was found on line {header.lines}; what stands above it was passed over")
    for line, cells, ended in rows:
        if isinstance(cells, str):
            yield unusable(Reason.MALFORMED, cells, where(line))
        elif cells == header.names:
            yield unusable(Reason.NOT_A_POST, header.separator.join(cells), where(line))
        else:
            post = to_post({field: cells[index] for field, index in found.items()}, where(line))
            if user_column is not None:
                post.user_id = user_id("gitter", cells[user_column])
            post.maybe_cut = not ended
            yield post
            if not ended:
                yield Remark("a table's last line has no line end; if the file was cut short, that post is damaged")


def table(export: Export, layout: Layout) -> tuple[Header, Iterator[TableRow]]:
    csv.field_size_limit(LONGEST_FIELD)
    lines = export.lines_maybe_cut()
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
    """Returns the first line that names the needed columns, or else the best attempt, for the error to show."""
    attempts = [
        Header(separator, _padded(line, separator), [name.strip() for name in cells], number)
        for number, line in enumerate(top, 1)
        for separator in SEPARATORS
        if line.strip() and (cells := next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    ]
    return _named(attempts, layout) or (_by_position(top, layout) if _numbered(layout) else _best(attempts, layout))


def header_among(top: list[list[str]], layout: Layout) -> Header:
    """Returns the header as `_header` does, among rows that are already cut into cells."""
    attempts = [Header(",", False, [name.strip() for name in cells], number) for number, cells in enumerate(top, 1)]
    if not (named := _named(attempts, layout)) and _numbered(layout):
        number, first = next(((number, cells) for number, cells in enumerate(top, 1) if any(cells)), (0, top[0]))
        return _unless_headed(",", len(first), first, number, layout)
    return named or _best(attempts, layout)


def _named(attempts: list[Header], layout: Layout) -> Header | None:
    fits = (header for header in attempts if layout.match(header.names, positions=False).keys() >= {*layout.required})
    return next(fits, None)


def _numbered(layout: Layout) -> bool:
    return any(position(layout.chosen.get(name, "")) is not None for name in layout.required)


def _best(attempts: list[Header], layout: Layout) -> Header:
    return max(attempts, key=lambda one: (len(layout.match(one.names)), sum(map(bool, one.names)) > 1, -one.lines))


def _by_position(top: list[str], layout: Layout) -> Header:
    """Returns a header for columns given by number, with the separator that gives most rows one sufficient width."""
    needed = 1 + max(position(name) or 0 for name in layout.chosen.values())
    trials = []
    for separator in SEPARATORS:
        rows = [cells for cells in csv.reader(top, delimiter=separator) if cells]
        widths = [len(cells) for cells in rows]
        width = max(widths, key=widths.count)
        trials.append((width >= needed, widths.count(width), separator == "\t", width, separator, rows[0]))
    *_, width, separator, first = max(trials)
    return _unless_headed(separator, width, first, next(n for n, line in enumerate(top, 1) if line.strip()), layout)


def _unless_headed(separator: str, width: int, first: list[str], line: int, layout: Layout) -> Header:
    """Returns numbered columns, unless the `first` row is a header after all, which must not become a post."""
    numbered = Header(separator, False, [f"column {number + 1}" for number in range(width)], 0)
    known = {fold(name) for field, synonyms in layout.synonyms.items() for name in (field, *synonyms.split())}
    named = sum(fold(cell) in known for cell in first) >= 2 and len(first) == width
    if named or any(position(name) is None and name in first for name in layout.chosen.values() if name):
        return replace(numbered, names=first, lines=line)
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


def _rows(source: Iterable[str], header: Header, name: str) -> Iterator[TableRow]:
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
        if not text.isascii() and any(map(UNDECODED.search, lines.taken)):
            cells = None
        if cells is None or any(map(str.strip, cells)):
            fitted = _fitted(cells, header) or "".join(lines.taken).rstrip("\r\n")
            yield TableRow(number, fitted, lines.taken[-1].endswith(("\n", "\r")))
        number += len(lines.taken)


def _record(reader: Iterator[list[str]]) -> list[str] | None:
    try:
        return next(reader, None)
    except csv.Error:
        return None


def _quotes_doubled(line: str) -> str:
    """Turns the backslash escapes of Spark and MySQL into the doubled quotes of RFC 4180."""
    return BACKSLASHED.sub(lambda found: '""' if found[1] == '"' else found[1], line)


def _fitted(cells: list[str] | None, header: Header) -> list[str] | None:
    width = len(header.names)
    if cells is None or len(cells) == width:
        return cells
    surplus = cells[width:] or header.names[len(cells) :]
    return None if any(map(str.strip, surplus)) else (cells + [""] * width)[:width]


def _unquoted_tsv(lines: list[str], header: Header) -> bool:
    """Tells whether a quoted field in truth spans whole rows of a TSV in which quotes mean nothing."""
    tabs = len(header.names) - 1
    return len(lines) > 1 and header.separator == "\t" and all(line.count("\t") == tabs for line in lines)


def _literal_tsv(line: str, header: Header) -> list[str] | None:
    """Splits a TSV line whose quotes mean nothing. Returns None for what may be a quoted field cut short."""
    cells = line.rstrip("\r\n").split("\t")
    cut = not line.endswith(("\n", "\r")) and cells[-1].startswith('"') and cells[-1].count('"') % 2
    return cells if header.separator == "\t" and not cut else None
