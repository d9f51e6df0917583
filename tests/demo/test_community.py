import io

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from samehand.demo.community import generate
from samehand.demo.conversations import BOT
from samehand.errors import InputError


@pytest.fixture(scope="module")
def community():
    return generate(150, seed=0)


def test_a_seed_fixes_the_community():
    posts, truth = generate(30, seed=1)
    again, same_truth = generate(30, seed=1)
    pd.testing.assert_frame_equal(posts, again)
    pd.testing.assert_frame_equal(truth, same_truth)
    assert list(posts.text[:50]) != list(generate(30, seed=2)[0].text[:50])


@pytest.mark.parametrize("accounts", [10, 11, 23, 60])
def test_every_size_has_its_accounts_and_all_three_kinds(accounts):
    posts, truth = generate(accounts, seed=accounts)
    assert posts.account.nunique() == accounts
    assert set(truth.kind) == {"successor", "alternating-days", "side-by-side"}
    assert (truth.account_a < truth.account_b).all()
    assert {*truth.account_a, *truth.account_b} <= set(posts.account)


@pytest.mark.parametrize("accounts", [0, 9, 10**7])
def test_a_size_out_of_range_is_refused(accounts):
    with pytest.raises(InputError, match="10 to 200,000 accounts"):
        generate(accounts, seed=0)


def test_replies_and_mentions_point_at_what_exists(community):
    posts, _ = community
    replies = posts.merge(posts, left_on="reply_to", right_on="post_id", suffixes=("", "_parent"))
    assert posts.post_id.is_unique
    assert len(replies) == posts.reply_to.notna().sum() > len(posts) / 5
    assert (replies.time > replies.time_parent).all()
    assert (replies.thread == replies.thread_parent).all()
    mentions = posts.explode("mentions").dropna(subset="mentions")
    assert set(mentions.mentions) <= set(posts.account)
    assert all(f"@{name}" in text for name, text in zip(mentions.mentions, mentions.text, strict=True))


def test_each_kind_keeps_its_own_timing(community):
    posts, truth = community
    # A conversation that runs past midnight stays in the thread of the day it began.
    days = posts.thread.str[-3:].astype(int).groupby(posts.account).agg(set)
    for a, b, kind in truth.itertuples(index=False):
        one_after_the_other = max(days[a]) < min(days[b]) or max(days[b]) < min(days[a])
        assert one_after_the_other == (kind == "successor")
        assert kind == "side-by-side" or not days[a] & days[b]


def test_it_holds_what_trips_a_linker_up(community):
    posts, truth = community
    sizes = posts.account.value_counts()
    assert sizes.max() > 8 * sizes.median()
    assert sizes[BOT] > 100
    assert posts[posts.text.str.contains("[ء-ي]")].account.nunique() >= 3
    assert posts[posts.text.str.contains("WARRANTY")].account.nunique() >= 5
    assert pd.concat([truth.account_a, truth.account_b]).duplicated().any()  # Someone holds three.


def test_second_accounts_are_findable_but_not_trivially(community):
    posts, truth = community
    documents = posts.text.str.replace(r"@\w+", "", regex=True).groupby(posts.account).agg("\n".join)
    grams = TfidfVectorizer(analyzer="char", ngram_range=(3, 3), lowercase=False, sublinear_tf=True)
    vectors = grams.fit_transform(documents)
    likeness = (vectors @ vectors.T).toarray()
    np.fill_diagonal(likeness, 0)
    a, b = (documents.index.get_indexer(truth[side]) for side in ("account_a", "account_b"))
    ranks = 1 + (likeness[a] > likeness[a, b][:, None]).sum(axis=1)
    assert 0.4 < np.mean(1 / ranks) < 0.95


def test_times_are_stored_as_spark_reads_them(community):
    stored = io.BytesIO(community[0].head().to_parquet())
    assert str(pq.read_schema(stored).field("time").type) == "timestamp[us, tz=UTC]"
