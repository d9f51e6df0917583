"""Describes a pair of whole accounts by their profiles, which the halves of a split account lack."""

import numpy as np
import pandas as pd

from samehand.evaluation.pair_features import PROFILE, of_kinds
from samehand.linkage.identity.profiles import comparable, likeness
from samehand.linkage.tables import ENDS


def profile_features(pairs: pd.DataFrame, profiles: pd.DataFrame, *, names: bool) -> pd.DataFrame:
    """Returns for each of `pairs` the likeness of its profiles, and the differences of the paper's profile features.

    `profiles` has by account the fields that `comparable` takes, and the paper's features as `profile:name`.
    """
    a, b = (comparable(profiles, names=names).reindex(pairs[end]) for end in ENDS)
    one, other = (profiles[of_kinds(profiles, PROFILE)].astype(float).reindex(pairs[end]) for end in ENDS)
    differences = pd.DataFrame(np.abs(one.to_numpy() - other.to_numpy()), columns=one.columns)
    alike = likeness(a, b).add_prefix("like_").rename(columns={"like_created": "last_post_to_creation"})
    return pd.concat([differences, alike.add_prefix(f"{PROFILE}:")], axis=1).astype(np.float32)
