"""One published run, with all that the desk derives from it. It is dropped whole when the folder changes."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from samehand.errors import InputError
from samehand.record.decisions import Pair
from samehand.report.links_page import overview_context
from samehand.report.page import render_macro
from samehand.review.checking import Checker
from samehand.review.decisions import Decisions
from samehand.review.desk.frame import Frame
from samehand.review.desk.overview import overview
from samehand.review.desk.queue import Queue
from samehand.review.desk.search import Search
from samehand.review.finished_run import FinishedRun
from samehand.review.pairs import Pairs, ordered
from samehand.review.terms import Terms
from samehand.steps.watching import watch

_PAIRS_KEPT = 4000


class Rendered(NamedTuple):
    """The parts of a pair's page that no decision changes."""

    status: str
    heading: Markup
    evidence: Markup


class OpenRun:
    def __init__(self, folder: Path, queue_length: int) -> None:
        self.terms, self.run = Terms(folder), FinishedRun.open(folder)
        self.terms.check()
        self.decisions = Decisions(self.run, self.terms)
        self.pairs = Pairs(self.run, self.decisions)
        self.queue = Queue(self.run, self.pairs.alerts, queue_length)
        self.search = Search(self.run)
        self.context = overview_context(overview(self.run), self.run.facts, self.run.notes, self.run.stamp)
        self.rendered = lru_cache(_PAIRS_KEPT)(self._rendered)
        self.frames: dict[str, Frame] = {}
        """By reviewer, the page around any pair."""
        self._names = frozenset(self.run.names)

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.run)

    def pair(self, a: str, b: str) -> Pair:
        is_plain = a != b and self._names.issuperset((a, b)) and not self.run.forgotten((a, b))
        return ordered(a, b) if is_plain else self.pairs.named(a, b)

    def watched(self) -> list[str]:
        return self.terms.privacy.watched()

    def watch(self, account: str, reviewer: str) -> None:
        self.terms.check()
        watch(self.run.record, [self.run.account(account)["account"]], reviewer)

    def unwatch(self, account: str, reviewer: str) -> None:
        with self.decisions.writing():
            if not self.run.record.watch.remove(self.terms.privacy.stored_names([account]), reviewer):
                raise InputError(f"{account!r} is not on the watch list.")

    def _rendered(self, pair: Pair) -> Rendered:
        view = self.pairs.view(pair)
        heading, evidence = (render_macro("pair.html", part, view, "") for part in ("heading", "evidence"))
        return Rendered(view["status"], heading, evidence)
