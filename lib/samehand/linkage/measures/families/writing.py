"""How alike two accounts write: in style, in their choice of words, and in subject."""

from typing import Literal

import numpy as np

from samehand.linkage.encoding import text_features
from samehand.linkage.encoding.views import View
from samehand.linkage.measures.cosines import common_cosines, common_measure, rare_measure
from samehand.linkage.measures.declarations import CohortMeasure, Measure, Pairs

CHARACTERS = View("characters", text_features.characters, common=True, rare=True, search_weight=0.25, by_post=True)
SHAPES = View("shapes", text_features.shapes, common=True, search_weight=0.25, by_post=True)
WORDS = View("words", text_features.single_tokens, common=True, rare=True, search_weight=0.25, by_post=True)
PHRASES = View("phrases", text_features.token_pairs, common=True, rare=True, search_weight=0.25, by_post=True)
_ALL = (CHARACTERS, SHAPES, WORDS, PHRASES)


def _likeness(pairs: Pairs) -> np.ndarray:
    return np.nan_to_num([pairs.once(common_cosines, view) for view in _ALL]).mean(0)


def _margin(name: str, words: str, rivals: range, merge: Literal["mean", "min", "max"]) -> CohortMeasure:
    return CohortMeasure(name, "style", words, "likeness", rivals, merge)


MEASURES = (
    Measure("likeness", "style", "overall likeness of writing", _ALL, _likeness, normalised=True),
    common_measure("characters", "style", "use of common runs of characters", CHARACTERS, normalised=True),
    common_measure("shapes", "style", "patterns of capitals, digits and punctuation", SHAPES, normalised=True),
    rare_measure("rare_characters", "subject", "rare runs of characters that both have", CHARACTERS, normalised=True),
    common_measure("words", "words", "use of common words", WORDS, normalised=True),
    common_measure("phrases", "words", "use of common pairs of words", PHRASES, normalised=True),
    rare_measure("rare_words", "subject", "rare words that both use", WORDS, normalised=True),
    rare_measure("rare_phrases", "subject", "rare pairs of words that both use", PHRASES, normalised=True),
    _margin("lesser_margin", "the smaller of the two accounts' leads over their next best match", range(1), "min"),
    _margin("greater_margin", "the larger of the two accounts' leads over their next best match", range(1), "max"),
    # A third name of the same person takes the first place, and leaves this alone.
    _margin("margin_over_next", "the lead over their second to fifth best other matches", range(1, 5), "mean"),
)
