"""Reads a run's signals, and hashes them before anything is stored."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from samehand.linkage.identity.evidence import merged
from samehand.privacy.signals import hashed_signals
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.progress import noting
from samehand.sources.side.side_tables import read_profiles
from samehand.sources.side.signals import Signal, profile_signals, read_signals
from samehand.steps.linking.job import GivenSignals
from samehand.steps.run import Run

_LARGEST_AVATAR = 20 << 20


def given_signals(run: Run, profiles: str | None) -> GivenSignals:
    """Returns those of `--signals`, and those in the table at `profiles`."""
    settings, notes, found = run.settings, list[str](), list[Iterator[Signal]]()
    if settings.link.signals:
        found.append(read_signals(run.place(settings.link.signals), settings.ingest, notes))
    if profiles:
        found.append(profile_signals(run.place(profiles), settings.ingest))
    signals, avatars = chain(*found), _avatars(run, profiles) if profiles else {}
    if (first := next(signals, None)) is None:
        return GivenSignals(avatars=avatars)
    key = run.privacy.hashing_key()
    table = hashed_signals(chain([first], signals), key, run.privacy.stored_names)
    return GivenSignals(table, key.identity, avatars, notes)


def under_latest_names(run: Run, given: GivenSignals) -> GivenSignals:
    """Signals are read before the posts, which may then show that an account has another name by now."""
    listed = {*given.avatars, *(() if given.table is None else given.table["account"])}
    latest = {name: stored for name in listed for stored in run.privacy.stored_names([name])}
    avatars = {latest[name]: given.avatars[name] for name in sorted(given.avatars) if name in latest}
    if given.table is None:
        return replace(given, avatars=avatars)
    table = given.table.assign(account=given.table["account"].map(latest)).dropna(subset="account")
    return replace(given, table=merged([table]), avatars=avatars)


def _avatars(run: Run, profiles: str) -> dict[str, str]:
    """By account, a digest of each avatar that is a file, since equal images seldom have equal paths."""
    place, digests, key = run.place(profiles), dict[str, str](), run.privacy.key
    with noting(lambda _: None):  # The ingest stage has the notes on this table.
        table = read_profiles(place, run.settings.ingest) if isinstance(place, LocalPlace) else None
    for account, avatar in () if table is None else table[["account", "avatar"]].dropna().to_numpy():
        with suppress(OSError, ValueError):
            if Path(avatar).is_file() and Path(avatar).stat().st_size <= _LARGEST_AVATAR:
                digest = hashlib.sha256(Path(avatar).read_bytes()).hexdigest()
                digests |= dict.fromkeys(run.privacy.stored_names([account]), key.hashed(digest) if key else digest)
    return digests
