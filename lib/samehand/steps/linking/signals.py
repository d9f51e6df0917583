"""Reads a run's signals, hashes them, and keeps the hashes in the record."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from samehand.linkage.identity.evidence import merged
from samehand.privacy.clearing import StoredNames
from samehand.privacy.signals import hashed_signals
from samehand.record.signals import SOURCES
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.runtime.progress import noting
from samehand.sources.side.side_tables import read_profiles
from samehand.sources.side.signals import Signal, profile_signals, read_signals
from samehand.steps.linking.job import GivenSignals
from samehand.steps.run import Run

_LARGEST_AVATAR = 20 << 20
_COLUMNS = ["account", "kind", "value", "first", "last"]


class ReadSignals(NamedTuple):
    tables: Mapping[str, pd.DataFrame | None]
    """By setting, the hashed signals of each file that was read."""
    key: str | None
    avatars: Mapping[str, str]
    notes: list[str]


def given_signals(run: Run) -> ReadSignals:
    """Reads the signals of `--signals` and `--profiles`, before the posts, so that a fault is told at once."""
    file, profiles = (run.file(source, has_copy=True) for source in SOURCES)
    found, notes, key = dict[str, Iterator[Signal]](), list[str](), None
    if file:
        found[SOURCES[0]] = read_signals(file, run.settings.ingest, notes)
    if profiles:
        found[SOURCES[1]] = profile_signals(profiles, run.settings.ingest)
    tables: dict[str, pd.DataFrame | None] = dict.fromkeys(found)
    for source, signals in found.items():
        if first := next(signals, None):
            key = run.privacy.hashing_key()
            tables[source] = hashed_signals(chain([first], signals), key, run.privacy.stored_names)
    return ReadSignals(tables, key.identity if key else None, _avatars(run, profiles) if profiles else {}, notes)


def under_latest_names(run: Run, read: ReadSignals) -> GivenSignals:
    """Stores what was `read` under the names that the posts have shown since, and returns all that the record has."""
    stored, names = run.record.signals, StoredNames(run.privacy)
    with run.record.writing():
        for source, table in read.tables.items():
            if table is not None:
                latest = {name: names.account(name) for name in set(table["account"])}
                table = table.assign(account=table["account"].map(latest)).dropna(subset="account")
            rows = merged([table])[_COLUMNS].astype(object)
            stored.replace(source, read.key or "", rows.where(rows.notna(), None).itertuples(index=False, name=None))
    avatars = {name: read.avatars[old] for old in sorted(read.avatars) if (name := names.account(old))}
    keys = stored.keys()
    if not (key := read.key or next(iter(keys), None)) or not (rows := stored.in_use(key)):
        return GivenSignals(avatars=avatars)
    unused = ["some stored signals were hashed with another key, and count only in a run that has that key."]
    table = merged([pd.DataFrame(rows, columns=_COLUMNS).astype({"first": float, "last": float})])
    return GivenSignals(table, key, avatars, read.notes + unused * (len(keys) > 1))


def _avatars(run: Run, place: Place) -> dict[str, str]:
    """Returns by account a digest of each avatar that is a file, since equal images seldom have equal paths."""
    digests, key = dict[str, str](), run.privacy.key
    with noting(lambda _: None):  # The ingest stage has the notes on this table.
        table = read_profiles(place, run.settings.ingest) if isinstance(place, LocalPlace) else None
    for account, avatar in () if table is None else table[["account", "avatar"]].dropna().to_numpy():
        with suppress(OSError, ValueError):
            if Path(avatar).is_file() and Path(avatar).stat().st_size <= _LARGEST_AVATAR:
                digest = hashlib.sha256(Path(avatar).read_bytes()).hexdigest()
                digests |= dict.fromkeys(run.privacy.stored_names([account]), key.hashed(digest) if key else digest)
    return digests
