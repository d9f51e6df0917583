"""Naming the author of each unknown text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from samehand.authorship import learners
from samehand.authorship.batch import supported_share
from samehand.authorship.open_set import fit_threshold, margins
from samehand.authorship.representations import SHORTEST_TEXT, Kernels, Spectrum, StyleProfile, local_kernels
from samehand.authorship.settings import AttributeMethod, AttributeSettings
from samehand.errors import InputError

MOST_KNOWN_TEXTS = 10_000
MOST_COMPARISONS = 200_000_000
_FOLDS = 5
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
    return len(" ".join(text.split())) >= SHORTEST_TEXT


def attribute(
    known: Mapping[str, Sequence[str]],
    unknown: Mapping[str, str],
    settings: AttributeSettings | None = None,
    kernels: Kernels = local_kernels,
) -> Attribution:
    """`known` holds each author's texts, `unknown` each document's text. Known texts that are not usable are ignored."""
    settings = settings or AttributeSettings()
    samples = sorted((author, text) for author, texts in known.items() for text in texts if is_usable(text))
    authors, texts = np.array([author for author, _ in samples]), [text for _, text in samples]
    names = np.unique(authors)
    documents = [name for name in sorted(unknown) if is_usable(unknown[name])]
    _check(names, len(texts), len(documents), settings)

    scores, share = np.full((len(documents), len(names)), np.nan), 0.0
    if documents:
        scores, of_mean = _score(texts, authors, [unknown[name] for name in documents], settings.method, kernels)
        scores, share = _centred(scores, of_mean, settings)
    by_document = pd.DataFrame(scores, index=documents, columns=names).reindex(sorted(unknown))

    threshold = settings.threshold if settings.open else None
    if settings.open and settings.quantile is not None:
        threshold = fit_threshold(
            margins(held_out_scores(texts, authors, settings.method, kernels)[1]), settings.quantile
        )
    values = by_document.to_numpy()
    margin = margins(values)
    answered = margin > (1e-9 if threshold is None else threshold)  # A dead heat names nobody.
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
    texts: Sequence[str], authors: np.ndarray, method: AttributeMethod, kernels: Kernels = local_kernels
) -> tuple[np.ndarray, np.ndarray]:
    """(numbers of texts, their scores), each from a model that never saw it. An author's only text stays in."""
    groups = pd.Series(authors).groupby(authors)
    fold = np.where(groups.transform("size") > 1, groups.cumcount() % _FOLDS, -1)
    if fold.max() < 0:
        raise InputError("Fitting the threshold needs an author with two texts. Add one, or set attribute.threshold.")
    numbers, scores = [], []
    for held in range(fold.max() + 1):
        train, test = np.flatnonzero(fold != held), np.flatnonzero(fold == held)
        numbers.append(test)
        scores.append(_score([texts[i] for i in train], authors[train], [texts[i] for i in test], method, kernels)[0])
    stacked = np.vstack(scores)
    compared = ~np.isnan(stacked[:, 0])
    if not compared.any():
        raise InputError("The known texts have nothing in common, so no threshold can be fitted. Give longer ones.")
    return np.concatenate(numbers)[compared], stacked[compared]


def _score(
    known: Sequence[str], authors: np.ndarray, unknown: Sequence[str], method: AttributeMethod, kernels: Kernels
) -> learners.Scores:
    kernel = kernels(StyleProfile(known) if method == "default" else Spectrum(), known, unknown)
    among_known, of_unknown = kernel[: len(known)], kernel[len(known) :]
    scores = _LEARNERS[method](among_known, authors, of_unknown)
    scores.values[~of_unknown.any(axis=1)] = np.nan
    return scores


def _centred(scores: np.ndarray, of_mean: np.ndarray, settings: AttributeSettings) -> tuple[np.ndarray, float]:
    centre = settings.centre or ("adaptive" if settings.method == "default" else "known")
    batch = scores[~np.isnan(scores[:, 0])]
    if centre == "known" or len(batch) < 2:
        return scores, 0.0
    shift = batch.mean(axis=0) - of_mean
    share = 1.0 if centre == "batch" else supported_share(batch, shift)
    return scores - share * shift, share


def _check(authors: np.ndarray, known: int, unknown: int, settings: AttributeSettings) -> None:
    if len(authors) < 2:
        found = f"only one author, {str(authors[0])!r}, has any" if len(authors) else "there are none"
        raise InputError(
            f"Attribution needs known texts by two authors or more, and {found} that are not empty. "
            "To test a single candidate, add a few other writers of the same genre and use --open."
        )
    if known > MOST_KNOWN_TEXTS:
        raise InputError(f"There are {known:,} known texts, and the limit is {MOST_KNOWN_TEXTS:,}. Join short ones.")
    if known * unknown > MOST_COMPARISONS:
        raise InputError(
            f"Against {known:,} known texts one run takes up to {MOST_COMPARISONS // known:,} unknown ones, "
            f"not {unknown:,}. Split the unknown folder."
        )
    if settings.open and settings.method == "svm-one-vs-one":
        raise InputError("svm-one-vs-one counts votes, which give no margin for --open. Choose another --method.")
