"""From scores to likelihood ratios and probabilities, by cross-validation on the known passages.

Two kinds of trial are made. A fold of each author's passages is held out, which shows what a true author scores on
another subject. And each person is left out whole, which shows what a stranger scores. docs/results.md
says how the constants here were chosen.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from samehand.authorship.passages.cutting import FOLDS, KnownPassages
from samehand.authorship.passages.ridge import Ridge

# Held-out passages share more with the known ones than a new text does, so its lead follows theirs only so far. In a
# stranger's spreads, it nears the first of these, and is half of that when theirs is the second.
_GREATEST_LEAD, _HALFWAY = 8, 1
# Texts differ in how much of that lead they have. Each of these factors is as likely.
_KEPT_LEAD = np.exp(0.5 * np.array([-1.5, -0.65, 0, 0.65, 1.5]))
# Degrees of freedom of a stranger's score. Its tails are heavy, since some strangers are much like a candidate.
_FREEDOM = 6
# How far strangers differ from each other, as a share of the lead, times the root of the number of people. This guess
# counts as one person who was left out, and it is all that there is with two people.
_STRANGER_SPREAD = 0.7
# How far a candidate is judged by their own trials, and not by everyone's: in strangers' mean, spread, and the lead.
_OWN_MEAN, _OWN_SPREAD, _OWN_LEAD = 0.5, 0.4, 0.35
# A lead measured on few folds is drawn, as by this many more, toward this multiple of a stranger's spread.
_PRIOR_FOLDS, _USUAL_LEAD = 3, 3.5
_SHORT_TEXT_POWER = 0.25
# Beyond this many passages, a text's length counts only through its gain.
_AMPLE_PASSAGES = 4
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
    centres: np.ndarray
    scales: np.ndarray
    """With `centres`: what makes the candidates' scores comparable."""
    lead: float
    """How far a true author's mean score is above a stranger's."""
    between: float
    """The variance of a stranger's score that no length of text removes."""
    within: float
    """Its variance from passage to passage."""
    impostors: int = 0

    def levelled(self, scores: np.ndarray) -> np.ndarray:
        """Returns (texts, candidates) scores on one scale. A candidate whom strangers resemble must earn more."""
        return (scores - self.centres) * self.scales

    def log_ratios(
        self, scores: np.ndarray, sizes: np.ndarray, other_kind: np.ndarray | float = 0, gains: np.ndarray | float = 1
    ) -> np.ndarray:
        """Returns ln P(scores | the author) / P(scores | a stranger), from levelled (texts, candidates) scores.

        `sizes` are the texts' lengths in passages. A text's passages share a subject, so they count by their root.
        With the probability `other_kind`, a text resembles one of the people at random, whoever wrote it.
        `gains` are what the texts' scores were scaled up by.
        """
        # A gain also scales up a stranger's lasting likeness to a candidate. The constants allow for that up to an
        # ample length, so the passages beyond it widen the spread.
        between = self.between * gains ** (2 * np.maximum(1 - _AMPLE_PASSAGES / sizes, 0))
        spread = np.sqrt(between + self.within / np.sqrt(np.clip(sizes, 1, _AMPLE_PASSAGES)))[:, None]
        lead = _GREATEST_LEAD * self.lead / (self.lead + _HALFWAY * spread)
        # A text shorter than a passage has the same noise, and a weaker lead.
        lead *= np.minimum(sizes, 1)[:, None] ** _SHORT_TEXT_POWER
        seen, leads = _as_normal(scores / spread), (_as_normal(kept * lead) for kept in _KEPT_LEAD)
        ratios = sum(np.exp(expected * (seen - expected / 2)) for expected in leads) / len(_KEPT_LEAD)
        doubt = np.reshape(other_kind, (-1, 1))
        anyone = (np.sum(ratios, axis=1, keepdims=True) + self.impostors) / (scores.shape[1] + self.impostors)
        return np.log(((1 - doubt) * ratios + doubt * anyone) / (1 - doubt + doubt * anyone))


def held_out_by_fold(ridge: Ridge, known: KnownPassages) -> np.ndarray:
    """Returns (passages, people) scores from fits without each passage's fold, or NaN if that is its author's all."""
    scores = np.full((len(known.authors), known.authors.max() + 1), np.nan)
    for fold in range(FOLDS):
        has_more = np.bincount(known.authors, known.folds != fold) > 0
        if (held := (known.folds == fold) & has_more[known.authors]).any():
            scores[held] = ridge.held_out(held)
    return scores


def cross_validate(ridge: Ridge, known: KnownPassages) -> Trials:
    authors, held_out = known.authors, held_out_by_fold(ridge, known)
    as_stranger = np.full((len(authors), known.candidates), np.nan)
    # Without one of two people there is nothing left to tell apart.
    for author in range(authors.max() + 1 if authors.max() > 1 else 0):
        held = authors == author
        as_stranger[held] = ridge.held_out(held)[:, : known.candidates]
        as_stranger[held, author : author + 1] = np.nan
    return Trials(held_out[:, : known.candidates], as_stranger, held_out[np.arange(len(authors)), authors])


def calibrate(trials: Trials, known: KnownPassages) -> Calibration | None:
    """Returns None if no passage could be held out. Every person counts the same, however much they wrote."""
    count, people = known.candidates, int(known.authors.max()) + 1
    leads, folds = _leads(trials, known)
    if not folds.any():
        return None
    if folds[:count].any():
        folds[count:] = 0

    def by_candidate(scores: np.ndarray, statistic: str) -> np.ndarray:
        return pd.DataFrame(scores).groupby(known.authors).agg(statistic).mean().fillna(0).to_numpy()

    centres = _OWN_MEAN * by_candidate(trials.as_stranger, "mean")
    spreads = np.sqrt(by_candidate(trials.as_stranger**2, "mean") + 1e-12)
    noise = by_candidate(trials.as_stranger if people > 2 else trials.held_out, "var")
    leads[:count] -= centres
    relative = np.clip(leads[:count] / max(np.average(leads, weights=folds), _LEAST_LEAD), 0.3, 3)
    scales = 1 / (1 + _OWN_LEAD * folds[:count] / FOLDS * (relative - 1))
    scales /= 1 + _OWN_SPREAD * (spreads / np.sqrt(np.mean(spreads**2)) - 1)
    leads[:count] *= scales

    within = float(np.mean(noise * scales**2))
    # A fit without one person has fewer to tell apart, and so spreads strangers more widely than the full fit.
    seen = max(float(np.mean((spreads * scales) ** 2)) - within, 0) * (people - 1) / people
    usual = _USUAL_LEAD * np.sqrt(seen + within / 2)
    lead = max(float(np.average([*leads, usual], weights=[*folds, _PRIOR_FOLDS])), _LEAST_LEAD)
    between = ((people - 2) * seen + (_STRANGER_SPREAD * lead) ** 2 / people) / (people - 1)
    return Calibration(centres, scales, lead, between, within, people - count)


def probabilities(log_ratios: np.ndarray, prior: float) -> np.ndarray:
    """Returns (texts, candidates and then none of them). `prior` is the chance of any candidate, shared evenly."""
    count = log_ratios.shape[1]
    with np.errstate(divide="ignore"):
        log_priors = np.log([*[prior / count] * count, 1 - prior])
    return softmax(np.pad(log_ratios, ((0, 0), (0, 1))) + log_priors, axis=1)


def _leads(trials: Trials, known: KnownPassages) -> tuple[np.ndarray, np.ndarray]:
    """Returns the score that each person can expect for a text of their own, and the number of folds behind it."""
    by_person = pd.DataFrame({"score": trials.own, "fold": np.where(np.isnan(trials.own), np.nan, known.folds)})
    means, folds = by_person.groupby(known.authors).agg({"score": "mean", "fold": "nunique"}).fillna(0).to_numpy().T
    # A fit without one of two folds has half the text, and a lead grows about as the root of the text.
    return means / np.sqrt(1 - 1 / np.maximum(folds, 2)), folds.copy()


def _as_normal(t: np.ndarray) -> np.ndarray:
    """Returns about the normal deviate that is as rare as this value of Student's t."""
    return np.sign(t) * np.sqrt(_FREEDOM * np.log1p(t**2 / _FREEDOM))
