"""What a folder must not hold: real names once it is pseudonymised, and anything of a forgotten account."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from functools import cached_property

from samehand.errors import InputError
from samehand.privacy.disguise import Disguise
from samehand.privacy.forgotten import Forgotten
from samehand.privacy.identities import Identities
from samehand.privacy.pseudonyms import VARIABLE, Key, find_key, key_file, make_key, required_key
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.runtime.folder.publishing import RECORD, published_outputs
from samehand.runtime.folder.stages import PUBLISHED, STAGES, Stage, fingerprint, read_json, write_json
from samehand.runtime.spark.engine import LOG
from samehand.sources.cells.identifiers import digest
from samehand.text.platforms import platform_of, unqualified

FORGOTTEN, PRIVACY, VERDICTS, WATCH = "forgotten.json", "privacy.json", "verdicts.json", "watch.json"
DECISIONS, REVIEWERS, IDENTITIES = "decisions.sqlite", "reviewers.json", "identities.json"


class Privacy:
    def __init__(self, folder: Place, *, pseudonymise: bool, say: Callable[[str], None]) -> None:
        """A folder that was pseudonymised once stays so, under the same key."""
        self._folder, self._say = folder, say
        state = read_json(folder / PRIVACY) if (folder / PRIVACY).exists() else {}
        self._cleared = state.get("cleared")
        self.key = self._key(state.get("key")) if pseudonymise or state.get("key") else None
        self.forgotten = self._listed()

    @property
    def terms(self) -> str | None:
        """Changes whenever results that were stored before may hold what they must not."""
        asked = [self.key and self.key.identity, self.forgotten.accounts]
        return fingerprint("privacy", 1, (), asked) if any(asked) else None

    @property
    def is_met(self) -> bool:
        return self.terms in (None, self._cleared)

    def readmit(self) -> None:
        """Takes note if forgotten.json was removed, since its accounts are then about to come back."""
        if self.terms is None:
            self._cleared = None
            (self._folder / PRIVACY).remove()

    @cached_property
    def identities(self) -> Identities:
        if not (self._folder / IDENTITIES).exists():
            return Identities()
        return Identities.from_json(read_json(self._folder / IDENTITIES), self.key).without(self.forgotten)

    def adopt(self, ingested: Stage) -> None:
        """Keeps for later runs what an ingest stage found out about who is who."""
        if not ingested.has(IDENTITIES):
            return
        found = read_json(ingested.place / IDENTITIES)
        self.identities = Identities.from_json(found, self.key)
        write_json(self._folder / IDENTITIES, self.identities.to_json(self.key))
        if not self.forgotten.traces.issuperset(found["traces"]):
            self.forgotten = replace(self.forgotten, traces=self.forgotten.traces.union(found["traces"]))
            self._save()

    def disguise(self, accounts: Iterable[str], shown_as: Iterable[tuple[str, str]] = ()) -> Disguise | None:
        """Returns what hides these names as the folder's posts do, if it is pseudonymised."""
        return Disguise(self.key, accounts, shown_as, self.identities) if self.key else None

    def stored_name(self, given: str) -> str:
        """Returns an account as the folder's posts name it. `given` is any name that it has had, or a pseudonym."""
        name = self.key.pseudonym(given) if self.key else given
        return self.identities.aliases.get(name, name)

    def stored_names(self, given: Iterable[str]) -> list[str]:
        """Returns the accounts `given` as the folder's posts name them, sorted, and without the forgotten."""
        stored, gone = {name: self.stored_name(name) for name in given}, self.forgotten.accounts
        gone = gone and gone | self.identities.barred
        return sorted({stored[name] for name in stored if gone.isdisjoint(map(digest, (name, stored[name])))})

    def hashing_key(self) -> Key:
        """Returns the key under which signals are stored, which is that of the pseudonyms. It is made if need be."""
        return self.key or self._key(None)

    def watched(self) -> list[str]:
        """Returns the folder's watch list."""
        listed = self._folder / WATCH
        return self.stored_names(read_json(listed)["accounts"]) if listed.exists() else []

    def forget(self, name: str, given: str = "") -> None:
        """`name` is as the stored posts spell it, and `given` as the user did."""
        identities = self.identities
        self.forgotten = identities.forgetting(name, self.forgotten)
        if platform_of(given, identities.platforms) and not any(own.account == name for own in identities.known):
            typed = unqualified(given, identities.platforms)
            typed = self.key.pseudonym(typed) if self.key else typed
            namesakes = [own.mark for own in identities.known if typed in own.typed]
            self.forgotten = self.forgotten.tracing([typed], None, namesakes)
        self._save()

    def clear(self, kept: Stage | None, clear_log: Callable[[], None]) -> None:
        """Removes all results but `kept`. That it is done is written last, so the next run finishes a killed one's."""
        self._save()
        clear_log()  # Only now, so that a decision is either in the log by then, or refused under the new terms.
        self._clear_verdicts()
        if (self._folder / WATCH).exists():
            write_json(self._folder / WATCH, {"accounts": self.watched()})
        if (self._folder / IDENTITIES).exists():
            self.identities = self.identities.without(self.forgotten)
            write_json(self._folder / IDENTITIES, self.identities.to_json(self.key))
        stages = self._folder / STAGES
        for name in [*published_outputs(self._folder), RECORD]:
            (self._folder / name).remove()
        write_json(stages / PUBLISHED, {"stages": {kept.name: kept.fingerprint} if kept else {}, "outputs": {}})
        for stage in stages.children():
            if kept and stage.name == kept.name:
                for stored in stage.children():
                    if stored.name != kept.fingerprint:
                        stored.remove()
            elif stage.is_folder() and not stage.name.startswith("."):
                stage.remove()
        self._cleared = self.terms
        self._save()
        ours = (STAGES, FORGOTTEN, PRIVACY, VERDICTS, WATCH, DECISIONS, REVIEWERS, IDENTITIES, LOG)
        if others := [child.name for child in self._folder.children() if child.name not in ours]:
            self._say(f"Check these in {self._folder} yourself, as no stored stage wrote them: {', '.join(others)}")

    def _key(self, identity: str | None) -> Key:
        if isinstance(self._folder, LocalPlace) and key_file().resolve().is_relative_to(self._folder.path.resolve()):
            raise InputError(f"{self._folder} would hold the key file, {key_file()}. Choose another --out.")
        key = required_key() if identity else find_key()
        if key is None:
            key = make_key()
            self._say(f"A new key is in {key_file()}. Keep it safe: later runs on {self._folder} need it.")
        if identity not in (None, key.identity):
            raise InputError(
                f"{self._folder} was pseudonymised with another key. Give that one in {VARIABLE} or {key_file()}, "
                "or choose another --out."
            )
        return key

    def _listed(self) -> Forgotten:
        if not (self._folder / FORGOTTEN).exists():
            return Forgotten()
        listed = read_json(self._folder / FORGOTTEN)
        if listed.get("key") not in (None, self.key and self.key.identity):
            raise InputError(f"{self._folder / FORGOTTEN} lists pseudonyms. Use --pseudonymise, with the same key.")
        forgotten = Forgotten(*(frozenset(listed.get(part.name, ())) for part in fields(Forgotten)))
        return forgotten.pseudonymised(self.key) if self.key and not listed.get("key") else forgotten

    def _save(self) -> None:
        identity = self.key and self.key.identity
        write_json(self._folder / PRIVACY, {"key": identity, "cleared": self._cleared})
        if self.forgotten.accounts:
            write_json(self._folder / FORGOTTEN, {"key": identity, **vars(self.forgotten)})

    def _clear_verdicts(self) -> None:
        if not (self._folder / VERDICTS).exists():
            return
        name = self.stored_name
        pairs = [(*sorted([name(a), name(b)]), same) for a, b, same in read_json(self._folder / VERDICTS)["pairs"]]
        kept = [pair for pair in pairs if self.forgotten.accounts.isdisjoint(map(digest, pair[:2]))]
        write_json(self._folder / VERDICTS, {"pairs": sorted(kept)})
