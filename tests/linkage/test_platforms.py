"""Each platform has its own norm, and its own rivals."""

import numpy as np
import pandas as pd
import pytest

from samehand.linkage.scoring.matches import matches
from samehand.linkage.scoring.newcomers import Newcomer, NewPost
from samehand.linkage.settings import CheckSettings

WRITERS = 24


@pytest.fixture(scope="module")
def posts():
    """Everyone writes on both platforms, and half of all words are the platform's own jargon."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list("abcdefghijklmnop"), 5)) for _ in range(240)])
    found = []
    for writer in range(WRITERS):
        habits = rng.dirichlet(np.ones(200))
        for platform, jargon in (("chat", words[200:220]), ("forum", words[220:])):
            for day in range(40):
                text = " ".join([*rng.choice(words[:200], 5, p=habits), *rng.choice(jargon, 5)])
                post = {"account": f"{platform}:{writer:02}", "platform": platform, "text": text}
                found.append(post | {"second": day * 86_400 + int(rng.integers(86_400))})
    return found


@pytest.fixture(scope="module")
def paired(pair_up, posts):
    return pair_up(posts, training=True, candidates=10)


def found_first(pairs, name):
    best = pairs.nlargest(WRITERS, name)
    return (best.account_a.str[-2:] == best.account_b.str[-2:]).mean()


def test_the_writer_shows_through_the_platform(pair_up, posts, paired):
    pairs = paired.real
    assert [found_first(pairs, name) for name in ("overall", "characters", "tokens")] == [1, 1, 1]
    assert found_first(pair_up([post | {"platform": ""} for post in posts]).real, "characters_plain") < 0.2
    assert pairs.rhythm.isna().equals(pairs.platform_a != pairs.platform_b)


def test_an_account_has_candidates_on_each_platform_but_for_the_training_copies(paired):
    ends = [["account_a", "platform_b"], ["account_b", "platform_a"]]
    seen = pd.concat(paired.real[names].set_axis(["account", "platform"], axis=1) for names in ends).value_counts()
    assert (len(seen), seen.min() >= 10) == (4 * WRITERS, True)
    assert paired.copies.platform_a.equals(paired.copies.platform_b)


def test_the_search_for_large_corpora_finds_the_same_candidates(pair_up, posts, paired):
    found, expected = (
        {*zip(own.real.account_a, own.real.account_b, strict=True)}
        for own in (pair_up(posts, candidates=10, exact_up_to=0), paired)
    )
    assert len(found & expected) > 0.95 * len(found | expected)  # Rounding decides among the last, who are all alike.


def test_check_finds_a_chat_account_on_the_forum(pair_up, posts):
    index = pair_up([post for post in posts if post["account"] != "chat:00"]).index
    own = [NewPost(post["text"], None, ()) for post in posts if post["account"] == "chat:00"]
    found = matches(Newcomer.read("chat:00", own, index, "chat"), index, None, CheckSettings())
    assert found["candidate"][0].as_py() == "forum:00"
