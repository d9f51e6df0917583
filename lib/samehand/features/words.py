"""The shape of an account's words and sentences, in any language."""

from collections.abc import Callable

from samehand.features.feature import Counted, deviation, mean, ratio, spread
from samehand.features.tally import Tally


def _short_words(tally: Tally) -> float | None:
    return ratio(tally.word_lengths[2] + tally.word_lengths[3], tally.word_count)


def _repeat_rate(tally: Tally) -> float | None:
    """Simpson's index. Unlike the share of distinct words, it does not drift as an account writes more."""
    return ratio(sum(times * (times - 1) for times in tally.words.values()), tally.word_count * (tally.word_count - 1))


def _capital_words(tally: Tally) -> float | None:
    if not any(token.lower() != token.upper() for token in tally.tokens):
        return None
    shouted = sum(times for token, times in tally.tokens.items() if token.isupper() and len(token) > 1)
    return ratio(shouted, tally.word_count)


def _word(name: str, words: str, measure: Callable[[Tally], float | None], survives_split: bool = True) -> Counted:
    return Counted(name, "linguistic", "words", words, measure, survives_split=survives_split)


def _sentence(name: str, words: str, statistic: Callable[..., float | None], survives_split: bool = True) -> Counted:
    return Counted(
        name,
        "linguistic",
        "sentences",
        words,
        lambda tally: statistic(tally.sentence_lengths),
        survives_split=survives_split,
    )


WORDS = (
    _word("word_length_mean", "characters per word", lambda tally: mean(tally.word_lengths)),
    _word("word_length_deviation", "standard deviation of word length", lambda tally: deviation(tally.word_lengths)),
    _word(
        "word_length_range",
        "longest word minus shortest",
        lambda tally: spread(tally.word_lengths),
        survives_split=False,
    ),
    _word("short_words", "share of words with two or three characters", _short_words),
    _word(
        "vocabulary_richness",
        "distinct words per word",
        lambda tally: ratio(len(tally.words), tally.word_count),
        survives_split=False,
    ),
    _word("word_repeat_rate", "chance that two words drawn at random are the same", _repeat_rate),
    _word("capital_words", "share of words in capitals", _capital_words),
)
SENTENCES = (
    _sentence("sentence_length_mean", "words per sentence", mean),
    _sentence("sentence_length_deviation", "standard deviation of sentence length", deviation),
    _sentence("sentence_length_range", "longest sentence minus shortest, in words", spread, survives_split=False),
)
