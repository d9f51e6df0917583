"""Finds any account of a run by a part of its name, and always says why nothing was found."""

import unicodedata
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from samehand.errors import InputError
from samehand.linkage.tables import COMPARED
from samehand.record.decisions import Pair
from samehand.report.wording import Row
from samehand.review.any_pair import nearest_partners
from samehand.review.finished_run import FinishedRun
from samehand.review.pairs import ABSENT, Pairs, ordered
from samehand.review.scoring_threads import in_turn

ACCOUNTS_SHOWN = 6
_PARTNERS_SHOWN = 10


class Found(NamedTuple):
    total: int
    accounts: list[Row]
    pairs: set[Pair]
    scored: list[Row]
    """The links that were scored for this search."""
    advice: str | None


class Search:
    def __init__(self, run: FinishedRun, pairs: Pairs) -> None:
        self._run, self._pairs = run, pairs
        accounts = run.tables["accounts"].read("account", "posts", "status", "reason")
        accounts = accounts.sort_by([("posts", "descending"), ("account", "ascending")])
        folded = pa.array(map(_folded, accounts["account"].to_pylist()), pa.string())
        self._accounts = accounts.append_column("folded", folded)

    def __call__(self, text: str, *, exact: bool) -> Found:
        """Finds the accounts whose name holds `text`, and their pairs: exact matches first, then the busiest."""
        fits = pc.field("account") == text if exact else pc.match_substring(pc.field("folded"), _folded(text))
        found = self._accounts.filter(fits)
        whole = pc.equal(found["folded"], _folded(text))
        accounts: list[Row] = [
            *found.filter(whole).to_pylist(),
            *found.filter(pc.invert(whole))[:ACCOUNTS_SHOWN].to_pylist(),
        ]
        standing = self._pairs.standing()
        unread = [name for name in standing.accounts() if not (exact or self._pairs.is_in_run(name))]
        unread = [name for name in unread if _folded(text) in _folded(name)]
        accounts += ({"account": name, **ABSENT} for name in unread)
        if not accounts:
            try:
                name = self._pairs.known(text.removeprefix("@"))  # By its pseudonym, or from a check.
            except InputError as refusal:
                return Found(0, [], set(), [], str(refusal))
            accounts = [*self._run.tables["accounts"].rows("account", name)] or [{"account": name, **ABSENT}]
        accounts = accounts[:ACCOUNTS_SHOWN]
        pairs, scored = set[Pair](), list[Row]()
        for account in accounts:
            name, alone = account["account"], len(accounts) == 1 or account.get("folded") == _folded(text)
            unlisted = alone and account["status"] != COMPARED and self._run.is_indexed(name)
            nearest = in_turn(nearest_partners, self._run, name)[:_PARTNERS_SHOWN] if unlisted else []
            listed = {link["partner"] for link in self._run.links(name)}
            scored += [link for link in nearest if link["partner"] not in listed]
            partners = {*listed, *(link["partner"] for link in nearest), *standing.partners(name)}
            pairs.update(ordered(name, partner) for partner in partners)
        advice = None if pairs else "No pair of theirs is listed. You can still compare any two accounts, below."
        return Found(max(len(found) + len(unread), 1), accounts, pairs, scored, advice)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().removeprefix("@") or name
