"""The posts of new accounts that a bot has pushed, held until there are enough to check."""

import json
from collections.abc import Iterable, Sequence

from samehand.record.database import now
from samehand.record.part import RecordPart, Rewriting

LAPSE_DAYS = 30

PushedPost = tuple[str, int | None, Sequence[str], str | None]
"""Its text, its second since 1970, whom it addresses, and its thread."""


class PushedPosts(RecordPart):
    def add(self, account: str, posts: Iterable[PushedPost]) -> None:
        """Stores `posts`, but none twice, so that a bot can repeat a request."""
        rows = (
            (account, text, json.dumps(second), json.dumps(list(named)), now(), thread)
            for text, second, named, thread in posts
        )
        self._db.change_many("INSERT OR IGNORE INTO pushed_posts VALUES (?, ?, ?, ?, ?, 0, ?)", rows)

    def of(self, account: str) -> list[PushedPost]:
        rows = self._db.rows("SELECT text, second, mentions, thread FROM pushed_posts WHERE account = ?", account)
        return [(text, json.loads(second), json.loads(mentions), thread) for text, second, mentions, thread in rows]

    def checked(self, account: str) -> int:
        """Returns how many of an account's posts were there when it was last checked."""
        return self._db.rows("SELECT count(*) FROM pushed_posts WHERE account = ? AND checked", account)[0][0]

    def mark_checked(self, account: str) -> None:
        self._db.change("UPDATE pushed_posts SET checked = 1 WHERE account = ?", account)

    def lapse(self) -> None:
        self._db.change(f"DELETE FROM pushed_posts WHERE julianday(arrived) < julianday('now') - {LAPSE_DAYS}")

    def rewrite(self, rewriting: Rewriting) -> None:
        query = "SELECT rowid, account, text, mentions, thread FROM pushed_posts"
        for number, account, text, mentions, thread in self._db.rows(query):
            named = json.dumps(list(filter(None, map(rewriting.account, json.loads(mentions)))))
            cleared = rewriting.text(text, [account]), named, thread and rewriting.label(thread, [account])
            if cleared != (text, mentions, thread):
                update = "UPDATE OR REPLACE pushed_posts SET text = ?, mentions = ?, thread = ? WHERE rowid = ?"
                self._db.change(update, *cleared, number)
        self._rename("pushed_posts", "account", rewriting)  # Last, as a text is cleared of its writer's real name.
