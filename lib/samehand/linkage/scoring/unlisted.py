"""Judges pairs that were no candidates, from the index and with a run's model."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from samehand.linkage.comparing.cohorts import margins
from samehand.linkage.comparing.pairs import both_ways
from samehand.linkage.index import StoredIndex
from samehand.linkage.scoring.probability import cautioned, judge
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import DISGUISE_COLUMNS, ENDS, EVIDENCE_COLUMNS, TOO_LITTLE, Pair

_NOT_COMPARED = "`link` did not compare one of them, and its model has not learnt from such accounts"
_PAIRS_AT_ONCE = 1000


def judged_from_index(
    index: StoredIndex, wanted: Collection[Pair], accounts: int, settings: LinkSettings
) -> pd.DataFrame:
    """Returns what `judge` gives for one or more pairs of the index's accounts, as `link` would have judged them."""
    ends, tables = np.array(sorted(wanted), object), []
    for some in np.split(ends, range(_PAIRS_AT_ONCE, len(ends), _PAIRS_AT_ONCE)):
        writers = index.writers(some.ravel())
        rows = [*map(pd.Index(writers.accounts).get_indexer, some.T)]
        pairs = both_ways(writers, writers, *rows)
        a, b = (np.array([index.numbers[name] for name in pairs[end]]) for end in ENDS)
        links = judge(pd.DataFrame(pairs | margins(index.rivals, pairs, a, b)), index.model, accounts, settings)
        tables.append(cautioned(links, ~writers["compared"][rows].all(0), _NOT_COMPARED))
    return pd.concat(tables, ignore_index=True)


def unread(pairs: Collection[Pair]) -> pd.DataFrame:
    """Returns the same columns for pairs with too little text to measure. Their writing says nothing."""
    nothing = dict.fromkeys(["log10_likelihood_ratio", *EVIDENCE_COLUMNS], 0.0)
    untold = dict(zip(DISGUISE_COLUMNS, (np.nan, None, None), strict=True))
    table = pd.DataFrame(sorted(pairs), columns=ENDS)
    return table.assign(status=TOO_LITTLE, caution=None, fewer_words=0, **nothing, **untold)
