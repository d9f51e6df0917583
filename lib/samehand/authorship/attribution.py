"""Naming the author of each unknown text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from samehand.authorship import learners
from samehand.authorship.batch import supported_share
from samehand.authorship.open_set import fit_threshold, margins
from samehand.authorship.representations import SHORTEST_TEXT, Kernels, Spectrum, StyleProfile, local_kernels
from samehand.authorship.settings import AttributeSettings, Centre
from samehand.errors import InputError
from samehand.text.documents import spaced

MOST_KNOWN_TEXTS = 10_000
MOST_COMPARISONS = 200_000_000
_FOLDS = 5
_USUAL_CENTRES: dict[str, Centre] = {"default": "adaptive", "paper": "joint"}
_LEARNERS = {
    "default": learners.even_least_squares,
    "paper": learners.partial_least_squares,
    "svm-one-vs-all": learners.svm_one_vs_all,
    "svm-one-vs-one": learners.svm_one_vs_one,
}


@dataclass(frozen=True)
class Attribution:
    table: pd.DataFrame
    """document, author ("" for none), score, margin. A text that cannot be compared has no score."""
    scores: pd.DataFrame
    """By document, a column for each author."""
    threshold: float | None
    batch_share: float
    """How much of the unknown texts' mean score was removed."""


def is_usable(text: str) -> bool:
    return len(spaced(text)) >= SHORTEST_TEXT


def attribute(
    known: Mapping[str, Sequence[str]],
    unknown: Mapping[str, str],
    settings: AttributeSettings | None = None,
    kernels: Kernels = local_kernels,
) -> Attribution:
    """`known` holds each author's texts, `unknown` each document's text. Unusable known texts are ignored."""
    settings = settings or AttributeSettings()
    samples = sorted((author, text) for author, texts in known.items() for text in texts if is_usable(text))
    authors, texts = np.array([author for author, _ in samples]), [text for _, text in samples]
    names = np.unique(authors)
    documents = [name for name in sorted(unknown) if is_usable(unknown[name])]
    _check(names, len(texts), len(documents), settings)

    scores, share = np.full((len(documents), len(names)), np.nan), 0.0
    if documents:
        scores, share = _score(texts, authors, [unknown[name] for name in documents], settings, kernels)
    by_document = pd.DataFrame(scores, index=documents, columns=names).reindex(sorted(unknown))

    threshold = settings.threshold if settings.open else None
    if settings.open and settings.quantile is not None:
        threshold = fit_threshold(margins(held_out_scores(texts, authors, settings, kernels)[1]), settings.quantile)
    values = by_document.to_numpy()
    margin = margins(values)
    runner_up, top = np.sort(values, axis=1)[:, -2:].T
    answered = (top - runner_up > 1e-9) & (margin > (threshold or 0))  # A dead heat names nobody.
    table = pd.DataFrame(
        {
            "document": by_document.index,
            "author": np.where(answered, names[values.argmax(axis=1)], ""),
            "score": values.max(axis=1),
            "margin": margin,
        }
    )
    return Attribution(table, by_document, threshold, share)


def held_out_scores(
    texts: Sequence[str], authors: np.ndarray, settings: AttributeSettings, kernels: Kernels = local_kernels
) -> tuple[np.ndarray, np.ndarray]:
    """(numbers of texts, their scores), each from a model that never saw it. An author's only text stays in."""
    groups = pd.Series(authors).groupby(authors)
    fold = np.where(groups.transform("size") > 1, groups.cumcount() % _FOLDS, -1)
    if fold.max() < 0:
        raise InputError("Fitting the threshold needs an author with two texts. Add one, or unset attribute.quantile.")
    numbers, scores = [], []
    for held in range(fold.max() + 1):
        train, test = np.flatnonzero(fold != held).tolist(), np.flatnonzero(fold == held).tolist()
        numbers.append(test)
        scores.append(_score([texts[i] for i in train], authors[train], [texts[i] for i in test], settings, kernels)[0])
    stacked = np.vstack(scores)
    compared = ~np.isnan(stacked[:, 0])
    if not compared.any():
        raise InputError("The known texts have nothing in common, so no threshold can be fitted. Give longer ones.")
    return np.concatenate(numbers)[compared], stacked[compared]


def _score(
    known: Sequence[str], authors: np.ndarray, unknown: Sequence[str], settings: AttributeSettings, kernels: Kernels
) -> tuple[np.ndarray, float]:
    """(unknown, authors), NaN for a text that shares no gram with the known; and the share of their mean removed."""
    representation = StyleProfile(known) if settings.method == "default" else Spectrum()
    count, centre = len(known), _centre(settings)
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


def _centre(settings: AttributeSettings) -> Centre:
    return settings.centre or _USUAL_CENTRES.get(settings.method, "known")


def _check(authors: np.ndarray, known: int, unknown: int, settings: AttributeSettings) -> None:
    if len(authors) < 2:
        found = f"only one author, {str(authors[0])!r}, has any" if len(authors) else "there are none"
        raise InputError(
            f"Attribution needs known texts by two authors or more, and {found} that are not empty. "
            "To test a single candidate, add a few other writers of the same genre and use --open."
        )
    if not settings.open and (settings.quantile is not None or settings.threshold != AttributeSettings().threshold):
        raise InputError('attribute.threshold and attribute.quantile decide when to answer "none of them". Add --open.')
    if known > MOST_KNOWN_TEXTS:
        raise InputError(f"There are {known:,} known texts, and the limit is {MOST_KNOWN_TEXTS:,}. Join short ones.")
    if known * unknown > MOST_COMPARISONS:
        raise InputError(
            f"Against {known:,} known texts one run takes up to {MOST_COMPARISONS // known:,} unknown ones, "
            f"not {unknown:,}. Split the unknown folder."
        )
    if _centre(settings) == "joint" and settings.method != "paper":
        raise InputError("attribute.centre=joint belongs to --method paper. With other methods, use batch.")
    if _centre(settings) == "joint" and unknown > 1 and known + unknown > MOST_KNOWN_TEXTS:
        raise InputError(
            f"Joint centring compares all {known + unknown:,} texts, and its limit is {MOST_KNOWN_TEXTS:,}. "
            "Use --set attribute.centre=batch."
        )
    if settings.open and settings.method == "svm-one-vs-one":
        raise InputError("svm-one-vs-one counts votes, which give no margin for --open. Choose another --method.")
