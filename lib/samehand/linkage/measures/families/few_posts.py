"""How well a new account's few posts fit an earlier account's writing."""

from samehand.linkage.encoding import text_features
from samehand.linkage.encoding.views import View
from samehand.linkage.measures.declarations import MatchMeasure
from samehand.linkage.measures.families.writing import CHARACTERS, SHAPES

_WORDS = View("cased_words", text_features.cased_tokens, by_post=True)
_PHRASES = View("cased_phrases", text_features.cased_token_pairs, by_post=True)

MEASURES = (
    MatchMeasure("match_characters", "style", "runs of characters", CHARACTERS, 10_000, "cosine", 1.0),
    MatchMeasure("match_shapes", "style", "patterns of capitals, digits and punctuation", SHAPES, 5000, "cosine", 0.9),
    MatchMeasure("match_words", "words", "words, as they are written", _WORDS, 5000, "likelihood", 0.7),
    MatchMeasure("match_phrases", "words", "pairs of words", _PHRASES, 6000, "likelihood", 0.5),
)
