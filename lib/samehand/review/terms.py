"""Whether an open run may still be shown, and under which privacy terms."""

from pathlib import Path

from samehand.errors import InputError
from samehand.privacy.terms import CLEARED, KEY, Privacy
from samehand.record.store import Record
from samehand.steps.migration import migrate


class OutdatedRunError(InputError):
    """The results that were opened may no longer be shown."""


class Terms:
    def __init__(self, folder: Path) -> None:
        """Make this before opening the run, so that no clearing can fall between the two unseen."""
        migrate(record := Record(folder))
        self._record = record
        self._opened = self.stamp(self._record)
        self._read: tuple[dict[str, str], Privacy] | None = None

    @staticmethod
    def stamp(record: Record) -> list[object]:
        """Returns a value that changes when the folder gets pseudonyms, or its results were rid of an account."""
        return record.facts.several(KEY, CLEARED)

    @property
    def privacy(self) -> Privacy:
        """The terms of this moment, which may name an account that the open run still has."""
        read, changed = self._read, self._record.facts.changed()
        if read is None or read[0] != changed:
            read = self._read = changed, Privacy(self._record)
        return read[1]

    def check(self) -> None:
        folder = self._record.folder
        if self.stamp(self._record) != self._opened:
            raise OutdatedRunError(
                f"Names were forgotten or pseudonymised in {folder} since it was opened. Open it again."
            )
        if self._opened[0] and self.privacy.shows_real_names:
            raise OutdatedRunError(
                f"{folder} still holds names that are to be removed. Run `samehand link` on it first."
            )
