"""One published run, with all that the desk derives from it. It is dropped whole when the folder changes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from samehand.privacy.disguise import Disguise
from samehand.privacy.learning import learn_names
from samehand.privacy.local_names import LocalNames
from samehand.record.checks import Check
from samehand.record.decisions import Pair
from samehand.report.links_page import overview_context
from samehand.report.page import render_macro
from samehand.report.selection import overview
from samehand.review.checking import Checker
from samehand.review.decisions import Decisions
from samehand.review.desk.frame import Frame
from samehand.review.desk.queue import Queue
from samehand.review.desk.search import Search
from samehand.review.finished_run import FinishedRun, UnknownAccountError
from samehand.review.pairs import Pairs
from samehand.review.standing import Standing, told
from samehand.review.terms import OutdatedRunError, Terms

_PAIRS_KEPT = 4000


class Rendered(NamedTuple):
    status: str
    heading: Markup
    evidence: Markup


_TOLD = ("account", "posts", "status", "reason")


class OpenRun:
    def __init__(self, folder: Path, queue_length: int) -> None:
        self.terms, self.run = Terms(folder), FinishedRun.open(folder)
        self.terms.check()
        self.record, self.decisions = self.run.record, Decisions(self.run, self.terms)
        self.pairs, self.queue = Pairs(self.run), Queue(self.run, queue_length)
        self.search = Search(self.run, self.pairs)
        links, accounts = (
            self.run.tables["links"].read("probability", "status"),
            self.run.tables["accounts"].read(*_TOLD),
        )
        self.context = overview_context(
            overview(links.to_pandas(), accounts.to_pandas()), self.run.facts, self.run.notes, self.run.stamp
        )
        self.frames: dict[tuple[str, bool], Frame] = {}
        """By reviewer and role, the page around any pair."""
        self._kept = lru_cache(_PAIRS_KEPT)(lambda *_: list[Rendered]())
        self._privacy = lru_cache(1)(lambda _: self.terms.privacy)

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.run)

    def shows(self, standing: Standing, *accounts: str) -> bool:
        """Tells whether none of the accounts is forgotten. Such a one is in the run until `forget` has ended."""
        privacy = self._privacy(standing)
        return privacy.is_met or not any(map(privacy.is_forgotten, accounts))

    def rows(self, rows: Iterable[dict[str, Any]] | None = None) -> list[dict[str, Any]]:
        """Returns the queue, or those of `rows` that may be shown."""
        standing = self.pairs.standing()
        listed = list(self.queue.rows(standing) if rows is None else rows)
        is_met = self._privacy(standing).is_met
        return listed if is_met else [row for row in listed if self.shows(standing, *row["accounts"])]

    @contextmanager
    def storing(self, terms: str | None) -> Iterator[None]:
        """Makes the block one transaction, for posts that were read under these privacy `terms`."""
        with self.decisions.writing():
            if self.terms.privacy.terms != terms:
                raise OutdatedRunError(
                    "An account was forgotten just now, so these posts must be read again. Try again."
                )
            yield

    def learn_names(self, *met: Disguise | None) -> None:
        """Keeps these new accounts' real names out of the record. Call it while `storing`."""
        learn_names(self.record, copy(self.terms.privacy), LocalNames(self.run.ingested), met)

    def as_stored(self, typed: str) -> str:
        """Returns the pseudonym for a real name that only the record has an account for, or else what was `typed`."""
        if not self.pairs.is_in_run(typed) and self.terms.privacy.key:
            with suppress(UnknownAccountError):
                return self.pairs.known(self.terms.privacy.stored_name(typed.removeprefix("@")))
        return typed

    def known(self, typed: str) -> str:
        """Returns the stored name of an account that the run or the record has."""
        return self.pairs.known(self.as_stored(typed))

    def rendered(self, pair: Pair, standing: Standing, check: Check | None = None) -> Rendered:
        """Returns a pair's parts. They are kept until a verdict or an alert on either account changes them."""
        if check := self.pairs.check_of(pair, check):
            return self._render(pair, standing, check)
        alert, verdicts = standing.alerts.get(pair), (frozenset(standing.partners(own).items()) for own in pair)
        if not (kept := self._kept(pair, alert and str(alert.match), self._privacy(standing).terms, *verdicts)):
            kept.append(self._render(pair, standing, None))
        return kept[0]

    def history(self, pair: Pair, standing: Standing) -> Markup:
        return render_macro("pair.html", "history", told(standing.histories.get(pair, ())))

    def _render(self, pair: Pair, standing: Standing, check: Check | None) -> Rendered:
        view = self.pairs.view(pair, standing, check)
        heading, evidence = (render_macro("pair.html", part, view, "") for part in ("heading", "evidence"))
        return Rendered(view["status"], heading, evidence)
