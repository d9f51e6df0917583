"""The record of one folder, with all its parts."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from samehand.record.alerts import ALERTS, COLUMNS, Alerts
from samehand.record.checks import Checks
from samehand.record.database import Database, RecordError
from samehand.record.decisions import DecisionLog
from samehand.record.deliveries import Deliveries
from samehand.record.facts import Facts
from samehand.record.part import RecordPart, Rewriting
from samehand.record.pushed import PushedPosts
from samehand.record.reviewers import Reviewers
from samehand.record.settings import StoredSettings
from samehand.record.signals import Signals
from samehand.record.watch import WatchList
from samehand.runtime.folder.places import LocalPlace, Place

RECORD, REPLACED = "record.sqlite", "record.replaced.sqlite"
"""The second is the record as it was before the last `restore`."""


class Record:
    def __init__(self, folder: Path | Place, check_lock: Callable[[], None] = lambda: None) -> None:
        """SQLite needs a local file, so a remote folder's record is fetched, and put back after each transaction.

        The caller must then hold the folder's lease, and `check_lock` raises if that is lost.
        """
        self.folder = LocalPlace(folder) if isinstance(folder, Path) else folder
        self._check_lock = check_lock
        if isinstance(self.folder, LocalPlace):
            file = self.folder.path / RECORD
        else:
            self._fetched = tempfile.TemporaryDirectory(prefix="samehand-")
            file = Path(self._fetched.name) / RECORD
            if (self.folder / RECORD).exists():
                file.write_bytes((self.folder / RECORD).read_bytes())
        self.database = database = Database(file, self._committed)
        self.facts = Facts(database)
        self.settings = StoredSettings(database)
        self.decisions = DecisionLog(database)
        self.alerts = Alerts(database, self.decisions)
        self.watch = WatchList(database)
        self.signals = Signals(database, self.watch)
        self.reviewers = Reviewers(database)
        self.checks = Checks(database)
        self.pushed = PushedPosts(database)
        self.deliveries = Deliveries(database)

    def exists(self) -> bool:
        return self.database.file.exists()

    def writing(self) -> AbstractContextManager[None]:
        """Makes a block one transaction. Other writers wait, and all is on disk once the block has ended well."""
        return self.database.writing()

    def revision(self) -> int:
        """Returns a number that grows with every change."""
        return self.database.rows("SELECT number FROM revision")[0][0]

    def rewrite(self, rewriting: Rewriting) -> None:
        with self.writing():
            for part in self._parts():
                part.rewrite(rewriting)

    def lapse(self) -> None:
        with self.writing():
            for part in self._parts():
                part.lapse()

    def write_alerts(self) -> bool:
        """Brings ALERTS up to date, and returns whether the folder has that file."""
        file = self.folder / ALERTS
        if not (file.exists() or self.facts.get(COLUMNS) or self.alerts.all()):
            return False
        with self.writing():  # Or the slower of two writers would leave the older list.
            content = self.alerts.as_csv(self.facts.get(COLUMNS) or ())
            if not file.exists() or file.read_bytes() != content:
                file.write_bytes(content)
        return True

    def _parts(self) -> list[RecordPart]:
        return [part for part in vars(self).values() if isinstance(part, RecordPart)]

    def _committed(self) -> None:
        if not isinstance(self.folder, LocalPlace):
            self._check_lock()
            (self.folder / RECORD).write_bytes(self.database.file.read_bytes())
        with suppress(OSError, RecordError):  # The change itself is safe, and each run writes the file again.
            self.write_alerts()
