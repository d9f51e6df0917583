"""How much a text is like the rare class: linear SVMs on weighted grams and on words, one pair for each fold."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from samehand.screening.svm import fit_svm
from samehand.screening.terms import VIEWS, damped_counts

# Chosen by cross-validation on training labels; see docs/results.md.
_COST = 0.3
_PRIOR_DOCUMENTS = 20
_NEUTRAL_WEIGHT = 0.3


class Linear(NamedTuple):
    """Column f was fitted without fold f."""

    scales: np.ndarray  # float32 (buckets, folds)
    weights: np.ndarray  # float32 (buckets, folds)
    intercepts: np.ndarray  # (folds)


@dataclass(frozen=True)
class TextModel:
    views: dict[str, Linear]

    @classmethod
    def fit(cls, documents: Sequence[str], labels: np.ndarray, folds: np.ndarray, seed: int) -> Self:
        return cls({view: _fit_view(documents, view, labels, folds, seed) for view in VIEWS})

    def margins(self, documents: Sequence[str]) -> np.ndarray:
        """Returns (documents, folds): about 0 for ordinary text, and 2 for text that is plainly of the rare class."""
        by_view = [
            np.concatenate([_margins(linear, counts) for counts in damped_counts(documents, view)])
            for view, linear in self.views.items()
        ]
        return 1 + np.mean(by_view, axis=0)

    def to_bytes(self) -> bytes:
        arrays = {
            f"{view}_{name}": array for view, linear in self.views.items() for name, array in linear._asdict().items()
        }
        stream = io.BytesIO()
        np.savez(stream, allow_pickle=False, **arrays)
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        arrays = np.load(io.BytesIO(content), allow_pickle=False)
        return cls({view: Linear(*(arrays[f"{view}_{name}"] for name in Linear._fields)) for view in VIEWS})


def _fit_view(documents: Sequence[str], view: str, labels: np.ndarray, folds: np.ndarray, seed: int) -> Linear:
    counts = sparse.vstack(list(damped_counts(documents, view)), format="csr")
    holders = np.array(
        [[_holders(counts, (folds == fold) & (labels == label)) for label in (0, 1)] for fold in range(folds.max() + 1)]
    )
    fitted = []
    for fold, held_out in enumerate(holders):
        rows = np.flatnonzero(folds != fold)
        negatives, positives = holders.sum(axis=0) - held_out
        scales = _scales(negatives, positives, len(rows))
        fitted.append((scales, *fit_svm(counts, scales, rows, labels, cost=_COST, seed=seed)))
    return Linear(*(np.stack(arrays, axis=-1) for arrays in zip(*fitted, strict=True)))


def _holders(counts: sparse.csr_matrix, chosen: np.ndarray) -> np.ndarray:
    """Returns how many of the chosen documents hold each term."""
    columns = counts.indices[np.repeat(chosen, np.diff(counts.indptr))]
    return np.bincount(columns, minlength=counts.shape[1]).astype(np.int32)


def _scales(negatives: np.ndarray, positives: np.ndarray, documents: int) -> np.ndarray:
    """Returns each term's inverse document frequency, raised if it leans to a class (Wang and Manning, ACL 2012)."""
    holders = negatives + positives
    share = (positives.sum() + 1) / (holders.sum() + 2)
    leaning = np.log((positives / share + _PRIOR_DOCUMENTS) / (negatives / (1 - share) + _PRIOR_DOCUMENTS))
    rarity = 1 + np.log((1 + documents) / (1 + holders))
    # A term of one document would let the model learn that document by heart.
    return np.where(holders > 1, rarity * np.sqrt(np.abs(leaning) + _NEUTRAL_WEIGHT), 0).astype(np.float32)


def _margins(linear: Linear, counts: sparse.csr_matrix) -> np.ndarray:
    lengths = np.sqrt(counts.power(2) @ linear.scales**2)
    return counts @ (linear.scales * linear.weights) / np.where(lengths > 0, lengths, 1) + linear.intercepts
