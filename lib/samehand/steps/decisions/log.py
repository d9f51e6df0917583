"""The decision log: an SQLite file in a local output folder, which only grows."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from samehand.errors import InputError
from samehand.privacy.terms import DECISIONS
from samehand.steps.decisions.entries import Decision, Pair, by_pair

FORMAT = 1
_WAIT_SECONDS = 60
_COLUMNS = ", ".join(Decision._fields)
_MARKS = ", ".join("?" * len(Decision._fields))
_SCHEMA = (
    """CREATE TABLE decisions (
        id INTEGER PRIMARY KEY,
        account_a TEXT NOT NULL,
        account_b TEXT NOT NULL,
        verdict TEXT NOT NULL CHECK (verdict IN ('same', 'different', 'withdrawn', 'open')),
        reviewer TEXT NOT NULL,
        note TEXT NOT NULL,
        source TEXT NOT NULL,
        time TEXT NOT NULL,
        run TEXT
    )""",
    "CREATE INDEX by_pair ON decisions (account_a, account_b)",
    *(
        f"CREATE TRIGGER no_{change} BEFORE {change} ON decisions BEGIN SELECT RAISE(ABORT, 'the log only grows'); END"
        for change in ("update", "delete")
    ),
    f"PRAGMA user_version = {FORMAT}",
)


class DecisionLog:
    """Each call has a connection of its own, so threads and processes can share the log."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / DECISIONS

    def numbered(self, after: int = 0) -> dict[int, Decision]:
        """Returns the decisions whose id is above `after`, by id."""
        return self._read("id > ?", after)

    def decisions(self) -> list[Decision]:
        return list(self.numbered().values())

    def last_id(self) -> int:
        return max(self._read("id = (SELECT max(id) FROM decisions)"), default=0)

    def history(self, pair: Pair) -> list[Decision]:
        return by_pair(self._read("account_a = ? AND account_b = ?", *pair).values()).get(pair, [])

    @contextmanager
    def writing(self) -> Iterator[Callable[[Iterable[Decision]], object]]:
        """Gives the function that appends. Other writers wait, and all is on disk once the block has ended well."""
        with self._transaction() as connection:
            yield lambda new: connection.executemany(f"INSERT INTO decisions ({_COLUMNS}) VALUES ({_MARKS})", new)

    def rewrite(self, cleared: Callable[[Decision], Decision | None]) -> None:
        """Replaces each decision, or drops it. What was there before is overwritten in the file, free pages too."""
        if not self._file.exists():
            return
        with self._transaction() as connection:
            kept = [(number, *new) for number, old in _select(connection, "TRUE").items() if (new := cleared(old))]
            connection.execute("DROP TABLE decisions")
            _create(connection)
            connection.executemany(f"INSERT INTO decisions (id, {_COLUMNS}) VALUES (?, {_MARKS})", kept)
        with self._connected() as connection:
            connection.execute("VACUUM")

    def _read(self, condition: str, *values: object) -> dict[int, Decision]:
        if not self._file.exists():
            return {}
        with self._connected() as connection:
            return _select(connection, condition, *values) if self._is_made(connection) else {}

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as connection:
            # The default rollback journal is kept: unlike a write-ahead log, it leaves no old pages beside the file.
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN IMMEDIATE")
            if not self._is_made(connection):
                _create(connection)
            yield connection
            connection.execute("COMMIT")  # Closing without it rolls back.

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, _WAIT_SECONDS, isolation_level=None)) as connection:
                yield connection
        except sqlite3.OperationalError as error:
            raise LogError(f"The decision log {self._file} cannot be used: {error}.") from None
        except sqlite3.DatabaseError as error:
            raise LogError(f"The decision log {self._file} is damaged ({error}). Restore it from a backup.") from None

    def _is_made(self, connection: sqlite3.Connection) -> bool:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise LogError(f"{self._file} has format {version}; this samehand reads up to {FORMAT}. Upgrade it.")
        return version > 0


class LogError(InputError):
    """The log is damaged, of a later format, or cannot be reached."""


def _create(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)


def _select(connection: sqlite3.Connection, condition: str, *values: object) -> dict[int, Decision]:
    rows = connection.execute(f"SELECT id, {_COLUMNS} FROM decisions WHERE {condition} ORDER BY id", values)
    return {number: Decision(*fields) for number, *fields in rows}
