"""Every feature that needs no parser, on texts small enough to count by eye."""

from functools import cache
from statistics import pstdev

import pytest

from samehand.features.catalogue import COUNTED, FEATURES, NETWORK
from samehand.features.counts import CountedPost
from samehand.features.measuring import Recipe, measure_account
from samehand.features.word_lists import load_lexicons

SECOND = 1_000_000
built_in = cache(load_lexicons)


def measure(*posts, language=None):
    return measure_account(((post, ()) for post in posts), Recipe(built_in(None), {}, language, 0))


def family(values, *families):
    return {feature.name: values[feature.name] for feature in COUNTED if feature.family in families}


def sentences(*tokens):
    return CountedPost(". ".join(tokens), tokens)


def test_names_are_unique():
    names = [feature.name for feature in (*FEATURES, *NETWORK)]
    assert len(set(names)) == len(names)


def test_activity():
    _, values = measure(
        CountedPost("", [], time=86_430 * SECOND, mentions=2, hashtags=1, is_reply=True),
        CountedPost("", [], time=0, mentions=1, links=2, is_reply=True),
        CountedPost("", [], time=30 * SECOND, is_repost=True),
        CountedPost("", [], time=10 * SECOND, is_reply=True),
        CountedPost("", [], time=None, mentions=1),
    )
    assert family(values, "activity") == pytest.approx(
        {
            **{"posts": 5, "active_days": 2, "mentions": 4 / 5, "hashtags": 1 / 5, "links": 2 / 5},
            **{"replies": 3 / 5, "reposts": 1 / 5},
            **{"gap_mean": 86_430 / 3, "gap_median": 20, "gap_deviation": pstdev([10, 20, 86_400])},
        }
    )


def test_english_characters():
    text = """Hi BOB, (it's 42)... "a-b"; ok: no?!!😀"""
    counts = {"upper_case": 4, "periods": 3, "commas": 1, "parentheses": 2, "exclamations": 2, "questions": 1}
    counts |= {"colons": 1, "semicolons": 1, "hyphens": 1, "quotation_marks": 2, "apostrophes": 1, "digits": 2}
    expected = {name: count / 38 for name, count in {**counts, "emoji": 1}.items()}
    expected |= {"arabic_digits": None, "arabic_vowel_marks": None, "tatweel": None}
    assert family(measure(CountedPost(text, []))[1], "characters") == pytest.approx(expected)


def test_arabic_characters():
    pieces = ["كَتَبَ", "،", "هـــل", "؟", "؟", "«", "٣٤", "5", "»", "؛", "(", ")", ":", "-", "!", ".", "🌹"]
    counts = {"periods": 1, "commas": 1, "parentheses": 2, "exclamations": 1, "questions": 2, "colons": 1}
    counts |= {"semicolons": 1, "hyphens": 1, "quotation_marks": 2, "apostrophes": 0, "digits": 3, "emoji": 1}
    counts |= {"arabic_digits": 2, "arabic_vowel_marks": 3, "tatweel": 3}
    expected = {"upper_case": None} | {name: count / 27 for name, count in counts.items()}
    assert family(measure(CountedPost("".join(pieces), []))[1], "characters") == pytest.approx(expected)


def test_english_words_and_sentences():
    _, values = measure(sentences("I saw THE cat 42 😀", "the kitten", "7"))
    assert family(values, "words", "sentences") == pytest.approx(
        {
            **{"word_length_mean": 19 / 6, "word_length_deviation": pstdev([1, 3, 3, 3, 3, 6]), "word_length_range": 5},
            **{"short_words": 4 / 6, "vocabulary_richness": 5 / 6, "word_repeat_rate": 1 / 15, "capital_words": 1 / 6},
            **{"sentence_length_mean": 3, "sentence_length_deviation": 1, "sentence_length_range": 2},
        }
    )


def test_arabic_words_ignore_vowel_marks_and_stretching():
    _, values = measure(sentences("كَتَبَ في الدفتر ٣", "كتـــب"))
    assert family(values, "words", "sentences") == pytest.approx(
        {
            **{"word_length_mean": 14 / 4, "word_length_deviation": pstdev([3, 2, 6, 3]), "word_length_range": 4},
            **{"short_words": 3 / 4, "vocabulary_richness": 3 / 4, "word_repeat_rate": 1 / 6, "capital_words": None},
            **{"sentence_length_mean": 2, "sentence_length_deviation": 1, "sentence_length_range": 2},
        }
    )


def test_english_lexicons():
    language, values = measure(sentences("Wow I’m happy you know", "BTW my crappy car pls", "you", "know"))
    counts = {"stop_words": 4, "first_person": 2, "acronyms": 1, "discourse_markers": 1, "interjections": 1}
    counts |= {"abbreviations": 1, "curse_words": 1, "positive_words": 2, "negative_words": 1}
    assert language == "en"
    assert family(values, "lexicons") == pytest.approx({name: count / 12 for name, count in counts.items()})


def test_arabic_lexicons_see_through_prefixes_and_spelling():
    language, values = measure(sentences("وأنا في اليونسكو", "واو رائعه وجَمِيل", "على فكرة غبي الخ"))
    counts = {"stop_words": 3, "first_person": 1, "acronyms": 1, "discourse_markers": 1, "interjections": 1}
    counts |= {"abbreviations": 1, "curse_words": 1, "positive_words": 2, "negative_words": 0}
    assert language == "ar"
    assert family(values, "lexicons") == pytest.approx({name: count / 10 for name, count in counts.items()})
    assert measure(sentences("الطعام سيئ"))[1]["negative_words"] == 1 / 2


def test_another_language_has_no_lexicon_features_unless_one_is_set():
    post = sentences("Привет как дела")
    language, values = measure(post)
    assert language is None
    assert set(family(values, "lexicons").values()) == {None}
    assert values["word_length_mean"] == 13 / 3
    assert set(family(measure(post, language="en")[1], "lexicons").values()) == {0}


def test_what_cannot_be_computed_is_missing():
    assert set(family(measure(CountedPost("", []))[1], "characters", "words", "sentences", "syntax").values()) == {None}
    _, values = measure(CountedPost("hello", ["hello"], time=0))
    spreads = [name for name in values if name.startswith("gap_") or name.endswith(("_deviation", "_range", "_rate"))]
    assert [values[name] for name in spreads] == [None] * 8
