"""The default method's parts, each against a plain reference."""

import textwrap
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model

from samehand.authorship.kernels.gram_kinds import GRAM_KINDS, Spellings, function_words
from samehand.authorship.kernels.passage_kernel import PassageKernel
from samehand.authorship.kernels.representations import local_kernels
from samehand.authorship.passages import cutting
from samehand.authorship.passages.calibration import Calibration, probabilities
from samehand.authorship.passages.comparison import compare
from samehand.authorship.passages.cutting import KnownPassages, cut, known_passages, own_text
from samehand.authorship.passages.ridge import Ridge


def test_the_kernel_against_counting(writers):
    known = [writers[name].write(12 + number).capitalize() for number, name in enumerate("abc" * 9)]
    texts, authors = [*known, writers["d"].write(40), "Wholly NEW words, 42!", "..."], np.arange(27) % 3
    works, power = np.arange(27) % 9, 0.5 + 0.12 * 9 / 40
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
        vectors = (roots - roots[:27].mean(axis=0)) / (of_works.var(axis=0) + 0.075 / totals[:27].mean() / 3) ** power
        vectors *= having / (having + 1 + 0.6 * 9 / 40)
        vectors *= counts.any(axis=1, keepdims=True) / np.linalg.norm(vectors, axis=1, keepdims=True)
        expected += kind.weight * vectors @ vectors[:27].T / sum(kind.weight for kind in GRAM_KINDS)
    np.testing.assert_allclose(
        local_kernels(PassageKernel(known, authors, works), known, texts[27:]), expected, atol=1e-5
    )


def test_the_style_views_do_not_see_the_subject():
    texts = ["The cat, it seems, is on the mat!", "The fox, it looks, is on the log!", "the cat is on the mat"]
    common = function_words(["the it is on"], np.zeros(1, int))
    spellings = Spellings(texts, common)
    for kind in GRAM_KINDS:
        keys, owners = kind.grams(spellings)
        one, two, three = (keys[owners == number].tolist() for number in range(3))
        assert (one == two) == (kind.name in ("function words", "punctuation", "masked text", "starred text"))
        assert one != three


def test_an_editors_signs_count_in_one_kind_of_gram_alone():
    spellings = Spellings(["“It\u2019s so—or…”", '"It\'s so--or..."'])
    for kind in GRAM_KINDS:
        keys, owners = kind.grams(spellings)
        assert np.array_equal(keys[owners == 0], keys[owners == 1]) == (kind.name != "punctuation")


def test_a_text_gains_by_passages_that_differ_and_not_by_repeating_one(known, writers):
    passages = known_passages([*known.values()])
    a, b, c = (f"{writers[name].write(400)[: passages.length - 2]}. " for name in "abc")
    one, repeated, varied = compare(passages, [a, a * 3, a + b + c], local_kernels).gains
    assert (one, repeated) == pytest.approx((1, 1), abs=0.05)
    assert 1.2 < varied <= np.sqrt(3)


def test_held_out_scores_equal_a_fit_without_those_passages():
    parts, authors = np.random.default_rng(0).normal(size=(20, 30)) / 5, np.repeat([0, 1, 2], [4, 10, 6])
    passages, passage_of = (parts[::2] + parts[1::2]) / np.sqrt(2), np.arange(20) // 2
    known = KnownPassages([], authors[::2], np.repeat([0, 1, 2, 3], [2, 5, 1, 2]), np.zeros(10), 3, 0, False)
    ridge, shares = (
        Ridge(parts @ parts.T, passages @ parts.T, passage_of, known),
        np.repeat([2, 5, 1, 2], [2, 5, 1, 2]) ** -0.4,
    )

    def refitted(is_held, asked):
        kept = ~is_held[passage_of]
        fit = linear_model.Ridge(alpha=0.05).fit(parts[kept], np.where(authors[kept, None] == [0, 1, 2], 1, -1))
        part = np.average(parts, axis=0, weights=shares[passage_of] * kept)
        passage = np.average(passages, axis=0, weights=shares * ~is_held)
        return (asked - (part + passage) / 2) @ fit.coef_.T * ridge.scales

    np.testing.assert_allclose(ridge.scores(parts[::-1] @ parts.T), refitted(np.zeros(10, bool), parts[::-1]))
    for held in (np.isin(np.arange(10), [0, 3, 4, 9]), np.arange(10) < 2):
        np.testing.assert_allclose(ridge.held_out(held), refitted(held, passages[held]), atol=1e-9)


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
    assert sorted(" ".join(second["text"]).split()) == sorted(" ".join(short).split())
    assert second["text"].str.len().min() > known.length / 2
    assert third["fold"].nunique() == 5


def test_texts_on_one_subject_are_held_out_together(writers):
    subjects = ["harbour ferry quay", "glacier summit rope", "oven dough yeast", "violin bow rosin", "chess rook pawn"]
    texts = [f"{writers['a'].write(20)} {f'{subject} ' * 70}" for subject in subjects * 3]
    known = known_passages([texts])
    held_together = {(text.split()[-1], fold) for text, fold in zip(known.texts, known.folds, strict=True)}
    assert len(held_together) == len(subjects) == len(set(known.folds))


def test_passages_and_their_parts_grow_so_that_their_number_is_bounded(monkeypatch):
    monkeypatch.setattr(cutting, "_MOST_PASSAGES", 10)
    assert len(known_passages([["word " * 20_000], ["other " * 20_000]]).texts) == 10
    assert 8 <= sum(map(len, known_passages([[f"line {n}" for n in range(400)], ["other " * 900]]).parts)) <= 13


def test_what_a_program_did_to_a_text_is_not_the_writers():
    assert own_text("<p>So <b>it</b> is.</p><blockquote>Not mine.</blockquote>") == "So it is. ¶ > ¶"
    assert own_text("> only a quotation") == "> only a quotation ¶"
    assert own_text("so\u202c it is") == "so it is ¶"
    paragraphs = ["One word after the other, and on. " * 9, "Then a second paragraph. " * 7, "Yours,"]
    wrapped = "\n\n".join(textwrap.fill(paragraph, 72) for paragraph in paragraphs).replace("\n", "\r\n")
    assert own_text(wrapped) == own_text("\n".join(paragraphs)) == "¶ ".join(paragraphs) + " ¶"


def test_ratios_rise_with_the_score_and_are_bolder_for_longer_texts():
    calibration, scores = Calibration(0, 1, 0.5, 0.01, 0.02), np.linspace(-3, 3, 61)[None].repeat(3, axis=0)
    ratios = calibration.log_ratios(scores, np.array([0.1, 1, 30]))
    assert (np.diff(ratios, axis=1) > 0).all()
    assert (np.diff(ratios[:, 30]) < 0).all()  # A score of 0.
    assert (np.diff(ratios[:, 39]) > 0).all()  # And of 0.9, which is above the lead expected at any length.


def test_a_gain_adds_little_to_a_long_text_s_ratio_where_strangers_differ_lastingly():
    def added(between, within):
        calibration, scores, sizes = Calibration(0, 1, 0.5, between, within), np.array([[0.25]]), np.array([40])
        return (calibration.log_ratios(2 * scores, sizes, gains=2) - calibration.log_ratios(scores, sizes)).item()

    assert added(0.02, 0) < 1 < 2 < added(0, 0.04)


def test_a_text_of_another_kind_resembles_a_candidate_at_random():
    calibration, scores, sizes = Calibration(0, 1, 0.5, 0.01, 0.02), np.array([[0.9, 0, -0.4, 0.1]]), np.ones(1)
    sure, doubted = (probabilities(calibration.log_ratios(scores, sizes, doubt), 1)[:, :-1] for doubt in (0, 0.2))
    np.testing.assert_allclose(doubted, 0.8 * sure + 0.2 / 4)


def test_probabilities_follow_bayes_rule():
    ratios = np.log([[8, 2]])
    np.testing.assert_allclose(probabilities(ratios, 0.2), np.array([[0.8, 0.2, 0.8]]) / 1.8)
    np.testing.assert_allclose(probabilities(ratios, 1), [[0.8, 0.2, 0]])
