"""Adds the evidence of signals, profiles and names to pairs that were judged by their writing."""

import math

import numpy as np
import pandas as pd
from scipy.special import expit

from samehand.linkage.identity.evidence import Identity
from samehand.linkage.tables import ENDS, IDENTITY_EVIDENCE, LEAD, LITTLE_TEXT, TELLING, TOO_LITTLE

_ADDED = [f"evidence_{kind}" for kind in IDENTITY_EVIDENCE]


def with_identity(judged: pd.DataFrame, identity: Identity, prior: float) -> pd.DataFrame:
    """Returns `judged` pairs with IDENTITY_COLUMNS, and with the total as their ratio and probability."""
    before, ratio = math.log10(prior / (1 - prior)), judged["log10_likelihood_ratio"].to_numpy()
    a, b = (judged[end].to_numpy() for end in ENDS)
    weighed = identity.weigh(a, b, ratio + before).set_axis(judged.index)
    added = weighed[_ADDED].sum(axis=1).to_numpy()
    carried = (judged["status"] == TOO_LITTLE).to_numpy() & (added >= TELLING)
    total = {
        "probability_writing": judged["probability"],
        "probability": np.where(added == 0, judged["probability"], expit((ratio + added + before) * math.log(10))),
        "log10_likelihood_ratio": ratio + added,
        "status": np.where(carried, LEAD, judged["status"]),
        "caution": [
            "; ".join(filter(None, [LITTLE_TEXT * bool(little), caution if isinstance(caution, str) else ""])) or None
            for little, caution in zip(carried, judged["caution"], strict=True)
        ],
    }
    return judged.assign(**total).join(weighed)
