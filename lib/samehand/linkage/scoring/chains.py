"""People, not only pairs: where A is likely B and B is likely C, that speaks for A being C."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from samehand.linkage.scoring.prior import USUAL_SHARE
from samehand.linkage.scoring.probability import chance, pair_prior
from samehand.linkage.tables import ENDS, LEAD

_LIKELY, _MOST_PARTNERS = 0.3, 6
_AGREEMENT = 1.0
"""The pair's own log10 ratio at which a chain counts half. Two people who each resemble a third need not be alike."""


def chains(judged: pd.DataFrame, accounts: int, verdicts: Sequence[tuple[str, str, bool]] = ()) -> pd.DataFrame:
    """Returns (account_a, account_b, chained): the chance that the likeliest chain through a third account holds.

    It is taken under the usual prior, so that no likelihood ratio depends on the run's own. A pair with one of the
    `verdicts` holds for certain, or not at all.
    """
    leads = judged[judged["status"] == LEAD]
    likely = leads[ENDS].assign(
        chance=chance(leads["log10_likelihood_ratio"].to_numpy(), pair_prior(USUAL_SHARE, accounts))
    )
    if verdicts:
        settled = pd.DataFrame(verdicts, columns=[*ENDS, "chance"]).astype({"chance": float})
        measured = settled[ENDS].isin({*leads["account_a"], *leads["account_b"]}).all(axis=1)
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
