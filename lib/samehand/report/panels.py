"""The panel of each pair in the report of `link`. They take most of its time, so tasks can each make some."""

import json
from collections import defaultdict
from typing import TypedDict

from samehand.linkage.index import StoredIndex
from samehand.linkage.model import Model
from samehand.report.page import render_macro
from samehand.report.pair_view import account_view, pair_view, queue_row
from samehand.report.samples import Samples
from samehand.report.selection import Selection
from samehand.report.wording import Row
from samehand.runtime.spark.task_files import TaskFolder

_ROOT = "#"


class Panel(TypedDict):
    row: Row
    """What the list of pairs shows."""
    heading: str
    evidence: str
    """Both are HTML."""


def panels(selection: Selection, facts: Row, samples: Samples, some: slice = slice(None)) -> list[Panel]:
    """Returns the panels of `some` of the selected links."""
    ends = [(link["account_a"], link["account_b"]) for link in selection.links]
    included, names = set(ends), {name for pair in ends[some] for name in pair}
    sampled, partners, made = samples.of(names), defaultdict(list), []
    for row in sorted(selection.partners, key=lambda row: (row["rank"], row["partner"])):
        partners[row["account"]].append(row)
    groups = {member["account"]: member["group"] for member in selection.members}
    for link, pair in zip(selection.links[some], ends[some], strict=True):
        accounts = [account_view(name, sampled.get(name), partners[name], groups.get(name)) for name in pair]
        view = pair_view(link, accounts, [*map(sampled.get, pair)], facts, selection.typing)
        made.append(
            Panel(
                row=queue_row(link, [account["posts"] for account in accounts]),
                heading=render_macro("pair.html", "heading", view, _ROOT),
                evidence=render_macro("pair.html", "evidence", view, _ROOT, included),
            )
        )
    return made


def stored_panels(
    folders: tuple[TaskFolder, TaskFolder], model: Model, selection: Selection, facts: Row, some: slice
) -> bytes:
    """Returns `some` panels as JSON, from the index in the `folders`."""
    return json.dumps(panels(selection, facts, Samples(StoredIndex.open(*folders, model)), some)).encode()
