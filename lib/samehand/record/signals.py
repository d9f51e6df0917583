"""The hashed signals of the last files that were given, and all that watched accounts have had."""

import json
from collections.abc import Iterable

from samehand.record.database import Database
from samehand.record.part import RecordPart, Rewriting
from samehand.record.watch import WatchList

SOURCES = ("link.signals", "ingest.profiles")
"""The settings that name a file with signals."""
_KEPT = "kept"
_COLUMNS = "account, kind, value, first, last"
_ONE = "source = ? AND key = ? AND account = ? AND kind = ? AND value = ?"

Hashed = tuple[str, str, str, float | None, float | None]
"""An account, a kind, the hash of a value, and the seconds at which that was first and last seen."""


class Signals(RecordPart):
    """The stored signals. A `key` is the identity of the key that hashed them; those of two keys cannot be compared."""

    def __init__(self, database: Database, watch: WatchList) -> None:
        super().__init__(database)
        self._watch = watch

    def keys(self) -> list[str]:
        """Returns the keys that made the stored hashes, first that of the last file."""
        order = "max(source = ?) DESC, max(source != ?) DESC, key"
        rows = self._db.rows(f"SELECT key FROM signals GROUP BY key ORDER BY {order}", SOURCES[0], _KEPT)
        return [key for (key,) in rows]

    def in_use(self, key: str) -> list[Hashed]:
        """Returns the signals of the last files, and those that are kept of watched accounts."""
        wanted = "key = ? AND (source != ? OR account IN (SELECT value FROM json_each(?)))"
        return self._db.rows(
            f"SELECT {_COLUMNS} FROM signals WHERE {wanted}", key, _KEPT, json.dumps(self._watch.accounts())
        )

    def replace(self, source: str, key: str = "", signals: Iterable[Hashed] = ()) -> None:
        """Puts `signals` in the place of those that `source` gave before. A held account keeps all of its own."""
        new = {(key, *signal) for signal in signals}
        with self._db.writing():
            old, held = (
                set(self._db.rows(f"SELECT key, {_COLUMNS} FROM signals WHERE source = ?", source)),
                set(self._watch.held()),
            )
            self._db.change_many(f"DELETE FROM signals WHERE {_ONE}", ((source, *row[:4]) for row in old - new))
            self._db.change_many(
                "INSERT INTO signals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET "
                "first = coalesce(min(first, ?6), first, ?6), last = coalesce(max(last, ?7), last, ?7)",
                [*((_KEPT, *row) for row in old - new if row[1] in held), *((source, *row) for row in new - old)],
            )

    def rewrite(self, rewriting: Rewriting) -> None:
        self._rename("signals", "account", rewriting)

    def lapse(self) -> None:
        unheld = "source = ? AND account NOT IN (SELECT value FROM json_each(?))"
        self._db.change(f"DELETE FROM signals WHERE {unheld}", _KEPT, json.dumps(self._watch.held()))
