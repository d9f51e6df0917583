import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.linkage.encoding.sittings import DAY, sitting_gap, sittings
from samehand.linkage.tables import CORPUS
from samehand.linkage.training.copies import CorpusCopy, corpus_copies, returning
from samehand.linkage.training.splitting import DROPPED, split
from samehand.linkage.writers.sample import APART


def test_a_sitting_ends_after_an_hour_or_without_times_with_its_thread():
    threads = np.array([5, 5, 6, -1, -1])
    assert sittings(np.array([0, 3600, 7201, 7202, 99999]), threads).tolist() == [0, 0, 1, 1, 2]
    assert sittings(None, threads).tolist() == [0, 0, 1, 2, 3]


@pytest.mark.parametrize("pause", [None, 0, 60], ids=["undated", "one instant", "one evening"])
def test_the_accounts_of_a_corpus_that_is_one_sitting_can_be_split(pause):
    seconds = None if pause is None else np.random.default_rng(0).exponential(pause, 200).cumsum().astype(int)
    cut = sittings(seconds, np.zeros(200), sitting_gap(0 if seconds is None else seconds[-1]))
    made = [split(cut, seconds, 10, np.random.default_rng(seed)) is not None for seed in range(100)]
    assert np.mean(made) > 0.6


@given(st.lists(st.sampled_from([5, 5000, 200_000]), min_size=1, max_size=150), st.integers(0, 999), st.booleans())
def test_every_part_is_large_enough_to_compare(pauses, seed, dated):
    seconds = np.cumsum(pauses) if dated else None
    parts = split(sittings(seconds, np.array(pauses)), seconds, 10, np.random.default_rng(seed))
    if parts is not None:
        sizes = np.bincount(parts[parts != DROPPED])
        assert len(sizes) in (2, 3)
        assert sizes.min() >= 10


def test_splits_are_as_varied_as_real_second_accounts():
    seconds = np.arange(500) * 40_000
    made = [split(np.arange(500), seconds, 10, np.random.default_rng(seed)) for seed in range(200)]
    made = [parts for parts in made if parts is not None]
    sizes = [np.bincount(parts[parts != DROPPED]) for parts in made]
    switches = [np.count_nonzero(np.diff(parts)) for parts in made]
    assert min(map(min, sizes)) <= 15
    assert max(map(min, sizes)) >= 240
    assert {len(size) for size in sizes} == {2, 3}
    assert any((parts == DROPPED).any() for parts in made)
    assert min(switches) == 1
    assert max(switches) > 100


def test_the_parts_of_an_account_share_no_post_and_the_corpus_splits_nobody(written):
    whole = written({"ann": [(n * 40_000 + n // 20 * APART, f"post {n}") for n in range(100)]})
    assert CorpusCopy(CORPUS, 1, 10, 0).of(whole)[0] is whole
    made = [CorpusCopy(number, 1, 10, 0).of(whole) for number in range(1, 13)]
    assert max(len(known) for known, _ in made) > 1
    assert max(len(new) for _, new in made) > 0
    for known, new in made:
        rows = [row for part in (*known.accounts, *new.accounts) for row in part.rows]
        assert len(rows) == len(set(rows))
        assert {part.owner for part in (*known.accounts, *new.accounts)} == {"ann"}


def test_pretend_newcomers_come_after_a_gap(histories):
    seconds, rng = histories.posts.seconds, np.random.default_rng(0)
    cuts = [cut for own in histories.accounts if (cut := returning(own.rows, histories.posts, 3 * DAY, rng))]
    assert len(cuts) > 10
    for known, *later in cuts:
        assert all(seconds[new].min() - seconds[known].max() >= 3 * DAY for new in later)


def test_training_copies_stay_small_however_large_the_corpus():
    assert [copy.blocks for copy in corpus_copies(5_000_000, 4096, 10, 0, 1)] == [4096, 5]
