"""The choices that a writer makes, and the likelihood that weighs them."""

from collections import Counter
from itertools import combinations
from math import log

import numpy as np
import pyarrow as pa
import pytest

from samehand.linkage.comparing.pairs import both_ways
from samehand.linkage.encoding.choices import VARIANT_BITS
from samehand.linkage.encoding.features import Texts
from samehand.linkage.encoding.sittings import DAY
from samehand.linkage.encoding.views import CAPITALS, PUNCTUATION, SYNONYMS
from samehand.linkage.writers.parts import PARTS
from samehand.linkage.writers.writers import Writers
from samehand.text.alternatives import ALTERNATIVES
from samehand.text.mentions import NAME

ENDS = np.transpose([*combinations(range(6), 2)])


@pytest.fixture
def choices():
    def of(view, *texts):
        codes, starts = view.read(Texts(pa.record_batch({"own_text": pa.array(texts, pa.string())})))
        found = [set(own.tolist()) for own in np.split(codes, starts[1:-1])]
        return found if len(texts) > 1 else found[0]

    return of


def contexts(codes):
    return {code >> VARIANT_BITS for code in codes}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Works now", "works now"),
        ("then I left", "then i left"),
        ("we don't care", "we dont care"),
        ("we don't care", "we don’t care"),
        ("red, green", "red ,green"),
        ("does it?", "does it ?"),
        (f"{NAME}: hello", f"{NAME} hello"),
        ("نعم، شكرا", "نعم ، شكرا"),
    ],
)
def test_two_ways_to_type_a_thing_meet_in_one_context(choices, one, other):
    x, y = (choices(PUNCTUATION, text) | choices(CAPITALS, text) for text in (one, other))
    assert contexts(x - y) & contexts(y - x)


def test_each_alternative_is_a_way_of_its_own_set(choices):
    seen = []
    for listed in ALTERNATIVES:
        ways = [choices(SYNONYMS, f"zzz {choice} zzz") for choice in listed]
        assert all(len(own) == 1 for own in ways), listed
        assert len(set.union(*ways)) > 1
        (context,) = contexts(set.union(*ways))
        seen.append(context)
    assert len(set(seen)) == len(ALTERNATIVES)


def test_a_choice_of_words_ignores_the_subject_the_case_and_the_spelling(choices):
    assert choices(SYNONYMS, "THX for grub") == choices(SYNONYMS, "kernel built, thanks")
    assert len(choices(SYNONYMS, "thank you")) == 1
    assert not choices(SYNONYMS, "kernel built")


def test_posts_are_read_apart_and_within_their_bounds(choices):
    rng = np.random.default_rng(0)
    pieces = [*"aI ,.?'’1\n中😀\x03", NAME, "thank", " you", "dont", "but", ":)"]
    texts = ["".join(rng.choice(pieces, rng.integers(9))) for _ in range(300)]
    for view in (CAPITALS, PUNCTUATION, SYNONYMS):
        assert choices(view, *texts) == [choices(view, text) for text in texts]


@pytest.mark.parametrize("name", ["capitals", "punctuation", "synonyms", "hours"])
def test_the_fit_is_the_written_out_likelihood_ratio(histories, space, name):
    comparison, (part,) = space.comparisons[name], [part for part in PARTS if part.name == name]
    shares = dict(zip(comparison.codes.tolist(), comparison.shares.tolist(), strict=True))
    six = histories.only(histories.accounts[:6])
    counts = [six.only([own]).counts(part.view) for own in six.accounts]
    taken = [
        {c: float(n) for c, n in zip(own.codes.tolist(), own.counts, strict=True) if c in shares} for own in counts
    ]
    met = [sum((Counter({code >> VARIANT_BITS: n}) for code, n in own.items()), Counter()) for own in taken]

    def fit(posts, writer):
        return sum(
            count
            * 4
            / (4 + met[posts][code >> VARIANT_BITS])
            * log(
                (taken[writer].get(code, 0) + 2 * shares[code]) / (met[writer][code >> VARIANT_BITS] + 2) / shares[code]
            )
            for code, count in taken[posts].items()
        )

    factors = Writers.of(six, space).factors(part)
    expected = np.array([[fit(a, b), fit(b, a)] for a, b in ENDS.T]).T
    assert factors.fits(factors, *ENDS) == pytest.approx(expected, abs=0.01)


def test_the_same_choice_speaks_for_a_pair_and_the_other_against(written, fitted):
    words = ["perhaps", "perhaps", *["maybe"] * 6]
    accounts = written({str(n): [(day * DAY, f"{word} zzz") for day in range(10)] for n, word in enumerate(words)})
    writers = Writers.of(accounts, fitted(accounts))
    rare, common, other = both_ways(writers, writers, *np.array([[0, 2, 0], [1, 3, 2]]))["synonyms_plain"]
    assert rare > common > 0 > other


@pytest.mark.parametrize("text", ["", "شكرا جزيلا"])
def test_a_corpus_without_any_choice_of_words_leaves_the_measure_empty(written, fitted, text):
    accounts = written({str(n): [(day * DAY, text) for day in range(10)] for n in range(4)})
    writers = Writers.of(accounts, fitted(accounts))
    assert np.isnan(both_ways(writers, writers, np.array([0]), np.array([1]))["synonyms"]).all()
