"""People, not only pairs: where A is likely B and B is likely C, that speaks for A being C."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np
import pandas as pd

from samehand.linkage.scoring.prior import USUAL_SHARE
from samehand.linkage.scoring.probability import chance, pair_prior
from samehand.linkage.tables import ENDS, LEAD, Verdict
from samehand.runtime.spark.table_parts import TableParts

_LIKELY, _MOST_PARTNERS = 0.3, 6
_AGREEMENT = 1.0
"""The pair's own log10 ratio at which a chain counts half. Two people who each resemble a third need not be alike."""


def chains(judged: TableParts, accounts: int, verdicts: Sequence[Verdict] = ()) -> pd.DataFrame:
    """Returns (account_a, account_b, chained): the chance that the likeliest chain through a third account holds.

    It is taken under the usual prior, so that no likelihood ratio depends on the run's own. A pair with one of the
    `verdicts` holds for certain, or not at all.
    """
    settled = pd.DataFrame(verdicts, columns=[*ENDS, "chance"]).astype({"chance": float})
    likely = pd.concat(judged.map(partial(_leads, pair_prior(USUAL_SHARE, accounts), {*settled[ENDS].values.flat})))
    if verdicts:
        measured = settled[ENDS].isin({*likely[ENDS].values.flat}).all(axis=1)
        likely = pd.concat([settled[measured], likely]).drop_duplicates(ENDS)
    likely = likely[likely["chance"] >= _LIKELY]
    seen = pd.concat(likely.set_axis([*ends, "chance"], axis=1) for ends in (("via", "account"), ("account", "via")))
    seen = seen.sort_values(["chance", "account"], ascending=False).groupby("via").head(_MOST_PARTNERS)
    both = seen.merge(seen, on="via", suffixes=("_a", "_b")).query("account_a < account_b")
    return both.assign(chained=both["chance_a"] * both["chance_b"]).groupby(ENDS, as_index=False)["chained"].max()


def with_chains(judged: pd.DataFrame, found: pd.DataFrame, accounts: int) -> pd.DataFrame:
    """Adds what the chains `found` say to the ratio of `judged` pairs, as `evidence_chain`."""
    chained = judged[ENDS].merge(found, how="left")["chained"].fillna(0).to_numpy() * (judged["status"] == LEAD)
    ratio, prior = judged["log10_likelihood_ratio"], pair_prior(USUAL_SHARE, accounts)
    # A chain is never surer than its own links, however sure the pair is besides.
    held = chained * chance(ratio.to_numpy() - _AGREEMENT, 0.5)
    added = np.log10(np.maximum(held / (1 - held + 1e-12) * (1 - prior) / prior / 10**ratio, 1))
    return judged.assign(log10_likelihood_ratio=ratio + added, evidence_chain=added)


def _leads(prior: float, named: Collection[str], judged: pd.DataFrame) -> pd.DataFrame:
    """Returns with its `chance` each lead that is likely, or is of a `named` account."""
    pairs = judged[ENDS].assign(chance=chance(judged["log10_likelihood_ratio"].to_numpy(), prior))
    return pairs[(judged["status"] == LEAD) & ((pairs["chance"] >= _LIKELY) | pairs[ENDS].isin(named).any(axis=1))]
