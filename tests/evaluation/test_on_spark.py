"""The distributed steps, on posts few enough to follow by eye."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from pyspark.sql import functions as F

from samehand.classifiers.forest import RandomForest
from samehand.classifiers.scoring import score_pairs
from samehand.evaluation.design import FIRST, SECOND
from samehand.evaluation.halves import returning, split_accounts
from samehand.features.edits import edit_distances, sample_texts
from samehand.features.meaning import centres, plain_text, word_vectors, words_of
from samehand.graph.edges import edges
from samehand.posts import POSTS


def day(number):
    return datetime(2024, 1, number, tzinfo=UTC)


@pytest.fixture(scope="module")
def split(spark, make_posts):
    ann = [{"account": "ann", "time": day(number)} for number in (2, 4, 6, 8, 10, 12)]
    bob = [{"account": "bob", "time": day(number), "mentions": ["ann", "cy"]} for number in (7, 9)]

    def run(rule, step=1):
        posts = make_posts([{"post_id": f"{number}", **row} for number, row in enumerate(ann + bob)][::step])
        halves = split_accounts(posts, spark.createDataFrame([("ann",)], "account string"), rule, seed=0)
        return sorted(halves.collect())

    return run


def test_a_split_by_time_takes_mentions_along(split):
    posts = split("time")
    assert [post.account for post in posts] == ["ann" + FIRST] * 3 + ["ann" + SECOND] * 3 + ["bob"] * 2
    assert [post.mentions for post in posts[6:]] == [["ann" + FIRST, "cy"], ["ann" + SECOND, "cy"]]
    assert posts[6].mentions_as_written == ["ann", "cy"]


def test_an_interleaved_split_alternates(split):
    assert [post.account for post in split("interleaved")[:6]] == ["ann" + FIRST, "ann" + SECOND] * 3


def test_a_random_split_is_even_and_ignores_row_order(split):
    posts = split("random")
    assert sorted(post.account for post in posts[:6]) == ["ann" + FIRST] * 3 + ["ann" + SECOND] * 3
    assert posts == split("random", step=-1)


def test_talking_to_oneself_makes_no_edge_between_the_halves(spark, make_posts):
    rows = [
        {"post_id": "1", "account": "ann", "time": day(1)},
        {"post_id": "2", "account": "ann", "time": day(2), "reply_to": "1", "mentions": ["ann"]},
        {"post_id": "3", "account": "ann", "time": day(3), "repost_of": "1"},
        {"post_id": "4", "account": "ann", "time": day(4), "reply_to": "5"},
        {"post_id": "5", "account": "bob", "time": day(1), "reply_to": "1"},
    ]
    halves = split_accounts(make_posts(rows), spark.createDataFrame([("ann",)], "account string"), "time", seed=0)
    assert {tuple(edge)[:2] for edge in edges(halves).collect()} == {("ann" + SECOND, "bob"), ("bob", "ann" + FIRST)}


def test_uneven_halves_vary_in_size(make_posts):
    posts = make_posts([{"account": f"u{number % 40}"} for number in range(400)])
    halves = split_accounts(posts, posts.select("account").distinct(), "random", seed=0, even=False).toPandas()
    sizes = halves["account"].value_counts()
    assert len(sizes) == 80
    assert 2 <= sizes.min() <= 3


def test_a_strict_cut_falls_in_a_break_that_leaves_a_fifth_on_each_side(spark):
    days = {"ana": [1] * 7 + [2] * 3, "bo": [1] + [2] * 9, "cy": [1] * 10}
    rows = [
        (f"{name}{minute}", name, "hi", datetime(2024, 1, day, 12, minute), None, None, None, [], None, None)
        for name, own in days.items()
        for minute, day in enumerate(own)
    ]
    posts = spark.createDataFrame(rows, POSTS)
    assert [row.account for row in returning(posts).collect()] == ["ana"]
    halves = split_accounts(posts, returning(posts), "time", 0, even=False).toPandas().account.value_counts()
    assert (halves["ana" + FIRST], halves["ana" + SECOND]) == (7, 3)


def test_arabic_spellings_of_a_word_are_one(spark):
    (words,) = spark.range(1).select(words_of(F.lit("جدا جداً جدآ جدًا جـدا"))).first()
    assert words == ["جدا"] * 5


def test_plain_text_has_no_numbers_mentions_or_links(make_posts):
    texts = {
        "Bob: try 3.14 at https://example.org/a?b=1 @cy now": "try at now",
        "thanks bob, bobsleigh!": "thanks bobsleigh!",
        "الساعة ١٢ يا @سارة": "الساعة يا",
        "42": "",
    }
    posts = make_posts([{"account": "ann", "text": text, "mentions": ["bob"]} for text in texts])
    assert [row[0] for row in posts.select(plain_text()).collect()] == list(texts.values())


def test_a_centre_is_the_mean_of_the_posts_means(spark, make_posts):
    rows = [("ann", "Tea tea cake unknown"), ("ann", "شاي"), ("ann", "unknown"), ("bob", "unknown")]
    vectors = [("tea", [3.0, 0.0]), ("cake", [0.0, 3.0]), ("شاي", [0.0, 5.0])]
    found = centres(
        make_posts([{"account": account, "text": text} for account, text in rows]),
        spark.createDataFrame(vectors, "word string, vector array<float>"),
    )
    assert dict(found.collect()) == {"ann": pytest.approx([(2 + 0) / 2, (1 + 5) / 2])}


def test_word_vectors_follow_company_and_not_partitions(make_posts):
    random = np.random.default_rng(0)
    topics = [["tea", "cake", "milk", "jam"], ["bolt", "nut", "gear", "oil"]]
    posts = make_posts([{"account": "ann", "text": " ".join(random.choice(topics[n % 2], 8))} for n in range(300)])
    vectors = dict(word_vectors(posts, 8, seed=0).collect())
    assert np.dot(vectors["tea"], vectors["cake"]) > np.dot(vectors["tea"], vectors["gear"])
    assert vectors == dict(word_vectors(posts.repartition(3), 8, seed=0).collect())
    assert word_vectors(make_posts([{"account": "ann", "text": "too few"}]), 8, seed=0).isEmpty()


def test_edit_distance_is_exact_up_to_the_cap(spark, make_posts):
    rows = [("a", "kitten"), ("a", "sitten 7"), ("a", "12"), ("b", "sitting"), ("c", "99"), *[("d", "bitten")] * 5]
    texts = sample_texts(make_posts([{"account": account, "text": text} for account, text in rows]), 2, seed=0)
    assert {account: len(own) for account, own in texts.collect()} == {"a": 2, "b": 1, "d": 2}
    pairs = spark.createDataFrame([("a", "b"), ("a", "c"), ("a", "d")], "account_a string, account_b string")
    assert {row[1]: row[2] for row in edit_distances(pairs, texts).collect()} == {"b": 2.5, "c": None, "d": 1}


def test_distributed_scores_equal_local_ones(spark):
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a.b", "c"])
    linked = features.sum(axis=1) > 1
    features.loc[::9, "c"] = np.nan
    forest = RandomForest(random_state=0).fit(features, linked)
    pairs = spark.createDataFrame(features.reset_index()[["c", "index", "a.b"]]).repartition(3)
    scored = score_pairs(pairs, {"forest": forest}, keep=["index"]).toPandas().sort_values("index")
    assert scored["forest"].tolist() == forest.predict_proba(features)[:, 1].tolist()
