"""The parts of the writer model and the string kernels, each against its definition written out."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from samehand.linkage.comparing.pairs import both_ways, one_way
from samehand.linkage.comparing.string_kernels import MOST_GRAMS, with_grams
from samehand.linkage.encoding.sittings import DAY
from samehand.linkage.encoding.views import TOKENS
from samehand.linkage.writers.arrays import as_row, tree_of
from samehand.linkage.writers.codebook import Codebook
from samehand.linkage.writers.factors import Postings, Spread
from samehand.linkage.writers.norms import norm_terms
from samehand.linkage.writers.parts import PARTS
from samehand.linkage.writers.sample import APART, Sample, SampledView
from samehand.linkage.writers.space import Space
from samehand.linkage.writers.writers import Writers
from samehand.text.grams import buckets, gram_keys
from samehand.text.words import code_of

ENDS = np.transpose([*combinations(range(6), 2)])
NAMED = {part.name: part for part in PARTS}


@pytest.fixture(scope="module")
def writers(histories, space):
    return Writers.of(histories, Space.from_tree(tree_of(as_row(space))))


def all_fits(factors):
    a, b = np.indices([factors.values.shape[0]] * 2)
    return factors.fits(factors, a.ravel(), b.ravel())[0].reshape(a.shape)


def written_out(histories, comparison, part):
    counts = histories.counts(part.view)
    return counts.table(comparison.codebook.find(counts.codes), len(comparison.codes)).toarray().astype(float)


@pytest.mark.parametrize("name", ["tokens", "phrases", "grammar"])
def test_a_likelihood_is_that_of_the_writer_s_own_rates(histories, space, writers, name):
    comparison = space.comparisons[name]
    counts = written_out(histories, comparison, NAMED[name])
    usual = counts.sum(1, keepdims=True) * comparison.usual[0]
    ratios = (counts + comparison.prior) / (usual + comparison.prior)
    expected = counts @ (np.log(ratios) * comparison.weight).T + usual @ ((1 - ratios) * comparison.weight).T
    np.testing.assert_allclose(all_fits(writers.factors(NAMED[name])), expected, atol=0.002 * np.abs(expected).max())


@pytest.mark.parametrize("name", ["characters", "shapes", "words"])
def test_a_cosine_is_that_of_the_written_out_vectors(histories, space, writers, name):
    comparison = space.comparisons[name]
    logs = np.log1p(written_out(histories, comparison, NAMED[name]))
    powers = norm_terms(histories.characters, comparison.sizes, histories.platforms, comparison.platforms)
    vectors = (logs / np.linalg.norm(logs, axis=1, keepdims=True) - powers @ comparison.usual) * comparison.weight
    products = vectors @ (vectors - vectors @ comparison.drift.T @ comparison.drift).T
    expected = products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    assert all_fits(writers.factors(NAMED[name])) == pytest.approx(expected, abs=2e-3)


def test_a_rare_cosine_weighs_features_by_how_few_accounts_have_them(histories, writers):
    counts = [histories.only([own]).counts(NAMED["contacts"].view) for own in histories.accounts]
    having = Counter(code for own in counts for code in own.codes)
    vectors = np.zeros((len(counts), len(having)))
    for row, own in enumerate(counts):
        for code, count in zip(own.codes, own.counts, strict=True):
            vectors[row, list(having).index(code)] = np.log1p(count) * np.log((len(counts) + 1) / max(having[code], 2))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    assert all_fits(writers.factors(NAMED["contacts"])) == pytest.approx(vectors @ vectors.T, abs=1e-5)


@pytest.mark.parametrize("part", PARTS, ids=NAMED)
def test_a_scan_of_postings_gives_the_fits_of_all_pairs(writers, part):
    factors = writers.factors(part)
    postings, expected = Postings.of(factors), all_fits(factors)
    found = postings.fits(Spread.of(factors, postings.frequent))
    np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())


def test_a_fit_is_set_against_the_impostors_but_for_the_account_itself(writers):
    fits = all_fits(writers.factors(NAMED["tokens"]))
    others = np.sort(fits[~np.eye(len(fits), dtype=bool)].reshape(len(fits), -1))
    usual, deviation = (own[:, 0] for own in writers.standards(NAMED["tokens"]))
    assert usual == pytest.approx(others.mean(1), rel=1e-3, abs=1e-2)
    # The second to ninth best of 40 normal values lie 1.2 deviations above the mean.
    assert np.median(deviation / (others[:, -9:-1].mean(1) - usual)) == pytest.approx(1 / 1.2, rel=0.05)


def test_link_weighs_the_mean_of_what_check_measures_in_each_direction(writers):
    forth, back = one_way(writers, writers, *ENDS), one_way(writers, writers, *ENDS[::-1])
    found = both_ways(writers, writers, *ENDS)
    for name in (*NAMED, "overall", "lasting"):
        assert found[name] == pytest.approx((forth[name] + back[name]) / 2, abs=1e-4, nan_ok=True)


def test_an_account_without_own_words_fits_nobody(written, space, writers):
    silent = Writers.of(written({"silent": [(n, "") for n in range(12)]}), space)
    found = both_ways(silent, writers, np.array([0]), np.array([1]))
    assert np.isnan([found[part.name] for part in PARTS if part.evidence in ("style", "words", "subject")]).all()


def test_a_word_that_comes_in_runs_is_bursty_and_a_habit_is_not(written):
    posts = [(n * 3600, "lol " * (n % 6 == 0) + "grub " * (n < 10) + "so") for n in range(60)]
    codes = np.sort([code_of(word) for word in ("grub", "lol", "so")]).astype(np.uint32)
    found = SampledView(Sample.of([written({"a": posts})], APART), TOKENS).burstiness(Codebook(codes))
    burstiness = dict(zip(codes.tolist(), found, strict=True))
    assert burstiness[code_of("grub")] > 3
    assert burstiness[code_of("lol")] == burstiness[code_of("so")] == 1


def test_halves_lie_a_week_apart_where_they_can(written):
    days = np.array([0, 0, 0, 1, 6, 10, 10, 11, 11])
    sample = Sample.of([written({"a": [(day * DAY + n, "hi") for n, day in enumerate(days.tolist())]})], APART)
    assert [set(days[block.accounts[0].rows]) for (block,) in sample.halves] == [{0, 1}, {10, 11}]


@pytest.mark.parametrize("size", [8, 300], ids=["whole", "sampled"])
def test_the_string_kernels_are_the_paper_s(written, histories, space, size):
    texts = histories.posts.rows["own_text"].to_pylist()
    accounts = written({str(n): [(0, text) for text in texts[n * 200 :][:size]] for n in range(6)})
    read = [accounts.posts.rows["own_text"].take(own.rows).to_pylist() for own in accounts.accounts]
    grams = [Counter(np.concatenate([buckets(gram_keys(text, 5), 32) for text in own]).tolist()) for own in read]
    assert (max(map(len, grams)) > MOST_GRAMS) == (size == 300)
    writers = with_grams(Writers.of(accounts, space), accounts)
    found = both_ways(writers, writers, *ENDS)
    for pair, both in enumerate(combinations(grams, 2)):
        covered = min([*sorted(own), *[np.inf] * MOST_GRAMS][MOST_GRAMS - 1] for own in both)
        x, y = (Counter({gram: count for gram, count in own.items() if gram <= covered}) for own in both)
        spectrum = sum(x[gram] * y[gram] for gram in x) / np.prod([np.linalg.norm([*z.values()]) for z in (x, y)])
        assert found["presence_kernel"][pair] == pytest.approx(len(x & y) / (len(x) * len(y)) ** 0.5, abs=1e-5)
        assert found["spectrum_kernel"][pair] == pytest.approx(spectrum, abs=1e-5)
