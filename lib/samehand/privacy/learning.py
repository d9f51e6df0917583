"""Teaches a pseudonymised folder the names of accounts that no export has had yet, such as one that a bot pushes."""

from collections.abc import Sequence

from samehand.privacy.clearing import StoredNames
from samehand.privacy.disguise import Disguise
from samehand.privacy.local_names import LocalNames
from samehand.privacy.spellings import STAND_IN
from samehand.privacy.terms import Privacy
from samehand.record.store import Record
from samehand.text.as_seen import as_seen
from samehand.text.names import folded, replaced


def learn_names(record: Record, privacy: Privacy, names: LocalNames, met: Sequence[Disguise | None]) -> None:
    """Has the names that the disguises have `met` replaced from now on, and in the texts that the desk has stored."""
    if (known := privacy.spellings) is None:
        return
    owners = {spelling: owner for own in filter(None, met) for spelling, owner in own.owners().items()}
    if not (new := {spelling: owner for spelling, owner in owners.items() if spelling not in known}):
        return
    new |= dict.fromkeys(names.ordinary([spelling for spelling in new if spelling.isalpha()]), "")
    with record.writing():
        privacy.spellings = known.adding(new)
        privacy.save_spellings()
        replacing = _Replacing(privacy, {spelling: owner for spelling, owner in new.items() if owner})
        for part in (record.pushed, record.checks, record.decisions):
            part.rewrite(replacing)


class _Replacing(StoredNames):
    """The `Rewriting` that replaces just these spellings, and is quick to pass over the texts without them."""

    def __init__(self, privacy: Privacy, owners: dict[str, str]) -> None:
        super().__init__(privacy)
        self._owners = {own: STAND_IN if privacy.is_forgotten(owner) else owner for own, owner in owners.items()}
        self._lengths = {len(spelling) for spelling in owners}

    def text(self, text: str, accounts: Sequence[str] = ()) -> str:
        if not any(spelling in folded(seen.text) for seen in as_seen(text) for spelling in self._owners):
            return text
        return replaced(text, lambda _: self._lengths, lambda found: self._owners.get(folded(found)))

    def label(self, label: str, accounts: Sequence[str] = ()) -> str:
        return self.text(label)
