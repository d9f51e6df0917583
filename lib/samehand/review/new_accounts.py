"""Reads new accounts' posts as the folder's own were read: under its pseudonyms, and without the forgotten."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samehand.linkage.scoring.matches import NewPost
from samehand.privacy.disguise import Disguise
from samehand.privacy.forgetting import Forgetting
from samehand.privacy.redaction import Redaction
from samehand.privacy.terms import Privacy
from samehand.review.finished_run import FinishedRun
from samehand.sources.identifiers import digest
from samehand.sources.local import resolved_mentions
from samehand.sources.records import Reason
from samehand.sources.rules import Row
from samehand.text.names import possible_names
from samehand.text.words import code_of


@dataclass(frozen=True)
class NewAccounts:
    run: FinishedRun
    privacy: Privacy

    def posts(self, rows: Iterable[Row]) -> dict[str, list[NewPost]]:
        """Returns the usable `rows` by account, each under its stored name. No account's posts depend on another's."""
        by_account = defaultdict(list)
        for row in rows:
            if row.kind == "post" and not row.reason:
                for name in self.privacy.stored_names([str(row.account)]):
                    by_account[name].append(self._post(row))
        return dict(sorted(by_account.items()))

    def rejected(self, rows: Iterable[Row]) -> Iterator[dict[str, object]]:
        """Yields the rows of rejected.parquet. Where names must not be kept, one holds only its position and reason."""
        for row in (row for row in rows if row.kind == "post"):
            if row.account and not self.privacy.stored_names([row.account]):
                yield {"reason": Reason.FORGOTTEN.value}
            elif row.reason and self.privacy.terms:
                yield {
                    "position": row.where if re.fullmatch(r"(line|row) \d+", row.where or "") else None,
                    "reason": str(row.reason),
                }
            elif row.reason:
                yield {**row._asdict(), "position": row.where, "reason": str(row.reason)}

    def shown(self, rows: Sequence[Row]) -> Redaction | None:
        """Returns what hides the names and display names of all new accounts, in a post that is to be shown."""
        key = self.privacy.key
        shown_as = [(row.profile["name"], str(row.account)) for row in rows if row.profile and row.profile["name"]]
        return Disguise(key, {row.account for row in rows if row.account}, shown_as) if key else None

    def _post(self, row: Row) -> NewPost:
        text, mentions = "" if row.repost_of else row.text or "", resolved_mentions(row, self._account_named)
        redactions: list[Redaction] = []
        if self.privacy.key:
            written = possible_names(text)
            named = filter(None, (self._account_named(word) for word in written if not self._is_everyday(word)))
            redactions.append(Disguise(self.privacy.key, [str(row.account), *named]))
        if self.privacy.forgotten.accounts:
            redactions.append(Forgetting(self.privacy.forgotten, self._names))
        for redaction in redactions:
            text, mentions = redaction.text(text, mentions), redaction.mentions(mentions)
        return NewPost(text, math.floor(row.time.timestamp()) if row.time else None, mentions)

    def _account_named(self, written: str) -> str | None:
        """The real name of the folder's account that is written so."""
        if self.privacy.key is None:
            return written if written in self._names else self._by_lower_case.get(written.lower())
        forgotten = self.privacy.forgotten.accounts
        return self.privacy.key.name_behind(written, lambda own: own in self._names or digest(own) in forgotten)

    def _is_everyday(self, word: str) -> bool:
        """An account called `help` must not take that word from everyone. A name that was replaced is no such word."""
        everyday, code = self.run.stored.accounts.fitted.space.everyday, code_of(word.lower())
        return code in everyday[np.searchsorted(everyday, code) :][:1]

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.run.names)

    @cached_property
    def _by_lower_case(self) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for name in self.run.names:
            key = name.removeprefix("@").lower()
            found[key] = None if key in found else name
        return found
