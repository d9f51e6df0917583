"""What the desk says of a run as a whole. `report.selection` finds the same on Spark."""

import numpy as np
import pandas as pd

from samehand.report.links_page import ACCOUNTS_LISTED, SET_APART, Overview
from samehand.review.finished_run import FinishedRun


def overview(run: FinishedRun) -> Overview:
    """Returns all but the groups, which change with each verdict."""
    links = run.tables["links"].read("probability", "status").to_pandas()
    accounts = run.tables["accounts"].read("account", "posts", "status", "reason").to_pandas()
    set_apart = accounts[accounts["status"].isin(SET_APART)].sort_values(["posts", "account"], ascending=[False, True])
    by_status = accounts.groupby("status", as_index=False).agg(accounts=("posts", "size"), posts=("posts", "sum"))
    return Overview(
        tallies=_tallies(links).to_dict("records"),
        members=[],
        member_links=[],
        groups=0,
        accounts=by_status.to_dict("records"),
        set_apart=set_apart.head(ACCOUNTS_LISTED).to_dict("records"),
    )


def _tallies(links: pd.DataFrame) -> pd.DataFrame:
    level = np.floor(links["probability"] * 100).clip(upper=99).fillna(0)
    by_level = links.assign(level=level, false=1 - links["probability"]).groupby(["status", "level"], as_index=False)
    return by_level.agg(links=("false", "size"), false=("false", "sum"))
