"""Checks an account of the index against the watch list, as `check --watch` would check its posts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from samehand.linkage.identity.evidence import Identity
from samehand.linkage.index import StoredIndex
from samehand.linkage.scoring.matches import matches
from samehand.linkage.scoring.newcomers import Newcomer, NewPost
from samehand.linkage.settings import CheckSettings

Pairs = set[tuple[str, str]]


@dataclass(frozen=True)
class Watch:
    watched: Sequence[str]
    settings: CheckSettings
    identity: Identity | None
    ruled_out: set[frozenset[str]]
    waiting: Pairs
    """The accounts and candidates of the open alerts."""

    def alerts(self, account: str, index: StoredIndex) -> Iterator[dict[str, Any]]:
        """Yields the account's best match that is not ruled out, if that is likely, and its `waiting` matches."""
        history = index.history(account)
        rows = history.posts.rows.select(["text", "second", "contacts", "thread"]).take(history.accounts[0].rows)
        new = Newcomer.read(account, map(NewPost, *rows.to_pydict().values()), index, history.accounts[0].platform)
        found = matches(new, index, self.watched, self.settings, self.identity)
        names = found["candidate"].to_pylist()
        best = [name for name in names if {account, name} not in self.ruled_out][:1]
        told = [at for at, name in enumerate(names) if name in best or (account, name) in self.waiting]
        return (
            row for at in told for row in found[at : at + 1].to_pylist() if is_alert(row, self.settings, self.waiting)
        )


def is_alert(match: dict[str, Any], settings: CheckSettings, waiting: Pairs) -> bool:
    return match["probability"] >= settings.alert_probability or (match["account"], match["candidate"]) in waiting
