"""Keeps the corpus's own second accounts from teaching the model that likeness means nothing.

Their parts meet in the training copies as if they were strangers. Where such accounts are common, a model that
believes this is too shy of exactly the pairs that are sought.
"""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from samehand.linkage.tables import ENDS
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import trained

_ROUNDS = 3
_ODDS = 1
"""From these odds, were each account to have one second, two real accounts are no example of strangers."""


def without_suspects(examples: Examples, accounts: int) -> Examples:
    """Marks as `doubtful` the examples whose owners may be one person. They are then neither true nor false.

    `accounts` is how many the corpus has.
    """
    pairs, real = examples.pairs, examples.real
    owners = pd.MultiIndex.from_arrays(np.sort(pairs[["owner_a", "owner_b"]].to_numpy(), axis=1).T)
    rows, unlabelled = pd.MultiIndex.from_frame(real[ENDS]).get_indexer(owners), ~pairs["same"] & ~pairs["settled"]
    for _ in range(_ROUNDS):
        ratios = trained(examples).evidence(real, accounts).sum(axis=1)
        doubtful = np.append(ratios >= math.log10(_ODDS * accounts), False)[rows] & unlabelled
        if doubtful.equals(examples.pairs["doubtful"]):
            break
        examples = replace(examples, pairs=pairs.assign(doubtful=doubtful))
    return examples
