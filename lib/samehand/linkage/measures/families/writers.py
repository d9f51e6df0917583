"""How well each account's posts fit a model of the other's writer, with what comes and goes with a subject damped."""

import numpy as np

from samehand.linkage.encoding import text_features
from samehand.linkage.encoding.views import View, WriterModel
from samehand.linkage.measures.declarations import CohortMeasure, Measure, Pairs
from samehand.linkage.measures.families.writing import CHARACTERS, SHAPES
from samehand.linkage.measures.writer_fit import fit_measure, mutual_fit

_WORDS = View("cased_words", text_features.cased_tokens, by_post=True)
_PHRASES = View("cased_phrases", text_features.cased_token_pairs, by_post=True)
SPELLING = WriterModel("spelling", CHARACTERS, 10_000, "cosine")
PUNCTUATION = WriterModel("punctuation", SHAPES, 5000, "cosine")
WORDING = WriterModel("wording", _WORDS, 6000, "likelihood", search_weight=0.04)
PHRASING = WriterModel("phrasing", _PHRASES, 20_000, "likelihood", search_weight=0.04)
# A cosine of 0.05 stands out about as far as a likelihood that equals the best impostors'.
_SCALES = {SPELLING: 20, PUNCTUATION: 15, WORDING: 1, PHRASING: 1}


def _overall(pairs: Pairs) -> np.ndarray:
    return np.nan_to_num([scale * pairs.once(mutual_fit, model) for model, scale in _SCALES.items()]).mean(0)


MEASURES = (
    Measure("writer", "style", "overall fit to each other's lasting habits", (*_SCALES,), _overall, normalised=True),
    fit_measure("style", "lasting use of runs of characters", SPELLING),
    fit_measure("style", "lasting patterns of capitals, digits and punctuation", PUNCTUATION),
    fit_measure("words", "how likely each one's words are from the other", WORDING),
    fit_measure("words", "how likely each one's pairs of words are from the other", PHRASING),
    CohortMeasure("writer_lesser_margin", "style", "the smaller lead in that fit", "writer", range(1), "min"),
    CohortMeasure("writer_greater_margin", "style", "the larger lead in that fit", "writer", range(1), "max"),
    CohortMeasure("writer_over_next", "style", "its lead over the second to fifth best", "writer", range(1, 5), "mean"),
)
