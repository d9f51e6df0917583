"""The default method: scores and likelihood ratios for unknown texts, from their passages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samehand.authorship.kernels.passage_kernel import PassageKernel
from samehand.authorship.kernels.representations import Kernels
from samehand.authorship.passages.batch import likely_strangers, supported_share, undue_lift
from samehand.authorship.passages.calibration import Calibration, Trials, author_scales, calibrate, cross_validate
from samehand.authorship.passages.cutting import IMPOSTOR_PASSAGES, MOST_IMPOSTORS, KnownPassages, evenly
from samehand.authorship.passages.ridge import Ridge

_FEWEST_IMPOSTORS = 3


@dataclass(frozen=True)
class Comparison:
    """Some unknown texts, each a list of passages, against the known passages."""

    known: KnownPassages
    unknown: Sequence[Sequence[str]]
    passage_scores: np.ndarray
    """(all unknown passages, candidates)."""
    impostors_ahead: np.ndarray
    """For each text, how many impostors score above its best candidate."""
    trials: Trials
    calibration: Calibration | None
    batch_share: float = 0.0
    batch_impostors: int = 0

    @property
    def sizes(self) -> np.ndarray:
        """Each text's length, in passages."""
        return np.array([sum(map(len, passages)) for passages in self.unknown]) / self.known.length

    @property
    def scores(self) -> np.ndarray:
        """(texts, candidates)."""
        return _by_text(self.passage_scores, self.unknown)

    @property
    def log_ratios(self) -> np.ndarray:
        """(texts, candidates), in natural logarithms; NaN without a calibration."""
        scores = self.scores
        return self.calibration.log_ratios(scores, self.sizes) if self.calibration else np.full(scores.shape, np.nan)


def compare(
    known: KnownPassages, unknown: Sequence[Sequence[str]], kernels: Kernels, impostors: Sequence[int] = ()
) -> Comparison:
    """The unknown texts numbered in `impostors` also serve as impostors, each for all texts but itself."""
    first = known.authors.max() + 1
    if impostors:
        known = known.with_impostors([[unknown[number]] for number in impostors])
    passages = [passage for text in unknown for passage in text]
    kernel = kernels(PassageKernel(known.texts, known.authors, known.works), known.texts, passages)
    ridge = Ridge(kernel[: len(known.texts)], known.authors)
    scores, trials = ridge.scores(kernel[len(known.texts) :]), cross_validate(ridge, known)
    starts = _starts(unknown)
    for author, number in enumerate(impostors, first):
        scores[starts[number] : starts[number + 1]] = ridge.held_out(np.flatnonzero(known.authors == author))
    candidates, others = np.hsplit(_by_text(scores[:, :first], unknown), [known.candidates])
    ahead = np.sum(others > candidates.max(axis=1, keepdims=True), axis=1)
    scales = author_scales(trials, known)
    own_scales = np.pad(scales, (0, known.authors.max() + 1 - len(scales)), constant_values=1)[known.authors]
    trials = Trials(trials.held_out * scales, trials.as_stranger * scales, trials.own * own_scales)
    return Comparison(
        known, unknown, scores[:, : known.candidates] * scales, ahead, trials, calibrate(trials, known, first)
    )


def with_batch_impostors(alone: Comparison, kernels: Kernels) -> Comparison:
    """Compares again, with the unknown texts that seem to be strangers' as impostors for the others."""
    if alone.calibration is None:
        return alone
    scores = alone.scores
    strangers = likely_strangers(alone.calibration.log_ratios(scores - undue_lift(scores), alone.sizes)).tolist()
    if len(strangers) < _FEWEST_IMPOSTORS:
        return alone
    passages = sum(len(alone.unknown[number]) for number in strangers)
    chosen = evenly(strangers, min(MOST_IMPOSTORS, IMPOSTOR_PASSAGES * len(strangers) // passages))
    return replace(compare(alone.known, alone.unknown, kernels, chosen), batch_impostors=len(chosen))


def without_batch_bias(alone: Comparison, *, whole: bool) -> Comparison:
    """Removes the unknown texts' mean score: all of it, or as much as the scores support."""
    if len(alone.unknown) < 2:
        return alone
    scores = alone.scores
    shift = scores.mean(axis=0) - scores.mean()
    share = 1.0 if whole else supported_share(scores, shift)
    return replace(alone, passage_scores=alone.passage_scores - share * shift, batch_share=share)


def _starts(unknown: Sequence[Sequence[str]]) -> np.ndarray:
    return np.cumsum([0, *map(len, unknown)])


def _by_text(passage_scores: np.ndarray, unknown: Sequence[Sequence[str]]) -> np.ndarray:
    starts = _starts(unknown)
    return np.add.reduceat(passage_scores, starts[:-1]) / np.diff(starts)[:, None]
