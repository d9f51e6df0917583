"""The compiled routines, each against a plain reference."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from samehand.demo.community import generate
from samehand.linkage.compare import measure_rows
from samehand.linkage.crowd import CROWDED, standing_out
from samehand.linkage.search import nearest
from samehand.linkage.signatures import Signatures, sign
from samehand.linkage.space import Space
from samehand.linkage.views import COMMON_VIEWS, RARE_VIEWS, tally


@pytest.fixture(scope="module")
def writings(writing):
    posts = generate(40, seed=1)[0]
    posts["second"] = posts.time.astype("int64") // 10**6
    return [
        writing(name, list(zip(own.second, own.text, strict=True))[:60], contacts=set(own.mentions.head(9).sum()))
        for name, own in posts.groupby("account")
    ]


@pytest.fixture(scope="module")
def space(writings):
    return Space.fit([tally(account) for account in writings])


def measure_all(accounts, space):
    members = pd.DataFrame([sign(account, tally(account), space) for account in accounts])
    pairs = pd.DataFrame(combinations(members.account, 2), columns=["account_a", "account_b"]).assign(world=0)
    return measure_rows(pairs, members, space.widths), Signatures.of(members, space.widths)


def test_cosines_equal_those_of_the_written_out_vectors(writings, space):
    found, signed = measure_all(writings[:7], space)
    ends = zip(signed.rare_starts, signed.rare_starts[1:], strict=False)
    rare = [dict(zip(signed.keys[start:end], signed.weights[start:end], strict=True)) for start, end in ends]
    for pair, (a, b) in zip(found.to_dict("records"), combinations(range(7), 2), strict=True):
        for view in COMMON_VIEWS:
            x, y = signed.common[view][[a, b]].astype(float)
            assert pair[view] == pytest.approx(x @ y / np.linalg.norm(x) / np.linalg.norm(y), abs=1e-6)
        for number, view in enumerate(RARE_VIEWS):
            x, y = ({key: weight for key, weight in rare[end].items() if key >> 32 == number} for end in (a, b))
            expected = sum(x[key] * y[key] for key in x.keys() & y.keys()) ** 0.5 if x and y else np.nan
            name = f"rare_{view}" if view in COMMON_VIEWS else view
            assert pair[name] == pytest.approx(expected, abs=1e-5, nan_ok=True)


def test_timing_by_eye(writing, space):
    day = 86_400
    times = {"a": [0, 120, 10 * day], "b": [60, 2 * day], "c": [13 * day], "d": [None]}
    accounts = [writing(name, [(second, "hi") for second in seconds]) for name, seconds in times.items()]
    found = measure_all(accounts, space)[0].set_index(["account_a", "account_b"])
    assert found.loc[("a", "b"), ["gap", "overlap", "closest", "alongside", "turns"]].tolist() == pytest.approx(
        [0, 1, np.log1p(1), 2 / 3, np.log1p(2)]
    )
    assert found.loc[("a", "c"), ["gap", "overlap", "alongside"]].tolist() == pytest.approx([np.log1p(3), 0, 0])
    assert found.loc[("a", "d"), ["gap", "hours", "turns"]].isna().all()


def test_dates_without_a_clock_tell_nothing_of_taking_turns(writing, space):
    accounts = [writing(name, [(day * 86_400, "hi") for day in range(4)]) for name in "ab"]
    found = measure_all(accounts, space)[0].iloc[0]
    assert found[["closest", "alongside", "turns"]].isna().all()
    assert found["overlap"] == 1


def test_addressing_each_other_is_counted_each_way(writing, space):
    a = writing("a", [(0, "hi")], contacts=["b", "c"], callers=["b"])
    b = writing("b", [(1, "hi")], contacts=["a"], callers=["a"])
    c = writing("c", [(2, "hi")], callers=["a"])
    assert measure_all([a, b, c], space)[0].addressed.tolist() == [2, 1, 0]


def test_a_language_that_nobody_else_writes_is_odd(writing, writings, space):
    finnish = writing("f", [(n, "kiitos paljon avusta, kokeilen huomenna uudestaan") for n in range(12)])
    assert space.oddness(tally(finnish)) > 0.9
    assert np.median([space.oddness(tally(account)) for account in writings]) < 0.05


@pytest.mark.parametrize("cut", [None, 1, 9])
def test_nearest_equals_brute_force_with_ties(cut):
    vectors = np.random.default_rng(0).integers(-1, 2, (20, 3)).astype("<i2")
    block = pd.DataFrame({"account": [f"a{n * 7 % 20:02}" for n in range(20)], "search": map(bytes, vectors)})
    found = nearest(block, None, 4) if cut is None else nearest(block[:cut], block[cut:], 4)
    for row, account in enumerate(block.account):
        others = [n for n in range(20) if n != row and (cut is None or (n < cut) != (row < cut))]
        expected = sorted(others, key=lambda n: (-int(vectors[row] @ vectors[n]), block.account[n]))[:4]
        assert found[found.account == account].partner.tolist() == block.account[expected].tolist()


def test_standing_out_equals_sorting_each_account_s_others():
    rng = np.random.default_rng(0)
    seen = pd.DataFrame(rng.random((60, len(CROWDED))).round(1), columns=CROWDED)
    seen["account"] = rng.choice(["a", "b", "c"], 60, p=[0.6, 0.3, 0.1])
    found = standing_out(seen)
    for row, pair in seen.iterrows():
        others = [*sorted(seen[seen.account == pair.account].likeness.drop(row), reverse=True), *[0] * 10]
        expected = [np.mean(others[:10]), others[0], np.mean(others[1:5])]
        margins = found.loc[row, ["likeness_over_crowd", "lesser_margin", "margin_over_next"]]
        assert (pair.likeness - margins).tolist() == pytest.approx(expected)
