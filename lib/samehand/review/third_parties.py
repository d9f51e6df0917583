"""Hides the name of everyone but the two accounts of a case."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from samehand.privacy.disguise import Disguise
from samehand.privacy.identities import Identities
from samehand.privacy.local_names import LocalNames
from samehand.privacy.pseudonyms import Key
from samehand.text.names import PSEUDONYM

STAND_IN = "[someone else]"


@dataclass(frozen=True)
class _OneForAll(Key):
    """Gives all but the `kept` accounts the same stand-in, so that not even a pseudonym tells them apart."""

    kept: Collection[str] = ()

    def pseudonym(self, name: str) -> str:
        return name if name in self.kept else STAND_IN


class ThirdParties:
    def __init__(
        self,
        kept: Collection[str],
        others: Iterable[str],
        names: LocalNames,
        texts: Iterable[str],
        identities: Identities | None = None,
    ) -> None:
        """Finds names as `--pseudonymise` does: the folder's and `others`. `texts` are all that will be shown."""
        self._key = _OneForAll("", kept)
        known, platforms = (identities.known, identities.platforms) if identities else ((), ())
        typed = [(name, own.account) for own in known for name in own.typed if not PSEUDONYM.fullmatch(name)]
        accounts = {*kept, *others, *names.accounts}
        self._disguise = Disguise(self._key, accounts, [*names.shown_as, *typed], Identities((), platforms))
        self._disguise.spare(names.ordinary({word for text in texts for word in self._disguise.words(text)}))

    def hidden(self, text: str, mentions: Sequence[str] = ()) -> str:
        return PSEUDONYM.sub(lambda found: self._key.pseudonym(found[0]), self._disguise.text(text, mentions))

    def label(self, label: str) -> str:
        """Returns a thread's label without third parties: in a mailing list, it is the id of somebody's mail."""
        return self.hidden(self._disguise.label(label))

    def are_in(self, text: str) -> bool:
        """Tells whether a text or a web address names a third party."""
        return STAND_IN in self.hidden(unquote(text))
