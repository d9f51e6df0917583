"""The signals and profiles of `check`'s new accounts, beside those that the folder holds."""

import secrets
from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from samehand.errors import InputError
from samehand.linkage.identity.evidence import Identity, merged
from samehand.linkage.identity.profiles import comparable, has_evidence
from samehand.privacy.pseudonyms import VARIABLE, Key, find_key, key_file
from samehand.privacy.signals import hashed_signals
from samehand.review.new_accounts import NewAccounts
from samehand.sources.rows.rules import ReadRow
from samehand.sources.side.signals import Signal
from samehand.text.platforms import unqualified


def with_new_accounts(
    reader: NewAccounts,
    rows: Sequence[ReadRow],
    new: Collection[str],
    signals: Iterable[Signal] | None,
    notes: list[str],
) -> Identity | None:
    """Returns what weighs the `new` accounts of `rows` against the earlier ones, or None if only their writing can."""
    run, stored = reader.run, reader.run.identity
    table = None if signals is None else hashed_signals(signals, _key(reader), reader.privacy.stored_names)
    profiles = _profiles(reader, rows, new)
    if table is not None:
        if without := len(set(new) - set(table["account"])):
            notes.append(f"{without:,} of the {len(new):,} new accounts have no signals.")
        if not (stored and stored.key) and set(table["account"]) <= set(new):
            notes.append(f"{run.folder} holds no signals to compare these with. Give `link` those of its accounts.")
    if stored is None:
        return None if table is None else Identity(merged([table]), profiles[:0], run.facts["accounts_in_prior"])
    usable = profiles if len(stored.identity.profiles) and has_evidence(profiles) else profiles[:0]
    return stored.identity if table is None and usable.empty else stored.identity.adding(table, usable)


def _key(reader: NewAccounts) -> Key:
    """Returns the key of the folder's signals. Where it holds none any key will do, since new ones are not stored."""
    stored = reader.run.identity
    if not (stored and stored.key):
        return Key(secrets.token_hex(16))
    if (key := find_key()) and key.identity == stored.key:
        return key
    raise InputError(
        f"The signals in {reader.run.folder} were hashed with another key. Give that one in {VARIABLE} or {key_file()}."
    )


def _profiles(reader: NewAccounts, rows: Sequence[ReadRow], new: Collection[str]) -> pd.DataFrame:
    platforms = reader.privacy.identities.platforms
    told: dict[str, dict[str, object]] = {name: {"user_name": unqualified(name, platforms)} for name in new}
    hidden = reader.shown(rows)
    for row in rows:
        for name in reader.privacy.stored_names([row.account]) if row.profile and row.account else ():
            if name in told and row.profile:
                told[name] |= {field: cell for field, cell in row.profile.items() if cell is not None}
    for profile in told.values():
        if created := profile.get("created"):
            profile["created"] = pd.Timestamp(created).timestamp()
        if hidden:
            profile.pop("name", None)
            for field in profile.keys() & {"bio", "location", "avatar"}:
                typed = str(profile[field])
                profile[field] = hidden.avatar(typed) if field == "avatar" else hidden.text(typed)
    return comparable(pd.DataFrame.from_dict(told, "index"), names=bool(reader.run.settings.get("use_names")))
