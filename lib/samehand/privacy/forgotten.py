"""What a folder keeps of the accounts that it has forgotten: enough to know them again, and only as digests."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any

from samehand.privacy.pseudonyms import Key
from samehand.sources.cells.identifiers import digest
from samehand.text import names


@dataclass(frozen=True)
class Forgotten:
    """Digests of accounts, and of how their names are typed; `lengths` lets those be found in a text."""

    accounts: frozenset[str] = frozenset()
    spellings: frozenset[str] = frozenset()
    lengths: frozenset[int] = frozenset()
    traces: frozenset[str] = frozenset()
    """Of their user ids, and of their names without a platform."""
    spared: frozenset[str] = frozenset()
    """Of the namesakes who are known to be other people."""
    identified: frozenset[str] = frozenset()
    """Of the names whose forgotten bearer's user id is known, so that a bearer with another id is someone else."""
    inherited: frozenset[str] = frozenset()
    """Those of `accounts` and `traces` that a release's readers spelt. They cover all that those read so."""

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Forgotten:
        return cls(*(frozenset(content.get(part.name, ())) for part in fields(cls)))

    def to_json(self, key: Key | None) -> dict[str, Any]:
        return {"key": key and key.identity} | {name: sorted(part) for name, part in vars(self).items()}

    def __or__(self, other: Forgotten) -> Forgotten:
        return Forgotten(*(part | getattr(other, name) for name, part in vars(self).items()))

    def adding(self, name: str) -> Forgotten:
        return replace(self.spelt(name), accounts=self.accounts | {digest(name)})

    def tracing(self, typed: Iterable[str], user: str | None, spared: Iterable[str] = ()) -> Forgotten:
        """Adds an account's names as they are `typed`, and its `user` id."""
        found = replace(self, spared=self.spared.union(map(digest, spared)))
        for name in typed:
            found = replace(found.spelt(name), traces=found.traces | {digest(name)})
        return replace(found, traces=found.traces | {digest(user)}) if user else found

    def identifying(self, given: Iterable[str]) -> Forgotten:
        return replace(self, identified=self.identified.union(map(digest, given)))

    def inheriting(self, since: Forgotten) -> Forgotten:
        """Marks all that was listed `since` as a release's. Having traces, the list is then held against each input."""
        added = (self.accounts - since.accounts) | (self.traces - since.traces)
        return replace(self, traces=self.traces | added, inherited=self.inherited | added)

    def as_inherited(self) -> Forgotten:
        """Returns the part of the list that holds for the names which a release's readers gave."""
        return replace(self, accounts=self.accounts & self.inherited, traces=self.inherited)

    def pseudonymised(self, key: Key) -> Forgotten:
        """Returns the list with digests of pseudonyms, since a plain digest confirms a guess at the name."""
        parts: dict[str, Any] = {
            part: frozenset(digest(key.pseudonym_of_digest(own)) for own in getattr(self, part))
            for part in ("traces", "spared", "identified", "inherited")
        }
        found = Forgotten(**parts)
        for account in self.accounts:
            found = found.adding(key.pseudonym_of_digest(account))
        return found

    def spelt(self, *written: str) -> Forgotten:
        """Adds names that are to be taken out of texts."""
        typed = set[str]().union(*map(names.spellings, written))
        return replace(
            self, spellings=self.spellings.union(map(digest, typed)), lengths=self.lengths.union(map(len, typed))
        )
