from itertools import combinations

import networkx as nx
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from samehand.linkage.scoring.groups import STRONG, groups, groups_among

COLUMNS = ["account_a", "account_b", "probability", "status"]


def pairs(names, probability=0.95, status="lead"):
    return [(a, b, probability, status) for a, b in names.split()]


def among(links):
    return ["".join(group) for group in groups_among(pd.DataFrame(links, columns=COLUMNS))]


TRIANGLES = pairs("ab ac bc xy xz yz")


def test_a_group_has_three_accounts_or_more():
    assert among(pairs("ab bc xy")) == ["abc"]


def test_one_weak_link_cannot_merge_two_groups_even_if_it_is_their_strongest():
    assert among(TRIANGLES + pairs("cx", 0.98)) == ["abc", "xyz"]


def test_nor_can_one_account_that_is_weakly_linked_to_both():
    assert among(TRIANGLES + pairs("cm mx")) == ["abc", "xyz"]


def test_two_links_or_a_sure_one_can():
    assert among(TRIANGLES + pairs("cx by")) == ["abcxyz"]
    assert among(TRIANGLES + pairs("cx", STRONG)) == ["abcxyz"]
    assert among(TRIANGLES + pairs("cx", 0.01, "confirmed")) == ["abcxyz"]


def test_a_ruling_costs_the_weakest_link():
    assert among(pairs("ab bc", 0.97) + pairs("cd", 0.92) + pairs("ad", 0.99, "ruled out")) == ["abc"]


ANY_LINK = st.tuples(st.sampled_from([0.9, 0.95, 0.995]), st.sampled_from(["lead"] * 4 + ["confirmed", "ruled out"]))


@given(st.dictionaries(st.sampled_from(list(combinations("abcdefgh", 2))), ANY_LINK, min_size=8), st.randoms())
def test_groups_are_connected_keep_rulings_and_ignore_row_order(drawn, random):
    links = [(*pair, *link) for pair, link in drawn.items()]
    found = among(links)
    ties = nx.Graph([link[:2] for link in links if link[3] != "ruled out"])
    for group in found:
        assert nx.is_connected(ties.subgraph(group))
        assert not any(a in group and b in group for a, b, _, status in links if status == "ruled out")
    random.shuffle(links)
    assert among(links) == found


def test_groups_are_numbered_from_the_largest_and_leave_out_weak_leads():
    links = pairs("ab bc wx wy wz") + pairs("cd", 0.89) + pairs("ce", 0.99, "not enough evidence")
    found = groups(pd.DataFrame(links, columns=COLUMNS), 0.9)
    assert found.values.tolist() == [*([1, name, 4] for name in "wxyz"), *([2, name, 3] for name in "abc")]
    assert groups(pd.DataFrame(pairs("ab cd"), columns=COLUMNS), 0.9).empty
