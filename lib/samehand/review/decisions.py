"""The decision log as reviewers use it: a pair's history, and a new decision."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from samehand.privacy.local_names import LocalNames
from samehand.privacy.terms import VERDICTS
from samehand.review.finished_run import FinishedRun
from samehand.review.terms import Terms
from samehand.runtime.folder.places import LocalPlace
from samehand.steps.decisions.clearing import Clearing
from samehand.steps.decisions.entries import DESK, Decision, Pair, by_pair, standing, status, time_after
from samehand.steps.decisions.feeding import from_remembered, read_remembered
from samehand.steps.decisions.log import DecisionLog


class Decisions:
    def __init__(self, run: FinishedRun, terms: Terms) -> None:
        self.log, self._terms = DecisionLog(run.folder), terms
        self._cleared = Clearing(terms.privacy, LocalNames(run.ingested))
        self._inherited = self._older_than_the_log(LocalPlace(run.folder))

    def history(self, pair: Pair) -> list[Decision]:
        logged = self.log.history(pair)
        return logged if _has_filed(logged) else [*self._inherited.get(pair, ()), *logged]

    def histories(self) -> dict[Pair, list[Decision]]:
        return by_pair([*self._unlogged(logged := self.log.decisions()), *logged])

    def decide(self, decision: Decision) -> None:
        """Returns once the decision is on disk. One that changes nothing, as a double click does, is not logged."""
        cleared = self._cleared(decision)
        with self.writing() as append:
            history = self.history(decision.pair)
            if cleared and _is_news(cleared, history):
                append(self._unlogged(self.log.decisions()) if self._inherited else ())
                append([cleared._replace(time=time_after(history))])

    @contextmanager
    def writing(self) -> Iterator[Callable[[Iterable[Decision]], object]]:
        """What is written in this block is either refused, or in time to be cleared by a `forget` that is under way."""
        with self.log.writing() as append:
            self._terms.check()
            yield append

    def _unlogged(self, logged: Sequence[Decision]) -> list[Decision]:
        return [] if _has_filed(logged) else [first for first, *_ in self._inherited.values()]

    def _older_than_the_log(self, folder: LocalPlace) -> dict[Pair, list[Decision]]:
        """The verdicts of an earlier samehand. They are logged with the first decision, or by the next `link`."""
        remembered = read_remembered(folder, self._terms.privacy)
        if not remembered or _has_filed(self.log.decisions()):
            return {}
        written = datetime.fromtimestamp((folder / VERDICTS).modified(), UTC).isoformat(timespec="microseconds")
        return by_pair(decision._replace(time=written) for decision in from_remembered([], remembered))


def decisions_view(history: Sequence[Decision], reviewer: str | None = None) -> dict[str, Any]:
    """Returns the status that a pair's history gives it, the `reviewer`'s own verdict, and each decision."""
    held = standing(history)
    return {
        "decided": status(history),
        "own": next((decision.verdict for decision in held if decision.reviewer == reviewer), None),
        "decisions": [decision._asdict() | {"stands": decision in held} for decision in history],
    }


def _has_filed(decisions: Iterable[Decision]) -> bool:
    return any(decision.source != DESK for decision in decisions)


def _is_news(decision: Decision, history: Sequence[Decision]) -> bool:
    before, after = (
        {(held.reviewer, held.verdict, held.source, held.note if decision.note else "") for held in standing(upto)}
        for upto in (history, [*history, decision])
    )
    return before != after
