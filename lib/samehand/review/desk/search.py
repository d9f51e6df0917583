"""Finds any account of a run by a part of its name, and always says why nothing was found."""

import unicodedata
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from samehand.errors import InputError
from samehand.linkage.tables import COMPARED, ENDS
from samehand.report.pair_view import in_reading_order
from samehand.report.wording import Row
from samehand.review.any_pair import nearest_partners
from samehand.review.finished_run import FinishedRun
from samehand.review.scoring_threads import in_turn

ACCOUNTS_SHOWN = 6
_PARTNERS_SHOWN = 10


class Found(NamedTuple):
    total: int
    accounts: list[Row]
    links: list[Row]
    advice: str | None


class Search:
    def __init__(self, run: FinishedRun) -> None:
        self._run = run
        accounts = run.tables["accounts"].read("account", "posts", "status", "reason")
        accounts = accounts.sort_by([("posts", "descending"), ("account", "ascending")])
        folded = pa.array(map(_folded, accounts["account"].to_pylist()), pa.string())
        self._accounts = accounts.append_column("folded", folded)

    def __call__(self, text: str, *, exact: bool) -> Found:
        """An account whose whole name is given comes first, and then the busiest."""
        fits = pc.field("account") == text if exact else pc.match_substring(pc.field("folded"), _folded(text))
        found = self._accounts.filter(fits)
        whole = pc.equal(found["folded"], _folded(text))
        accounts = [*found.filter(whole).to_pylist(), *found.filter(pc.invert(whole))[:ACCOUNTS_SHOWN].to_pylist()]
        if not accounts:
            try:
                accounts = [self._run.account(text)]  # By its pseudonym, or else with a suggestion.
            except InputError as refusal:
                return Found(0, [], [], str(refusal).replace(str(self._run.folder), "This run", 1))
        accounts = accounts[:ACCOUNTS_SHOWN]
        links: dict[tuple, Row] = {}
        for account in accounts:
            alone = len(accounts) == 1 or account.get("folded") == _folded(text)
            links |= {tuple(link[end] for end in ENDS): link for link in self._links(account, scoring=alone)}
        advice = None if links else "No pair of theirs is listed. You can still compare any two accounts, below."
        return Found(max(len(found), 1), accounts, sorted(links.values(), key=in_reading_order), advice)

    def _links(self, account: dict[str, Any], *, scoring: bool) -> list[Row]:
        """With `scoring`, an account that `link` did not compare meets its nearest now."""
        name = account["account"]
        unlisted = scoring and account["status"] != COMPARED and self._run.is_indexed(name)
        nearest = in_turn(nearest_partners, self._run, name) if unlisted else []
        return [*nearest[:_PARTNERS_SHOWN], *self._run.links(name)]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().removeprefix("@") or name
