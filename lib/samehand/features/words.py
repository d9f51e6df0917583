"""The shape of an account's words and sentences, in any language."""

from collections.abc import Callable

from samehand.features.counts import AccountCounts
from samehand.features.feature import CountedFeature, deviation, mean, ratio, spread


def _short_words(counts: AccountCounts) -> float | None:
    return ratio(counts.word_lengths[2] + counts.word_lengths[3], counts.word_count)


def _repeat_rate(counts: AccountCounts) -> float | None:
    """Returns Simpson's index. Unlike the share of distinct words, it does not drift as an account writes more."""
    return ratio(
        sum(times * (times - 1) for times in counts.words.values()), counts.word_count * (counts.word_count - 1)
    )


def _capital_words(counts: AccountCounts) -> float | None:
    if not any(token.lower() != token.upper() for token in counts.tokens):
        return None
    shouted = sum(times for token, times in counts.tokens.items() if token.isupper() and len(token) > 1)
    return ratio(shouted, counts.word_count)


def _word(
    name: str, words: str, measure: Callable[[AccountCounts], float | None], survives_split: bool = True
) -> CountedFeature:
    return CountedFeature(name, "linguistic", "words", words, measure, survives_split=survives_split)


def _sentence(
    name: str, words: str, statistic: Callable[..., float | None], survives_split: bool = True
) -> CountedFeature:
    return CountedFeature(
        name,
        "linguistic",
        "sentences",
        words,
        lambda counts: statistic(counts.sentence_lengths),
        survives_split=survives_split,
    )


WORDS = (
    _word("word_length_mean", "characters per word", lambda counts: mean(counts.word_lengths)),
    _word("word_length_deviation", "standard deviation of word length", lambda counts: deviation(counts.word_lengths)),
    _word(
        "word_length_range",
        "longest word minus shortest",
        lambda counts: spread(counts.word_lengths),
        survives_split=False,
    ),
    _word("short_words", "share of words with two or three characters", _short_words),
    _word(
        "vocabulary_richness",
        "distinct words per word",
        lambda counts: ratio(len(counts.words), counts.word_count),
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
