"""Groups of three or more accounts that links tie to one person."""

import networkx as nx
import pandas as pd
from networkx.utils import UnionFind

from samehand.linkage.tables import CONFIRMED, LEAD, RULED_OUT

SMALLEST_GROUP = 3
STRONG = 0.99
"""A link below this probability never joins two sets of accounts on its own."""


def groups(links: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """Returns (group, account, size) from confirmed pairs and the leads that reach `threshold`, the largest first."""
    counted = links["status"].isin([CONFIRMED, RULED_OUT]) | (links["status"] == LEAD) & (
        links["probability"] >= threshold
    )
    found = sorted(groups_among(links[counted]), key=lambda group: -len(group))
    rows = [(number, account, len(group)) for number, group in enumerate(found, 1) for account in group]
    return pd.DataFrame(rows, columns=["group", "account", "size"]).astype({"group": "int32", "size": "int32"})


def groups_among(pairs: pd.DataFrame) -> list[list[str]]:
    """Returns the groups, each sorted, that these pairs make: ties, and pairs whose `status` is "ruled out"."""
    graph = _ties_that_respect_rulings(pairs)
    # Both ends of a bridge have other ties just when it stands between two sets of accounts.
    weak_bridges = [
        (a, b)
        for a, b in nx.bridges(graph)
        if graph[a][b]["strength"] < STRONG and graph.degree[a] > 1 and graph.degree[b] > 1
    ]
    graph.remove_edges_from(weak_bridges)
    return sorted(sorted(group) for group in nx.connected_components(graph) if len(group) >= SMALLEST_GROUP)


def _ties_that_respect_rulings(pairs: pd.DataFrame) -> nx.Graph:
    """Takes ties from the strongest down, and leaves out each that would bring a ruled-out pair together."""
    ties = []
    kept_apart: dict[str, set[str]] = {}  # by the root of a set of accounts, the roots that it may not join
    for a, b, probability, status in pairs[["account_a", "account_b", "probability", "status"]].to_numpy():
        if status == RULED_OUT:
            kept_apart.setdefault(a, set()).add(b)
            kept_apart.setdefault(b, set()).add(a)
        else:
            ties.append((2.0 if status == CONFIRMED else probability, a, b))

    graph, sets = nx.Graph(), UnionFind()
    for strength, a, b in sorted(ties, key=lambda tie: (-tie[0], *tie[1:])):
        roots = {sets[a], sets[b]}
        if sets[b] in kept_apart.get(sets[a], ()):
            continue
        graph.add_edge(a, b, strength=strength)
        sets.union(a, b)
        for absorbed in roots - {sets[a]}:
            for other in kept_apart.pop(absorbed, ()):
                kept_apart.setdefault(sets[a], set()).add(other)
                kept_apart[other] = (kept_apart[other] - {absorbed}) | {sets[a]}
    return graph
