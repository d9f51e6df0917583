"""How much of the `profile` method's kernel joins the default's, by cross-validation on the known passages."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from samehand.authorship.kernels.representations import Kernels, Representation, StyleProfile
from samehand.authorship.passages.calibration import held_out_by_fold
from samehand.authorship.passages.cutting import KnownPassages
from samehand.authorship.passages.ridge import Ridge

_SHARES = (0.5, 1.0)
# The standard errors by which a share must beat the default. Known texts have more subjects in common than unknown
# ones have with them, which flatters the profile: where it led by less than this, it lost on the unknown texts.
_LEAST_ADVANTAGE = 3


class Blend(NamedTuple):
    """A kernel that has a `share` of the second kernel, and the rest of the first."""

    first: Representation
    second: Representation
    share: float

    def embed(self, texts: Sequence[str]) -> tuple[Any, Any]:
        return self.first.embed(texts), self.second.embed(texts)

    def compare(self, rows: tuple[Any, Any], columns: tuple[Any, Any]) -> np.ndarray:
        first, second = self.first.compare(rows[0], columns[0]), self.second.compare(rows[1], columns[1])
        return (1 - self.share) * first + self.share * second


def profile_share(known: KnownPassages, kernel: np.ndarray, ridge: Ridge, kernels: Kernels) -> float:
    """Returns the share of the profile that mends most held-out errors, or 0 if none is clearly better.

    `kernel` is the default's, of the parts and then the joined passages against the parts, and `ridge` its fit.
    """
    errors = _errors(ridge, known)
    # A sign test on n folds reaches the root of n at most, so few errors or few texts leave the default as it is.
    if np.count_nonzero(errors) <= _LEAST_ADVANTAGE**2:
        return 0.0
    profile = kernels(StyleProfile(known.texts), known.all_parts, known.joined)
    blends = ((1 - share) * kernel[: len(profile)] + share * profile for share in _SHARES)
    mended = np.array([errors - _errors(Ridge.of(blend, known), known) for blend in blends])
    is_clear = mended.sum(axis=1) > _LEAST_ADVANTAGE * np.linalg.norm(mended, axis=1)
    return _SHARES[np.argmax(mended.sum(axis=1) * is_clear)] if is_clear.any() else 0.0


def _errors(ridge: Ridge, known: KnownPassages) -> np.ndarray:
    """Returns for each fold of each candidate the share of its passages for which another candidate ranks first.

    A candidate with one work is passed over, since its subject gives its stretches away.
    """
    is_wrong = pd.Series(held_out_by_fold(ridge, known)[:, : known.candidates].argmax(axis=1) != known.authors)
    works = pd.Series(known.works).groupby(known.authors).transform("nunique")
    tried = (known.authors < known.candidates) & (works > 1)
    return is_wrong[tried].groupby([known.authors[tried], known.folds[tried]]).mean().to_numpy()
