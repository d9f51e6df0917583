"""The report of `link`, from plain rows."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from samehand.linkage.measures.registry import measured_by_kind
from samehand.linkage.tables import LEAD
from samehand.report.comparison import accounts_sampled, active_span, compare, evidence
from samehand.report.page import render_page
from samehand.report.pictures import group_pictures, reliability_plot
from samehand.report.typing_style import TYPING_STYLE
from samehand.report.wording import REMINDER, Row, label, one_in, percent, weight_of_evidence
from samehand.runtime.spreadsheet import guard

_VERDICTS = {"confirmed": "same", "ruled out": "different"}


@dataclass(frozen=True)
class Selection:
    links: Sequence[Row]
    samples: dict[str, Row]
    partners: Sequence[Row]  # account, partner, rank, probability, status
    tallies: Sequence[Row]  # status, level, links, false
    known: Sequence[Row]  # every confirmed or ruled-out pair
    members: Sequence[Row]  # group, account, size
    member_links: Sequence[Row]
    groups: int
    accounts: Sequence[Row]  # status, accounts, posts
    set_apart: Sequence[Row]  # account, posts, status, reason
    typing: Sequence[float | None]  # of the average account


def links_page(selection: Selection, facts: Row, notes: Sequence[str], *, identity: str, synthetic: bool) -> str:
    """`identity` names the run, so that a browser keeps each run's verdicts apart."""
    links = sorted(selection.links, key=_in_reading_order)
    at_least = _leads_at_least(selection.tallies)
    everyone = accounts_sampled(facts)
    page_data = {
        "identity": identity,
        "pairs": [_pair(link, selection.samples, everyone) for link in links],
        "accounts": _accounts(selection),
        "known": sorted([row["account_a"], row["account_b"], _VERDICTS[row["status"]]] for row in selection.known),
        "cells": _guarded_names([*links, *selection.known]),
        "typing": [[words, _share(share)] for words, share in zip(TYPING_STYLE, selection.typing, strict=True)],
        "everyone": everyone,
        "prior": {"log_odds": _log_odds(facts["prior"]), "words": one_in(facts["prior"])},
        "at_least": at_least,
    }
    statuses: Counter[str] = Counter()
    for tally in selection.tallies:
        statuses[tally["status"]] += tally["links"]
    self_check = facts["self_check"]
    return render_page(
        "links.html",
        page_data=page_data,
        facts=facts,
        run_notes=notes,
        synthetic=synthetic,
        reminder=REMINDER,
        at_least=at_least,
        statuses=statuses,
        changes=Counter(link["change"] for link in links if link["change"] in ("new", "changed")),
        accounts={row["status"]: row["accounts"] for row in selection.accounts},
        posts=sum(row["posts"] for row in selection.accounts),
        set_apart=selection.set_apart,
        group_count=selection.groups,
        groups=group_pictures(selection.members, selection.member_links, facts["threshold"]),
        reliability=reliability_plot(self_check["reliability"]) if self_check else None,
        percent=percent,
        measured=measured_by_kind(),
    )


def _in_reading_order(link: Row) -> tuple[Any, ...]:
    """Open leads come first: what the user has settled needs no second look."""
    place = [LEAD, "confirmed", "not enough evidence", "ruled out"].index(link["status"])
    strength = (-(link["probability"] or 0), -(link["log10_likelihood_ratio"] or 0))
    return place, *strength, link["account_a"], link["account_b"]


def _pair(link: Row, samples: dict[str, Row], everyone: int) -> dict[str, Any]:
    names = [link["account_a"], link["account_b"]]
    is_lead = link["status"] == LEAD
    return {
        "names": names,
        "status": link["status"],
        "label": label(link),
        "level": min(math.floor(link["probability"] * 100), 99) if is_lead else None,
        "log_odds": _log_odds(link["probability"]) if is_lead else None,
        "weight": weight_of_evidence(link),
        "evidence": evidence(link),
        "cautions": link["caution"].split("; ") if link["caution"] else [],
        "change": link["change"] if link["change"] != "same" else None,
        "common": compare(samples[names[0]], samples[names[1]], everyone) if samples.keys() >= {*names} else None,
    }


def _accounts(selection: Selection) -> list[dict[str, Any]]:
    partners = defaultdict(list)
    for row in sorted(selection.partners, key=lambda row: (row["rank"], row["partner"])):
        partners[row["account"]].append([row["partner"], label(row)])
    groups = {member["account"]: member["group"] for member in selection.members}
    return [
        {
            "name": name,
            "posts": sample["posts"],
            "span": active_span(sample),
            "hours": sample["hours"],
            "typing": [_share(share) for share in sample["manners"]],
            "partners": partners[name],
            "group": groups.get(name),
        }
        for name, sample in sorted(selection.samples.items())
    ]


def _guarded_names(links: Sequence[Row]) -> list[list[str]]:
    """(name, spreadsheet cell) for the names that a spreadsheet would take for a formula."""
    names = {link[side] for link in links for side in ("account_a", "account_b")}
    return [[name, guard(name)] for name in sorted(names) if guard(name) != name]


def _leads_at_least(tallies: Sequence[Row]) -> list[tuple[int, float]]:
    """For each whole percentage, the leads of the whole run that reach it, and how many of them should be false."""
    leads = [tally for tally in tallies if tally["status"] == LEAD]
    reaching = ([tally for tally in leads if tally["level"] >= level] for level in range(100))
    return [(sum(t["links"] for t in found), round(math.fsum(t["false"] for t in found), 1)) for found in reaching]


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-12), 1 - 1e-12)
    return round(math.log10(bounded / (1 - bounded)), 3)


def _share(share: float | None) -> float:
    return round(share or 0, 3)
