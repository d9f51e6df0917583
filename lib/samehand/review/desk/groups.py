"""The groups as the run's leads and the present verdicts make them."""

from operator import itemgetter
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from samehand.linkage.scoring.groups import groups_among
from samehand.linkage.tables import CONFIRMED, ENDS, LEAD, RULED_OUT
from samehand.report.pictures import group_pictures
from samehand.report.selection import GROUPS_SHOWN, MEMBERS_SHOWN
from samehand.review.desk.open_run import OpenRun


def groups_now(desk: OpenRun) -> dict[str, Any]:
    """Returns the pictures of the largest groups, and the number of all."""
    queue, standing, threshold = desk.queue, desk.pairs.standing(), desk.run.facts["threshold"]
    strong = queue.links.filter(pc.field("probability") >= threshold).to_pylist()
    links = {itemgetter(*ENDS)(link): standing.now(link) for link in (*strong, *queue.links_of(standing.histories))}
    ties = [
        link
        for pair, link in links.items()
        if desk.shows(standing, *pair)
        if link["status"] in (CONFIRMED, RULED_OUT) or (link["status"] == LEAD and link["probability"] >= threshold)
    ]
    groups = groups_among(pd.DataFrame(ties, columns=[*ENDS, "probability", "status"]))
    members = [
        {"group": number, "account": name, "size": len(group)}
        for number, group in enumerate(sorted(groups, key=len, reverse=True)[:GROUPS_SHOWN], 1)
        for name in group[:MEMBERS_SHOWN]
    ]
    names = [member["account"] for member in members]
    among = queue.links.filter(pc.field("account_a").isin(names) & pc.field("account_b").isin(names)) if names else None
    drawn = [*map(standing.now, among.to_pylist() if among else ()), *links.values()]
    return {"groups": group_pictures(members, drawn, threshold), "group_count": len(groups)}
