"""The report of `link`, from plain rows."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from samehand.linkage.comparing.measures import measured_by_kind
from samehand.linkage.tables import BOT, EXCLUDED, LEAD
from samehand.report.page import render_page
from samehand.report.pair_view import account_view, in_reading_order, pair_view, queue_row, why_not_compared
from samehand.report.pictures import group_pictures, reliability_plot
from samehand.report.wording import Row

GROUPS_SHOWN = 60
MEMBERS_SHOWN = 24
ACCOUNTS_LISTED = 200
SET_APART = (BOT, EXCLUDED)


@dataclass(frozen=True)
class Overview:
    """What the pages say of a run as a whole."""

    tallies: Sequence[Row]  # status, level, links, false
    members: Sequence[Row]  # group, account, size
    member_links: Sequence[Row]
    groups: int
    accounts: Sequence[Row]  # status, accounts, posts
    set_apart: Sequence[Row]  # account, posts, status, reason


@dataclass(frozen=True)
class Selection(Overview):
    links: Sequence[Row]
    samples: dict[str, Row]
    partners: Sequence[Row]  # account, partner, rank, probability, status
    known: Sequence[Row]  # every confirmed, ruled-out or disputed pair
    busiest: Sequence[Row]  # account, posts, status, reason
    typing: Sequence[float | None]  # of the average account


def links_page(selection: Selection, facts: Row, notes: Sequence[str], run: Row) -> str:
    """Renders the report.html of `link`. `run` has the run's `id`, `version` and `time`."""
    links = sorted(selection.links, key=in_reading_order)
    ends = [(link["account_a"], link["account_b"]) for link in links]
    accounts = _accounts(selection, {name for pair in ends for name in pair})
    reasons: dict[str | None, int] = {}
    context = overview_context(selection, facts, notes, run)
    page_data = {
        "runs": [*filter(None, [facts.get("since"), run["id"]])],
        "at_least": context["at_least"],
        "pairs": [
            queue_row(link, [accounts[name]["posts"] for name in pair]) for link, pair in zip(links, ends, strict=True)
        ],
        "known": sorted([row["account_a"], row["account_b"], row["status"]] for row in selection.known),
        "accounts": [
            [row["account"], row["posts"], reasons.setdefault(why_not_compared(row), len(reasons))]
            for row in selection.busiest
        ],
        "reasons": list(reasons),
        "all_accounts": sum(context["accounts"].values()),
    }
    views = (
        pair_view(
            link, [*map(accounts.__getitem__, pair)], [*map(selection.samples.get, pair)], facts, selection.typing
        )
        for link, pair in zip(links, ends, strict=True)
    )
    return render_page("links.html", page_data=page_data, views=views, included=set(ends), **context)


def overview_context(overview: Overview, facts: Row, notes: Sequence[str], run: Row) -> dict[str, Any]:
    """Returns what review.html and its tabs need."""
    self_check = facts["self_check"]
    statuses: Counter[str] = Counter()
    for tally in overview.tallies:
        statuses[tally["status"]] += tally["links"]
    return {
        "run": run,
        "facts": facts,
        "run_notes": [*facts.get("earlier_notes", ()), *notes],
        "at_least": _leads_at_least(overview.tallies),
        "statuses": statuses,
        "changes": sum(facts.get("changes", {}).get(change, 0) for change in ("new", "changed")),
        "accounts": {row["status"]: row["accounts"] for row in overview.accounts},
        "posts": sum(row["posts"] for row in overview.accounts),
        "set_apart": overview.set_apart,
        "group_count": overview.groups,
        "groups": group_pictures(overview.members, overview.member_links, facts["threshold"]),
        "reliability": reliability_plot(self_check["reliability"]) if self_check else None,
        "measured": measured_by_kind(),
    }


def _accounts(selection: Selection, names: set[str]) -> dict[str, Row]:
    partners = defaultdict(list)
    for row in sorted(selection.partners, key=lambda row: (row["rank"], row["partner"])):
        partners[row["account"]].append(row)
    groups = {member["account"]: member["group"] for member in selection.members}
    return {name: account_view(name, selection.samples.get(name), partners[name], groups.get(name)) for name in names}


def _leads_at_least(tallies: Sequence[Row]) -> list[tuple[int, float]]:
    """Returns, for each whole percentage, how many leads of the run reach it and how many should be false."""
    leads = [tally for tally in tallies if tally["status"] == LEAD]
    reaching = ([tally for tally in leads if tally["level"] >= level] for level in range(100))
    return [(sum(t["links"] for t in found), round(math.fsum(t["false"] for t in found), 1)) for found in reaching]
