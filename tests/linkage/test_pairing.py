"""The tasks from posts to the index, and `check` on that index, without Spark."""

import re
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from samehand.linkage.comparing.pairs import both_ways, one_way
from samehand.linkage.identity.evidence import Identity, merged
from samehand.linkage.identity.profiles import comparable
from samehand.linkage.index import FORMAT
from samehand.linkage.scoring.matches import against, matches
from samehand.linkage.scoring.newcomers import Newcomer, NewPost
from samehand.linkage.scoring.probability import judge
from samehand.linkage.scoring.unlisted import judged_from_index
from samehand.linkage.settings import CheckSettings, LinkSettings
from samehand.linkage.writers.parts import PARTS
from samehand.linkage.writers.writers import Writers

ENDS = ["account_a", "account_b"]
pytestmark = pytest.mark.slow


def by_pair(pairs):
    return pairs.set_index(ENDS).sort_index()


def checked(index, posts, name="new", watched=None):
    new = Newcomer.read(name, [NewPost(post["text"], post.get("second"), post["contacts"]) for post in posts], index)
    return matches(new, index, watched, CheckSettings(candidates=100)).to_pandas().set_index("candidate")


@pytest.fixture(scope="module")
def returned(pair_up, posts):
    """The index of all but some accounts' last twelve posts, and by account those posts."""
    table = pd.DataFrame(posts)
    later = table.groupby("account").filter(lambda own: len(own) == 60).groupby("account").tail(12)
    index = pair_up(table.drop(later.index).to_dict("records"), training=True).index
    return index, {name: own.to_dict("records") for name, own in later.groupby("account") if "bot" not in name}


def test_the_pairs_are_the_same_in_any_number_of_blocks(pair_up, posts, monkeypatch):
    monkeypatch.setattr("samehand.linkage.encoding.shards._BLOCKS_FOR_A_SHARD", 4)
    monkeypatch.setattr("samehand.linkage.pairing.tasks._REREAD_BLOCKS", 3)
    monkeypatch.setattr("samehand.linkage.pairing.searching._PARTNERS_AT_ONCE", 15)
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


@pytest.mark.parametrize("count", [2, 5])
def test_the_quick_search_and_its_update_bear_empty_blocks(pair_up, posts, paired, count):
    names = paired.index.known["account"][paired.index.known["compared"]][:count]
    own, chosen = [post for post in posts if post["account"] in names], {"blocks": 4, "exact_up_to": 0}
    before = pair_up(own[1:], **chosen)
    assert before.pairing.search_recall() == {"sampled": count, "all": 1, "nearest": 1}
    after = pair_up(own, updating=before, **chosen)
    assert len(after.real) == count * (count - 1) // 2
    assert len(checked(after.index, own[:10])) == count


def test_check_by_a_shortlist_estimates_the_rest(pair_up, posts, returned, monkeypatch):
    later = returned[1]
    earlier = [post for post in posts if post not in later.get(post["account"], ())]
    index = replace(pair_up(earlier, exact_up_to=0).index, model=returned[0].model)
    monkeypatch.setattr("samehand.linkage.scoring.matches.SHORTLIST", 9)
    monkeypatch.setattr("samehand.linkage.scoring.matches._SAMPLED", 8)
    whole, few = replace(index, shortlists=None), CheckSettings.model_construct(candidates=3)
    watched, errors = sorted(index.numbers)[::3], []
    for own in later.values():
        new = Newcomer.read("new", [NewPost(post["text"], post["second"], post["contacts"]) for post in own], index)
        assert len(index.near(Writers.of(new.history, index.space), 9)) <= 12
        for listed in (None, watched):
            found, expected = (matches(new, own, listed, few).to_pandas() for own in (index, whole))
            assert (len(found), found.candidate[0]) == (len(expected), expected.candidate[0])
            errors.append(np.log10(found.probability[0] / expected.probability[0]))
    assert np.abs(errors).max() < 0.1


def test_check_by_a_shortlist_meets_an_account_that_only_its_name_ties(pair_up, posts, monkeypatch):
    index, few = pair_up(posts, exact_up_to=0).index, CheckSettings.model_construct(candidates=1)
    monkeypatch.setattr("samehand.linkage.scoring.matches.SHORTLIST", 2)
    monkeypatch.setattr("samehand.linkage.scoring.matches._SAMPLED", 0)
    new = Newcomer.read("new", [NewPost("ok", None, [])], index)
    near = index.near(Writers.of(new.history, index.space), 2)
    far = next(name for name, number in index.numbers.items() if number not in near)
    names = pd.DataFrame({"user_name": dict.fromkeys(index.numbers, "somebody") | {far: "rosalind", "new": "rosalynd"}})
    identity = Identity(merged([]), comparable(names, names=True), len(names))
    assert matches(new, index, None, few, identity)["candidate"].to_pylist() == [far]


def test_an_update_renews_only_the_accounts_that_gained_or_lost_a_post(pair_up, posts, paired):
    gains, loses, leaves = paired.index.known["account"][paired.index.known["compared"]][:3]
    deleted = next(post for post in posts if post["account"] == loses)
    now = [post for post in posts if post is not deleted and post["account"] != leaves]
    now.append({"account": gains, "text": "one more thing", "second": posts[-1]["second"], "post_id": "new"})
    updated = pair_up(now, updating=paired, candidates=10)
    accounts = updated.pairing.accounts
    changed = set(accounts.account[accounts.changed])
    assert set(accounts.account[accounts.active]) == {gains}
    assert (changed >= {gains, loses}, len(changed) <= 3) == (True, True)  # A passage may have a new first writer.
    assert deleted["post_id"] not in updated.index.history(loses).posts.rows["post_id"].to_pylist()
    assert leaves not in {*updated.index.numbers, *updated.real[ENDS].stack()}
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
    assert count < 8 or sum(name in own.index[:2] for name, own in found.items()) >= 6


def test_eight_real_writers_are_told_apart_and_strangers_are_not_taken_for_them(pair_up, data):
    history, new = (pd.read_parquet(data / f"forum-returns/{name}.parquet") for name in ("history", "newcomers-10"))
    truth = pd.read_csv(data / "forum-returns/truth.csv").query("account in @new.account")

    def posts_by(table, accounts):
        own = table[table.account.isin(accounts)].rename(columns={"mentions": "contacts"})
        return own.assign(second=own.time.dt.as_unit("s").astype("int64"))[["account", "text", "contacts", "second"]]

    back, strangers = truth.dropna().drop_duplicates("earlier").head(8), truth[truth.earlier.isna()].head(40)
    index = pair_up(posts_by(history, back.earlier).to_dict("records"), training=True).index
    asked = posts_by(new, [*back.account[:6], *strangers.account]).groupby("account")
    best = pd.concat(checked(index, own.to_dict("records"), name).head(1) for name, own in asked).reset_index()
    assert len(best.merge(back, left_on=["account", "candidate"], right_on=["account", "earlier"])) >= 5
    assert (best.probability[best.account.isin(strangers.account)] >= 0.9).sum() <= 1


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


def test_one_account_against_all_equals_each_pair_alone(returned):
    index, later = returned
    posts = [NewPost(post["text"], post["second"], post["contacts"]) for post in next(iter(later.values()))]
    asked = Writers.of(Newcomer.read("new", posts, index).history, index.space)
    known, every = index.writers(index.numbers), np.arange(len(index.numbers))
    found, expected = (
        pd.DataFrame(against(asked, index, every)).drop(columns="compared"),
        pd.DataFrame(one_way(asked, known, 0 * every, every)),
    )
    pd.testing.assert_frame_equal(found, expected, atol=1e-3)
    assert found.absence.tolist() == pytest.approx(both_ways(asked, known, 0 * every, every)["silence"])


def test_a_new_account_is_admitted_by_its_words_and_a_repeated_line_counts_once(returned):
    index, later = returned
    text = " ".join(post["text"] for own in later.values() for post in own).split()[::-1]

    def read(*texts):
        return Newcomer.read("new", [NewPost(own, second, []) for second, own in enumerate(texts)], index)

    assert not read(" ".join(text[:130]), " ".join(text[130:260])).has_too_little(CheckSettings())
    assert read(" ".join(text[:20]), " ".join(text[20:40])).has_too_little(CheckSettings())
    once, often = (read(*[" ".join(text[:20])] * times).history.posts.words.sum() for times in (1, 30))
    assert once == often > 0


def test_an_account_with_few_but_long_posts_is_compared(pair_up, posts):
    text = " ".join(post["text"] for post in posts[:80]).split()[::-1]
    further = [{"account": name, "text": " ".join(text[:size])} for name, size in {"long": 260, "short": 7}.items()]
    statuses = pair_up([*posts, *further]).pairing.accounts.set_index("account").status
    assert (statuses["long"], statuses["short"]) == ("compared", "too few posts")


def test_a_stranger_who_copies_someone_s_typing_is_not_taken_for_them(returned, posts):
    index, later = returned
    table, names, chances = pd.DataFrame(posts), list(later), []
    for name, victim in zip(names, np.roll(names, 1), strict=True):
        theirs = table.text[table.account == victim]
        words = theirs.str.split().explode().value_counts()
        pets = (words**2 / table.text.str.split().explode().value_counts()).nlargest(4).index
        case = str.capitalize if theirs.str.match("[A-Z]").mean() > 0.5 else str.lower
        copied = [post | {"text": f"{case(post['text'])} {pets[n % 4]}"} for n, post in enumerate(later[name])]
        chances.append(checked(index, copied, watched=[victim]).probability[victim])
    assert (len(chances) >= 8, max(chances) < 0.9, np.median(chances) < 0.1) == (True, True, True), chances


def test_strangers_who_all_type_carelessly_match_nobody(pair_up, posts, returned):
    def careless(own):
        return [post | {"text": re.sub(r"[^\w\s]", "", post["text"].lower())} for post in own]

    later = returned[1]
    index = pair_up(careless(post for post in posts if post["account"] not in later), training=True).index
    assert max(checked(index, careless(own)).probability.max() for own in later.values()) < 0.5


def test_a_post_s_features_change_only_with_the_format_of_the_index(written):
    rows = written({"ann": [(10**9, "Thx, I've   tried THAT... it didn't work :) @bo")]}).posts.rows
    codes = [rows[name].flatten().to_pylist() for name in rows.schema.names if name.startswith("in_")]
    assert (FORMAT, zlib.crc32(repr([codes, [part.name for part in PARTS]]).encode())) == (4, 1309293804)
