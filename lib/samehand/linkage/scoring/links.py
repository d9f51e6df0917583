"""The links table: judged pairs, with the reviewers' verdicts and each account's ranking."""

import math
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from samehand.linkage.tables import (
    CONFIRMED,
    DISGUISE_COLUMNS,
    DISPUTED,
    ENDS,
    EVIDENCE_COLUMNS,
    IDENTITY_COLUMNS,
    LEAD,
    RULED_OUT,
    TELLING,
)

LIKELY = 0.5
"""A link of this probability is always listed, and is followed from run to run."""
_THRESHOLDS = (0.5, 0.7, 0.9, 0.99)


def settled(known: Sequence[tuple[str, str, bool | None]], accounts: Collection[str]) -> pd.DataFrame:
    """Returns (account_a, account_b, decided) for the verdicts on two of `accounts`. One of None is a dispute."""
    statuses, names = {True: CONFIRMED, False: RULED_OUT, None: DISPUTED}, set(accounts)
    rows = [(a, b, statuses[same]) for a, b, same in known if a in names and b in names]
    return pd.DataFrame(rows, columns=[*ENDS, "decided"], dtype=object)


def links(pairs: pd.DataFrame, verdicts: pd.DataFrame, partners: int) -> pd.DataFrame:
    """Returns, ranked and likeliest first, each account's best `partners` and all pairs that are likely or settled."""
    if len(verdicts):
        pairs = pairs.merge(verdicts, "outer", ENDS)
        pairs["status"] = pairs["decided"].combine_first(pairs["status"])
        pairs["probability"] = pairs["decided"].map({CONFIRMED: 1.0, RULED_OUT: 0.0}).fillna(pairs["probability"])
    further = IDENTITY_COLUMNS if "shared" in pairs else []
    # Only the columns that decide are sorted, since most pairs are not listed.
    order = ["probability", "log10_likelihood_ratio", *ENDS]
    ranked = pairs[order].reset_index(drop=True).sort_values(order, ascending=[False, False, True, True])
    ends = pd.Series(ranked[ENDS].to_numpy().ravel())
    ranks = (ends.groupby(ends).cumcount() + 1).to_numpy(np.int32).reshape(-1, 2)
    wanted = (pairs["probability"] >= LIKELY) | pairs["status"].isin([RULED_OUT, DISPUTED])
    wanted |= pairs["evidence_signals"] >= TELLING if further else False
    listed = (ranks.min(1) <= partners) | wanted.to_numpy()[ranked.index]
    table = pairs.iloc[ranked.index[listed]].assign(rank_a=ranks[listed, 0], rank_b=ranks[listed, 1])
    told = ["probability", "log10_likelihood_ratio", "status", "caution", "rank_a", "rank_b"]
    return table[[*ENDS, *told, *EVIDENCE_COLUMNS, *DISGUISE_COLUMNS, *further]].reset_index(drop=True)


def expected_false(table: pd.DataFrame) -> list[dict[str, float]]:
    """Returns at some thresholds how many leads there are, and how many are false if their probabilities are right."""
    leads = table.loc[table["status"] == LEAD, "probability"]
    return [
        {"threshold": least, "links": len(own := leads[leads >= least]), "expected_false": round(math.fsum(1 - own), 2)}
        for least in _THRESHOLDS
    ]
