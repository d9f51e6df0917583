"""What a folder must not hold: real names once it is pseudonymised, and anything of a forgotten account."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from samehand.errors import InputError
from samehand.privacy.disguise import Disguise
from samehand.privacy.forgotten import Forgotten
from samehand.privacy.identities import Identities
from samehand.privacy.pseudonyms import VARIABLE, Key, find_key, key_file, make_key, required_key
from samehand.privacy.spellings import STAND_IN, HashedSpellings
from samehand.record.store import Record
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import fingerprint
from samehand.runtime.progress import say
from samehand.sources.cells.identifiers import digest
from samehand.text.names import FEATURELESS, PSEUDONYM, spellings
from samehand.text.platforms import platform_of, unqualified

KEY, FORGOTTEN, IDENTITIES, SPELLINGS, CLEARED = "key", "forgotten", "identities", "spellings", "cleared"
"""The record's facts. KEY is the key's identity, and never the key."""


class Cleared(NamedTuple):
    """What the folder's stages and results were last rid of."""

    terms: str | None = None
    real_names: bool = False

    @classmethod
    def of(cls, record: Record) -> Cleared:
        return cls(*record.facts.get(CLEARED) or ())


class Privacy:
    def __init__(self, record: Record, *, pseudonymise: bool = False) -> None:
        """A folder that was pseudonymised once stays so, under the same key."""
        self._record, self.cleared, identity = record, Cleared.of(record), record.facts.get(KEY)
        self.key = self._key(identity) if pseudonymise or identity else None
        self.forgotten = self.admitted(record.facts.get(FORGOTTEN) or {})

    @property
    def terms(self) -> str | None:
        """Changes whenever results that were stored before may hold what they must not."""
        asked = [self.key and self.key.identity, self.forgotten.accounts]
        return fingerprint("privacy", 1, (), asked) if any(asked) else None

    @property
    def is_met(self) -> bool:
        return self.terms in (None, self.cleared.terms)

    @property
    def shows_real_names(self) -> bool:
        """Whether the folder is to be pseudonymised, and its results are not yet."""
        return bool(self.key) and not self.cleared.real_names

    @cached_property
    def identities(self) -> Identities:
        stored = self._record.facts.get(IDENTITIES)
        return Identities.from_json(stored, self.key).without(self.forgotten) if stored else Identities()

    @cached_property
    def spellings(self) -> HashedSpellings | None:
        return HashedSpellings(self.key, **self._record.facts.get(SPELLINGS) or {}) if self.key else None

    def admitted(self, listed: dict[str, Any]) -> Forgotten:
        """Returns a stored list of forgotten accounts as this folder names them."""
        if listed.get("key") not in (None, self.key and self.key.identity):
            raise InputError(
                f"{self._record.folder} lists forgotten accounts by pseudonym. Use --pseudonymise, with the same key."
            )
        forgotten = Forgotten.from_json(listed)
        return forgotten.pseudonymised(self.key) if self.key and not listed.get("key") else forgotten

    def adopt(self, learnt: dict[str, Any]) -> None:
        """Takes what an ingest stage found out about who is who. `save` stores it."""
        if self.forgotten.accounts:
            self.forgotten |= Forgotten.from_json(learnt.get(FORGOTTEN, {}))
        if IDENTITIES in learnt:
            self.identities = Identities.from_json(learnt[IDENTITIES], self.key)
        if SPELLINGS in learnt and self.spellings:
            self.spellings = self.spellings.joined(**learnt[SPELLINGS])

    def disguise(self, accounts: Iterable[str], shown_as: Iterable[tuple[str, str]] = ()) -> Disguise | None:
        """Returns what hides these names and all that the folder has had, if it is pseudonymised."""
        return Disguise(self.key, accounts, shown_as, self.identities, self.spellings) if self.key else None

    def stored_name(self, given: str) -> str:
        """Returns an account as the folder's posts name it. `given` is any name that it has had, or a pseudonym."""
        name = self.key.pseudonym(given) if self.key else given
        return self.identities.aliases.get(name, name)

    def stored_names(self, given: Iterable[str]) -> list[str]:
        """Returns the accounts `given` as the folder's posts name them, sorted, and without the forgotten."""
        return sorted({self.stored_name(name) for name in given if not self.is_forgotten(name)})

    def is_forgotten(self, given: str) -> bool:
        if not self.forgotten.accounts:
            return False
        digests = {digest(given), digest(self.stored_name(given))}
        return not (digests.isdisjoint(self.forgotten.accounts) and digests.isdisjoint(self.identities.barred))

    def hashing_key(self) -> Key:
        """Returns the key under which signals are stored, which is that of the pseudonyms. It is made if need be."""
        return self.key or self._key(None)

    def watched(self) -> list[str]:
        """Returns the folder's watch list."""
        return self.stored_names(self._record.watch.accounts())

    def forget(self, name: str, given: str = "") -> None:
        """Lists an account as forgotten. `name` is as the stored posts spell it, and `given` as the user did."""
        identities, typed = self.identities, unqualified(given, self.identities.platforms)
        before, self.forgotten = self.forgotten, identities.forgetting(name, self.forgotten)
        if platform_of(given, identities.platforms) and not any(own.account == name for own in identities.known):
            stored = self.key.pseudonym(typed) if self.key else typed
            namesakes = [own.mark for own in identities.known if stored in own.typed]
            self.forgotten = self.forgotten.tracing([stored], None, namesakes)
        if identities.is_inherited(name):
            self.forgotten = self.forgotten.inheriting(before)
        if self.spellings and given and not PSEUDONYM.fullmatch(given):
            unknown = (
                spelling
                for spelling in spellings(typed)
                if not (self.spellings.owner(spelling) or FEATURELESS.fullmatch(spelling))
            )
            self.spellings = self.spellings.adding(dict.fromkeys(unknown, STAND_IN))
        self.save()

    def readmit(self) -> None:
        """Lets all forgotten accounts back into later runs."""
        self.forgotten, self.identities = Forgotten(), replace(self.identities, barred=frozenset())
        with self._record.writing():
            self.save()
            self.mark_cleared()

    def save(self) -> None:
        facts = self._record.facts
        with self._record.writing():
            facts.set(KEY, self.key and self.key.identity)
            facts.set(FORGOTTEN, self.forgotten.to_json(self.key))
            facts.set(IDENTITIES, self.identities.without(self.forgotten).to_json(self.key))
            self.save_spellings()

    def save_spellings(self) -> None:
        """Adds these spellings to the record's, which the desk may have added to while a run was at work."""
        if self.spellings:
            with self._record.writing():
                stored = HashedSpellings(self.spellings.key, **self._record.facts.get(SPELLINGS) or {})
                self.spellings = stored.joined(**self.spellings.to_json()).without(self.is_forgotten)
                self._record.facts.set(SPELLINGS, self.spellings.to_json())

    def mark_cleared(self) -> None:
        """Notes that no stage or result holds what the present terms forbid."""
        self.cleared = Cleared(self.terms, bool(self.key))
        self._record.facts.set(CLEARED, self.cleared)

    def _key(self, identity: str | None) -> Key:
        folder = self._record.folder
        if isinstance(folder, LocalPlace) and key_file().resolve().is_relative_to(folder.path.resolve()):
            raise InputError(f"{folder} would hold the key file, {key_file()}. Choose another --out.")
        key = required_key() if identity else find_key()
        if key is None:
            key = make_key()
            say(f"A new key is in {key_file()}. Keep it safe: later runs on {folder} need it.")
        if identity not in (None, key.identity):
            raise InputError(
                f"{folder} was pseudonymised with another key. Give that one in {VARIABLE} or {key_file()}, "
                "or choose another --out."
            )
        return key


def keep_out(record: Record, listed: dict[str, Any]) -> None:
    """Adds the accounts that another record has `listed` as forgotten to those of `record`."""
    if record.facts.get(FORGOTTEN) is None:
        record.facts.set(FORGOTTEN, listed)
    elif listed != record.facts.get(FORGOTTEN):
        privacy = Privacy(record)
        privacy.forgotten |= privacy.admitted(listed)
        privacy.save()
