"""Takes the names of forgotten accounts out of what everyone else wrote."""

from collections.abc import Sequence

from samehand.privacy.redaction import Redaction
from samehand.privacy.terms import Forgotten
from samehand.sources.identifiers import digest
from samehand.text.mentions import handles
from samehand.text.names import FEATURELESS, lengths, replaced, spellings

STAND_IN = "forgotten"


class Forgetting(Redaction):
    def __init__(self, forgotten: Forgotten) -> None:
        self._forgotten = forgotten

    def mentions(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if not self._is_theirs(name.removeprefix("@"))]

    def text(self, text: str, mentions: Sequence[str] = ()) -> str:
        called = {spelling for name in [*mentions, *handles(text)] for spelling in spellings(name)}
        candidates = self._forgotten.lengths.union(*map(lengths, called))

        def stand_in(found: str) -> str | None:
            if found.lower() in called:  # A call to `ana_b` stays whole when `ana` is forgotten.
                return STAND_IN if self._is_theirs(found) else found
            return STAND_IN if self._stands_out(found) else None

        return replaced(text, lambda _: candidates, stand_in)

    def label(self, label: str) -> str:
        return replaced(
            label,
            lambda _: self._forgotten.lengths,
            lambda found: STAND_IN + digest(found)[:8] if self._stands_out(found) else None,
        )

    def _is_theirs(self, name: str) -> bool:
        return digest(name.lower()) in self._forgotten.spellings

    def _stands_out(self, name: str) -> bool:
        return self._is_theirs(name) and not FEATURELESS.fullmatch(name)
