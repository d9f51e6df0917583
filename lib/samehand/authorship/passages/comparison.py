"""The default method: scores and likelihood ratios for unknown texts, from their passages."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.special import expit

from samehand.authorship.kernels.passage_kernel import PassageKernel
from samehand.authorship.kernels.representations import Kernels, Representation, StyleProfile
from samehand.authorship.passages.blending import Blend, profile_share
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
# An impostor who is known by over this many times as much text as the true author often outscores them.
_RIVAL_TEXT = 2
# How often any other impostor does, and so puts the true author second. Each later place is rarer in proportion.
_SECOND_PLACE = 0.15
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
    rivals: np.ndarray
    """For each text, how many of those do so without the help of much more known text."""
    other_kind: np.ndarray
    """For each text, the probability that its scores follow its genre or subject, and not its author."""
    trials: Trials
    calibration: Calibration | None
    profile_share: float
    """The share of the `profile` method's kernel in the one that was used."""

    @property
    def sizes(self) -> np.ndarray:
        """Each text's length, in passages."""
        return np.array([sum(map(len, passages)) for passages in self.unknown]) / self.known.length

    @property
    def log_ratios(self) -> np.ndarray:
        """(texts, candidates), in natural logarithms; NaN without a calibration."""
        if self.calibration is None:
            return np.full(self.scores.shape, np.nan)
        log_ratios = self.calibration.log_ratios(self.scores, self.sizes, self.other_kind, self.gains)
        # A stranger's text gives a candidate any place among the people, so a place behind a rival bounds the ratio.
        with np.errstate(divide="ignore"):
            bounds = np.log(_SECOND_PLACE * (self.known.authors.max() + 1) / self.rivals)
        return log_ratios - np.maximum(log_ratios.max(axis=1) - bounds, 0)[:, None]


def compare(known: KnownPassages, texts: Sequence[str], kernels: Kernels) -> PassageComparison:
    """Judges each of the texts by the known passages alone."""
    unknown = [unknown_passages(text, known.length) for text in texts]
    parts, joined = known.all_parts, known.joined
    batches = [unknown[run] for run in runs(unknown, _CELLS_AT_ONCE // len(parts))]

    representation: Representation = PassageKernel(known.texts, known.authors, known.works)
    kernel = kernels(representation, parts, [*joined, *chain(*batches[0])])
    ridge = Ridge.of(kernel, known)
    if share := profile_share(known, kernel, ridge, kernels):
        representation = Blend(representation, StyleProfile(known.texts), share)
        kernel = kernels(representation, parts, [*joined, *chain(*batches[0])])
        ridge = Ridge.of(kernel, known)

    authors = known.authors[ridge.passage_of]
    found: list[tuple[np.ndarray, ...]] = []
    for batch in batches:
        rows = (kernels(representation, parts, [*chain(*batch)]) if found else kernel[len(joined) :])[len(parts) :]
        scores = ridge.scores(rows)
        marked = _by_text(_markedness(rows, scores.argmax(axis=1), authors)[:, None], batch)[:, 0]
        found.append((scores, marked, _gains(rows, batch)))
    scores, marked, gains = map(np.concatenate, zip(*found, strict=True))
    scores, impostors = np.hsplit(scores, [known.candidates])

    ahead, rivals = _impostors_ahead(_by_text(scores, unknown), _by_text(impostors, unknown), known)
    usual = _markedness(ridge.passages, known.authors, authors)
    excess = (marked - usual.mean()) / max(usual.std(), _LEAST_DEVIATION)
    other_kind = _MOST_DOUBT * expit(_STEEPNESS * (excess - _HALF_DOUBT))
    if known.works.max() + 1 < _FEWEST_WORKS:
        other_kind = np.maximum(other_kind, _LEAST_DOUBT)
    trials = cross_validate(ridge, known)
    calibration = calibrate(trials, known)
    scores = calibration.levelled(scores) if calibration else scores
    of_texts = _by_text(scores, unknown) * gains[:, None]
    return PassageComparison(
        known, unknown, scores, of_texts, gains, ahead, rivals, other_kind, trials, calibration, share
    )


def _impostors_ahead(scores: np.ndarray, impostors: np.ndarray, known: KnownPassages) -> tuple[np.ndarray, np.ndarray]:
    """Returns for each text how many impostors outscore its best candidate, and how many of those are rivals."""
    is_ahead, passages = impostors > scores.max(axis=1, keepdims=True), np.bincount(known.authors)
    is_rival = passages[known.candidates :] <= _RIVAL_TEXT * passages[scores.argmax(axis=1), None]
    return is_ahead.sum(axis=1), np.sum(is_ahead & is_rival, axis=1)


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
