"""What became of the likely links since the last run."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from samehand.linkage.scoring.links import LIKELY
from samehand.linkage.tables import DECIDED, ENDS

_NOTICEABLE = 0.1


def changes(links: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """Returns (account_a, account_b, change, probability, status, earlier_probability, earlier_status).

    A link is `new` or `gone` when it crosses LIKELY, and `changed` when it stays and its status or probability moves.
    """
    now, then = (table[[*ENDS, "probability", "status"]].set_index(ENDS) for table in (links, earlier))
    likely = now.index[now["probability"] >= LIKELY].union(then.index[then["probability"] >= LIKELY])
    both = pd.concat([now.reindex(likely), then.reindex(likely).add_prefix("earlier_")], axis=1)
    is_likely, was_likely = (both[name] >= LIKELY for name in ("probability", "earlier_probability"))
    moved = (both["probability"] - both["earlier_probability"]).abs() >= _NOTICEABLE
    moved |= both["status"] != both["earlier_status"]
    both.insert(0, "change", np.select([~was_likely, ~is_likely, moved], ["new", "gone", "changed"], "same"))
    return both.reset_index()


def with_reasons(
    moved: pd.DataFrame, compared: Collection[str], active: Collection[str], general: Sequence[str]
) -> pd.DataFrame:
    """Adds the `reason` for which each of these changes came about.

    The `active` accounts have new posts, and the `general` reasons hold for every pair.
    """

    def reason(row: Any) -> str:
        if row.status != row.earlier_status and (row.status in DECIDED or row.earlier_status in DECIDED):
            return "a verdict"
        pair = row.account_a, row.account_b
        if row.change == "gone" and (gone := [name for name in pair if name not in compared]):
            return f"no longer compared: {' and '.join(gone)}"
        posted = [name for name in pair if name in active and name in compared]
        causes = [*([f"new posts by {' and '.join(posted)}"] if posted else []), *general]
        return "; ".join(causes) or "other accounts to compare"

    return moved.assign(reason=pd.Series(map(reason, moved.itertuples()), moved.index, object))
