"""Judges pairs that were no candidates, from the index and with a run's model and prior."""

from collections.abc import Collection

import pandas as pd

from samehand.linkage.index import pairs as index_pairs
from samehand.linkage.index.stored import StoredIndex
from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.scoring.probability import judge, pair_prior
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import ENDS, EVIDENCE_COLUMNS, TOO_LITTLE

_NOT_COMPARED = "`link` did not compare one of them, and its model has not learnt from such accounts"


def judged_from_index(
    index: StoredIndex, wanted: Collection[index_pairs.Pair], model: LinkModel, accounts: int, settings: LinkSettings
) -> pd.DataFrame:
    """Returns ENDS and what `judge` gives, for one or more pairs of the index's accounts."""
    cohorts = index_pairs.candidates_of(index, {name for pair in wanted for name in pair}, settings.candidates)
    table = index_pairs.normalised(index_pairs.measured(index, cohorts.union(wanted)))
    table = table[[pair in wanted for pair in zip(*(table[end] for end in ENDS), strict=True)]]
    # The paper's features are not in the index, and a measure that is missing weighs nothing.
    table = table.reindex(columns=[*table, *(model.curves.keys() - set(table))])
    links = table[ENDS].join(judge(table, model, accounts, settings))
    compared = {name for pair in wanted for name in pair if index.compared[index.numbers[name]]}
    cautions = [
        "; ".join(filter(None, [caution, _NOT_COMPARED * (not compared.issuperset(pair))]))
        for *pair, caution in links[[*ENDS, "caution"]].fillna("").itertuples(index=False, name=None)
    ]
    return links.assign(caution=pd.Series([caution or None for caution in cautions], links.index, object))


def unread(pairs: Collection[index_pairs.Pair], accounts: int, settings: LinkSettings) -> pd.DataFrame:
    """Returns the same columns for pairs with too little text to measure. Their writing says nothing."""
    nothing = dict.fromkeys(["log10_likelihood_ratio", *EVIDENCE_COLUMNS], 0.0)
    prior = pair_prior(settings.prior, accounts)
    return pd.DataFrame(sorted(pairs), columns=ENDS).assign(
        probability=prior, status=TOO_LITTLE, caution=None, **nothing
    )
