"""Looks up single accounts in a finished run, without Spark."""

from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from samehand.errors import InputError
from samehand.report.wording import Row
from samehand.runtime.places import LocalPlace
from samehand.runtime.stages import MARKER, published_stage, read_json


class FinishedRun:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._stage = published_stage(folder, "score")
        self.facts: Row = read_json(LocalPlace(self._stage / MARKER))["facts"]

    def account(self, name: str) -> Row:
        """The account of that name or pseudonym; else the only one that differs by letter case or a leading @."""
        columns = ["account", "posts", "status", "reason"]
        if found := self._rows("accounts", [("account", "==", name)], columns):
            return found[0]
        if found := self._rows("accounts", [("account", "==", self._pseudonym(name))], columns):
            return found[0]
        names = pq.read_table(self._stage / "accounts.parquet", columns=["account"])["account"].to_pylist()
        alike = [known for known in names if known.casefold() == name.removeprefix("@").casefold()]
        if len(alike) == 1:
            return self.account(alike[0])
        raise InputError(f"{self.folder} has no account {name!r}. {_suggestion(name, names)}")

    def links(self, name: str) -> list[Row]:
        """The account's links, likeliest first, each with the `partner` and the partner's `rank`."""
        links = self._rows("links", [[("account_a", "==", name)], [("account_b", "==", name)]])
        for link in links:
            own, other = ("a", "b") if link["account_a"] == name else ("b", "a")
            link.update(partner=link[f"account_{other}"], rank=link[f"rank_{own}"])
        return sorted(links, key=lambda link: (link["rank"] is None, link["rank"] or 0, link["partner"]))

    def samples(self, *names: str) -> dict[str, Row]:
        """One read for each account, so that Parquet's statistics skip the files that lie between them."""
        return {name: row for name in names for row in self._rows("samples", [("account", "==", name)])}

    def group(self, name: str) -> list[str]:
        """The other accounts of the account's group."""
        found = self._rows("groups", [("account", "==", name)])
        members = self._rows("groups", [("group", "==", found[0]["group"])]) if found else []
        return sorted(member["account"] for member in members if member["account"] != name)

    def _pseudonym(self, name: str) -> str:
        from samehand.privacy.pseudonyms import find_key
        from samehand.privacy.terms import PRIVACY  # Slow to import, and seldom needed.

        privacy = LocalPlace(self.folder / PRIVACY)
        key = find_key() if privacy.exists() and read_json(privacy)["key"] else None
        return key.pseudonym(name) if key else name

    def _rows(self, table: str, filters: list[Any], columns: list[str] | None = None) -> list[dict[str, Any]]:
        return pq.read_table(self._stage / f"{table}.parquet", filters=filters, columns=columns).to_pylist()


def _suggestion(name: str, names: list[str]) -> str:
    from rapidfuzz import fuzz, process

    close = process.extract(name, sorted(names), scorer=fuzz.ratio, processor=str.casefold, limit=3, score_cutoff=70)
    if close:
        return f"Did you mean {' or '.join(repr(match[0]) for match in close)}?"
    return "Use a name as links.csv spells it: after --pseudonymise, that is the pseudonym."
