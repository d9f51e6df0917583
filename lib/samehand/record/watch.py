"""The watch list, the log of its changes, and the posts of its accounts."""

import hashlib
import json
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from samehand.record.database import now
from samehand.record.part import PostRow, RecordPart, Rewriting

ADDED, REMOVED = "added", "removed"
FILE = "--watch"
"""Stands for the reviewer where a file added the account."""
UNDO_DAYS = 30
"""For so long, the posts and signals of an account that was taken off the list are still held."""


class Change(NamedTuple):
    id: int
    account: str
    change: str
    reviewer: str
    time: str


class WatchList(RecordPart):
    def log(self) -> list[Change]:
        return list(map(Change._make, self._db.rows("SELECT * FROM watch_log ORDER BY id")))

    def accounts(self) -> list[str]:
        return [last.account for last in self._latest() if last.change == ADDED]

    def removed(self) -> list[Change]:
        """Returns the removals that can still be undone."""
        since = (datetime.now(UTC) - timedelta(UNDO_DAYS)).isoformat()
        return [last for last in self._latest() if last.change == REMOVED and last.time > since]

    def held(self) -> list[str]:
        """Returns the accounts whose posts and signals the record holds: the watched, and the lately removed."""
        return sorted([*self.accounts(), *(change.account for change in self.removed())])

    def add(self, accounts: Iterable[str], reviewer: str) -> list[str]:
        """Lists `accounts`, and returns those that were not listed."""
        with self._db.writing():
            return self._logged(set(accounts).difference(self.accounts()), ADDED, reviewer)

    def remove(self, accounts: Iterable[str], reviewer: str) -> list[str]:
        """Takes `accounts` off the list, and returns those that were on it."""
        with self._db.writing():
            return self._logged(set(accounts).intersection(self.accounts()), REMOVED, reviewer)

    def filed(self) -> set[str]:
        """Returns the accounts of the last file that was given."""
        return {account for (account,) in self._db.rows("SELECT account FROM watch_file")}

    def add_file(self, accounts: Collection[str]) -> None:
        """Lists a file's `accounts`, but for those of the last file: a nightly file must not undo a removal."""
        with self._db.writing():
            if (before := self.filed()) != set(accounts):
                self.add(set(accounts) - before, FILE)
                self._db.change("DELETE FROM watch_file")
                self._db.change_many("INSERT INTO watch_file VALUES (?)", [[name] for name in set(accounts)])

    def posts(self) -> list[PostRow]:
        rows = self._db.rows("SELECT account, post FROM kept_posts ORDER BY account, content")
        return [json.loads(post) | {"account": account} for account, post in rows]

    def posts_digest(self) -> str:
        return _digest(self._db.rows("SELECT account, content FROM kept_posts"))

    def keep(self, posts: Iterable[PostRow], replacing: Collection[str] = ()) -> None:
        """Stores those of `posts` whose accounts are held. The accounts in `replacing` keep no others."""
        with self._db.writing():
            held, replaced = set(self.held()), set(replacing)
            new = {_key(post): json.dumps(post | {"account": None}) for post in posts if post["account"] in held}
            old = self._db.rows("SELECT account, content FROM kept_posts") if replaced else []
            gone = [key for key in old if key[0] in replaced and key not in new]
            self._db.change_many("DELETE FROM kept_posts WHERE account = ? AND content = ?", gone)
            self._db.change_many(
                "INSERT INTO kept_posts VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET post = ?3 WHERE post != ?3",
                [(*key, post) for key, post in new.items()],
            )

    def rewrite(self, rewriting: Rewriting) -> None:
        for table in ("watch_log", "watch_file", "kept_posts"):
            self._rename(table, "account", rewriting)
        if rewriting.hides_names:
            self.keep(map(rewriting.post, self.posts()), replacing=self.held())

    def lapse(self) -> None:
        self._db.change(
            "DELETE FROM kept_posts WHERE account NOT IN (SELECT value FROM json_each(?))", json.dumps(self.held())
        )

    def _latest(self) -> list[Change]:
        latest = {change.account: change for change in self.log()}
        return [latest[account] for account in sorted(latest)]

    def _logged(self, accounts: set[str], change: str, reviewer: str) -> list[str]:
        rows = [(account, change, reviewer, now()) for account in sorted(accounts)]
        self._db.change_many("INSERT INTO watch_log VALUES (NULL, ?, ?, ?, ?)", rows)
        return sorted(accounts)


def posts_digest(posts: Iterable[PostRow]) -> str:
    """Returns what `WatchList.posts_digest` does for a record that holds just these `posts`."""
    return _digest(map(_key, posts))


def _key(post: PostRow) -> tuple[str, str]:
    """Returns what identifies a post: its account, time and text, since ids need not be stable across exports."""
    return post["account"], _digest([(post["time"], post["text"])])


def _digest(rows: Iterable[tuple[str, str]]) -> str:
    return hashlib.sha256(json.dumps(sorted(set(rows))).encode()).hexdigest()[:24]
