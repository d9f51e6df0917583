"""How a pseudonymised folder finds a name in a text when no export tells it the names: by keyed hashes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from samehand.privacy.pseudonyms import Key
from samehand.text.names import ATOM, folded, replaced

STAND_IN = "forgotten"


@dataclass(frozen=True)
class HashedSpellings:
    key: Key
    owners: Mapping[str, str] = field(default_factory=dict)
    """By the hash of a `folded` name or display name, what takes its place. For an ordinary word, that is empty."""
    lengths: Mapping[str, list[int]] = field(default_factory=dict)
    """By the hash of a first word, the lengths of the names that open with it."""
    _hashes: dict[str, str] = field(default_factory=dict, compare=False, repr=False)

    def __contains__(self, spelling: str) -> bool:
        return self._hashed(spelling) in self.owners

    def owner(self, spelling: str) -> str:
        return self.owners.get(self._hashed(spelling), "") if self.owners else ""

    def candidates(self, opening: str) -> tuple[int, ...]:
        return tuple(self.lengths.get(self._hashed(opening), ())) if self.lengths else ()

    def adding(self, owners: Mapping[str, str]) -> HashedSpellings:
        """Returns these and the `owners`, which are given by spelling."""
        lengths: dict[str, list[int]] = {}
        for spelling in owners:
            if opening := ATOM.match(spelling):
                lengths.setdefault(self._hashed(opening[0]), []).append(len(spelling))
        return self.joined({self._hashed(spelling): owner for spelling, owner in owners.items()}, lengths)

    def joined(self, owners: Mapping[str, str], lengths: Mapping[str, list[int]]) -> HashedSpellings:
        """Returns these and others of the same key, whose owners win."""
        more = {opening: sorted({*own, *self.lengths.get(opening, ())}) for opening, own in lengths.items()}
        return HashedSpellings(self.key, {**self.owners, **owners}, {**self.lengths, **more})

    def without(self, is_forgotten: Callable[[str], bool]) -> HashedSpellings:
        """Returns the spellings with a stand-in for each forgotten owner, whose names must still be found."""
        owners = {hashed: STAND_IN if is_forgotten(owner) else owner for hashed, owner in self.owners.items()}
        return HashedSpellings(self.key, owners, self.lengths)

    def without_forgotten_names(self, text: str) -> str:
        def stand_in(found: str) -> str | None:
            return STAND_IN if self.owner(folded(found)) == STAND_IN else None

        return replaced(text, lambda atom: self.candidates(folded(atom)), stand_in)

    def to_json(self) -> dict[str, Any]:
        return {"owners": self.owners, "lengths": self.lengths}

    def _hashed(self, spelling: str) -> str:
        if spelling not in self._hashes:
            self._hashes[spelling] = self.key.hashed(f"spelling\x1f{spelling}")[:16]
        return self._hashes[spelling]
