"""Any pair of a finished run as plain values, be it listed, an alert, or neither."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from samehand.errors import InputError
from samehand.linkage.tables import ENDS
from samehand.record.decisions import Pair
from samehand.report.pair_view import NOT_SCORED, account_view, alert_view, pair_view, why_not_compared
from samehand.report.typing_style import TYPING_STYLE
from samehand.report.wording import Row
from samehand.review.any_pair import link_between
from samehand.review.decisions import Decisions
from samehand.review.finished_run import FinishedRun
from samehand.review.scoring_threads import in_turn

_ABSENT = {"posts": 0, "status": "not in this run", "reason": None}


class Pairs:
    def __init__(self, run: FinishedRun, decisions: Decisions) -> None:
        self._run, self._decisions = run, decisions
        self.alerts: dict[Pair, Row] = {ordered(row["account"], row["candidate"]): row for row in run.alerts}

    def named(self, a: str, b: str) -> Pair:
        """Returns the pair as the run spells it. A pair with decisions stays within reach after its posts have gone."""
        if self._decisions.history(ordered(a, b)):
            return ordered(a, b)
        pair = ordered(*(self._run.account(name)["account"] for name in (a, b)))
        if pair[0] == pair[1]:
            raise InputError(f"{a!r} is given twice. Name two accounts.")
        return pair

    def view(self, pair: Pair, samples: dict[str, Row] | None = None) -> dict[str, Any]:
        """Returns what `pair_view` does. `samples` take the place of the run's own."""
        samples = self._run.samples(*pair) if samples is None else samples
        accounts = [self._account(name, samples.get(name)) for name in pair]
        view = pair_view(self._link(pair), accounts, [*map(samples.get, pair)], self._run.facts, self._typing)
        return view | {"alert": alert_view(self.alerts[pair]) if pair in self.alerts else None}

    def _link(self, pair: Pair) -> Row:
        if listed := [link for link in self._run.links(pair[0]) if link["partner"] == pair[1]]:
            return listed[0]
        try:
            return in_turn(link_between, self._run, *pair)
        except InputError as reason:
            return unscored(pair, str(reason))

    def _account(self, name: str, sample: Row | None) -> Row:
        (account,) = self._run.tables["accounts"].rows("account", name) or [_ABSENT]
        group = next((row["group"] for row in self._run.tables["groups"].rows("account", name)), None)
        about = {"posts": sample["posts"] if sample else account["posts"], "not_compared": why_not_compared(account)}
        return account_view(name, sample, self._run.links(name), group) | about

    @cached_property
    def _typing(self) -> Sequence[float]:
        shares = pc.list_flatten(self._run.tables["samples"].read("manners")["manners"]).to_numpy()
        return np.nan_to_num(shares).reshape(-1, len(TYPING_STYLE)).mean(axis=0).tolist()


def ordered(a: str, b: str) -> Pair:
    return min(a, b), max(a, b)


def unscored(pair: Pair, reason: str | None = None) -> Row:
    """Returns a row like those of links.parquet, for a pair that has none."""
    empty = dict.fromkeys(["probability", "log10_likelihood_ratio"])
    return {**dict(zip(ENDS, pair, strict=True)), **empty, "status": NOT_SCORED, "caution": reason}
