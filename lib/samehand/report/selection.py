"""The part of a scored run that the pages show. Its size depends on the settings, not on the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from samehand.linkage.tables import BOT, DECIDED, ENDS, EXCLUDED, LEAD, TOO_LITTLE
from samehand.report.pair_view import PARTNERS_SHOWN, in_reading_order
from samehand.report.samples import Samples
from samehand.report.wording import Row

GROUPS_SHOWN = 60
MEMBERS_SHOWN = 24
ACCOUNTS_LISTED = 200
SET_APART = (BOT, EXCLUDED)
ACCOUNTS_NAMED = 20_000
"""So many of the busiest accounts can be searched for."""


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
    links: Sequence[Row]  # in the order of reading
    partners: Sequence[Row]  # account, partner, rank, probability, status
    known: Sequence[Row]  # every confirmed, ruled-out or disputed pair
    busiest: Sequence[Row]  # account, posts, status, reason
    typing: Sequence[float | None]  # of the average account


def select(
    links: pd.DataFrame, groups: pd.DataFrame, accounts: pd.DataFrame, samples: Samples, pairs: int
) -> Selection:
    """Returns the `pairs` likeliest leads, a fifth as many of each other status, and what it takes to explain them."""
    counts = {LEAD: pairs} | dict.fromkeys((*DECIDED, TOO_LITTLE), max(pairs // 5, 1))
    shown = pd.concat(links.iloc[np.flatnonzero(links["status"] == status)[:count]] for status, count in counts.items())
    members, told = (
        groups[groups["group"] <= GROUPS_SHOWN].groupby("group").head(MEMBERS_SHOWN),
        ["probability", "status"],
    )
    names, among = set(shown[ENDS].to_numpy().ravel()), links[ENDS].isin(set(members["account"])).all(axis=1)
    partners = pd.concat(
        links.loc[
            (links[f"rank_{own}"] <= PARTNERS_SHOWN) & links[f"account_{own}"].isin(names),
            [f"account_{own}", f"account_{other}", f"rank_{own}", *told],
        ].set_axis(["account", "partner", "rank", *told], axis=1)
        for own, other in ("ab", "ba")
    )
    in_groups = {
        "members": _rows(members),
        "member_links": _rows(links.loc[among, [*ENDS, *told]]),
        "groups": groups["group"].nunique(),
    }
    return Selection(
        **vars(overview(links, accounts)) | in_groups,
        links=sorted(_rows(shown), key=in_reading_order),
        partners=_rows(partners),
        known=_rows(links.loc[links["status"].isin(DECIDED), [*ENDS, *told]]),
        busiest=_busiest(accounts, ACCOUNTS_NAMED),
        typing=samples.usual_typing,
    )


def overview(links: pd.DataFrame, accounts: pd.DataFrame) -> Overview:
    """Returns all that the pages say of a run as a whole but its groups, which change with each verdict."""
    level = np.floor(links["probability"] * 100).clip(upper=99).fillna(0)
    tallied = links[["status"]].assign(level=level, false=1 - links["probability"])
    by_level = tallied.groupby(["status", "level"], as_index=False)
    return Overview(
        tallies=_rows(by_level.agg(links=("false", "size"), false=("false", "sum"))),
        members=[],
        member_links=[],
        groups=0,
        accounts=_rows(
            accounts.groupby("status", as_index=False).agg(accounts=("posts", "size"), posts=("posts", "sum"))
        ),
        set_apart=_busiest(accounts[accounts["status"].isin(SET_APART)], ACCOUNTS_LISTED),
    )


def _rows(table: pd.DataFrame) -> Sequence[Row]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _busiest(accounts: pd.DataFrame, count: int) -> Sequence[Row]:
    ordered = accounts.sort_values(["posts", "account"], ascending=[False, True])
    return _rows(ordered[["account", "posts", "status", "reason"]].head(count))
