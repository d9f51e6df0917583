"""The pairs that wait for a reviewer, and those that have been decided."""

from collections.abc import Iterable
from typing import Any

import pyarrow.compute as pc

from samehand.linkage.tables import DECIDED, DISPUTED, ENDS, LEAD, TOO_LITTLE
from samehand.record.decisions import Pair
from samehand.report.pair_view import in_reading_order, level, queue_row
from samehand.report.wording import Row, percent
from samehand.review.finished_run import FinishedRun
from samehand.review.pairs import unscored
from samehand.review.standing import Standing

_COLUMNS = (*ENDS, "probability", "log10_likelihood_ratio", "status", "caution", "change")
_BEST_FIRST = [("probability", "descending"), ("log10_likelihood_ratio", "descending")]


class Queue:
    def __init__(self, run: FinishedRun, length: int) -> None:
        """It holds all alerts and disputes, the `length` likeliest leads, and as many pairs with decisions."""
        self._length = length
        accounts = run.tables["accounts"].read("account", "posts").to_pydict()
        self._posts = dict(zip(accounts["account"], accounts["posts"], strict=True))
        self.links = run.tables["links"].read(*_COLUMNS).sort_by([*_BEST_FIRST, *((end, "ascending") for end in ENDS)])
        self._known: dict[Pair, Row] = {}
        self._drawn: dict[Pair, tuple[tuple[Any, ...], dict[str, Any]]] = {}
        for wanted, count in (([LEAD], length), ([TOO_LITTLE], length // 5), (DECIDED, length)):
            self._learn(self.links.filter(pc.field("status").isin(wanted)).slice(0, count).to_pylist())
        self._listed = list(self._known)

    def rows(self, standing: Standing) -> list[dict[str, Any]]:
        """Returns the open alerts, the disputes, and then the rest in the model's order."""
        latest = sorted(standing.histories, key=lambda pair: standing.histories[pair][-1].time)[-self._length :]
        disputed = (pair for pair, status in standing.decided.items() if status == DISPUTED)
        return self.rows_of({*self._listed, *standing.alerts, *latest, *disputed}, standing)

    def rows_of(self, pairs: Iterable[Pair], standing: Standing, scored: Iterable[Row] = ()) -> list[dict[str, Any]]:
        """Returns the rows of `pairs` in the queue's order. `scored` are links of theirs that the run may not list."""
        self._learn(scored)
        rows = []
        for link in self.links_of(pairs):
            pair = link["account_a"], link["account_b"]
            if not (drawn := self._drawn.get(pair)):
                own = standing.undecided(link)
                drawn = self._drawn[pair] = in_reading_order(own), queue_row(own, [*map(self._posts.get, pair)])
            (place, row), decided, alert = drawn, standing.decided.get(pair), standing.alerts.get(pair)
            row = row | {"status": link["status"], "decided": decided, "alert": False}
            if alert:
                alerted, dismissed = alert.match["probability"], bool(alert.dismissed)
                row |= {"alert": not (decided or dismissed), "dismissed": dismissed}
                row |= {"label": percent(alerted), "level": level(alerted)}
            urgency = -alert.match["probability"] if alert and row["alert"] else 0
            rows.append(((urgency, decided != DISPUTED, place), row))
        return [row for _, row in sorted(rows, key=lambda entry: entry[0])]

    def links_of(self, pairs: Iterable[Pair]) -> list[Row]:
        """Returns the run's link for each pair, or else one without a score."""
        pairs = set(pairs)
        if missing := pairs - self._known.keys():
            firsts, seconds = zip(*missing, strict=True)
            near = self.links.filter(pc.field("account_a").isin(firsts) & pc.field("account_b").isin(seconds))
            self._learn([*map(unscored, missing), *near.to_pylist()])
        return [self._known[pair] for pair in pairs]

    def _learn(self, links: Iterable[Row]) -> None:
        learnt = {(link["account_a"], link["account_b"]): link for link in links}
        self._known.update(learnt)
        for pair in learnt:
            self._drawn.pop(pair, None)
