"""The tasks from posts to the index, and `check` on that index, without Spark."""

import numpy as np
import pandas as pd
import pytest

from samehand.linkage.scoring.matches import matches
from samehand.linkage.scoring.newcomers import Newcomer, NewPost
from samehand.linkage.scoring.probability import judge
from samehand.linkage.scoring.unlisted import judged_from_index
from samehand.linkage.settings import CheckSettings, LinkSettings

ENDS = ["account_a", "account_b"]


def by_pair(pairs):
    return pairs.set_index(ENDS).sort_index()


def checked(index, posts, name="new"):
    new = Newcomer.read(name, [NewPost(post["text"], post.get("second"), post["contacts"]) for post in posts], index)
    return matches(new, index, None, CheckSettings(candidates=100)).to_pandas().set_index("candidate")


@pytest.fixture(scope="module")
def returned(pair_up, posts):
    """The index of all but some accounts' last twelve posts, and by account those posts."""
    table = pd.DataFrame(posts)
    later = table.groupby("account").filter(lambda own: len(own) == 60).groupby("account").tail(12)
    index = pair_up(table.drop(later.index).to_dict("records"), training=True).index
    return index, {name: own.to_dict("records") for name, own in later.groupby("account") if "bot" not in name}


def test_the_pairs_are_the_same_in_any_number_of_blocks(pair_up, posts):
    one, other = (by_pair(pair_up(posts, blocks=blocks, candidates=100).real) for blocks in (1, 8))
    assert one.index.equals(other.index)
    assert np.corrcoef(one.overall, other.overall)[0, 1] > 0.999


def test_any_pair_is_judged_from_the_index_as_link_judged_it(paired):
    wanted, settings = set(paired.real[ENDS].itertuples(index=False, name=None)), LinkSettings()
    found = by_pair(judged_from_index(paired.index, wanted, 40, settings))
    pd.testing.assert_frame_equal(found, by_pair(judge(paired.real, paired.index.model, 40, settings)), atol=1e-4)


def test_the_quick_search_finds_the_nearest_and_tells_how_often(pair_up, posts, paired):
    quick = pair_up(posts, exact_up_to=0, candidates=10)
    assert quick.pairing.search_recall()["nearest"] >= 0.9
    assert by_pair(paired.real).overall.nlargest(10).index.isin(by_pair(quick.real).index).all()


def test_an_update_renews_only_the_accounts_that_gained_or_lost_a_post(pair_up, posts, paired):
    gains, loses, leaves = paired.index.accounts[paired.index.compared][:3]
    deleted = next(post for post in posts if post["account"] == loses)
    now = [post for post in posts if post is not deleted and post["account"] != leaves]
    now.append({"account": gains, "text": "one more thing", "second": posts[-1]["second"], "post_id": "new"})
    updated = pair_up(now, updating=paired, candidates=10)
    accounts = updated.pairing.accounts
    changed = set(accounts.account[accounts.changed])
    assert set(accounts.account[accounts.active]) == {gains}
    assert (changed >= {gains, loses}, len(changed) <= 3) == (True, True)  # A passage may have a new first writer.
    assert deleted["post_id"] not in updated.index.history(loses).posts.rows["post_id"].to_pylist()
    assert leaves not in {*updated.index.accounts, *updated.real[ENDS].stack()}
    before, after = (
        by_pair(own.real[~own.real[ENDS].isin([*changed, leaves]).any(axis=1)]) for own in (paired, updated)
    )
    pd.testing.assert_frame_equal(before, after)
    touched = by_pair(paired.real.query("account_a == @gains or account_b == @gains"))
    assert touched.index[[leaves not in pair for pair in touched.index]].isin(by_pair(updated.real).index).all()
    assert by_pair(updated.real).index.is_unique


@pytest.mark.parametrize("count", [2, 3, 8])
def test_a_small_community_gets_an_answer(pair_up, posts, returned, count):
    later = dict(list(returned[1].items())[:count])
    small = pair_up(
        [post for post in posts if post["account"] in later and post not in later[post["account"]]], training=True
    )
    assert len(small.real) == count * (count - 1) // 2
    assert judge(small.real, small.index.model, count, LinkSettings()).log10_likelihood_ratio.max() < 1.5
    found = {name: checked(small.index, own) for name, own in later.items()}
    assert all(np.isfinite(own.probability).all() for own in found.values())
    assert count < 8 or sum(own.index[0] == name for name, own in found.items()) >= 6


def test_one_post_without_a_time_costs_none_of_the_others(returned):
    index, later = returned
    name, own = next(iter(later.items()))
    timed, partly, untimed = (
        checked(index, [post | {"second": None} if n < count else post for n, post in enumerate(own)]).evidence_timing[
            name
        ]
        for count in (0, 1, 12)
    )
    assert abs(partly - timed) < abs(untimed - timed) / 2


def test_whoever_types_the_other_way_is_still_found_and_told_to_have_changed(returned):
    index, later = returned

    def shouted(post):
        return post | {"text": post["text"].upper().replace(",", " ;").replace(" ", "  ") + " !!"}

    found = [checked(index, [*map(shouted, own)]).loc[name] for name, own in later.items()]
    assert np.mean([own.log10_likelihood_ratio > -1 for own in found]) >= 0.95
    assert np.median([own["rank"] for own in found]) <= 3
    assert np.median([own.probability_disguised for own in found]) > 0.5


def test_posts_that_were_there_first_are_no_copies(pair_up, posts):
    name = posts[0]["account"]
    own = [post for post in posts if post["account"] == name]
    copies = [
        post | {"account": "copier", "post_id": f"c{post['post_id']}", "second": post["second"] + 10**8} for post in own
    ]
    index = pair_up([*posts, *copies]).index
    assert index.writers([name])["words"] > 2 * index.writers(["copier"])["words"]
    assert not Newcomer.read(name, [NewPost(post["text"], post["second"], []) for post in own], index).copied_from
