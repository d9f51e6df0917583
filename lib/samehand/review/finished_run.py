"""Looks up single accounts in a finished run, without Spark."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from samehand.errors import InputError
from samehand.linkage.index import StoredIndex
from samehand.linkage.model import Model
from samehand.record.store import Record
from samehand.report.wording import Row, run_stamp
from samehand.review.mapped_table import MappedTable
from samehand.runtime.folder.places import LocalPlace, local_place
from samehand.runtime.folder.stages import ASKED, MARKER, STAGES, published_stages, read_json
from samehand.runtime.spark.task_files import TaskFolder
from samehand.sources.cells.identifiers import digest
from samehand.steps.migration import migrate
from samehand.steps.migration.stages import renew_index

if TYPE_CHECKING:
    from samehand.linkage.identity.stored import Stored
    from samehand.privacy.identities import Identities
    from samehand.report.samples import Samples


_TABLES = ("accounts", "links", "groups")
_ATTEMPTS = 3


class UnknownAccountError(InputError):
    """The run has no account of that name."""


class FinishedRun:
    """One run's results. All files are mapped or read at once, so a later run neither changes nor removes them."""

    def __init__(self, folder: Path, stages: dict[str, str]) -> None:
        """`stages` has the fingerprint of each published stage."""
        self.folder, self.record = folder, Record(folder)
        scored = LocalPlace(folder / STAGES / "score" / stages.get("score", "-"))
        marker = read_json(scored / MARKER)
        self.facts: Row = marker["facts"]
        self.notes: list[str] = marker["notes"]
        self.stamp = run_stamp(scored.name, self.facts)
        self.tables = {name: MappedTable(scored.path / f"{name}.parquet") for name in _TABLES}
        self.ingested = LocalPlace(folder / STAGES / "ingest" / stages["ingest"] if "ingest" in stages else folder)
        """Where the posts lie. Unlike all else, they are not held open."""
        self._identity: list[bytes] = []
        if "identity" in self.facts["basis"]:
            from samehand.linkage.identity.stored import FILES  # Slow to import, and most runs have none.

            self._identity = [(scored / name).read_bytes() for name in FILES]
        paired, features = (
            folder / STAGES / name / self.facts["basis"][key]
            for name, key in (("pairs", "pairs"), ("encode", "encoded"))
        )
        model = Model.model_validate_json((scored / "model.json").read_bytes())
        self.index = StoredIndex.open(TaskFolder(str(features)), TaskFolder(str(paired)), model)
        self.settings: Row = read_json(scored / ASKED)["link"]
        """The `link` settings that the run was scored under."""

    @classmethod
    def open(cls, location: str | Path) -> FinishedRun:
        """Opens the last finished run in a local folder, also while another run is at work there."""
        folder = local_place(location).path
        migrate(Record(folder))
        renew_index(folder)
        for _ in range(_ATTEMPTS):
            stages = published_stages(LocalPlace(folder))
            with suppress(FileNotFoundError):  # The run was replaced and pruned meanwhile, or there is none.
                return cls(folder, stages)
        raise InputError(f"{folder} holds no finished `score` stage. Run `samehand link INPUT --out {folder}` first.")

    def is_indexed(self, name: str) -> bool:
        return name in self.index.numbers

    @cached_property
    def sampler(self) -> Samples:
        from samehand.report.samples import Samples  # Slow to import, and `check` seldom needs it.

        return Samples(self.index)

    @cached_property
    def identity(self) -> Stored | None:
        """The signals and profiles that the run weighed, if any."""
        if not self._identity:
            return None
        from samehand.linkage.identity.stored import Stored

        return Stored.of(self._identity)

    @cached_property
    def names(self) -> list[str]:
        """The names of all accounts with posts."""
        return self.tables["accounts"].read("account")["account"].to_pylist()

    def forgotten(self, names: Iterable[str]) -> set[str]:
        """Returns those of `names` that `forget` is taking out. The run has them until that has built the next one."""
        listed = set((self.record.facts.get("forgotten") or {}).get("accounts", ()))
        return {name for name in names if digest(name) in listed} if listed else set()

    def account(self, name: str) -> Row:
        """Returns the account of that name, former name or pseudonym; else the only one that differs by case or @."""
        table = self.tables["accounts"]
        if found := table.rows("account", name) or table.rows("account", self._stored_name(name)):
            if self.forgotten([found[0]["account"]]):
                raise UnknownAccountError(f"{self.folder} has no account {name!r}.")
            return found[0]
        alike = [known for known in self.names if known.casefold() == name.removeprefix("@").casefold()]
        if len(alike) == 1:
            return self.account(alike[0])
        raise UnknownAccountError(f"{self.folder} has no account {name!r}. {_suggestion(name, self.names)}")

    def links(self, name: str) -> list[Row]:
        """Returns the account's links, likeliest first, each with the `partner` and the partner's `rank`."""
        links = [*self.tables["links"].rows("account_a", name), *self.tables["links"].rows("account_b", name)]
        for link in links:
            own, other = ("a", "b") if link["account_a"] == name else ("b", "a")
            link.update(partner=link[f"account_{other}"], rank=link[f"rank_{own}"])
        gone = self.forgotten(link["partner"] for link in links)
        links = [link for link in links if link["partner"] not in gone]
        return sorted(links, key=lambda link: (link["rank"] is None, link["rank"] or 0, link["partner"]))

    def samples(self, *names: str) -> dict[str, Row]:
        return self.sampler.of(names)

    def group(self, name: str) -> list[str]:
        """Returns the other accounts of the account's group."""
        found = self.tables["groups"].rows("account", name)
        members = self.tables["groups"].rows("group", found[0]["group"]) if found else []
        return sorted(member["account"] for member in members if member["account"] != name)

    def identities(self) -> Identities:
        from samehand.privacy.identities import Identities
        from samehand.privacy.terms import IDENTITIES  # Slow to import, and seldom needed.

        stored = self.record.facts.get(IDENTITIES)
        return Identities.from_json(stored, None) if stored else Identities()

    def _stored_name(self, name: str) -> str:
        from samehand.privacy.pseudonyms import find_key
        from samehand.privacy.terms import KEY  # Slow to import, and seldom needed.

        key = find_key() if self.record.facts.get(KEY) else None
        name = key.pseudonym(name) if key else name
        return self.identities().aliases.get(name, name)


def _suggestion(name: str, names: list[str]) -> str:
    from rapidfuzz import fuzz, process

    close = process.extract(name, sorted(names), scorer=fuzz.ratio, processor=str.casefold, limit=3, score_cutoff=70)
    if close:
        return f"Did you mean {' or '.join(repr(match[0]) for match in close)}?"
    return "Use a name as links.csv spells it: after --pseudonymise, that is the pseudonym."
