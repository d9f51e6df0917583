"""Keeps out of the decisions what their folder must not hold: real names under pseudonyms, and the forgotten."""

from functools import cached_property

from samehand.privacy.disguise import Disguise
from samehand.privacy.forgetting import Forgetting
from samehand.privacy.local_names import LocalNames
from samehand.privacy.pseudonyms import Key
from samehand.privacy.terms import Privacy
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.runtime.folder.stages import Stage
from samehand.steps.decisions.entries import Decision
from samehand.steps.decisions.log import DecisionLog
from samehand.text.names import PSEUDONYM, possible_names


def with_stored_names(decision: Decision, privacy: Privacy) -> Decision | None:
    """Returns the decision with its pair as the folder's posts name it, or None if an account was forgotten."""
    names = privacy.stored_names(decision.pair)
    return decision._replace(account_a=names[0], account_b=names[1]) if len(names) == 2 else None


class Clearing:
    def __init__(self, privacy: Privacy, names: LocalNames) -> None:
        """`names` are those of the folder, be they real or pseudonyms."""
        self._privacy, self._names = privacy, names

    def __call__(self, decision: Decision) -> Decision | None:
        """Returns the decision as it may be stored, or None if it may not."""
        stored, note = with_stored_names(decision, self._privacy), decision.note
        if note and self._privacy.key:
            note = self._disguised(note, decision.pair, self._privacy.key)
        if note and self._privacy.forgotten.accounts:
            note = Forgetting(self._privacy.forgotten).text(note)
        return stored and stored._replace(note=note)

    def _disguised(self, note: str, pair: tuple[str, str], key: Key) -> str:
        platforms = self._privacy.identities.platforms
        behind = filter(None, (key.name_behind(word, self._is_known, platforms) for word in _possible_names(note)))
        for disguise in (self._by_real_names, self._privacy.disguise([*pair, *behind])):
            if disguise:
                disguise.spare(self._names.ordinary(disguise.words(note)))
                note = disguise.text(note, pair)
        return note

    def _is_known(self, pseudonym: str) -> bool:
        return self._privacy.stored_name(pseudonym) in self._names.accounts or not self._privacy.stored_names(
            [pseudonym]
        )

    @cached_property
    def _by_real_names(self) -> Disguise | None:
        """A folder has real names and display names only until it is cleared."""
        real = [name for name in self._names.accounts if not PSEUDONYM.fullmatch(name)]
        return self._privacy.disguise(real, self._names.shown_as) if real else None


def clear_log(folder: Place, privacy: Privacy, kept: Stage | None) -> None:
    """Rewrites the folder's log under new privacy terms. The results with the old names must still be there."""
    if isinstance(folder, LocalPlace):
        DecisionLog(folder.path).rewrite(Clearing(privacy, LocalNames(*([kept.place] if kept else []), folder)))


def _possible_names(note: str) -> set[str]:
    """Also runs of two and three words, as a pseudonym can only be found by trying the name."""
    pieces = [piece.strip(".,:;!?()\"'") for piece in note.split()]
    return possible_names(note).union(" ".join(pieces[at : at + size]) for size in (2, 3) for at in range(len(pieces)))
