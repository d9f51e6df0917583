from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest

from samehand.authorship.attribution import attribute, held_out_scores
from samehand.authorship.inputs import problems
from samehand.authorship.kernels import representations
from samehand.authorship.kernels.representations import Spectrum, StyleProfile, local_kernels
from samehand.authorship.settings import AttributeSettings
from samehand.errors import InputError

METHODS = ["default", "profile", "paper", "svm-one-vs-all", "svm-one-vs-one"]


def answers(known, unknown, **settings):
    return "".join(author or "-" for author in attribute(known, unknown, AttributeSettings(**settings)).table["author"])


def grams(text, p):
    return Counter(text[start : start + p] for start in range(len(text) - p + 1))


def cosines(vectors):
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors @ vectors.T


def test_the_papers_kernel_against_counting(known):
    texts = [*known["a"], "Ünï  ÇODE\n😀😀 ünï çode 😀😀", known["a"][0].upper()]
    counts = pd.DataFrame([grams(" ".join(text.lower().split()), 5) for text in texts]).fillna(0).to_numpy()
    np.testing.assert_allclose(local_kernels(Spectrum(), texts[:4], texts[4:]), cosines(counts)[:, :4], atol=1e-12)


def test_the_style_profile_against_counting(known):
    texts = [*known["a"], known["b"][0].title(), known["b"][1]]
    expected = np.zeros((5, 5))
    for p in (4, 5, 6):
        counts = pd.DataFrame([grams(text, p) for text in texts]).fillna(0).to_numpy()
        totals = counts.sum(axis=1, keepdims=True)
        roots = np.sqrt(counts / totals)[:, counts[:4].any(axis=0)]
        spread = np.sqrt(roots[:4].var(axis=0) + 0.3 * np.mean(0.25 / totals[:4]))
        expected += cosines((roots - roots[:4].mean(axis=0)) / spread) / 3
    np.testing.assert_allclose(local_kernels(StyleProfile(texts[:4]), texts[:4], texts[4:]), expected[:, :4], atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_a_batch_and_a_single_text(known, unknown, method):
    assert answers(known, unknown, method=method) == "aabbccdd"
    assert answers(known, {"c1.txt": unknown["c1.txt"]}, method=method) == "c"


@pytest.mark.parametrize("method", METHODS)
def test_two_authors_with_one_text_each(known, unknown, method):
    two = {name: known[name][:1] for name in "ab"}
    assert answers(two, {name: unknown[name] for name in ("a1.txt", "b1.txt")}, method=method) == "ab"


@pytest.mark.parametrize("method", ["default", "profile"])
def test_a_batch_by_one_author_survives_adaptive_but_not_full_centring(known, writers, method):
    batch = {str(number): writers["b"].write() for number in range(8)}
    adaptive, full = (answers(known, batch, method=method, centre=centre) for centre in ("adaptive", "batch"))
    assert adaptive == "b" * 8 != full


@pytest.mark.parametrize("method", METHODS)
def test_a_score_ignores_the_batch_unless_the_paper_has_it_otherwise(known, unknown, method):
    settings = AttributeSettings(method=method, centre="known" if method == "paper" else None)
    alone = attribute(known, {"a1.txt": unknown["a1.txt"]}, settings).scores
    pd.testing.assert_frame_equal(attribute(known, unknown, settings).scores[:1], alone)


def test_the_order_of_texts_does_not_matter(known, unknown):
    backwards = {name: texts[::-1] for name, texts in reversed(known.items())}, dict(reversed(unknown.items()))
    pd.testing.assert_frame_equal(attribute(*backwards).table, attribute(known, unknown).table)


def test_the_open_set_turns_strangers_away(known, unknown, writers):
    unknown |= {f"{name}.txt": writers[name].write() for name in "ef"}
    assert "-" not in answers(known, unknown)
    assert answers(known, unknown, open=True) == "aabbccdd--"
    assert answers(known, unknown, open=True, threshold=5) == "-" * 10


def test_a_fitted_threshold_comes_from_held_out_known_texts_alone(known, unknown):
    settings = AttributeSettings(open=True, quantile=0.2, centre="known")
    margins = []
    for held in range(3):
        rest = {name: sorted(texts)[:held] + sorted(texts)[held + 1 :] for name, texts in known.items()}
        out = {name: sorted(texts)[held] for name, texts in known.items()}
        margins += list(attribute(rest, out, AttributeSettings(centre="known")).table["margin"])
    assert attribute(known, unknown, settings).threshold == pytest.approx(np.quantile(margins, 0.2))


def test_an_authors_only_text_is_never_held_out(known):
    numbers, scores = held_out_scores([*known["a"], known["b"][0]], np.array(list("aaab")), AttributeSettings())
    assert (list(numbers), scores.shape) == ([0, 1, 2], (3, 2))


@pytest.mark.parametrize("method", METHODS)
def test_texts_that_cannot_be_compared_get_no_author_and_sway_no_other(known, unknown, method):
    settings = AttributeSettings(method=method)
    odd = {"x-empty": "", "x-blank": " \n\t ", "x-short": "hi", "x-foreign": "完全に別の言葉で書かれた文章です"}
    table = attribute(known | {"a": [*known["a"], " "], "z": [""]}, unknown | odd, settings).table
    pd.testing.assert_frame_equal(table[:8], attribute(known, unknown, settings).table, atol=1e-6)
    assert set(table["author"][8:]) == {""}
    assert table[8:][["score", "margin"]].isna().all(axis=None)
    assert answers(known, odd, method=method) == "----"


@pytest.mark.parametrize("method", METHODS)
def test_one_text_filed_under_two_authors(known, unknown, method):
    known["b"].append(known["a"][0])
    assert answers(known, unknown, method=method)[4:] == "ccdd"


@pytest.mark.parametrize("method", METHODS)
def test_authors_with_the_same_texts_cannot_be_told_apart(known, method):
    assert answers({"a": known["a"], "b": known["a"]}, {"x": known["a"][0]}, method=method) == "-"


@pytest.mark.parametrize(
    ("sizes", "settings", "cause"),
    [
        ({"a": 3}, {}, "only one author, 'a'"),
        ({"a": 3, "b": 0}, {}, "only one author, 'a'"),
        ({}, {}, "two authors or more"),
        ({"a": 1, "b": 1}, {"open": True, "quantile": 0.2}, "an author with two texts"),
        ({"a": 3, "b": 3}, {"centre": "joint"}, "belongs to --method paper"),
        ({"a": 3, "b": 3}, {"open": True, "method": "svm-one-vs-one"}, "no margin for --open"),
    ],
)
def test_refusals(known, unknown, sizes, settings, cause):
    with pytest.raises(InputError, match=cause):
        answers({name: known[name][:size] for name, size in sizes.items()}, unknown, **settings)


@pytest.mark.parametrize(
    ("limit", "value", "method", "cause"),
    [
        ("MOST_KNOWN_TEXTS", 11, "default", "12 known texts"),
        ("MOST_KNOWN_TEXTS", 19, "paper", "all 20 texts"),
        ("MOST_COMPARISONS", 90, "default", "up to 7 unknown ones"),
    ],
)
def test_limits(known, unknown, monkeypatch, limit, value, method, cause):
    monkeypatch.setattr(problems, limit, value)
    with pytest.raises(InputError, match=cause):
        answers(known, unknown, method=method)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_blocks_on_spark_equal_one_local_block(spark, known, unknown, monkeypatch, method):
    from samehand.authorship.kernels.distributed import spark_kernels

    settings = AttributeSettings(method=method)
    whole = attribute(known, unknown, settings).scores
    monkeypatch.setattr(representations, "_BLOCK_TEXTS", 7)
    for kernels in (local_kernels, partial(spark_kernels, spark)):
        pd.testing.assert_frame_equal(attribute(known, unknown, settings, kernels).scores, whole, atol=1e-9)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_dead_heat_among_three_authors_names_nobody(method):
    shared = "the cat sat on the mat, and then it sat on the hat"
    known = {"ann": [shared], "bob": [shared], "cy": ["Quite another matter; wholly unlike those two on the whole!"]}
    settings = AttributeSettings(method=method, centre="known")
    assert attribute(known, {"x": shared}, settings).table["author"].tolist() == [""]


def test_a_threshold_without_the_open_set_is_refused():
    with pytest.raises(InputError, match="Add --open"):
        attribute({"ann": ["one text here"], "bob": ["another text"]}, {"x": "a text"}, AttributeSettings(quantile=0.2))
