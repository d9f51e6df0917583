"""The measures of time and conversation, the search and the cohorts, each against a plain reference."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from samehand.linkage.comparing import search
from samehand.linkage.comparing.cohorts import RIVALLED, add_rivals, cohort_fits, margins, no_rivals
from samehand.linkage.comparing.pairs import both_ways, fits
from samehand.linkage.encoding.histories import PostTable
from samehand.linkage.encoding.post_features import encoded, in_histories
from samehand.linkage.encoding.sittings import DAY
from samehand.linkage.writers.writers import Writers


def measure_all(accounts, space):
    writers = Writers.of(accounts, space)
    return pd.DataFrame(both_ways(writers, writers, *np.transpose([*combinations(range(len(accounts)), 2)])))


def test_timing_by_eye(written, space):
    times = {"a": [0, 120, 10 * DAY], "b": [60, 2 * DAY], "c": [13 * DAY], "d": [None]}
    accounts = written({name: [(second, "hi") for second in seconds] for name, seconds in times.items()})
    found = measure_all(accounts, space).set_index(["account_a", "account_b"])
    assert found.loc[("a", "b"), ["gap", "overlap", "closest", "alongside", "turns"]].tolist() == pytest.approx(
        [0, 1, np.log1p(1), 2 / 3, np.log1p(2)]
    )
    assert found.loc[("a", "c"), ["gap", "overlap", "alongside"]].tolist() == pytest.approx([np.log1p(3), 0, 0])
    assert found.loc[("a", "c"), ["silence", "handover"]].tolist() == pytest.approx(np.log1p([3, 24 * 60]))
    assert found.loc[("a", "b"), "handover"] == pytest.approx(np.log1p(24 * 60))
    assert found.loc[("a", "d"), ["gap", "hours", "turns"]].isna().all()


def test_a_handover_is_timed_from_one_account_s_end_to_the_other_s_start(written, space):
    accounts = written({"a": [(7, "hi"), (67, "hi")], "b": [(367, "hi"), (9000, "hi")]})
    assert measure_all(accounts, space).handover[0] == pytest.approx(np.log1p(5))


def test_the_times_of_a_sampled_account_come_from_all_its_posts(in_context, space):
    posts = [{"account": "a", "text": "hi", "second": day * DAY} for day in range(300)]
    rows, _ = encoded(in_histories(in_context([*posts, {"account": "b", "text": "hi", "second": 302 * DAY}]), 5, 0))
    assert not rows["drawn"][299].as_py()
    found = measure_all(PostTable(rows, np.full(len(rows), True)).histories(), space)
    assert found.gap[0] == pytest.approx(np.log1p(3))


def test_dates_without_a_clock_tell_nothing_of_taking_turns(written, space):
    found = measure_all(written({name: [(day * DAY, "hi") for day in range(4)] for name in "ab"}), space).iloc[0]
    assert found[["closest", "alongside", "turns", "handover"]].isna().all()
    assert found["overlap"] == 1


def test_addressing_each_other_is_counted_each_way(written, space):
    accounts = written({name: [(0, "hi")] for name in "abc"}, contacts={"a": ["b", "c"], "b": ["a"], "c": []})
    assert measure_all(accounts, space).addressed.tolist() == [2, 1, 0]


def test_a_language_that_nobody_else_writes_is_odd(written, histories, space):
    finnish = written({"f": [(n, "kiitos paljon avusta, kokeilen huomenna uudestaan") for n in range(12)]})
    assert space.community.oddness(finnish)[0] > 0.9
    assert np.median(space.community.oddness(histories)) < 0.05


@pytest.mark.parametrize("cut", [1, 17])
def test_the_search_equals_brute_force_in_any_blocks(histories, space, cut):
    writers = Writers.of(histories, space)
    count, parts = len(writers), search.SEARCHED
    blocks = [writers.take(rows) for rows in (range(cut), range(cut, count))]
    listed = [(n * cut, search.postings(own, space), own["platform"]) for n, own in enumerate(blocks)]
    found = search.nearest_of_all(writers, np.arange(count), listed, 4).numbers[:, :, 0]
    a, b = (own.ravel() for own in np.indices((count, count)))
    scores = {
        part: np.nan_to_num(4 * np.sinh(fits(part, writers, writers, a, b)[0][0] / 4)).clip(max=8) for part in parts
    }
    for kind, counted in enumerate((parts, [part for part in parts if not part.view.habit])):
        totals = sum(part.share * scores[part] for part in counted).reshape(count, count) - 1e6 * np.eye(count)
        assert np.take_along_axis(totals, found[:, kind], 1) == pytest.approx(-np.sort(-totals)[:, :4], abs=0.02)


def test_margins_equal_sorting_each_account_s_others():
    rng = np.random.default_rng(0)
    a, b = rng.choice(3, 60, p=[0.6, 0.3, 0.1]), np.arange(3, 63)
    pairs = {name: rng.random(60).round(1) for name in RIVALLED} | dict.fromkeys(("platform_a", "platform_b"), 0 * a)
    add_rivals(rivals := no_rivals(63, 1), pairs, a, b)
    found, values = margins(rivals, pairs, a, b), pairs["overall"]
    for row, value in enumerate(values):
        others = [*sorted(values[(a == a[row]) & (b != b[row])], reverse=True), *[0] * 10]
        expected = [np.mean(others[:10]) / 2, others[0], 0, np.mean(others[1:5]) / 2]
        names = ("over_cohort", "lesser_margin", "greater_margin", "over_next")
        assert [value - found[f"overall_{name}"][row] for name in names] == pytest.approx(expected, abs=1e-6)


def test_a_cohort_fits_as_chance_gives_among_any_number_and_better_where_many_write_alike():
    def cohort(accounts, alike=0):
        fits = np.random.default_rng(0).normal(size=accounts)
        fits[:alike] += 5
        return cohort_fits({"overall": fits, "lasting": fits}, accounts)["lasting_of_cohort"]

    assert [cohort(500), cohort(200_000), cohort(500, alike=1)] == pytest.approx([1, 1, 1], abs=0.12)
    assert cohort(500, alike=10) > 1.9
    assert np.isnan(cohort(20))


@pytest.mark.filterwarnings("error")
def test_the_only_account_of_a_platform_has_no_cohort():
    assert np.isnan([*cohort_fits({"overall": np.ones(1), "lasting": np.ones(1)}, 100).values()]).all()
