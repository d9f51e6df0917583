"""The SQLite file behind the record: its transactions, its version, and copies of it."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from samehand.errors import InputError
from samehand.record.schema import MIGRATIONS

_APPLICATION = int.from_bytes(b"smhd")
_WAIT_SECONDS = 60


class RecordError(InputError):
    """The record is of a later format, or cannot be read or written now."""


class DamagedRecordError(RecordError):
    """The file is no record, or no longer a whole one."""


class FullDiskError(RecordError):
    status = 1


class _Transactions(threading.local):
    def __init__(self) -> None:
        self.by_file: dict[Path, sqlite3.Connection] = {}


_OPEN = _Transactions()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Database:
    """The record's file, which threads and processes can share. It reads as empty until the first change."""

    def __init__(self, file: Path, committed: Callable[[], None] = lambda: None) -> None:
        """`committed` is called after each transaction that changed something."""
        self.file, self._committed = file.resolve(), committed

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._reading() as connection:
            return connection.execute(sql, values).fetchall()

    def change(self, sql: str, *values: object) -> list[Any]:
        with self.writing():
            return self.rows(sql, *values)

    def change_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.writing():
            _OPEN.by_file[self.file].executemany(sql, rows)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Makes the block one transaction, which is on disk when the outermost such block has ended well."""
        if self.file in _OPEN.by_file:
            yield
            return
        with self._connected() as connection:
            # The default rollback journal is kept: unlike a write-ahead log, it leaves no old pages beside the file.
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN IMMEDIATE")
            _migrate(connection, self._version(connection))
            _OPEN.by_file[self.file] = connection
            try:
                yield
            finally:
                del _OPEN.by_file[self.file]
            if changed := connection.total_changes:
                connection.execute("UPDATE revision SET number = number + 1")
            connection.execute("COMMIT")  # Closing without it rolls back.
        if changed:
            self._committed()

    def version(self) -> int:
        with self._connected("rw") as connection:
            return self._version(connection)

    def compact(self) -> None:
        """Writes the file anew, so that no page holds a remnant of a deleted row."""
        with self._connected() as connection:
            connection.execute("VACUUM")
        self._committed()

    def copy_to(self, file: Path) -> None:
        """Writes the database as it is at one moment to `file`, or raises if it is not whole."""
        with self._connected("rw") as source, closing(sqlite3.connect(file)) as target:
            if not self._version(source):
                raise sqlite3.DatabaseError("it is empty")
            source.backup(target)
            if (found := target.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(" ".join(found.split()))

    def replace_with(self, other: Database) -> None:
        """Takes the rows of `other` in the place of its own. An id that either has given out is not given again."""
        with self.writing(), other._reading() as source:
            tables = self.rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
            for (table,) in (row for row in tables if row != ("revision",)):
                rows = source.execute(f"SELECT * FROM {table}")
                self.change(f"DELETE FROM {table}")
                self.change_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)
            for table, last in source.execute("SELECT name, seq FROM sqlite_sequence"):
                if not self.change(
                    "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ? RETURNING 1", last, table
                ):
                    self.change("INSERT INTO sqlite_sequence VALUES (?, ?)", table, last)

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        if self.file in _OPEN.by_file:
            yield _OPEN.by_file[self.file]
            return
        if self.file.exists():
            with self._connected("rw") as connection:
                if version := self._version(connection):
                    if version < len(MIGRATIONS):
                        self.change("SELECT 1")
                    yield connection
                    return
        with closing(sqlite3.connect(":memory:")) as empty:
            _migrate(empty, 0)
            yield empty

    @contextmanager
    def _connected(self, mode: str = "rwc") -> Iterator[sqlite3.Connection]:
        try:
            address = f"{self.file.as_uri()}?mode={mode}"
            with closing(sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)) as connection:
                yield connection
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
                raise FullDiskError(
                    f"The record {self.file} is unchanged, as the disk is full. Free some space."
                ) from None
            raise RecordError(f"The record {self.file} cannot be used: {error}.") from None
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # Its subclasses tell of a faulty statement.
                raise
            raise DamagedRecordError(
                f"{self.file} is damaged, or is no record ({error}). `samehand restore` needs a whole backup."
            ) from None

    def _version(self, connection: sqlite3.Connection) -> int:
        version, application = connection.execute("SELECT * FROM pragma_user_version, pragma_application_id").fetchone()
        if version and application != _APPLICATION:
            raise sqlite3.DatabaseError("it is another kind of database")
        if version > len(MIGRATIONS):
            raise RecordError(
                f"{self.file} has format {version}, and this samehand reads up to {len(MIGRATIONS)}. Upgrade samehand."
            )
        return version


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        # `executescript` would commit first.
        for statement in [
            *script.split(";"),
            f"PRAGMA user_version = {number}",
            f"PRAGMA application_id = {_APPLICATION}",
        ]:
            connection.execute(statement)
