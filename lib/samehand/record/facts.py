"""Single values of the record, each read and written whole."""

import json
from datetime import UTC, datetime
from typing import Any

from samehand.record.database import Database


class Facts:
    """The record's single values, by name. Whoever stores one that names accounts keeps it under the privacy terms."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, name: str) -> Any:
        """Returns the fact, or None if there is none."""
        return self.several(name)[0]

    def several(self, *names: str) -> list[Any]:
        """Returns what `get` does for each of `names`, all as of one moment."""
        found = dict(
            self._db.rows(f"SELECT name, value FROM facts WHERE name IN ({', '.join('?' * len(names))})", *names)
        )
        return [json.loads(found.get(name, "null")) for name in names]

    def changed(self) -> dict[str, str]:
        """Returns when each fact last changed."""
        return dict(self._db.rows("SELECT name, changed FROM facts"))

    def set(self, name: str, value: Any) -> None:
        self._db.change(
            "INSERT INTO facts VALUES (?1, ?2, ?3) "
            "ON CONFLICT DO UPDATE SET changed = ?2, value = ?3 WHERE value != ?3",
            name,
            datetime.now(UTC).isoformat(),
            json.dumps(value, sort_keys=True),
        )
