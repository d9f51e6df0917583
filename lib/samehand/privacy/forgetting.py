"""Takes the names of forgotten accounts out of what everyone else wrote."""

import re
from collections.abc import Container, Sequence

from samehand.privacy.forgotten import Forgotten
from samehand.privacy.redaction import Redaction
from samehand.privacy.spellings import STAND_IN, HashedSpellings
from samehand.sources.cells.identifiers import digest
from samehand.text.names import FEATURELESS, called, folded, replaced, spellings
from samehand.text.platforms import unqualified


class Forgetting(Redaction):
    def __init__(
        self,
        forgotten: Forgotten,
        accounts: Container[str] = (),
        platforms: Container[str] = (),
        hashed: HashedSpellings | None = None,
    ) -> None:
        """`accounts` holds at least those whose names `look_theirs`, as `ana` does when `Ana` is forgotten.

        In a pseudonymised folder, `hashed` finds the real names that its posts have kept.
        """
        self._forgotten, self._accounts, self._platforms, self._hashed = forgotten, accounts, platforms, hashed

    def mentions(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if not self._is_theirs(name)]

    def text(self, text: str, mentions: Sequence[str] = ()) -> str:
        addressed = {spelling for name in [*mentions, *called(text)] for spelling in self._typed(name)}
        candidates = self._forgotten.lengths.union(map(len, addressed))
        # `ana` is not `ana#1234` by its spelling, but it is in a post that addresses nobody else of that name.
        theirs = {spelling for name in mentions if self._is_theirs(name) for spelling in self._typed(name)}
        others = {spelling for name in mentions if self._is_another_s(name) for spelling in self._typed(name)} - theirs

        def stand_in(found: str) -> str | None:
            if folded(found) in others and digest(found) not in self._forgotten.accounts:
                return found
            if folded(found) in addressed:  # A call to `ana_b` stays whole when `ana` is forgotten.
                return STAND_IN if self._is_theirs(found) else found
            return STAND_IN if self._stands_out(found) else None

        text = replaced(text, lambda _: candidates, stand_in)
        return self._hashed.without_forgotten_names(text) if self._hashed else text

    def label(self, label: str) -> str:
        return replaced(
            label,
            lambda _: self._forgotten.lengths,
            lambda found: STAND_IN + digest(found)[:8] if self._stands_out(found) else None,
        )

    def look_theirs(self, name: str) -> bool:
        """Tells whether a name is typed as a forgotten account's is."""
        return any(map(self._is_spelt_so, spellings(name) | self._typed(name) | _forms(name)))

    def _typed(self, name: str) -> set[str]:
        return spellings(unqualified(name, self._platforms))

    def _is_spelt_so(self, name: str) -> bool:
        # The first release listed names in Python's own lower case.
        return any(digest(spelt) in self._forgotten.spellings for spelt in {folded(name), name.lower()})

    def _is_another_s(self, name: str) -> bool:
        return name in self._accounts and digest(name) not in self._forgotten.accounts

    def _is_theirs(self, name: str) -> bool:
        return any(map(self._is_spelt_so, _forms(name))) and not self._is_another_s(name)

    def _stands_out(self, name: str) -> bool:
        return self._is_spelt_so(name) and not self._is_another_s(name) and not FEATURELESS.fullmatch(name)


def _forms(name: str) -> set[str]:
    """Returns a mention without its @, also as a release listed it: `Sam` for `~Sam`, `12.0` for `12`."""
    bare = name.removeprefix("@") or name
    return {bare, re.sub(r"^([\w-]+:)?~(?=.)", r"\1", bare), re.sub(r"^([\w-]+:)?\d+$", r"\g<0>.0", bare)}
