"""How well a new account's few posts fit an earlier account's writing."""

from samehand.linkage.measures.declarations import MatchMeasure
from samehand.linkage.measures.families.writers import PHRASING, PUNCTUATION, SPELLING, WORDING

MEASURES = (
    MatchMeasure("match_characters", "style", "runs of characters", SPELLING, 1.0),
    MatchMeasure("match_shapes", "style", "patterns of capitals, digits and punctuation", PUNCTUATION, 0.9),
    MatchMeasure("match_words", "words", "words, as they are written", WORDING, 0.7),
    MatchMeasure("match_phrases", "words", "pairs of words", PHRASING, 0.5),
)
