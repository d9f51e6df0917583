"""`--pseudonymise`: puts each account's pseudonym wherever its name stands."""

import re
from collections.abc import Iterable, Sequence

from samehand.privacy.identities import Identities
from samehand.privacy.pseudonyms import Key
from samehand.privacy.redaction import Redaction
from samehand.privacy.spellings import HashedSpellings
from samehand.text.names import ATOM, FEATURELESS, PSEUDONYM, called, folded, replaced, spellings
from samehand.text.platforms import platform_of, qualified, unqualified

# The digest in an id that samehand made, against which a guess at the author could be checked.
_CONTENT_DIGEST = re.compile(r"^[0-9a-f]{24}(?=$|-\d+$)|(?<=T\d\d:\d\d-\d{6}-)[0-9a-f]{12}$")
# A mail's id often holds its sender's login name and machine.
_MESSAGE_ID = re.compile(r"(?![/\\]|\w+:[/\\])[^\s@]+@[^\s@]+")


class Disguise(Redaction):
    def __init__(
        self,
        key: Key,
        accounts: Iterable[str],
        shown_as: Iterable[tuple[str, str]] = (),
        identities: Identities | None = None,
        earlier: HashedSpellings | None = None,
    ) -> None:
        """`shown_as` holds (display name, account), and `earlier` the names that earlier exports had."""
        identities = identities or Identities()
        self._key, self._aliases, self._platforms = key, identities.aliases, identities.platforms
        self._accounts, self._earlier = frozenset(accounts), earlier or HashedSpellings(key)
        named = [*sorted(shown_as), *((self._typed(account), account) for account in sorted(self._accounts))]
        self._owners = {
            spelling: account
            for name, account in named
            for spelling in spellings(name)
            if spelling and not FEATURELESS.fullmatch(spelling)
        }
        self._lengths = _by_opening(self._owners)
        self._spared: dict[str, str] = {}

    def spare(self, words: Iterable[str]) -> None:
        """Marks `words` as ordinary, so that they are replaced only in the posts that address them."""
        self._spared |= {word: self._owners.pop(word) for word in words}

    def owner(self, spelling: str) -> str:
        """Returns the account whose name is spelt so, or an empty string."""
        return self._owners.get(spelling) or self._spared.get(spelling, "")

    def owners(self) -> dict[str, str]:
        """Returns the pseudonym for each spelling of a name, and an empty one for each spared word."""
        real = (spelling for spelling in self._owners if not PSEUDONYM.fullmatch(spelling))
        return {spelling: self.account(self._owners[spelling]) for spelling in real} | dict.fromkeys(self._spared, "")

    def account(self, name: str) -> str:
        pseudonym = self._key.pseudonym(name)
        return self._aliases.get(pseudonym, pseudonym)

    def mentions(self, names: Sequence[str]) -> list[str]:
        return [self.account(name) for name in names]

    def text(self, text: str, mentions: Sequence[str] = ()) -> str:
        handles = sorted(called(text))
        addressed = {spelling: self.owner(spelling) or name for name in handles for spelling in spellings(name)}
        addressed |= {word: owner for word, owner in self._spared.items() if owner in mentions} if mentions else {}
        addressed |= {spelling: name for name in mentions for spelling in spellings(self._typed(name))}
        near = _by_opening(addressed)

        def stand_in(found: str) -> str | None:
            owner = addressed.get(folded(found)) or self._owners.get(folded(found))
            return self.account(self._spelt_so(found, owner)) if owner else self._recalled(found)

        return replaced(text, lambda atom: self._candidates(atom) + near.get(folded(atom), ()), stand_in)

    def label(self, label: str) -> str:
        return qualified(self._label(self._typed(label)), platform_of(label, self._platforms))

    def _label(self, label: str) -> str:
        if _MESSAGE_ID.fullmatch(label):
            return self._key.hashed(label)[:24]

        def stand_in(found: str) -> str | None:
            return self._key.pseudonym(found) if folded(found) in self._owners or self._recalled(found) else None

        return replaced(label, self._candidates, stand_in)

    def post_id(self, post_id: str) -> str:
        rekeyed, count = _CONTENT_DIGEST.subn(
            lambda found: self._key.hashed(found[0])[: len(found[0])], self._typed(post_id)
        )
        return qualified(rekeyed, platform_of(post_id, self._platforms)) if count else self.label(post_id)

    def url(self, url: str) -> None:
        """Drops a post's address, since the page behind it shows the author."""

    def avatar(self, avatar: str) -> str:
        return self._key.hashed(avatar)[:24]

    def words(self, text: str) -> set[str]:
        """Returns the names in a text that could be ordinary words."""
        return {word for word in ATOM.findall(folded(text)) if word in self._owners and word.isalpha()}

    def _recalled(self, found: str) -> str | None:
        """Returns what takes the place of a name that only earlier exports had."""
        owner = "" if folded(found) in self._spared else self._earlier.owner(folded(found))
        return self._aliases.get(owner, owner) or None

    def _typed(self, name: str) -> str:
        return unqualified(name, self._platforms)

    def _spelt_so(self, found: str, owner: str) -> str:
        """Returns, of accounts that differ in letter case, the one that is spelt exactly as `found`."""
        exact = qualified(found, platform_of(owner, self._platforms))
        return exact if exact in self._accounts else owner

    def _candidates(self, atom: str) -> tuple[int, ...]:
        return self._lengths.get(folded(atom), ()) + self._earlier.candidates(folded(atom))


def _by_opening(names: Iterable[str]) -> dict[str, tuple[int, ...]]:
    index: dict[str, tuple[int, ...]] = {}
    for name in names:
        if opening := ATOM.match(name):
            index[opening[0]] = tuple({*index.get(opening[0], ()), len(name)})
    return index
