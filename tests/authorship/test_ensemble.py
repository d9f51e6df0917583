"""The default method's parts, each against a plain reference."""

from collections import Counter

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model

from samehand.authorship.kernels.gram_kinds import GRAM_KINDS, Spellings, function_words
from samehand.authorship.kernels.passage_kernel import PassageKernel
from samehand.authorship.kernels.representations import local_kernels
from samehand.authorship.passages.batch import likely_strangers, undue_lift
from samehand.authorship.passages.calibration import Calibration, probabilities
from samehand.authorship.passages.cutting import cut, known_passages, own_text
from samehand.authorship.passages.ridge import Ridge


def test_the_kernel_against_counting(writers):
    known = [writers[name].write(12 + number).capitalize() for number, name in enumerate("abc" * 9)]
    texts, authors = [*known, writers["d"].write(40), "Wholly NEW words, 42!", "..."], np.arange(27) % 3
    works = np.arange(27) % 9
    spellings, expected = Spellings(texts, function_words(known, authors)), 0
    for kind in GRAM_KINDS:
        symbols, owners = kind.symbols(spellings)
        rows = [tuple(symbols[owners == number]) for number in range(len(texts))]
        sizes = range(kind.shortest, kind.longest + 1)
        grams = [Counter(str(row[i : i + p]) for p in sizes for i in range(len(row) - p + 1)) for row in rows]
        counts = pd.DataFrame(grams).fillna(0).to_numpy()
        totals = np.maximum(counts.sum(axis=1, keepdims=True), 1)
        roots = np.sqrt(counts / totals)
        of_works = np.array([roots[:27][works == work].mean(axis=0) for work in range(9)])
        having = np.count_nonzero(of_works, axis=0) + 0.25
        vectors = (roots - roots[:27].mean(axis=0)) / np.sqrt(of_works.var(axis=0) + 0.1 / totals[:27].mean() / 3)
        vectors *= having / (having + 1)
        vectors *= counts.any(axis=1, keepdims=True) / np.linalg.norm(vectors, axis=1, keepdims=True)
        expected += kind.weight * vectors @ vectors[:27].T / sum(kind.weight for kind in GRAM_KINDS)
    np.testing.assert_allclose(
        local_kernels(PassageKernel(known, authors, works), known, texts[27:]), expected, atol=1e-5
    )


def test_the_style_views_do_not_see_the_subject():
    texts = ["The cat, it seems, is on the mat!", "The ferry, it appears, is on the rocks!", "the cat is on the mat"]
    common = function_words(["the it is on"], np.zeros(1, int))
    spellings = Spellings(texts, common)
    for kind in GRAM_KINDS:
        keys, owners = kind.grams(spellings)
        one, two, three = (keys[owners == number].tolist() for number in range(3))
        assert (one == two) == (kind.name in ("function words", "punctuation", "masked text"))
        assert one != three


def test_held_out_scores_equal_a_fit_without_those_passages():
    vectors, authors = np.random.default_rng(0).normal(size=(20, 30)) / 5, np.repeat([0, 1, 2], [4, 10, 6])
    ridge, targets = Ridge(vectors @ vectors.T, authors), np.where(authors[:, None] == [0, 1, 2], 1, -1)

    def refitted(kept, asked):
        weights = linear_model.Ridge(alpha=0.05).fit(vectors[kept], targets[kept]).coef_
        return (asked - vectors[kept].mean(axis=0)) @ weights.T * ridge.scales

    np.testing.assert_allclose(ridge.scores(vectors[::-1] @ vectors.T), refitted(np.arange(20), vectors[::-1]))
    for held in (np.array([1, 7, 8, 19]), np.arange(4)):
        expected = refitted(np.delete(np.arange(20), held), vectors[held])
        np.testing.assert_allclose(ridge.held_out(held), expected, atol=1e-9)


@given(st.text("ab 字", min_size=1, max_size=400), st.integers(40, 100))
def test_cutting_loses_nothing(text, length):
    parts = cut(text, length)
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
    assert max(map(len, parts)) <= 1.5 * length + 31


def test_a_text_stays_in_one_fold_and_short_texts_are_joined():
    long, short = [f"{letter * 5} " * 500 for letter in "abc"], [f"post {number}" for number in range(400)]
    known = known_passages([long, short, long[:1]])
    frame = pd.DataFrame({"text": known.texts, "author": known.authors, "fold": known.folds})
    first, second, third = (rows for _, rows in frame.groupby("author"))
    assert first.groupby(first["text"].str[0])["fold"].unique().map(list).tolist() == [[0], [1], [3]]
    assert " ".join(second["text"]) == " ".join(sorted(short))
    assert second["text"].str.len().min() > known.length / 2
    assert third["fold"].nunique() == 5


def test_passages_grow_so_that_their_number_is_bounded():
    assert len(known_passages([["word " * 20_000], ["other " * 20_000]], most=10).texts) == 10


def test_markup_quotations_and_line_ends_are_not_the_writers():
    assert own_text("<p>So <b>it</b> is.</p><blockquote>Not mine.</blockquote>") == "So it is. >"
    assert own_text("wrapped\r\n  line") == "wrapped line"
    assert own_text("> only a quotation") == "> only a quotation"


def test_ratios_rise_with_the_score_and_are_bolder_for_longer_texts():
    calibration, scores = Calibration(0.5, 0, 0.01, 0.02), np.linspace(-3, 3, 61)[None].repeat(3, axis=0)
    ratios = calibration.log_ratios(scores, np.array([0.1, 1, 30]))
    assert (np.diff(ratios, axis=1) > 0).all()
    assert (np.diff(ratios[:, 30]) < 0).all()  # A score of 0.
    assert (np.diff(ratios[:, 36]) > 0).all()  # And of 0.6.


def test_probabilities_follow_bayes_rule():
    ratios = np.log([[8, 2]])
    np.testing.assert_allclose(probabilities(ratios, 0.2), np.array([[0.8, 0.2, 0.8]]) / 1.8)
    np.testing.assert_allclose(probabilities(ratios, 1), [[0.8, 0.2, 0]])


def test_a_middling_text_is_a_strangers_among_strangers_but_not_among_its_authors_texts():
    middling, stranger, sure = [0.5, -4], [-4, -4], [5, -4]
    assert 0 in likely_strangers(np.array([middling, *[stranger] * 10]))
    assert likely_strangers(np.array([middling, stranger, *[sure] * 10])).tolist() == [1]


def test_a_subject_lifts_a_candidate_where_others_are_ahead_and_authorship_does_not():
    by_the_first, by_others = np.tile([0.8, -0.4, -0.4], (20, 1)), np.tile([-0.4, 0.8, -0.4], (5, 1))
    assert not undue_lift(np.vstack([by_the_first, by_others])).any()
    assert (undue_lift(np.vstack([by_the_first, by_others + np.array([0.7, 0, 0])])) > 0).tolist() == [
        True,
        False,
        False,
    ]
