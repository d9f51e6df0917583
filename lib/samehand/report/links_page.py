"""The report of `link`, from plain rows."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from samehand.linkage.comparing.measures import measured_by_kind
from samehand.linkage.tables import LEAD
from samehand.report.page import render_page
from samehand.report.pair_view import why_not_compared
from samehand.report.panels import Panel
from samehand.report.pictures import group_pictures, reliability_plot
from samehand.report.selection import Overview, Selection
from samehand.report.wording import Row


def links_page(selection: Selection, panels: Sequence[Panel], facts: Row, notes: Sequence[str], run: Row) -> str:
    """Renders the report.html of `link`. `run` has the run's `id`, `version` and `time`."""
    reasons: dict[str | None, int] = {}
    context = overview_context(selection, facts, notes, run)
    page_data = {
        "runs": [*filter(None, [facts.get("since"), run["id"]])],
        "at_least": context["at_least"],
        "pairs": [panel["row"] for panel in panels],
        "known": sorted([row["account_a"], row["account_b"], row["status"]] for row in selection.known),
        "accounts": [
            [row["account"], row["posts"], reasons.setdefault(why_not_compared(row), len(reasons))]
            for row in selection.busiest
        ],
        "reasons": list(reasons),
        "all_accounts": sum(context["accounts"].values()),
    }
    return render_page("links.html", page_data=page_data, panels=panels, **context)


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


def _leads_at_least(tallies: Sequence[Row]) -> list[tuple[int, float]]:
    """Returns, for each whole percentage, how many leads of the run reach it and how many should be false."""
    leads = [tally for tally in tallies if tally["status"] == LEAD]
    reaching = ([tally for tally in leads if tally["level"] >= level] for level in range(100))
    return [(sum(t["links"] for t in found), round(math.fsum(t["false"] for t in found), 1)) for found in reaching]
