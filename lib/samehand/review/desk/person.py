"""One person's page: an account with its confirmed and likely partners, on one timeline."""

import math
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from samehand.linkage.tables import CONFIRMED, DISPUTED, LEAD, RULED_OUT
from samehand.report.comparison import TIMELINE_BARS, active_span
from samehand.report.pair_view import why_not_compared
from samehand.report.wording import counted, percent
from samehand.review.desk.open_run import OpenRun
from samehand.review.findings import sample_of
from samehand.review.pairs import ABSENT, ordered
from samehand.review.standing import Standing

MOST_ACCOUNTS = 24
_LIKELY = 0.5


class Tie(NamedTuple):
    name: str
    via: str | None
    """The account of the page through which this one belongs."""
    status: str
    probability: float


def person(desk: OpenRun, account: str) -> dict[str, Any]:
    """Returns the page's values. Its members stand in the order of their first posts, which no verdict changes."""
    standing = desk.pairs.standing()
    name = desk.known(account)
    ties = _members(desk, name, standing)
    samples = desk.run.samples(*ties)
    for absent in ties.keys() - samples.keys():
        for check in desk.record.checks.naming(absent)[:1]:
            samples[absent] = next(sample_of(own) for own in check.accounts if own.account == absent)
    days = {own: {entry["day"]: entry["posts"] for entry in sample["days"]} for own, sample in samples.items()}
    known = [day for daily in days.values() for day in daily]
    members = []
    for tie in sorted(ties.values(), key=lambda tie: (min(days.get(tie.name) or [math.inf]), tie.name)):
        (row,) = desk.run.tables["accounts"].rows("account", tie.name) or [ABSENT]
        sample = samples.get(tie.name)
        about = [
            counted((sample or row)["posts"], "post"),
            active_span(sample) if sample else "",
            why_not_compared(row),
        ]
        members.append(
            tie._asdict()
            | {"label": percent(tie.probability) if tie.status == LEAD else tie.status}
            | {"about": ", ".join(filter(None, about)), "watched": tie.name in standing.watched}
            | {"sure": tie.probability >= desk.run.facts["threshold"], "bars": _bars(days.get(tie.name), known)}
        )
    span = active_span({"days": [{"day": day} for day in (min(known), max(known))]}).split(" to ") if known else None
    in_run = desk.pairs.is_in_run(name)
    return {"name": name, "headline": _headline(ties.values()), "members": members, "span": span, "in_run": in_run}


def _members(desk: OpenRun, name: str, standing: Standing) -> dict[str, Tie]:
    """Takes the strongest tie first. An account that was ruled out for the person stays out, and brings nobody in."""
    members: dict[str, Tie] = {}
    offered = [Tie(name, None, CONFIRMED, 1)]
    while offered and len(members) < MOST_ACCOUNTS:
        tie = max(offered, key=lambda tie: (tie.status == RULED_OUT, tie.status == CONFIRMED, tie.probability))
        members[tie.name] = tie
        if tie.status in (CONFIRMED, LEAD):
            offered += _ties(desk, tie, standing)
        offered = [own for own in offered if own.name not in members]
    return members


def _ties(desk: OpenRun, member: Tie, standing: Standing) -> Iterator[Tie]:
    """Yields a member's partners. None is surer than the member, so only a chain of verdicts confirms."""
    links = map(standing.undecided, desk.run.links(member.name))
    leads = {link["partner"]: link["probability"] for link in links if link["status"] == LEAD}
    decided = standing.partners(member.name)
    for partner in sorted({*leads, *decided}):
        status, alert = decided.get(partner), standing.alerts.get(ordered(member.name, partner))
        alerted = alert.match["probability"] if alert and not alert.dismissed else 0
        probability = member.probability * (1 if status == CONFIRMED else max(leads.get(partner, 0), alerted))
        if status in (RULED_OUT, DISPUTED):
            if member.status == CONFIRMED and (status == DISPUTED or probability >= _LIKELY or not member.via):
                yield Tie(partner, member.name, status, 0)
        elif probability >= _LIKELY:
            yield Tie(partner, member.name, member.status if status else LEAD, probability)


def _headline(ties: Collection[Tie]) -> str:
    statuses = [tie.status for tie in ties if tie.via]
    confirmed, likely, disputed = map(statuses.count, (CONFIRMED, LEAD, DISPUTED))
    words = f"Reviewers have confirmed {counted(confirmed, 'other account')} of this person." if confirmed else ""
    words = words or "No other account of this person is confirmed."
    if likely:
        words += f" {counted(likely, 'account')} may be theirs, with a chance of {percent(_LIKELY)} or more."
    return words + f" Reviewers disagree on {counted(disputed, 'account')}." * bool(disputed)


def _bars(daily: dict[int, int] | None, known: list[int]) -> list[int]:
    """Returns an account's posts in each stretch of the days that any member is `known` to have posted in."""
    if not daily:
        return []
    first, length = min(known), max(known) - min(known) + 1
    step = math.ceil(length / TIMELINE_BARS)
    bars = [0] * math.ceil(length / step)
    for day, posts in daily.items():
        bars[(day - first) // step] += posts
    return bars
