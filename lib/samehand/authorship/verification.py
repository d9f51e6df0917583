"""Telling whether two texts, or two sets of texts, are by one hand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from samehand.authorship.inputs.problems import Writings, is_usable, usable_writings
from samehand.authorship.kernels.gram_kinds import GRAM_KINDS
from samehand.authorship.kernels.passage_kernel import PassageKernel
from samehand.authorship.kernels.representations import local_kernels
from samehand.authorship.passages.comparison import PassageComparison, compare
from samehand.authorship.passages.cutting import cut, evenly, in_script, known_passages, other_people, own_text
from samehand.authorship.passages.validation import Validation, cautions, validate
from samehand.authorship.settings import VerifySettings
from samehand.errors import InputError

_FEWEST_IMPOSTORS = 2
SHORTEST_ALONE = 300
# The rule of thumb for a pair without a background. It leans on the kinds that change least with the subject.
_STYLE_WEIGHTS = {"punctuation": 2, "function words": 1, "phrases": 1}
_STYLE_KINDS = [kind._replace(weight=_STYLE_WEIGHTS[kind.name]) for kind in GRAM_KINDS if kind.name in _STYLE_WEIGHTS]
_PASSAGE, _MOST_PASSAGES, _AMPLE = 400, 100, 1500
# The odds are even at the first gap. Above the second, a gap counts by its logarithm.
_EVEN_GAP, _GAP_NOISE, _STEEPNESS = 0.07, 0.04, 2.5
_GREATEST_RATIO = 10


@dataclass(frozen=True)
class Verification:
    probability: float
    """That one person wrote both."""
    log10_likelihood_ratio: float
    calibrated: bool
    """Whether a background was large enough to calibrate on. If not, `notes` says what was lacking."""
    notes: Sequence[str]
    impostors: int = 0
    impostors_ahead: int | None = None
    """How many of the background's people B resembles more than it does A."""
    validation: Validation | None = None
    comparison: PassageComparison | None = None
    """B against A and the background. No part of the public API."""
    passages: tuple[Sequence[str], Sequence[str]] = ((), ())
    """Without a background: A's passages, and B's from the most like A to the least. No part of the public API."""


def verify(
    a: str | Sequence[str],
    b: str | Sequence[str],
    background: Writings | None = None,
    settings: VerifySettings | None = None,
) -> Verification:
    """Weighs whether one person wrote `a` and `b`, each a text or a list. `background` is other people's texts.

    The probability is the same with the sides swapped.
    """
    prior = (settings or VerifySettings()).prior
    sides = [_own_texts(side, name) for side, name in ((a, "A"), (b, "B"))]
    if not all(in_script([" ".join(one)], other)[0] for one, other in (sides, sides[::-1])):
        raise InputError("A and B are in different scripts, so their styles cannot be compared.")
    if not background:
        return _by_rule_of_thumb(sides, prior)
    people = other_people(usable_writings(background).values(), sides)
    if len(people) < _FEWEST_IMPOSTORS:
        raise InputError(
            f"A background needs texts by {_FEWEST_IMPOSTORS} other people or more, and has them by {len(people)}. "
            "Give each person a file, a folder or a name in the table's author column."
        )
    if not any(in_script([" ".join(texts) for texts in people], sides[0])):
        raise InputError("The background is in another script than A and B. Give texts of their language and kind.")
    # Each side in turn is the only candidate of an open set.
    forth, back = (
        compare(known_passages([known], people), [" ".join(asked)], local_kernels)
        for known, asked in (sides, sides[::-1])
    )
    log_ratios = [direction.log_ratios.item() for direction in (forth, back) if direction.calibration]
    if not log_ratios:
        raise InputError("The texts and the background are too short to calibrate on. Give more text by each person.")
    # A side with little text is calibrated on stretches of itself, and so is too ready to claim a stranger's.
    log_ratio = min(log_ratios)
    # The side with more text says how well the calibration is founded.
    fuller = max((forth, back), key=lambda direction: np.sum(direction.known.authors == 0))
    notes = cautions(fuller, is_open=True)
    return Verification(
        float(expit(log_ratio + logit(prior))),
        float(log_ratio / np.log(10)),
        calibrated=not notes,
        notes=notes,
        impostors=len(people),
        impostors_ahead=int(forth.impostors_ahead[0]),
        validation=validate(fuller, prior, lambda _, chances: chances[:, 0] > 0.5),
        comparison=forth,
    )


def _own_texts(side: str | Sequence[str], name: str) -> list[str]:
    texts = sorted(own_text(text) for text in ([side] if isinstance(side, str) else side) if is_usable(text))
    if not texts:
        raise InputError(f"{name} is empty, or too short to compare.")
    return texts


def _by_rule_of_thumb(sides: Sequence[Sequence[str]], prior: float) -> Verification:
    """Judges by the gap: how much more alike the passages are within a side than across the two."""
    whole = [" ".join(texts) for texts in sides]
    shortest = min(map(len, whole))
    if shortest < SHORTEST_ALONE:
        raise InputError(
            f"Without --background each side needs {SHORTEST_ALONE} characters, and one has {shortest}. "
            "Give more text, or a background."
        )
    first, second = (evenly(cut(text, min(_PASSAGE, shortest // 2)), _MOST_PASSAGES) for text in whole)
    passages, count = [*first, *second], len(first)
    kinds = PassageKernel(passages, np.repeat([0, 1], [count, len(second)]), np.arange(len(passages)), _STYLE_KINDS)
    kernel = local_kernels(kinds, passages, [])
    np.fill_diagonal(kernel, np.nan)
    across = kernel[count:, :count].mean(axis=1)
    gap = (np.nanmean(kernel[:count, :count]) + np.nanmean(kernel[count:, count:])) / 2 - across.mean()
    evidence = _STEEPNESS * (np.arcsinh(_EVEN_GAP / _GAP_NOISE) - np.arcsinh(gap / _GAP_NOISE))
    evidence *= np.sqrt(min(shortest / _AMPLE, 1))
    log_ratio = np.log(_GREATEST_RATIO) * np.tanh(evidence / np.log(_GREATEST_RATIO))
    note = (
        "Without a background, nothing shows how much other people differ. The probability is a rule of thumb, and "
        f"the ratio is held within {_GREATEST_RATIO} either way. "
        "With --background, give a folder that `link` made, or texts by ten other people or more."
    )
    return Verification(
        float(expit(log_ratio + logit(prior))),
        float(log_ratio / np.log(10)),
        calibrated=False,
        notes=[note],
        passages=(first, [second[number] for number in np.argsort(-across, kind="stable")]),
    )
