"""The paper's ways to describe a pair of accounts by their two feature vectors.

A pair feature is named `kind:name`. The kinds are each group (absolute differences), `<group>_similarity`, `text`
(edit distance and meaning), `word` (read only by the neural network), and the measures that `link` uses:
`samehand_writing` of what the accounts wrote, `samehand_context` of when, where and with whom.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

GROUPS = ("activity", "linguistic", "network")
WRITING, CONTEXT = "samehand_writing", "samehand_context"
PROFILE = "profile"
_FEWEST_UNUSUAL = 5


def of_kinds(columns: Iterable[str], *kinds: str) -> list[str]:
    return [column for column in columns if ":" in column and column.partition(":")[0] in kinds]


def without_bare_groups(values: pd.DataFrame) -> pd.DataFrame:
    """Drops a group in which hardly any account stands out, as when one review in thousands has an @name."""
    unusual = (values - values.median()).abs() > 0
    bare = [group for group in GROUPS if unusual[of_kinds(values, group)].any(axis=1).sum() < _FEWEST_UNUSUAL]
    return values.drop(columns=of_kinds(values, *bare))


@dataclass(frozen=True)
class Accounts:
    """Features by account, named `group:name`, as they are and scaled to [0, 1]; `centre:n` holds Word2Vec centres."""

    values: pd.DataFrame
    scaled: pd.DataFrame

    @classmethod
    def of(cls, values: pd.DataFrame) -> Self:
        """Scales the accounts' features, and drops those on which all accounts agree or are missing."""
        features = values[of_kinds(values, *GROUPS)].astype(np.float32)
        low, span = features.min(), features.max() - features.min()
        varied = list(span.index[span > 0])
        return cls(values[varied + of_kinds(values, "centre")].astype(np.float32), ((features - low) / span)[varied])

    def describe(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """Returns the pair features of `pairs` (account_a, account_b), with those that it holds already."""
        a, b = (self.values.index.get_indexer(pairs[end]) for end in ("account_a", "account_b"))
        if (a < 0).any() or (b < 0).any():
            raise KeyError("A pair names an account that has no features.")
        parts = []
        for group in GROUPS:
            if names := of_kinds(self.values, group):
                values, scaled = self.values[names].to_numpy(), self.scaled[names].to_numpy()
                parts.append(pd.DataFrame(np.abs(values[a] - values[b]), columns=names))
                parts.append(pd.DataFrame(similarities(scaled[a], scaled[b])).add_prefix(f"{group}_similarity:"))
        if names := of_kinds(self.values, "centre"):
            centres = self.values[names].to_numpy()
            parts.append(pd.DataFrame({"text:meaning": similarities(centres[a], centres[b])["cosine"]}))
        parts.append(pairs[of_kinds(pairs, "text", WRITING, CONTEXT)].reset_index(drop=True))
        return pd.concat(parts, axis=1).astype(np.float32)


def similarities(a: np.ndarray, b: np.ndarray) -> dict[str, np.ndarray]:
    """Returns three similarities of two (pairs, features) arrays, row by row, over the features that both rows have.

    Each distance is divided by the largest that features in [0, 1] allow, and taken from 1.
    """
    shared = ~(np.isnan(a) | np.isnan(b))
    a, b, count = np.where(shared, a, 0), np.where(shared, b, 0), shared.sum(axis=1)
    gap = a - b
    with np.errstate(invalid="ignore", divide="ignore"):  # No shared feature, or no direction: missing.
        return {
            "cosine": _dot(a, b) / np.sqrt(_dot(a, a)) / np.sqrt(_dot(b, b)),
            "euclidean": 1 - np.sqrt(_dot(gap, gap) / count),
            "manhattan": 1 - np.abs(gap).sum(axis=1) / count,
        }


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", a, b, dtype=np.float64)
