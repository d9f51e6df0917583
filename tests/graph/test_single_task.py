from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from samehand.graph.settings import GraphSettings
from samehand.graph.single_task import measure

EXACT = GraphSettings(max_rounds=5000, tolerance=1e-11)


def measured(graph, settings=EXACT):
    weights = sparse.csr_array(nx.to_scipy_sparse_array(graph, range(len(graph)), dtype=np.int64))
    turns = np.random.default_rng(0).integers(-(2**63), 2**63, len(graph))
    return measure(weights, turns, settings)


def random_graph(seed):
    random = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(40, random.uniform(0.06, 0.3), seed=seed, directed=True)
    nx.set_edge_attributes(graph, {edge: int(random.integers(1, 9)) for edge in graph.edges}, "weight")
    graph.add_nodes_from(range(40, 44))
    return graph


@pytest.mark.parametrize("seed", range(6))
def test_measures_match_networkx(seed):
    graph = random_graph(seed)
    found = measured(graph)
    hubs, authorities = nx.hits(graph, tol=1e-12)
    expected = {
        "pagerank": nx.pagerank(graph, tol=1e-13, max_iter=1000),
        "hub": hubs,
        "authority": authorities,
        "eigenvector": nx.eigenvector_centrality(graph, tol=1e-13, max_iter=5000),
    }
    for name, scores in expected.items():
        wanted = np.array([scores[vertex] for vertex in range(len(graph))])
        np.testing.assert_allclose(found[name] / found[name].sum(), wanted / wanted.sum(), atol=1e-8, err_msg=name)
    assert found["triangles"].to_dict() == nx.triangles(graph.to_undirected())
    assert found["degree"].to_dict() == dict(graph.to_undirected().degree)
    assert found["settled"].all()


@pytest.mark.parametrize("seed", range(6))
def test_nobody_has_heavier_ties_to_another_community(seed):
    graph = random_graph(seed)
    community = measured(graph)["community"]
    for vertex in graph:
        votes = Counter()
        for src, dst, weight in [*graph.in_edges(vertex, "weight"), *graph.out_edges(vertex, "weight")]:
            votes[community[dst if src == vertex else src]] += weight
        assert votes[community[vertex]] == max(votes.values(), default=0)


def test_communities_match_networkx_where_they_are_plain():
    graph = nx.disjoint_union_all([nx.complete_graph(8), nx.complete_graph(7), nx.path_graph(2), nx.empty_graph(1)])
    nx.set_edge_attributes(graph, 3, "weight")
    graph.add_edge(0, 8, weight=1)
    found = measured(graph.to_directed()).groupby("community").groups.values()
    expected = nx.community.asyn_lpa_communities(graph, weight="weight", seed=1)
    assert sorted(map(sorted, found)) == sorted(map(sorted, expected))


def test_huge_weights_do_not_overflow():
    graph = random_graph(0)
    light = measured(graph)
    for _, _, attributes in graph.edges(data=True):
        attributes["weight"] *= 10**7
    heavy = measured(graph, GraphSettings())
    np.testing.assert_allclose(heavy["hub"] / heavy["hub"].sum(), light["hub"] / light["hub"].sum(), atol=1e-5)


def test_running_out_of_rounds_is_reported():
    assert not measured(random_graph(0), GraphSettings(max_rounds=4))["settled"].any()
