"""The settings that a folder was given, with a copy of each small file that one of them names."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from samehand.record.part import RecordPart, Rewriting

Copy = list[str] | str
"""A list of accounts, or a file's text."""


class StoredSettings(RecordPart):
    def all(self) -> dict[str, Any]:
        """Returns the values by dotted key."""
        return {key: json.loads(value) for key, value in self._db.rows("SELECT key, value FROM settings ORDER BY key")}

    def set(self, values: Mapping[str, Any]) -> None:
        self._db.change_many(
            "INSERT INTO settings VALUES (?1, ?2, NULL) "
            "ON CONFLICT DO UPDATE SET value = ?2, copy = NULL WHERE value != ?2",
            [(key, json.dumps(value, default=str)) for key, value in values.items()],
        )

    def unset(self, keys: Iterable[str]) -> None:
        self._db.change_many("DELETE FROM settings WHERE key = ?", [[key] for key in keys])

    def copies(self) -> dict[str, Copy]:
        """Returns by key what the setting's file held when it was last read."""
        return {
            key: json.loads(copy) for key, copy in self._db.rows("SELECT key, copy FROM settings WHERE copy NOTNULL")
        }

    def keep_copies(self, copies: Mapping[str, Copy]) -> None:
        rows = [(json.dumps(copy), key) for key, copy in copies.items()]
        self._db.change_many("UPDATE settings SET copy = ?1 WHERE key = ?2 AND copy IS NOT ?1", rows)

    def rewrite(self, rewriting: Rewriting) -> None:
        lists = {key: copy for key, copy in self.copies().items() if isinstance(copy, list)}
        self.keep_copies({key: sorted(set(filter(None, map(rewriting.account, own)))) for key, own in lists.items()})
