"""Reads new accounts' posts as the folder's own were read: under its pseudonyms, and without the forgotten."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from samehand.linkage.scoring.newcomers import NewPost
from samehand.privacy.disguise import Disguise
from samehand.privacy.forgetting import Forgetting
from samehand.privacy.identities import settle
from samehand.privacy.redaction import Redaction
from samehand.privacy.terms import Privacy
from samehand.review.finished_run import FinishedRun
from samehand.sources.cells.identifiers import digest
from samehand.sources.files.local import resolved_mentions, sightings
from samehand.sources.rows.records import Reason
from samehand.sources.rows.rules import ReadRow
from samehand.text.names import possible_names
from samehand.text.platforms import platform_of, unqualified
from samehand.text.words import code_of


@dataclass(frozen=True)
class NewAccounts:
    run: FinishedRun
    privacy: Privacy

    def identified(self, rows: list[ReadRow]) -> tuple[NewAccounts, list[ReadRow]]:
        """Returns the `rows` with one account for each user id, and a reader that knows who they are."""
        seen, privacy = sightings(rows), copy(self.privacy)
        if not (privacy.forgotten.traces or any(own.user or own.platform for own in seen)):
            return self, rows
        settled = settle(seen, privacy.identities, privacy.key, privacy.forgotten)
        found, of_user = settled.identities, settled.renaming.of_user
        if not privacy.key:  # A renamed user goes by the name that the index has, as a pseudonym does anyway.
            found = replace(found, known=privacy.identities.known)
            of_user = of_user | {(own.platform, own.user): own.account for own in found.known if own.user}
        privacy.identities, privacy.forgotten = found, settled.forgotten
        named = [
            row._replace(account=of_user.get((row.platform or "", row.user_id or ""), row.account)) for row in rows
        ]
        return replace(self, privacy=privacy), named

    def posts(self, rows: Iterable[ReadRow]) -> dict[tuple[str, str], list[NewPost]]:
        """Returns the usable `rows` by stored name and platform. No account's posts depend on another's."""
        by_account = defaultdict(list)
        for row in rows:
            if row.kind == "post" and not row.reason:
                for name in self.privacy.stored_names([str(row.account)]):
                    by_account[name, row.platform or ""].append(self._post(row))
        return dict(sorted(by_account.items()))

    def rejected(self, rows: Iterable[ReadRow]) -> Iterator[dict[str, object]]:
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

    def shown(self, rows: Sequence[ReadRow]) -> Redaction | None:
        """Returns what hides the names and display names of all new accounts, in a post that is to be shown."""
        shown_as = [(row.profile["name"], str(row.account)) for row in rows if row.profile and row.profile["name"]]
        return self.privacy.disguise({row.account for row in rows if row.account}, shown_as)

    def _post(self, row: ReadRow) -> NewPost:
        text, mentions = "" if row.repost_of else row.text or "", resolved_mentions(row, self._account_named)
        redactions: list[Redaction] = []
        identities = self.privacy.identities
        if self.privacy.key:
            written = possible_names(text)
            named = filter(
                None,
                (self._account_named(word, identities.platforms) for word in written if not self._is_everyday(word)),
            )
            redactions.append(
                Disguise(self.privacy.key, [str(row.account), *named], (), identities, self.privacy.spellings)
            )
        if self.privacy.forgotten.accounts:
            redactions.append(Forgetting(self.privacy.forgotten, self._names, identities.platforms))
        thread = row.thread
        for redaction in redactions:
            text, mentions = redaction.text(text, mentions), redaction.mentions(mentions)
            thread = thread and redaction.label(thread)
        return NewPost(text, math.floor(row.time.timestamp()) if row.time else None, mentions, thread)

    def _account_named(self, written: str, platforms: Sequence[str] = ()) -> str | None:
        """Returns the real name of the folder's account that is written so, with or without its platform."""
        if self.privacy.key is None:
            return written if written in self._names else self._by_lower_case.get(written.lower())
        forgotten = self.privacy.forgotten.accounts
        aliases, own = self.privacy.identities.aliases, platform_of(written, self.privacy.identities.platforms)

        def is_known(pseudonym: str) -> bool:
            return aliases.get(pseudonym, pseudonym) in self._names or digest(pseudonym) in forgotten

        return self.privacy.key.name_behind(unqualified(written, [own]), is_known, [own] if own else platforms)

    def _is_everyday(self, word: str) -> bool:
        """Returns whether the folder's posts use a word often, which a name that was replaced cannot be."""
        everyday, code = self.run.index.space.community.everyday, code_of(word.lower())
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
