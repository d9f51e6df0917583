"""The writer models and the string kernels, each against its definition written out."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from samehand.linkage.encoding.arrays import to_bytes
from samehand.linkage.encoding.codebook import Codebook
from samehand.linkage.encoding.daily import APART, DAY, Counted, DailyCounts, Sample, Timeline, held_of
from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.encoding.space import Space
from samehand.linkage.encoding.views import FeatureCounts
from samehand.linkage.measures.families.string_kernels import MOST_GRAMS
from samehand.linkage.measures.families.writers import PHRASING, PUNCTUATION, SPELLING, WORDING
from samehand.linkage.measures.registry import ALL_NEEDS, NEEDS, measure
from samehand.text.grams import buckets, gram_keys
from samehand.text.words import code_of

ENDS = np.transpose([*combinations(range(6), 2)])


def daily(history, model=WORDING):
    return DailyCounts.of(model.view.features(history), Timeline.of(history).subsets(APART))


@pytest.mark.parametrize("model", [WORDING, PHRASING])
def test_a_likelihood_is_set_against_the_impostors(histories, space, model):
    comparison = space.writers[model.name].comparison
    table = Counted.of([(daily(account, model), 0) for account in histories], comparison.codebook)
    (weights, offsets), (values, terms) = comparison.known(table), comparison.new(table)
    fits = values @ weights.T + terms @ offsets.T
    impostors = np.sort(fits)[:, :-2]
    usual = impostors.mean(1, keepdims=True)
    scaled = (fits - usual) / (impostors[:, -3:].mean(1, keepdims=True) - usual)
    found = measure(Signatures.of(histories[:6], Space.from_bytes(to_bytes(space)), NEEDS), *ENDS)
    assert found[model.name] == pytest.approx((scaled + scaled.T)[tuple(ENDS)] / 2, abs=0.02)


@pytest.mark.parametrize("model", [SPELLING, PUNCTUATION])
def test_a_cosine_is_that_of_the_written_out_vectors(histories, space, model):
    comparison = space.writers[model.name].comparison
    rates, powers = comparison.new(Counted.of([(daily(own, model), 0) for own in histories[:6]], comparison.codebook))
    vectors = (rates - powers @ comparison.usual) * comparison.weight
    products = vectors @ (vectors - vectors @ comparison.drift.T @ comparison.drift).T
    expected = products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    found = measure(Signatures.of(histories[:6], space, NEEDS), *ENDS)
    assert found[model.name] == pytest.approx(expected[tuple(ENDS)], abs=2e-3)


def test_an_account_without_own_words_fits_nobody(history, histories, space):
    silent = history("silent", [(n, "") for n in range(12)])
    found = measure(Signatures.of([silent, histories[0]], space, NEEDS), np.array([0]), np.array([1]))
    assert np.isnan([found[model.name] for model in (SPELLING, PUNCTUATION, WORDING, PHRASING)]).all()


def test_a_word_that_comes_in_runs_is_bursty_and_a_habit_is_not(history):
    posts = [(n * 3600, "lol " * (n % 6 == 0) + "grub " * (n < 10) + "so") for n in range(60)]
    counts = daily(history("a", posts))
    burstiness = dict(zip(counts.codes, Sample.of([counts], counts.codes).burstiness, strict=True))
    assert burstiness[code_of("grub")] > 3
    assert burstiness[code_of("lol")] == burstiness[code_of("so")] == 1


def test_halves_lie_a_week_apart_where_they_can(history):
    days = [0, 0, 0, 1, 6, 10, 10, 11, 11]
    counts = daily(history("a", [(day * DAY + n, f"day{day}") for n, day in enumerate(days)]))
    names = {code_of(f"day{day}"): day for day in days}
    codes = np.array(sorted(names), np.uint32)
    early, late = ({names[codes[at]] for at in held_of(counts, Codebook(codes), half)[0]} for half in (1, 2))
    assert (early, late, counts.apart) == ({0, 1}, {10, 11}, True)
    assert not daily(history("b", [(n, "hi") for n in range(9)])).apart


@pytest.mark.parametrize("sizes", [(0, 5), (5, 0), (900, 20), (20, 900), (300, 300)])
def test_find_equals_a_lookup(sizes):
    rng = np.random.default_rng(0)
    hashes = np.r_[0, 2**32 - 1, rng.choice(2**32, 998, replace=False)].astype(np.uint32)
    known, codes = (np.sort(rng.choice(hashes, size, replace=False)) for size in sizes)
    places = {code: at for at, code in enumerate(known)}
    assert Codebook(known).find(codes).tolist() == [places.get(code, len(known)) for code in codes]


@pytest.mark.parametrize("posts", [8, 300], ids=["whole", "sampled"])
def test_the_string_kernels_are_the_paper_s(history, histories, space, posts):
    texts = [text for own in histories for text in own.texts()]
    accounts = [history(str(n), [(0, text) for text in texts[n * 300 :][:posts]]) for n in range(6)]
    grams = [Counter(np.concatenate([buckets(gram_keys(t, 5), 32) for t in own.texts()]).tolist()) for own in accounts]
    assert (max(map(len, grams)) > MOST_GRAMS) == (posts == 300)
    found = measure(Signatures.of(accounts, space, ALL_NEEDS), *ENDS)
    for pair, both in enumerate(combinations(grams, 2)):
        covered = min([*sorted(own), *[np.inf] * MOST_GRAMS][MOST_GRAMS - 1] for own in both)
        x, y = (Counter({gram: count for gram, count in own.items() if gram <= covered}) for own in both)
        spectrum = sum(x[gram] * y[gram] for gram in x) / np.prod([np.linalg.norm([*z.values()]) for z in (x, y)])
        assert found["presence_kernel"][pair] == pytest.approx(len(x & y) / (len(x) * len(y)) ** 0.5, abs=1e-5)
        assert found["spectrum_kernel"][pair] == pytest.approx(spectrum, abs=1e-5)


def test_signatures_without_a_need_leave_its_measures_empty(histories, space):
    needs = [need for need in NEEDS if need != WORDING]
    found = measure(Signatures.of(histories[:6], space, needs), *ENDS)
    assert np.isnan(found["wording"]).all()
    assert np.isfinite(found["phrasing"]).all()


def test_a_part_is_counted_as_if_it_stood_alone(history, histories):
    whole = histories[0]
    chosen = np.arange(len(whole)) % 3 > 0
    alone = history("x", list(zip(whole.seconds()[chosen].tolist(), np.array(whole.texts())[chosen], strict=True)))
    one, other = (FeatureCounts.of(own, NEEDS, APART).daily for own in (whole.part("x", chosen), alone))
    assert all(np.array_equal(one[view].counts, other[view].counts) for view in one)
