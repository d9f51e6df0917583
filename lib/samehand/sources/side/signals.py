"""Reads the values that accounts can share, from `--signals` and from such columns of a profiles table."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from samehand.errors import InputError
from samehand.runtime.folder.places import Place
from samehand.sources.files.exports import Export
from samehand.sources.rows.columns import ACCOUNT_NAMES, POST_COLUMNS, Layout
from samehand.sources.rows.records import NoPostsError
from samehand.sources.settings import IngestSettings
from samehand.sources.side.side_tables import OTHERS, PROFILES, account_rows, time_reader
from samehand.sources.side.signal_values import compared_forms, signal_kind

SIGNALS = Layout(
    {
        "account": ACCOUNT_NAMES,
        "kind": "type signal signal_type",
        "value": "signal_value",
        "time": f"seen seen_at last_seen {POST_COLUMNS.synonyms['time']}",
    },
    ("account",),
)
MOST_KINDS = 50
_KIND = re.compile(r"[^\W\d][\w -]{0,39}")
_ADVICE = "Give it a header row with the columns account, kind and value."


class Signal(NamedTuple):
    account: str
    kind: str
    value: str
    second: float | None


def read_signals(place: Place | Export, settings: IngestSettings, notes: list[str]) -> Iterator[Signal]:
    """Yields the values of a table with a row for each, or with a column for each kind. No message quotes one."""
    read_time, kinds, unused = time_reader(place, SIGNALS, "time", settings), set[str](), set[str]()
    rows, named = Counter[bool](), place.name if isinstance(place, Export) else str(place)
    try:
        for where, account, cells in account_rows(place, SIGNALS, settings):
            columns = _signal_columns(cells[OTHERS])
            unused |= cells[OTHERS].keys() - columns.keys()
            held = [(kind, cells[OTHERS][name]) for name, kind in columns.items()]
            if "kind" in cells and "value" in cells:
                held += [(_kind(where, cells["kind"], kinds), cells["value"])] if cells["value"] else []
            elif not columns:
                raise NoPostsError
            try:
                moment = read_time(cells.get("time"))
            except ValueError:
                raise InputError(f"{where}: the time cannot be read. Write it as 2024-01-31T18:00Z.") from None
            forms = [form for kind, cell in held for form in compared_forms(kind, cell)]
            rows[bool(forms)] += 1
            yield from (Signal(account, *form, moment.timestamp() if moment else None) for form in forms)
    except NoPostsError:
        raise InputError(f"{named} lacks a column of a table of signals. {_ADVICE}") from None
    except InputError as error:
        raise InputError(re.sub(r"(line \d+): .* does not fit", r"\1 does not fit", str(error))) from None
    if not rows[True]:
        raise InputError(f"{named} holds no signals. {_ADVICE}")
    if rows[False]:
        notes.append(f"{rows[False]:,} of the {rows.total():,} rows of signals hold no value, or a placeholder.")
    if ignored := sorted(name.strip() for name in unused if name.strip()):
        notes.append(f"columns of the signals that were ignored: {', '.join(ignored)}.")


def profile_signals(place: Place, settings: IngestSettings) -> Iterator[Signal]:
    """Yields the values of a profiles table's columns such as `email` and `last_ip`."""
    for _, account, cells in account_rows(place, PROFILES, settings):
        for name, kind in _signal_columns(cells[OTHERS]).items():
            yield from (Signal(account, *form, None) for form in compared_forms(kind, cells[OTHERS][name]))


def _signal_columns(cells: dict[str, object]) -> dict[str, str]:
    return {name: kind for name in cells if (kind := signal_kind(name))}


def _kind(where: str, cell: object, seen: set[str]) -> str:
    """Returns the kind that a cell names. Kinds are shown, so a signal's value in this column is refused."""
    written = " ".join(str(cell or "").split())
    seen.add(kind := signal_kind(written) or written.lower().replace("_", " "))
    if not _KIND.fullmatch(written):
        raise InputError(f"{where}: the kind must be a word such as ip, email or device. Are two columns swapped?")
    if len(seen) > MOST_KINDS:
        raise InputError(f"{where}: there are more than {MOST_KINDS} kinds. Are two columns swapped?")
    return kind
