"""The pairs that wait for a reviewer, and those that have been decided."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow.compute as pc

from samehand.linkage.tables import DISPUTED, ENDS, LEAD, TOO_LITTLE
from samehand.record.decisions import Decision, Pair
from samehand.report.pair_view import in_reading_order, level, queue_row
from samehand.report.wording import Row, percent
from samehand.review.finished_run import FinishedRun
from samehand.review.pairs import unscored
from samehand.steps.decisions.entries import status

_COLUMNS = (*ENDS, "probability", "log10_likelihood_ratio", "status", "caution", "change")
_BEST_FIRST = [("probability", "descending"), ("log10_likelihood_ratio", "descending")]

Histories = Mapping[Pair, Sequence[Decision]]


class _Entry(NamedTuple):
    urgency: tuple[Any, ...]
    pair: Pair
    row: dict[str, Any]


class Queue:
    def __init__(self, run: FinishedRun, alerts: Mapping[Pair, Row], length: int) -> None:
        """It holds all alerts, the `length` likeliest leads, and as many decided pairs."""
        self._run, self._alerts, self._length = run, alerts, length
        accounts = run.tables["accounts"].read("account", "posts").to_pydict()
        self._posts = dict(zip(accounts["account"], accounts["posts"], strict=True))
        self._links = run.tables["links"].read(*_COLUMNS).sort_by([*_BEST_FIRST, *((end, "ascending") for end in ENDS)])
        self._known: dict[Pair, _Entry] = {}
        for wanted, count in ((LEAD, length), (TOO_LITTLE, length // 5)):
            self._learn(self._links.filter(pc.field("status") == wanted).slice(0, count).to_pylist())
        self.waiting = list(dict.fromkeys([*alerts, *self._known]))

    def rows(self, histories: Histories) -> list[dict[str, Any]]:
        """Disputes come first, then the alerts, and then the order is the report's."""
        decided = {pair: found for pair, history in histories.items() if (found := status(history))}
        latest = sorted(decided, key=lambda pair: (decided[pair] == DISPUTED, histories[pair][-1].time), reverse=True)
        entries = sorted(self._entries({*self.waiting, *latest[: self._length]}))
        return [entry.row | {"decided": decided.get(entry.pair)} for entry in entries]

    def row(self, link: Row, histories: Histories) -> dict[str, Any]:
        entry = self._entry(link)
        return entry.row | {"decided": status(histories.get(entry.pair, ()))}

    def _entries(self, pairs: set[Pair]) -> list[_Entry]:
        if missing := [pair for pair in pairs if pair not in self._known]:
            firsts, seconds = zip(*missing, strict=True)
            near = self._links.filter(pc.field("account_a").isin(firsts) & pc.field("account_b").isin(seconds))
            self._learn([*map(unscored, missing), *near.to_pylist()])
        return [self._known[pair] for pair in pairs]

    def _learn(self, links: Iterable[Row]) -> None:
        self._known.update({entry.pair: entry for entry in map(self._entry, links)})

    def _entry(self, link: Row) -> _Entry:
        pair = link["account_a"], link["account_b"]
        row, alerted = queue_row(link, [self._posts.get(name) for name in pair]) | {"alert": False}, 0
        if pair in self._alerts:
            alerted = self._alerts[pair]["probability"]
            row |= {"alert": True, "label": percent(alerted), "level": level(alerted)}
        return _Entry((link["status"] != DISPUTED, -alerted, in_reading_order(link)), pair, row)
