"""The pairs that wait for a reviewer, and those that have been decided."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow.compute as pc

from samehand.linkage.tables import DISPUTED, ENDS, LEAD, TOO_LITTLE
from samehand.report.pair_view import in_reading_order, level, queue_row
from samehand.report.wording import Row, percent
from samehand.review.finished_run import FinishedRun
from samehand.review.pairs import ordered, unscored
from samehand.steps.decisions.entries import Decision, Pair, status

_COLUMNS = (*ENDS, "probability", "log10_likelihood_ratio", "status", "caution", "change")
_BEST_FIRST = [("probability", "descending"), ("log10_likelihood_ratio", "descending")]

Histories = Mapping[Pair, Sequence[Decision]]


class Queue:
    def __init__(self, run: FinishedRun, alerts: Mapping[Pair, Row], length: int) -> None:
        """It holds all alerts, the `length` likeliest leads, and as many decided pairs."""
        self._run, self._alerts, self._length = run, alerts, length
        accounts = run.tables["accounts"].read("account", "posts").to_pydict()
        self._posts = dict(zip(accounts["account"], accounts["posts"], strict=True))
        self._links = run.tables["links"].read(*_COLUMNS).sort_by([*_BEST_FIRST, *((end, "ascending") for end in ENDS)])
        self._known: dict[Pair, Row] = {}
        for wanted, count in ((LEAD, length), (TOO_LITTLE, length // 5)):
            self._learn(self._links.filter(pc.field("status") == wanted).slice(0, count).to_pylist())
        self.waiting = list(dict.fromkeys([*alerts, *self._known]))

    def rows(self, histories: Histories) -> list[dict[str, Any]]:
        """Disputes come first, then the alerts, and then the order is the report's."""
        decided = {pair: found for pair, history in histories.items() if (found := status(history))}
        latest = sorted(decided, key=lambda pair: (decided[pair] == DISPUTED, histories[pair][-1].time), reverse=True)
        links = self._looked_up({*self.waiting, *latest[: self._length]})

        def urgency(link: Row) -> tuple[Any, ...]:
            pair = _ends(link)
            alert = self._alerts[pair]["probability"] if pair in self._alerts else 0
            return link["status"] != DISPUTED, -alert, in_reading_order(link)

        return [self.row(link, histories) for link in sorted(links, key=urgency)]

    def row(self, link: Row, histories: Histories) -> dict[str, Any]:
        pair = _ends(link)
        row = queue_row(link, [self._posts.get(name) for name in pair])
        if alert := self._alerts.get(pair):
            row |= {"label": percent(alert["probability"]), "level": level(alert["probability"])}
        return row | {"alert": alert is not None, "decided": status(histories.get(pair, ()))}

    def _looked_up(self, pairs: set[Pair]) -> list[Row]:
        if missing := [pair for pair in pairs if pair not in self._known]:
            firsts, seconds = zip(*missing, strict=True)
            near = self._links.filter(pc.field("account_a").isin(firsts) & pc.field("account_b").isin(seconds))
            self._learn([*map(unscored, missing), *near.to_pylist()])
        return [self._known[pair] for pair in pairs]

    def _learn(self, links: Iterable[Row]) -> None:
        self._known.update({_ends(link): link for link in links})


def _ends(link: Row) -> Pair:
    return ordered(link["account_a"], link["account_b"])
