"""Keeps out of the record what its folder must not hold: real names under pseudonyms, and the forgotten."""

from collections.abc import Sequence
from functools import cached_property

from samehand.privacy.disguise import Disguise
from samehand.privacy.forgetting import Forgetting
from samehand.privacy.local_names import LocalNames
from samehand.privacy.pseudonyms import Key
from samehand.privacy.terms import Privacy
from samehand.record.part import PostRow
from samehand.text.names import PSEUDONYM, possible_names


class StoredNames:
    """The `Rewriting` that gives each account the name that the folder's posts have, and leaves all texts."""

    hides_names = False

    def __init__(self, privacy: Privacy) -> None:
        self._privacy = privacy

    def account(self, name: str) -> str | None:
        return None if self._privacy.is_forgotten(name) else self._privacy.stored_name(name)

    def text(self, text: str, accounts: Sequence[str] = ()) -> str:
        return text

    def label(self, label: str, accounts: Sequence[str] = ()) -> str:
        return label

    def post(self, post: PostRow) -> PostRow:
        return post


class Clearing(StoredNames):
    """The `Rewriting` that also replaces the names in texts."""

    hides_names = True

    def __init__(self, privacy: Privacy, names: LocalNames) -> None:
        """`names` are those of the folder, be they real or pseudonyms."""
        super().__init__(privacy)
        self._names = names

    def text(self, text: str, accounts: Sequence[str] = ()) -> str:
        if text and self._privacy.key:
            text = self._disguised(text, accounts, self._privacy.key)
        return Forgetting(self._privacy.forgotten).text(text) if self._privacy.forgotten.accounts else text

    def label(self, label: str, accounts: Sequence[str] = ()) -> str:
        for disguise in filter(None, (self._by_real_names, self._privacy.disguise(accounts))):
            label = disguise.label(label)
        return self._forgetting.label(label) if self._privacy.forgotten.accounts else label

    def post(self, post: PostRow) -> PostRow:
        """Returns a post without forgotten names. Only ingest, which sees all real names, can pseudonymise it."""
        if not self._privacy.forgotten.accounts:
            return post
        cells = {name: rule(post[name]) for name, rule in self._forgetting.by_column().items() if post.get(name)}
        return post | cells | {"text": post["text"] and self._forgetting.text(post["text"], post["mentions"] or ())}

    def _disguised(self, text: str, accounts: Sequence[str], key: Key) -> str:
        platforms = self._privacy.identities.platforms
        behind = filter(None, (key.name_behind(word, self._is_known, platforms) for word in _possible_names(text)))
        for disguise in (self._by_real_names, self._privacy.disguise([*accounts, *behind])):
            if disguise:
                disguise.spare(self._names.ordinary(disguise.words(text)))
                text = disguise.text(text, accounts)
        return text

    def _is_known(self, pseudonym: str) -> bool:
        return self._privacy.stored_name(pseudonym) in self._names.accounts or self._privacy.is_forgotten(pseudonym)

    @cached_property
    def _forgetting(self) -> Forgetting:
        privacy = self._privacy
        return Forgetting(privacy.forgotten, self._names.accounts, privacy.identities.platforms, privacy.spellings)

    @cached_property
    def _by_real_names(self) -> Disguise | None:
        """The disguise of the real names and display names that the folder has until it is cleared."""
        real = [name for name in self._names.accounts if not PSEUDONYM.fullmatch(name)]
        return self._privacy.disguise(real, self._names.shown_as) if real else None


def _possible_names(note: str) -> set[str]:
    """Returns all that could be a name in a note, with runs of two and three words: a pseudonym is found by trying."""
    pieces = [piece.strip(".,:;!?()\"'") for piece in note.split()]
    return possible_names(note).union(" ".join(pieces[at : at + size]) for size in (2, 3) for at in range(len(pieces)))
