"""Checks made at the desk, each with the posts that it read and the answer that it gave."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from samehand.record.database import now
from samehand.record.decisions import Pair
from samehand.record.part import RecordPart, Rewriting

LAPSE_DAYS = 7
"""A check that nobody kept is deleted after so long."""
UNNAMED = "The unnamed account"
"""Stands for an account whose name nobody gave. It can have no verdict."""
_CURRENT = f"(kept OR julianday(time) > julianday('now') - {LAPSE_DAYS})"
_LISTED = 50


class Checked(NamedTuple):
    """One new account's part of an answer, as plain values."""

    account: str
    platform: str
    posts: int
    words: int
    excerpts: list[dict[str, Any]]
    """Its latest posts, each with `text`, `own_text`, `second`, `mentions` and `thread`."""
    matches: list[dict[str, Any]]
    """Its first rows of `matches`, without the column `account`."""
    copied_from: list[str]
    imitated: list[str]
    too_little: bool
    watching: bool
    """Whether only watched accounts were candidates."""
    is_watched: bool


class Check(NamedTuple):
    id: int
    time: str
    reviewer: str
    kept: bool
    prior: float
    notes: list[str]
    accounts: list[Checked]

    def of(self, pair: Pair) -> tuple[Checked, dict[str, Any]] | None:
        """Returns the new account of `pair` and its match with the other, if this check compared them."""
        matches = ((own, match) for own in self.accounts for match in own.matches)
        return next(((own, match) for own, match in matches if {own.account, match["candidate"]} == set(pair)), None)


class Checks(RecordPart):
    def add(self, accounts: Sequence[Checked], prior: float, notes: Sequence[str], reviewer: str) -> int:
        """Stores a check, and returns its id."""
        with self._db.writing():
            insert = "INSERT INTO checks VALUES (NULL, ?, ?, 0, ?, ?) RETURNING id"
            ((number,),) = self._db.change(insert, now(), reviewer, prior, json.dumps(notes))
            self._insert(number, accounts)
        return number

    def get(self, number: int) -> Check | None:
        for *head, notes in self._db.rows(f"SELECT * FROM checks WHERE id = ? AND {_CURRENT}", number):
            return Check._make([*head, json.loads(notes), self._accounts(number)])
        return None

    def naming(self, *accounts: str) -> list[Check]:
        """Returns the checks of any of these new accounts, the kept ones first and then the latest."""
        query = "SELECT DISTINCT id FROM checked WHERE account IN (SELECT value FROM json_each(?)) AND account != ?"
        checks = [self.get(number) for (number,) in self._db.rows(query, json.dumps(accounts), UNNAMED)]
        return sorted(filter(None, checks), key=lambda check: (check.kept, check.id), reverse=True)

    def recent(self) -> list[dict[str, Any]]:
        """Lists the latest checks, each with its first `account`."""
        columns = ("id", "time", "reviewer", "kept", "account")
        query = f"SELECT {', '.join(columns)} FROM checks JOIN checked USING (id) WHERE place = 0 AND {_CURRENT}"
        return [
            dict(zip(columns, row, strict=True)) for row in self._db.rows(f"{query} ORDER BY 1 DESC LIMIT {_LISTED}")
        ]

    def kept_accounts(self) -> list[str]:
        return [
            row[0] for row in self._db.rows("SELECT DISTINCT account FROM checked JOIN checks USING (id) WHERE kept")
        ]

    def keep(self, number: int, *, kept: bool = True) -> None:
        self._db.change("UPDATE checks SET kept = ? WHERE id = ? AND kept != ?", kept, number, kept)

    def lapse(self) -> None:
        with self._db.writing():
            self._db.change(f"DELETE FROM checks WHERE NOT {_CURRENT} OR id NOT IN (SELECT id FROM checked)")
            self._db.change("DELETE FROM checked WHERE id NOT IN (SELECT id FROM checks)")

    def rewrite(self, rewriting: Rewriting) -> None:
        for (number,) in self._db.rows("SELECT id FROM checks"):
            before = self._accounts(number)
            if (after := [own for checked in before if (own := _rewritten(checked, rewriting))]) != before:
                self._db.change("DELETE FROM checked WHERE id = ?", number)
                self._insert(number, after)
        if rewriting.hides_names:
            self._db.change("UPDATE checks SET notes = '[]' WHERE notes != '[]'")  # They name files and accounts.
        self.lapse()

    def _accounts(self, number: int) -> list[Checked]:
        rows = self._db.rows("SELECT answer FROM checked WHERE id = ? ORDER BY place", number)
        return [Checked(**json.loads(answer)) for (answer,) in rows]

    def _insert(self, number: int, accounts: Sequence[Checked]) -> None:
        rows = ((number, place, own.account, json.dumps(own._asdict())) for place, own in enumerate(accounts))
        self._db.change_many("INSERT INTO checked VALUES (?, ?, ?, ?)", rows)


def _rewritten(checked: Checked, rewriting: Rewriting) -> Checked | None:
    """Returns a rewritten check, or None if its posts may be a forgotten account's: named, unnamed or copied."""

    def names(accounts: Sequence[str]) -> list[str]:
        return list(filter(None, map(rewriting.account, accounts)))

    def text(written: str) -> str:
        return rewriting.text(written, [checked.account])

    is_unnamed, copied_from = checked.account == UNNAMED, names(checked.copied_from)
    account = (None if rewriting.hides_names else UNNAMED) if is_unnamed else rewriting.account(checked.account)
    if account is None or len(copied_from) < len(checked.copied_from):
        return None
    excerpts = [
        post
        | {"text": text(post["text"]), "own_text": text(post["own_text"]), "mentions": names(post["mentions"])}
        | ({"thread": rewriting.label(post["thread"], [checked.account])} if post.get("thread") else {})
        for post in checked.excerpts
    ]
    matches = [
        {key: text(cell) if isinstance(cell, str) else cell for key, cell in match.items()} | {"candidate": candidate}
        for match in checked.matches
        if (candidate := rewriting.account(match["candidate"]))
    ]
    return checked._replace(
        account=account, excerpts=excerpts, matches=matches, copied_from=copied_from, imitated=names(checked.imitated)
    )
