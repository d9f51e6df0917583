"""The default method: scores and likelihood ratios for unknown texts, from their passages."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np
from scipy.special import expit

from samehand.authorship.kernels.passage_kernel import PassageKernel
from samehand.authorship.kernels.representations import Kernels
from samehand.authorship.passages.calibration import Calibration, Trials, calibrate, cross_validate
from samehand.authorship.passages.cutting import KnownPassages, runs, unknown_passages
from samehand.authorship.passages.ridge import Ridge

OTHER_KIND = 0.2
"""Above this probability of another kind, the reader is told."""
# The probability of another kind rises toward this bound. It is halfway there when a text is this many standard
# deviations more marked than the known passages.
_MOST_DOUBT, _HALF_DOUBT, _STEEPNESS = 0.25, 1.35, 3
_LEAST_DEVIATION = 0.1
# Fewer known texts than this cannot show what is usual, so no text escapes this much doubt.
_FEWEST_WORKS, _LEAST_DOUBT = 15, 0.06
_CELLS_AT_ONCE = 50_000_000


@dataclass(frozen=True)
class PassageComparison:
    """Some unknown texts, each a list of passages, against the known passages."""

    known: KnownPassages
    unknown: Sequence[Sequence[str]]
    passage_scores: np.ndarray
    """(all unknown passages, candidates)."""
    scores: np.ndarray
    """(texts, candidates): the mean of a text's passages, times its gain."""
    gains: np.ndarray
    """For each text, how much its passages' likenesses cancel in their mean, which is scaled back up by as much."""
    impostors_ahead: np.ndarray
    """For each text, how many impostors score above its best candidate."""
    other_kind: np.ndarray
    """For each text, the probability that its scores follow its genre or subject, and not its author."""
    trials: Trials
    calibration: Calibration | None

    @property
    def sizes(self) -> np.ndarray:
        """Each text's length, in passages."""
        return np.array([sum(map(len, passages)) for passages in self.unknown]) / self.known.length

    @property
    def log_ratios(self) -> np.ndarray:
        """(texts, candidates), in natural logarithms; NaN without a calibration."""
        if self.calibration is None:
            return np.full(self.scores.shape, np.nan)
        return self.calibration.log_ratios(self.scores, self.sizes, self.other_kind)


def compare(known: KnownPassages, texts: Sequence[str], kernels: Kernels) -> PassageComparison:
    """Judges each of the texts by the known passages alone."""
    unknown = [unknown_passages(text, known.length) for text in texts]
    parts, sizes = [part for own in known.parts for part in own], np.array([len(own) for own in known.parts])
    passage_of = np.repeat(np.arange(len(sizes)), sizes)
    authors, count = known.authors[passage_of], len(parts)
    representation = PassageKernel(known.texts, known.authors, known.works)
    batches = [unknown[run] for run in runs(unknown, _CELLS_AT_ONCE // count)]

    # A passage of one part needs no row of its own.
    joined = [*compress(known.texts, sizes > 1)]
    kernel = kernels(representation, parts, [*joined, *chain(*batches[0])])
    own_rows = kernel[np.where(sizes > 1, count + np.cumsum(sizes > 1), np.cumsum(sizes)) - 1]
    ridge = Ridge(kernel[:count], own_rows, passage_of, known)
    found: list[tuple[np.ndarray, ...]] = []
    for batch in batches:
        rows = (kernels(representation, parts, [*chain(*batch)]) if found else kernel[len(joined) :])[count:]
        scores = ridge.scores(rows)
        marked = _by_text(_markedness(rows, scores.argmax(axis=1), authors)[:, None], batch)[:, 0]
        found.append((scores, marked, _gains(rows, batch)))
    scores, marked, gains = map(np.concatenate, zip(*found, strict=True))
    scores, impostors = np.hsplit(scores, [known.candidates])

    ahead = np.sum(_by_text(impostors, unknown) > _by_text(scores, unknown).max(axis=1, keepdims=True), axis=1)
    usual = _markedness(own_rows, known.authors, authors)
    excess = (marked - usual.mean()) / max(usual.std(), _LEAST_DEVIATION)
    other_kind = _MOST_DOUBT * expit(_STEEPNESS * (excess - _HALF_DOUBT))
    if known.works.max() + 1 < _FEWEST_WORKS:
        other_kind = np.maximum(other_kind, _LEAST_DOUBT)
    trials = cross_validate(ridge, known)
    calibration = calibrate(trials, known)
    scores = calibration.levelled(scores) if calibration else scores
    of_texts = _by_text(scores, unknown) * gains[:, None]
    return PassageComparison(known, unknown, scores, of_texts, gains, ahead, other_kind, trials, calibration)


def _gains(kernel: np.ndarray, unknown: Sequence[Sequence[str]]) -> np.ndarray:
    """Returns for each text the mean length of its passages' rows, over the length of their mean.

    Passages that differ average out each other's chance likenesses, so a small mean score says much. Passages that
    repeat one subject do not, however many they are.
    """
    lengths = _by_text(np.linalg.norm(kernel, axis=1, keepdims=True), unknown)[:, 0]
    gains = (lengths + 1e-6) / (np.linalg.norm(_by_text(kernel, unknown), axis=1) + 1e-6)
    # No more than unrelated passages would gain: a greeting and a signature make opposites of two halves.
    return np.minimum(gains, np.sqrt([len(passages) for passages in unknown]))


def _markedness(kernel: np.ndarray, writers: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """Returns the log of how unevenly each passage resembles the parts that are not by its presumed writer.

    A writer's habits leave the others' texts all about as unlike. A genre or subject makes some alike and some not.
    """
    return np.log(kernel.std(axis=1, where=authors != writers[:, None]) + 1e-6)


def _by_text(by_passage: np.ndarray, unknown: Sequence[Sequence[str]]) -> np.ndarray:
    sizes = np.array([len(passages) for passages in unknown])
    return np.add.reduceat(by_passage, np.cumsum(sizes) - sizes) / sizes[:, None]
