"""The pictures in the report of `link` that need no script."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from samehand.linkage.tables import CONFIRMED, LEAD
from samehand.report.plots import svg
from samehand.report.wording import Row, label

_LABELLED_UP_TO = 5


def group_pictures(members: Sequence[Row], links: Sequence[Row], threshold: float) -> list[dict[str, Any]]:
    """Lays out each group's accounts on a circle around the origin, with the links among them."""
    by_group = defaultdict(list)
    for member in sorted(members, key=lambda member: (member["group"], member["account"])):
        by_group[member["group"]].append(member)
    by_pair = {(link["account_a"], link["account_b"]): link for link in links}
    pictures = []
    for group, rows in by_group.items():
        radius = max(70, 9 * len(rows))
        angles = (2 * math.pi * place / len(rows) for place in range(len(rows)))
        nodes = [
            {"name": row["account"], "x": round(radius * math.sin(angle), 1), "y": round(-radius * math.cos(angle), 1)}
            for row, angle in zip(rows, angles, strict=True)
        ]
        edges = [
            {"a": a, "b": b, "words": label(link), "counts": _counts(link, threshold)}
            for a, b in combinations(nodes, 2)
            if (link := by_pair.get((a["name"], b["name"])))
        ]
        shape = {"radius": radius, "nodes": nodes, "edges": edges, "labelled": len(rows) <= _LABELLED_UP_TO}
        pictures.append({"number": group, "size": rows[0]["size"], **shape})
    return pictures


def reliability_plot(bins: Sequence[Row]) -> Markup:
    figure = Figure(figsize=(4.2, 3.6))
    axes = figure.subplots()
    predicted, observed, worst = ([entry[name] for entry in bins] for name in ("predicted", "observed", "at_worst"))
    axes.plot([0, 1], [0, 1], color="#9aa4b2", linestyle="--", linewidth=1)
    axes.plot(predicted, worst, color="#b4531f", linestyle=":", linewidth=1.2)
    axes.plot(predicted, observed, color="#1f5fbf", marker="o", markersize=5, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Probability given", ylabel="Share that were one person")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    return svg(figure)


def _counts(link: Row, threshold: float) -> bool:
    return link["status"] == CONFIRMED or (link["status"] == LEAD and link["probability"] >= threshold)
