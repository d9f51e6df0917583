"""The decision log as reviewers use it: a pair's history, and a new decision."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from samehand.privacy.clearing import Clearing
from samehand.privacy.local_names import LocalNames
from samehand.record.decisions import Decision, Pair, rewritten, standing, time_after
from samehand.review.finished_run import FinishedRun, UnknownAccountError
from samehand.review.terms import Terms
from samehand.steps.decisions.entries import status


class Decisions:
    def __init__(self, run: FinishedRun, terms: Terms) -> None:
        self.log, self._record, self._terms = run.record.decisions, run.record, terms
        self._names = LocalNames(run.ingested)

    def history(self, pair: Pair) -> list[Decision]:
        return self.log.history(pair)

    def decide(self, decision: Decision) -> None:
        """Returns once the decision is on disk. One that changes nothing, as a double click does, is not logged."""
        with self.writing():
            if (cleared := rewritten(decision, Clearing(self._terms.privacy, self._names))) is None:
                raise UnknownAccountError("One of these accounts was forgotten, so nothing about it is saved.")
            if _is_news(cleared, history := self.history(cleared.pair)):
                self.log.append([cleared._replace(time=time_after(history))])

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Makes the block one transaction, which a `forget` either precedes or follows."""
        with self._record.writing():
            self._terms.check()
            yield


def decisions_view(history: Sequence[Decision], reviewer: str | None = None) -> dict[str, Any]:
    """Returns the status that a pair's history gives it, the `reviewer`'s own verdict, and each decision."""
    held = standing(history)
    return {
        "decided": status(history),
        "own": next((decision.verdict for decision in held if decision.reviewer == reviewer), None),
        "decisions": [decision._asdict() | {"stands": decision in held} for decision in history],
    }


def _is_news(decision: Decision, history: Sequence[Decision]) -> bool:
    before, after = (
        {(held.reviewer, held.verdict, held.source, held.note if decision.note else "") for held in standing(upto)}
        for upto in (history, [*history, decision])
    )
    return before != after
