"""Any pair of accounts as plain values: one that the run lists, an alert, a match of a check, or none of these."""

from functools import lru_cache
from typing import Any

from samehand.errors import InputError
from samehand.linkage.tables import ENDS
from samehand.record.checks import UNNAMED, Check
from samehand.record.decisions import Pair
from samehand.report.comparison import compare
from samehand.report.pair_view import NOT_SCORED, account_view, alert_view, pair_view, why_not_compared
from samehand.report.wording import Row, for_moderators, label
from samehand.review.any_pair import link_between
from samehand.review.findings import prior_words, sample_of
from samehand.review.finished_run import FinishedRun, UnknownAccountError
from samehand.review.scoring_threads import in_turn
from samehand.review.standing import Standing

ABSENT = {"posts": 0, "status": "the last run has no posts of it", "reason": None}


class Pairs:
    def __init__(self, run: FinishedRun) -> None:
        self._run, self._names = run, frozenset(run.names)
        self._standing = lru_cache(1)(lambda _: Standing(run.record, run.facts["prior"]))

    def standing(self, revision: int | None = None) -> Standing:
        return self._standing(revision or self._run.record.revision())

    def is_in_run(self, account: str) -> bool:
        return account in self._names

    def known(self, account: str) -> str:
        """Returns an account's name as the run spells it, or as the record does if only that has the account."""
        try:
            return self._run.account(account)["account"]
        except UnknownAccountError:
            record = self._run.record
            if self.standing().partners(account) or account in record.watch.held() or record.checks.naming(account):
                return account
            raise

    def named(self, a: str, b: str, check: Check | None = None) -> Pair:
        """Returns the pair as it is stored. It may be one that only the record, or the `check`, has."""
        pair = ordered(a, b)
        if not (self._names.issuperset(pair) or (check and check.of(pair))):
            pair = ordered(self.known(a), self.known(b))
        if pair[0] == pair[1]:
            raise InputError(f"{a!r} is given twice. Name two accounts.")
        return pair

    def check_of(self, pair: Pair, given: Check | None = None) -> Check | None:
        """Returns the check that shows this pair: the `given` one, or any where the run cannot compare the two."""
        if given is None and all(map(self._run.is_indexed, pair)):
            return None
        return next(
            (own for own in ([given] if given else self._run.record.checks.naming(*pair)) if own.of(pair)), None
        )

    def samples(self, pair: Pair, check: Check | None = None) -> dict[str, Row]:
        found = check.of(pair) if check else None
        return self._run.samples(*pair) | ({found[0].account: sample_of(found[0])} if found else {})

    def view(
        self, pair: Pair, standing: Standing, check: Check | None = None, samples: dict[str, Row] | None = None
    ) -> dict[str, Any]:
        """Returns what `pair_view` does, with the `label` that verdicts give now. `samples` replace the stored ones."""
        samples = self.samples(pair, check) if samples is None else samples
        if check and (found := check.of(pair)):
            checked, match = found
            link = unscored(pair)
            view = self._against_new(link, match["candidate"], checked.account, samples)
            about = {"checked": check.time, "prior_words": prior_words(check.prior, checked.watching)}
            view["alert"] = alert_view(match | {"account": checked.account}) | about
        else:
            link, alert = self._link(pair), standing.alerts.get(pair)
            accounts = [self._account(name, samples.get(name), standing) for name in pair]
            view = pair_view(link, accounts, [*map(samples.get, pair)], self._run.facts, self._run.sampler.usual_typing)
            view["alert"] = alert and alert_view(alert.row) | {"raised": alert.raised}
        return view | {"label": label(standing.now(link))}

    def _against_new(self, link: Row, earlier: str, new: str, samples: dict[str, Row]) -> dict[str, Any]:
        """Returns the view of a checked pair, the earlier account first: only its sample tells how rare a habit is."""
        a, b = samples.get(earlier), samples[new]
        accounts = [account_view(earlier, a, (), None), account_view(new, b, (), None) | {"unnamed": new == UNNAMED}]
        view = pair_view(link, accounts, [None, None], self._run.facts, ())
        if a:
            everyone, uncounted = self._run.facts["accounts_indexed"], not self._run.is_indexed(new)
            common = compare(a, b, everyone) | {"typing": [], "hours": [a["hours"], b["hours"]]}
            for habit in (*common["habits"], *common["subjects"]):
                habit["accounts"] += uncounted
            view["common"] = common | {"among": everyone + uncounted}
        return view

    def _link(self, pair: Pair) -> Row:
        if listed := [link for link in self._run.links(pair[0]) if link["partner"] == pair[1]]:
            return listed[0]
        try:
            return in_turn(link_between, self._run, *pair)
        except InputError as reason:
            return unscored(pair, for_moderators(str(reason), self._run.folder))

    def _account(self, name: str, sample: Row | None, standing: Standing) -> Row:
        (account,) = self._run.tables["accounts"].rows("account", name) or [ABSENT]
        about = {"posts": sample["posts"] if sample else account["posts"], "not_compared": why_not_compared(account)}
        return account_view(name, sample, map(standing.now, self._run.links(name)), None) | about


def ordered(a: str, b: str) -> Pair:
    return min(a, b), max(a, b)


def unscored(pair: Pair, reason: str | None = None) -> Row:
    """Returns a row like those of links.parquet, for a pair that has none."""
    empty = dict.fromkeys(["probability", "log10_likelihood_ratio"])
    return {**dict(zip(ENDS, pair, strict=True)), **empty, "status": NOT_SCORED, "caution": reason}
