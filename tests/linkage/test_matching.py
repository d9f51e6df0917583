"""The array code behind `check` and the index, each routine against a plain reference."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from samehand.linkage.encoding.arrays import to_bytes
from samehand.linkage.encoding.codebook import Codebook
from samehand.linkage.encoding.daily import APART, DAY
from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.encoding.views import FeatureCounts
from samehand.linkage.index.blocks import Block, block_of, merged
from samehand.linkage.index.stored import Fitted, StoredIndex, write_index
from samehand.linkage.matching.excerpts import Excerpt, counted
from samehand.linkage.matching.model import USUAL_WEIGHTS
from samehand.linkage.matching.space import MatchSpace
from samehand.linkage.matching.writers import Writers, measured
from samehand.linkage.measures.registry import NEEDS
from samehand.linkage.scoring.matches import Newcomer, NewPost, matches
from samehand.linkage.settings import CheckSettings
from samehand.linkage.training.newcomers import cut_by_time, fit_matcher
from samehand.runtime.folder.places import LocalPlace
from samehand.text.words import code_of


@pytest.fixture(scope="module")
def excerpts(histories):
    return [Excerpt.of(history) for history in histories]


@pytest.fixture(scope="module")
def fitted(excerpts, space):
    return Fitted(space, *fit_matcher(excerpts, 0))


def block(histories, fitted):
    return Block.of(((history, True) for history in histories), fitted.space, fitted.match_space)


def test_a_block_is_the_same_from_signatures_that_were_encoded_for_a_fit(histories, fitted):
    counts = [FeatureCounts.of(account, NEEDS, APART) for account in histories[2:9]]
    ready = Signatures.counted(counts, fitted.space, NEEDS)
    reusing = Block.of(((account, True) for account in histories[:6]), fitted.space, fitted.match_space, ready)
    assert reusing.contents() == block(histories[:6], fitted).contents()


def test_a_day_counts_by_the_root_of_its_posts(history):
    posts = [(0, "a b"), (5, "a a"), (9, "a"), (11, "a c"), (DAY, "a b"), (2 * DAY, "")]
    excerpt, codes = Excerpt.of(history("x", posts)), np.sort(np.array([code_of(word) for word in "abz"], np.uint32))
    whole, part = counted([excerpt, excerpt.only(np.arange(5) > 2)], "match_words", Codebook(codes)).counts.toarray()
    assert dict(zip(codes, whole, strict=True)) == {code_of("a"): 3, code_of("b"): 2, code_of("z"): 0}
    assert dict(zip(codes, part, strict=True)) == {code_of("a"): 2, code_of("b"): 1, code_of("z"): 0}


def test_the_scan_over_small_weights_gives_the_written_out_measures(excerpts, fitted):
    space = MatchSpace.from_bytes(to_bytes(fitted.match_space))
    blocks = [Writers.of(some, space) for some in (excerpts[:9], excerpts[9:])]
    alone, together = measured(excerpts[:1], space, blocks), measured(excerpts[:3], space, blocks)
    for name, comparison in space.comparisons.items():
        weights, offsets = comparison.known(counted(excerpts, name, comparison.codebook))
        values, terms = comparison.new(counted(excerpts[:1], name, comparison.codebook))
        expected = weights @ values[0] + offsets @ terms[0]
        assert alone[name][0] == pytest.approx(expected, abs=0.02 * float(np.ptp(expected)))
        assert alone[name][0] == pytest.approx(together[name][0], abs=1e-4 * float(np.ptp(expected)))


def test_pretend_newcomers_come_after_a_gap_and_share_no_post(excerpts):
    cuts = [cut_by_time(excerpt, 3 * DAY, np.random.default_rng(0)) for excerpt in excerpts]
    assert sum(bool(later) for _, later in cuts) > 10
    for known, later in cuts:
        assert sum(part.chosen.astype(int) for part in (known, *later)).max() == 1
        assert all(new.seconds[new.chosen].min() - known.seconds[known.chosen].max() >= 3 * DAY for new in later)


def test_weights_are_learnt_from_the_corpus_or_else_are_the_usual_ones(history, fitted):
    assert fitted.match_model.examples > 10
    assert fitted.match_model.weights != USUAL_WEIGHTS
    few = [Excerpt.of(history(name, [(None, f"{name} says {n}") for n in range(5)])) for name in "abc"]
    assert fit_matcher(few, 0)[1].weights == USUAL_WEIGHTS


def test_merging_blocks_equals_encoding_their_accounts_together(histories, fitted):
    old, new = block(histories[:9], fitted), block(histories[6:12], fitted)
    joined = merged([(old, {own.account for own in histories[1:6]}), (new, set(new.accounts))])
    assert joined.contents() == block(histories[1:12], fitted).contents()
    assert merged([(old, set())]) is None


def test_an_index_answers_the_same_in_any_number_of_blocks(histories, fitted, tmp_path):
    answers = []
    for count in (1, 3):
        own = {number: [h for h in histories if block_of(h.account, count) == number] for number in range(count)}
        folder = LocalPlace(tmp_path / str(count))
        write_index(folder, fitted, count, ((number, block(some, fitted).contents()) for number, some in own.items()))
        index = StoredIndex.open(folder)
        new = Newcomer.read("new", [NewPost(text[:40], None, []) for text in histories[0].texts()], index)
        near = index.nearest(index.signatures([histories[0].account]), 5).partner.tolist()
        answers.append((matches(new, index, None, CheckSettings()).to_pandas(), near))
        written = Counter(name for name, _ in index.writers_of(histories[0].shingles()))
        assert written[histories[0].account] == len(histories[0].shingles()) > 0
    (one, near_in_one), (three, near_in_three) = answers
    assert (one.candidate.tolist(), near_in_one) == (three.candidate.tolist(), near_in_three)
    assert one.probability.tolist() == pytest.approx(three.probability.tolist(), rel=1e-3)


NEW_MEASURE = """
import numpy as np
from samehand.linkage.encoding.views import Series
from samehand.linkage.measures.declarations import Measure

LONGEST = Series("longest", "<i4", lambda history: history.lengths().max(keepdims=True))

def compute(pairs):
    longest, _ = pairs.signatures.series(LONGEST)
    return np.abs(longest[pairs.a] - longest[pairs.b])

MEASURES = (Measure("longest_post", "style", "the longest posts", (LONGEST,), compute, normalised=True),)
"""
USE_IT = """
import sys
from samehand.linkage.measures import families
families.__path__.append(sys.argv[1])
import numpy as np
from samehand.linkage.encoding.signatures import signature_schema
from samehand.linkage.index.cohort import NORMALISED
from samehand.linkage.measures.registry import INPUTS, NEEDS, measured_by_kind

assert {"longest_post", "longest_post_over_crowd"} <= INPUTS.keys() and "longest_post" in NORMALISED
assert "longest" in signature_schema(NEEDS).names
assert "the longest posts" in measured_by_kind()["Spelling, punctuation and phrasing"]
"""


@pytest.mark.slow
def test_a_new_measure_is_one_new_file(tmp_path):
    (tmp_path / "longest.py").write_text(NEW_MEASURE)
    subprocess.run([sys.executable, "-c", USE_IT, tmp_path], check=True)
