"""What all parts of the record have in common: each can be rid of a name."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol

from samehand.record.database import Database

PostRow = dict[str, Any]
"""A row of the posts table, with its time in ISO 8601."""


class Rewriting(Protocol):
    """What a rename, pseudonyms or forgetting make of the names in the record."""

    hides_names: bool
    """Whether the terms have changed, so that what cannot be cleared must go, and kept posts are cleared too."""

    def account(self, name: str) -> str | None:
        """Returns the account's name from now on, or None if the account is forgotten."""

    def text(self, text: str, accounts: Sequence[str] = ()) -> str:
        """Returns a text about `accounts` with the names in it replaced."""

    def label(self, label: str, accounts: Sequence[str] = ()) -> str:
        """Returns the label of a thread in which `accounts` wrote, with the names in it replaced."""

    def post(self, post: PostRow) -> PostRow:
        """Returns a post without the names of forgotten accounts."""


class RecordPart(ABC):
    def __init__(self, database: Database) -> None:
        self._db = database

    @abstractmethod
    def rewrite(self, rewriting: Rewriting) -> None:
        """Applies `rewriting` to every account's name that this part holds."""

    def lapse(self) -> None:  # noqa: B027
        """Removes what was to be kept only for a time."""

    def _rename(self, table: str, column: str, rewriting: Rewriting) -> None:
        """Renames the accounts in a column, and deletes the rows of the forgotten."""
        names = {old: rewriting.account(old) for (old,) in self._db.rows(f"SELECT DISTINCT {column} FROM {table}")}
        self._db.change_many(f"DELETE FROM {table} WHERE {column} = ?", [[old] for old in names if not names[old]])
        renamed = [(new, old) for old, new in names.items() if new not in (None, old)]
        self._db.change_many(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", renamed)
