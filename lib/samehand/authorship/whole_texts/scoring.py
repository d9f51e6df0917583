"""The methods that compare whole texts under one kernel: the paper's, its SVMs, and the style profile."""

from collections.abc import Sequence

import numpy as np

from samehand.authorship.kernels.representations import Kernels, Spectrum, StyleProfile
from samehand.authorship.settings import AttributeSettings
from samehand.authorship.whole_texts import learners
from samehand.authorship.whole_texts.batch import supported_share

_LEARNERS = {
    "profile": learners.even_least_squares,
    "paper": learners.partial_least_squares,
    "svm-one-vs-all": learners.svm_one_vs_all,
    "svm-one-vs-one": learners.svm_one_vs_one,
}


def score_whole_texts(
    known: Sequence[str], authors: np.ndarray, unknown: Sequence[str], settings: AttributeSettings, kernels: Kernels
) -> tuple[np.ndarray, float]:
    """Returns (unknown, authors) scores, NaN for a text without a known gram, and the share of the mean removed."""
    representation = StyleProfile(known) if settings.method == "profile" else Spectrum()
    count, centre = len(known), settings.centring
    is_joint = centre == "joint" and len(unknown) > 1
    kernel = kernels(representation, [*known, *unknown], []) if is_joint else kernels(representation, known, unknown)
    compared = count + np.flatnonzero(kernel[count:, :count].any(axis=1))
    scores, share = np.full((len(kernel), len(np.unique(authors))), np.nan), 0.0
    if is_joint and len(compared) > 1:
        kept = np.r_[:count, compared]
        scores[compared], share = learners.jointly_centred_pls(kernel[np.ix_(kept, kept)], authors), 1.0
    elif len(compared):
        values, of_mean = _LEARNERS[settings.method](kernel[:count, :count], authors, kernel[compared, :count])
        shift = values.mean(axis=0) - of_mean
        if centre != "known" and len(compared) > 1:
            share = 1.0 if centre == "batch" else supported_share(values, shift)
        scores[compared] = values - share * shift
    return scores[count:], share
