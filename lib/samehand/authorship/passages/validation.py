"""How well the default method does on the known texts themselves, and when they are too few to tell."""

from collections.abc import Callable
from typing import TypedDict

import numpy as np

from samehand.authorship.passages.calibration import probabilities
from samehand.authorship.passages.comparison import PassageComparison
from samehand.authorship.passages.cutting import FOLDS

_FEWEST_PEOPLE, _FEWEST_TRIALS = 5, 10


class Validation(TypedDict):
    """Counts of trials. In each, a sample of an author's known text is judged by a fit that never saw it."""

    characters: int
    """The length of a sample, where the author has enough text. It is about that of the unknown texts."""
    held_out: int
    first: int
    """Of the held-out samples, those whose author ranks first."""
    named_right: int
    named_wrong: int
    strangers: int
    """Samples that were judged with their author left out."""
    strangers_named: int


def validate(
    comparison: PassageComparison, prior: float, is_named: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> Validation | None:
    """Judges the trials by this run's rule, which takes scores and probabilities. Returns None without any trial."""
    known, trials, calibration = comparison.known, comparison.trials, comparison.calibration
    if calibration is None:
        return None
    size = max(round(float(np.median(comparison.sizes))), 1)
    fold = known.authors * FOLDS + known.folds
    starts = np.flatnonzero((np.arange(len(fold)) - np.searchsorted(fold, fold)) % size == 0)
    sizes, authors = np.diff(starts, append=len(fold)), known.authors[starts]
    # A full sample gains as much by its length as the unknown texts do.
    gains = np.median(comparison.gains) ** ((sizes - 1) / max(size - 1, 1))

    def judged(passage_scores: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = np.add.reduceat(calibration.levelled(passage_scores), starts) * (gains / sizes)[:, None]
        tried = wanted & ~np.isnan(scores).all(axis=1)
        scores, absent = scores[tried], np.isnan(scores[tried])
        # An author who was left out must neither win nor move the margin.
        scores = np.where(absent, (np.nansum(scores, axis=1) / np.sum(~absent, axis=1))[:, None], scores)
        log_ratios = np.where(absent, -np.inf, calibration.log_ratios(scores, sizes[tried], gains=gains[tried]))
        return log_ratios.argmax(axis=1) == authors[tried], is_named(scores, probabilities(log_ratios, prior))

    right, named = judged(trials.held_out, authors < known.candidates)
    _, strangers_named = judged(trials.as_stranger, np.ones(len(starts), bool))
    return Validation(
        characters=size * known.length,
        held_out=len(right),
        first=int(right.sum()),
        named_right=int(np.sum(named & right)),
        named_wrong=int(np.sum(named & ~right)),
        strangers=len(strangers_named),
        strangers_named=int(strangers_named.sum()),
    )


def cautions(comparison: PassageComparison, *, is_open: bool) -> list[str]:
    """Returns a sentence for each way in which the known texts are too few to calibrate on."""
    known = comparison.known
    if comparison.calibration is None:
        return [
            "The known texts are too short to calibrate on, so there are no probabilities. "
            "Give a few thousand characters by each author."
        ]
    notes = []
    people, is_tried = known.authors.max() + 1, ~np.isnan(comparison.trials.own)
    tried = np.sum(is_tried & (known.authors < known.candidates))
    if is_open and people < _FEWEST_PEOPLE:
        notes.append(
            f"{people} people are too few to calibrate how a stranger scores, so the probabilities are rough. "
            "Give texts by ten other people or more with --background."
        )
    if tried < FOLDS or is_tried.sum() < _FEWEST_TRIALS:
        notes.append(
            f"Only {tried} known passages could be held out, which is too few to calibrate on, "
            "so the probabilities are rough. Give more known text."
        )
    elif known.one_text_each:
        notes.append(
            "With one known text an author, the calibration cannot see how writing changes from text to text, "
            "so the probabilities are rough. Give two texts or more by each."
        )
    return notes
