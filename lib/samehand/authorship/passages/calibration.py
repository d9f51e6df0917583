"""From scores to likelihood ratios and probabilities, by cross-validation on the known passages.

Two kinds of trial are made. A fold of each author's passages is held out, which shows what a true author scores. And
each author is left out whole, which shows what a stranger scores. docs/attribution.md says how the constants here
were chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import softmax, stdtrit

from samehand.authorship.passages.cutting import FOLDS, KnownPassages
from samehand.authorship.passages.ridge import Ridge

# A new text is further from the known ones than they are from each other, and so keeps only a part of the lead that
# held-out passages have. The part is uncertain: each of these is as likely.
_KEPT_LEAD = 0.72 * np.exp(0.25 * np.array([-1.5, -0.65, 0, 0.65, 1.5]))
_KEPT_WITHIN_A_TEXT = 0.75
# Degrees of freedom of a stranger's score. Its tails are heavy, since some strangers are much like a candidate.
_FREEDOM = 5
# How far strangers differ from each other, as a share of the lead, times the root of the number of authors. This guess
# counts as one author who was left out, and it is all that there is with two authors.
_STRANGER_SPREAD = 0.65
_SPREAD_FACTOR = 0.9
# How far an author with all folds is judged by their own lead, and not by the common one.
_OWN_LEAD = 0.6
# A lead measured on few folds is drawn, as by this many more, toward this multiple of a stranger's spread.
_PRIOR_FOLDS, _USUAL_LEAD = 4, 2.5
# The tail of strangers' scores is measured where this share of strangers, and at least this many scores, lie beyond.
_TAIL_SHARE, _TAIL_SCORES = 0.1, 10
_SHORT_TEXT_POWER = 0.25
_LEAST_LEAD = 0.02


class Trials(NamedTuple):
    """Each known passage's scores (passages, candidates), or NaN where there is no such trial."""

    held_out: np.ndarray
    """From a fit without its fold."""
    as_stranger: np.ndarray
    """From a fit without its author, whose own column is NaN."""
    own: np.ndarray
    """(passages): the held-out score for its own author, who may be an impostor."""


@dataclass(frozen=True)
class Calibration:
    lead: float
    """How far a true author's mean score is above a stranger's."""
    stranger_mean: float
    between: float
    """The variance of a stranger's score that no length of text removes."""
    within: float
    """Its variance from passage to passage."""

    def log_ratios(self, scores: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Returns ln P(score | the author) / P(score | a stranger) for (texts, candidates). It rises with the score.

        `sizes` are the texts' lengths in passages. A text's passages share a subject, so they count by their root.
        """
        spread = _SPREAD_FACTOR * np.sqrt(self.between + self.within / np.sqrt(np.maximum(sizes, 1)))[:, None]
        seen, total = _as_normal((scores - self.stranger_mean) / spread), np.full(scores.shape, -np.inf)
        # A text shorter than a passage has the same noise, and a weaker lead.
        lead = self.lead * np.minimum(sizes, 1)[:, None] ** _SHORT_TEXT_POWER
        for kept in _KEPT_LEAD:
            expected = _as_normal(kept * lead / spread)
            total = np.logaddexp(total, expected * (seen - expected / 2))
        return total - np.log(len(_KEPT_LEAD))


def cross_validate(ridge: Ridge, known: KnownPassages) -> Trials:
    authors, count = known.authors, len(known.authors)
    held_out, as_stranger = np.full((2, count, known.candidates), np.nan)
    own = np.full(count, np.nan)
    for fold in range(FOLDS):
        has_more = np.bincount(authors, known.folds != fold) > 0
        if len(held := np.flatnonzero((known.folds == fold) & has_more[authors])):
            scores = ridge.held_out(held)
            held_out[held], own[held] = scores[:, : known.candidates], scores[np.arange(len(held)), authors[held]]
    # Without one of two authors there is nothing left to tell apart.
    for author in range(authors.max() + 1 if authors.max() > 1 else 0):
        held = np.flatnonzero(authors == author)
        as_stranger[held] = ridge.held_out(held)[:, : known.candidates]
        as_stranger[held, author : author + 1] = np.nan
    return Trials(held_out, as_stranger, own)


def author_scales(trials: Trials, known: KnownPassages) -> np.ndarray:
    """Returns a factor for each candidate's scores. One whose own passages score high must earn a high score."""
    leads, folds = (values[: known.candidates] for values in _leads(trials, known))
    if not folds.any() or (common := np.average(leads, weights=folds)) < _LEAST_LEAD:
        return np.ones(known.candidates)
    return 1 / (1 + _OWN_LEAD * folds / FOLDS * (np.clip(leads / common, 0.3, 3) - 1))


def calibrate(trials: Trials, known: KnownPassages, given: int) -> Calibration | None:
    """Returns None if no passage could be held out.

    People beyond the first `given` were picked as impostors for their low scores. So they may show that strangers
    spread more widely, but never that they spread less.
    """
    leads, folds = _leads(trials, known)
    if not folds.any():
        return None
    if folds[: known.candidates].any():
        folds[known.candidates :] = 0
    # A fit without one of two folds has half the text, and a lead grows about as the root of the text.
    lead = float(np.average(leads / np.sqrt(1 - 1 / np.maximum(folds, 2)), weights=folds))
    ends = np.cumsum(np.bincount(known.authors))[:-1]
    if len(leads) == 2:
        lead, within = max(lead, _LEAST_LEAD), _within(_tried(np.split(trials.held_out, ends)))
        found = Calibration(lead, 0.0, (_STRANGER_SPREAD * lead) ** 2 / 2, within)
    else:
        strangers = np.split(trials.as_stranger, ends)
        ways = (_with_strangers(strangers[:count], lead, folds.sum()) for count in {max(given, 3), len(leads)})
        found = max(ways, key=lambda way: way.between + way.within / 2)
    return replace(found, lead=found.lead * _KEPT_WITHIN_A_TEXT) if known.one_text_each else found


def probabilities(log_ratios: np.ndarray, prior: float) -> np.ndarray:
    """Returns (texts, candidates and then none of them). `prior` is the chance of any candidate, shared evenly."""
    count = log_ratios.shape[1]
    with np.errstate(divide="ignore"):
        log_priors = np.log([*[prior / count] * count, 1 - prior])
    return softmax(np.pad(log_ratios, ((0, 0), (0, 1))) + log_priors, axis=1)


def _leads(trials: Trials, known: KnownPassages) -> tuple[np.ndarray, np.ndarray]:
    """Returns each person's mean held-out score, and the number of folds behind it."""
    tried, people = ~np.isnan(trials.own), known.authors.max() + 1
    authors = known.authors[tried]
    means = np.bincount(authors, trials.own[tried], people) / np.maximum(np.bincount(authors, minlength=people), 1)
    return means, np.bincount(np.unique(authors * FOLDS + known.folds[tried]) // FOLDS, minlength=people)


def _with_strangers(by_person: Sequence[np.ndarray], own_score: float, folds: int) -> Calibration:
    """Takes each left-out person's scores, (passages, candidates). Every person counts the same."""
    people, blocks = len(by_person), _tried(by_person)
    mean, within = float(np.mean([block.mean() for block in blocks])), _within(blocks)
    seen = max(float(np.mean([np.mean((block - mean) ** 2) for block in blocks])) - within, 0)
    usual = _USUAL_LEAD * np.sqrt(seen + within / 2)
    lead = max(float(np.average([own_score - mean, usual], weights=[folds, _PRIOR_FOLDS])), _LEAST_LEAD)
    between = ((people - 2) * seen + (_STRANGER_SPREAD * lead) ** 2 / people) / (people - 1)
    spread = max(np.sqrt(seen + within), 1e-6)
    tail = _tail_factor([(block - mean) / spread for block in blocks], by_person[0].shape[1])
    return Calibration(lead, mean, between * tail**2, within * tail**2)


def _tried(by_person: Sequence[np.ndarray]) -> list[np.ndarray]:
    blocks = (block[:, ~np.isnan(block[0])] for block in by_person)
    return [block for block in blocks if block.size]


def _within(blocks: Sequence[np.ndarray]) -> float:
    variances = [block.var(axis=0, ddof=1).mean() for block in blocks if len(block) > 1]
    return float(np.mean(variances)) if variances else 0.0


def _tail_factor(strangers: Sequence[np.ndarray], candidates: int) -> float:
    """Returns how much further the standardised scores reach than assumed, at least 1.

    The more candidates there are, the further out lies the part of the tail that decides.
    """
    scores = np.concatenate([block.ravel() for block in strangers])
    weights = np.concatenate([np.full(block.size, 1 / block.size) for block in strangers])
    level = 1 - max(_TAIL_SHARE / candidates, _TAIL_SCORES / len(scores))
    if level < 1 - _TAIL_SHARE:
        return 1.0
    reached = np.quantile(scores, level, weights=weights, method="inverted_cdf")
    return max(float(reached / (_SPREAD_FACTOR * stdtrit(_FREEDOM, level))), 1.0)


def _as_normal(t: np.ndarray) -> np.ndarray:
    """Returns about the normal deviate that is as rare as this value of Student's t."""
    return np.sign(t) * np.sqrt(_FREEDOM * np.log1p(t**2 / _FREEDOM))
