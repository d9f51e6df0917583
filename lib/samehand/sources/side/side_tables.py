"""The small tables that go with posts: labels, known pairs, lists of accounts, and profiles.

Each row of these is somebody's decision, so none is dropped: a row that cannot be read stops the run.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from samehand.errors import InputError
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.runtime.progress import note
from samehand.runtime.spreadsheet import unguard
from samehand.sources.cells.date_order import ORDERS, fitting_orders, numeric_dates
from samehand.sources.cells.identifiers import DamagedIdError, identifier, is_error_value
from samehand.sources.cells.times import TimeReader
from samehand.sources.files.exports import Export
from samehand.sources.files.formats import refuse_unsupported
from samehand.sources.readers import archives, delimited, json_values, workbook
from samehand.sources.rows.columns import ACCOUNT_NAMES, POST_COLUMNS, Layout, ignored_words
from samehand.sources.rows.records import Profile, Reason
from samehand.sources.rows.rules import profile_fields
from samehand.sources.settings import IngestSettings
from samehand.sources.side.signal_values import signal_kind
from samehand.sources.side.verdicts import OPEN, answer, verdict, verdict_columns

LABELS = Layout({"account": f"{ACCOUNT_NAMES} participant id", "label": "class target"}, ("account", "label"))
ACCOUNTS = Layout({"account": LABELS.synonyms["account"]}, ("account",))
PAIRS = Layout({"account_a": "account_1 a", "account_b": "account_2 b", "kind": ""}, ("account_a", "account_b"))
PEOPLE = Layout({"account": ACCOUNT_NAMES, "person": "person_id owner writer"}, ("account", "person"))
REMARKS = Layout({"reviewer": "reviewed_by moderator by", "note": "notes comment comments remark reason"}, ())
PROFILES = Layout(
    {
        "account": f"{ACCOUNT_NAMES} id",
        "name": "display_name real_name full_name",
        "bio": "description about",
        "location": "",
        "created": "created_at joined",
        "followers": "followers_count",
        "friends": "friends_count following following_count",
        "avatar": "avatar_hash image",
    },
    ("account",),
)
WRITINGS = Layout(
    {
        "author": f"writer account {ACCOUNT_NAMES}",
        "text": POST_COLUMNS.synonyms["text"],
        "document": "document_id doc file file_name id post_id",
    },
    ("text",),
    advice="Give the file a header row with the columns author and text.",
)
PROFILE_COLUMNS = list(PROFILES.synonyms)
DEFAULTS = IngestSettings()

_MOST_ACCOUNTS_OF_A_PERSON = 2000
OTHERS = "other columns"
Cells = dict[str, Any]


def read_labels(place: Place, settings: IngestSettings = DEFAULTS) -> pd.DataFrame:
    """Returns (account, label), sorted. A list of one account a line, as PAN gives, names the positives only."""
    listed = _plain_list(place, settings, may_have_header=False)
    labels = dict.fromkeys(listed or (), 1)
    for where, cells in _noted(place, LABELS, "labels", settings) if listed is None else ():
        with _told(where):
            account, label = _account(cells["account"]), _label(cells["label"])
            if labels.setdefault(account, label) != label:
                raise ValueError(f"{account} is labelled both 0 and 1")
    if not labels:
        raise InputError(f"{place} holds no labels.")
    frame = pd.DataFrame(sorted(labels.items()), columns=["account", "label"])
    frame.attrs["positives_only"] = listed is not None
    return frame


class Judgement(NamedTuple):
    """One row of a table of pairs."""

    where: str
    pair: tuple[str, str]
    same: bool | None
    """None if the verdict is `open`."""
    kind: str
    reviewer: str
    note: str


def read_judgements(place: Place, settings: IngestSettings = DEFAULTS) -> Iterator[Judgement]:
    """Yields each row, even where two disagree. Without a verdict column all are `same`; a blank one is no pair."""
    for where, cells in _noted(place, PAIRS, "pairs", settings, _verdicts_and_remarks):
        with _told(where):
            same = verdict(cells[OTHERS] | {"kind": cells.get("kind")})
            if same is None:
                continue
            a, b = sorted([_account(cells["account_a"]), _account(cells["account_b"])])
            if a == b:
                raise ValueError(f"{a} is paired with itself")
        others = list(cells[OTHERS].values())
        cells |= {field: others[index] for field, index in REMARKS.match(list(cells[OTHERS])).items()}
        remarks = (unguard(str(cells.get(field) or "")).strip() for field in ("kind", "reviewer", "note"))
        yield Judgement(where, (a, b), None if same == OPEN else bool(same), *remarks)


def read_pairs(place: Place, settings: IngestSettings = DEFAULTS) -> pd.DataFrame:
    """Returns (account_a < account_b, same, kind), sorted, and the `open` pairs in `attrs["reopened"]`."""
    pairs: dict[tuple[str, ...], tuple[bool, str]] = {}
    reopened = []
    for where, pair, same, kind, *_ in read_judgements(place, settings):
        if same is None:
            reopened.append(pair)
        elif pairs.setdefault(pair, (same, kind))[0] != same:
            raise InputError(f"{where}: {pair[0]} and {pair[1]} are marked both same and different.")
    rows = [(*pair, *judged) for pair, judged in sorted(pairs.items())]
    table = pd.DataFrame(rows, columns=["account_a", "account_b", "same", "kind"]).astype({"same": bool})
    table.attrs["reopened"] = reopened
    return table


def read_key(place: Place, settings: IngestSettings = DEFAULTS) -> pd.DataFrame:
    """Reads a key of pairs, or of each account's person, as `read_pairs` does. `attrs["people"]` marks the latter."""
    try:
        return read_pairs(place, settings)
    except InputError as not_pairs:
        try:
            next(_rows(place, PEOPLE, settings))
        except (InputError, StopIteration):
            raise not_pairs from None
    people: dict[str, str] = {}
    for where, cells in _noted(place, PEOPLE, "key", settings):
        with _told(where):
            account, person = _account(cells["account"]), identifier(cells["person"])
            if person and people.setdefault(account, person) != person:
                raise ValueError(f"{account} is given to two people")
    names = pd.Series(people, dtype=object).sort_index()
    if len(names) and (largest := names.value_counts().iloc[0]) > _MOST_ACCOUNTS_OF_A_PERSON:
        raise InputError(
            f"{place} gives one person {largest:,} accounts, and the limit is {_MOST_ACCOUNTS_OF_A_PERSON:,}."
        )
    pairs = sorted(pair for _, own in names.groupby(names) for pair in combinations(own.index, 2))
    table = pd.DataFrame(pairs, columns=["account_a", "account_b"]).assign(same=True, kind="")
    table.attrs["people"] = True
    return table


def read_accounts(place: Place, settings: IngestSettings = DEFAULTS) -> list[str]:
    """Returns the accounts of a list with one a line, or of a table's account column; sorted, each once."""
    accounts = _plain_list(place, settings, may_have_header=True)
    if accounts is None:
        accounts = []
        for where, cells in _noted(place, ACCOUNTS, "list of accounts", settings):
            with _told(where):
                accounts.append(_account(cells["account"]))
    return sorted(set(accounts))


def read_profiles(place: Place, settings: IngestSettings = DEFAULTS) -> pd.DataFrame:
    """Returns the profiles table as Python objects, None where absent. Avatars' paths start at its folder."""
    read_time = time_reader(place, PROFILES, "created", settings)
    profiles: dict[str, Cells] = {}
    for where, cells in _noted(place, PROFILES, "profiles", settings, partial(filter, signal_kind)):
        with _told(where):
            del cells[OTHERS]
            account, fields = _account(cells["account"]), profile_fields(Profile(**cells), read_time)
            if fields["avatar"] and isinstance(place, LocalPlace):
                fields["avatar"] = _beside(place.path, fields["avatar"])
            if profiles.setdefault(account, fields) != fields:
                raise ValueError(f"{account} has two different profiles; keep one")
    rows = [{"account": account, **fields} for account, fields in sorted(profiles.items())]
    return pd.DataFrame(rows, columns=PROFILE_COLUMNS, dtype=object)


def read_writings(place: Place, settings: IngestSettings = DEFAULTS) -> list[tuple[str | None, str | None, str]]:
    """Returns (author, document, text) for each row that is not blank. A name that is not given is None."""
    rows = []
    for where, cells in _noted(place, WRITINGS, "texts", settings):
        with _told(where):
            names = (cells.get(field) for field in ("author", "document"))
            author, document = (identifier(unguard(name) if isinstance(name, str) else name) for name in names)
            text = "" if cells["text"] is None else str(cells["text"])
            if author or document or text.strip():
                rows.append((author, document, text))
    return rows


def account_rows(place: Place | Export, layout: Layout, settings: IngestSettings) -> Iterator[tuple[str, str, Cells]]:
    """Yields where each row stands, its account, and its cells by field."""
    for where, cells in _rows(place, layout, settings):
        with _told(where):
            account = _account(cells["account"])
        yield where, account, cells


def time_reader(place: Place | Export, layout: Layout, field: str, settings: IngestSettings) -> TimeReader:
    """Returns what reads the times in a table's `field`."""
    # Only the answers to an ambiguity carry over: the posts' own pattern or unit need not be this table's.
    carried = settings.time_format in (*ORDERS, "spreadsheet", "seconds")

    def survey() -> set[str]:
        return fitting_orders(numeric_dates(cells.get(field) for _, cells in _rows(place, layout, settings)))

    return TimeReader(settings.time_format if carried else "auto", settings.time_zone, survey)


def _beside(table: Path, avatar: str) -> str:
    with suppress(OSError, ValueError):
        if (table.parent / avatar).is_file():
            return str(table.parent / avatar)
    return avatar


@contextmanager
def _told(where: str) -> Iterator[None]:
    try:
        yield
    except DamagedIdError as error:
        raise InputError(f"{where}: the account {error} was rounded as a number. Export it again, as text.") from None
    except (ValueError, TypeError) as error:
        raise InputError(f"{where}: {str(error).rstrip('.')}.") from None


def _account(cell: object) -> str:
    account = identifier(unguard(cell) if isinstance(cell, str) else cell)
    if account is None:
        raise ValueError("the account is blank")
    if is_error_value(account):
        raise ValueError(f"a spreadsheet put {account} in the place of the account; type it again, as text")
    return account


def _label(cell: object) -> int:
    said = answer(cell)
    if said is None:
        raise ValueError(f"{str(cell)[:40]!r} is not a label: write 0 or 1")
    return int(said)


def _export(place: Place, settings: IngestSettings) -> Export:
    if not place.exists():
        raise InputError(f"{place} does not exist.")
    local = isinstance(place, LocalPlace) and place.path.is_file()
    export = Export(str(place), place.path if isinstance(place, LocalPlace) and local else place.read_bytes(), settings)
    refuse_unsupported(export)
    return export


def _plain_list(place: Place, settings: IngestSettings, *, may_have_header: bool) -> list[str] | None:
    """Returns the accounts of a file that has one a line, and None for any other file."""
    if place.is_folder() or (export := _export(place, settings)).head.startswith(b"PAR1"):
        return None
    lines = [line.strip() for line in _lines(export) if line.strip()]
    if not lines or lines[0].startswith('{"') or any(mark in line for line in lines for mark in ",;\t\0"):
        return None
    first = [name.strip('"') for name in lines[0].split("|")]
    # `Nick_` is somebody's name.
    headed = bool((ACCOUNTS if may_have_header else LABELS).match(first)) and lines[0] == lines[0].strip("_-")
    if headed and not (may_have_header and len(first) == 1):
        return None
    with _told(str(place)):
        names = [line[1:-1] if len(line) > 1 and line[0] == line[-1] == '"' else line for line in lines]
        return [_account(name) for name in names[headed:]]


def _lines(export: Export) -> Iterable[str]:
    """Returns a text's lines, or a sheet's rows with tabs between the cells. Several sheets give none."""
    if not export.head.startswith(archives.MAGIC):
        return export.lines()
    sheets, _ = workbook.sheets(export)
    return ("\t".join(filter(None, cells)) for cells in sheets[0][1]) if len(sheets) == 1 else ()


def _table(export: Export, layout: Layout) -> tuple[str, delimited.Header, Iterator[delimited.TableRow]]:
    """Returns what a message calls a row ("line" or "row"), the header, and the rows."""
    if not export.head.startswith(archives.MAGIC):
        return "line", *delimited.table(export, layout)
    (first, *others), _ = workbook.tables(export, layout)
    if others:  # One may hold the pairs that were confirmed, and another those that were ruled out.
        raise InputError(f"{export.name}: the sheets {first[0]} and {others[0][0]} both hold such a table. Keep one.")
    return "row", first[1], first[2]


def _rows(place: Place | Export, layout: Layout, settings: IngestSettings) -> Iterator[tuple[str, Cells]]:
    """Yields where each row stands, and its cells by field."""
    if isinstance(place, Place) and place.is_folder():
        for part in place.children():
            if not part.name.startswith((".", "_")):
                yield from _rows(part, layout, settings)
        return
    export = place if isinstance(place, Export) else _export(place, settings)
    if export.head.startswith(b"PAR1"):
        yield from _objects(_parquet_rows(export), layout, export)
    elif export.opening.lstrip("[ \r\n\t").startswith("{"):
        yield from _objects(list(json_values.values(export)), layout, export)
    else:
        unit, header, rows = _table(export, layout)
        found = layout.require(header.names, export.name)
        for line, cells, _ in rows:
            if isinstance(cells, str):
                raise InputError(f"{place}, line {line}: {cells[:60]!r} does not fit the {len(header.names)} columns.")
            if cells != header.names:
                yield f"{place}, {unit} {line}", _by_field(header.names, cells, found)


def _noted(
    place: Place,
    layout: Layout,
    content: str,
    settings: IngestSettings,
    heeded: Callable[[list[str]], Iterable[str]] | None = None,
) -> Iterator[tuple[str, Cells]]:
    """Yields what `_rows` does, and then names in a note the other columns that are not `heeded`."""
    others: dict[str, None] = {}
    for where, cells in _rows(place, layout, settings):
        others |= dict.fromkeys(cells[OTHERS])
        yield where, cells
    read = set(heeded(list(others)) if heeded else ())
    if words := ignored_words(name.strip() for name in others if name not in read):
        note(f"of the {content}, {words}.")


def _verdicts_and_remarks(names: list[str]) -> list[str]:
    return [*verdict_columns(names), *(names[index] for index in REMARKS.match(names).values())]


def _by_field(names: list[str], row: list[Any], found: dict[str, int]) -> Cells:
    others: Cells = {}
    for index, (name, cell) in enumerate(zip(names, row, strict=True)):
        if index not in found.values():
            while name in others:  # A second column of one name must not hide the first.
                name += " "
            others[name] = cell
    return {field: row[index] for field, index in found.items()} | {OTHERS: others}


def _parquet_rows(export: Export) -> list[tuple[str, Any]]:
    try:
        with export.stored() as stream:
            rows = pq.ParquetFile(stream).read().to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{export.name} is not a whole Parquet file ({error}).") from None
    return [(f"row {number}", row) for number, row in enumerate(rows, 1)]


def _objects(rows: list[tuple[str, Any]], layout: Layout, export: Export) -> Iterator[tuple[str, Cells]]:
    name = export.name
    for where, row in (numbered for numbered in rows if not isinstance(numbered[1], dict)):
        if isinstance(row, json_values.Unparsed) and row.reason == Reason.BAD_ENCODING:
            raise export.wrong_encoding(where)
        raise InputError(f"{name}, {where} is not a JSON object.")
    names = list(dict.fromkeys(key for _, row in rows for key in row))
    found = layout.require(names, name) if rows else {}
    for where, row in rows:
        yield f"{name}, {where}", _by_field(names, [row.get(key) for key in names], found)
