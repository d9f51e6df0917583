import networkx as nx
import numpy as np
import pandas as pd

from samehand.graph.edges import edges
from samehand.graph.measures import MEASURES, measures
from samehand.graph.settings import GraphSettings


def conversation(seed, density):
    """Posts with loops, silent accounts and an account that is only mentioned; and their graph."""
    random = np.random.default_rng(seed)
    names = [f"{'aZé😀'[number % 4]}{number}" for number in range(24)]
    rows = [{"account": "alone"}, {"account": "echo", "mentions": ["echo"]}]
    graph = nx.DiGraph()
    graph.add_nodes_from(["alone", "echo", *names])
    for src in names:
        rows.append({"account": src, "mentions": [src]})
        for dst in [*names, "absent"]:
            if src != dst and random.random() < density:
                graph.add_edge(src, dst, weight=int(random.integers(1, 4)))
                rows += [{"account": src, "mentions": [dst]}] * graph[src][dst]["weight"]
    return rows, graph


def table(posts, **settings):
    return measures(posts, GraphSettings(**settings)).toPandas().set_index("account").sort_index()


def test_edges_count_posts_that_mention_answer_or_repost(make_posts):
    posts = make_posts(
        [
            {"post_id": "1", "account": "a", "mentions": ["b", "b", "a", "ghost"]},
            {"post_id": "2", "account": "b", "reply_to": "1", "mentions": ["a"]},
            {"post_id": "3", "account": "b", "repost_of": "1"},
            {"post_id": "4", "account": "b", "reply_to": "2"},
            {"post_id": "5", "account": "c", "reply_to": "missing", "repost_of": "5"},
        ]
    )
    assert sorted(map(tuple, edges(posts).collect())) == [("a", "b", 1), ("a", "ghost", 1), ("b", "a", 2)]


def test_measures_match_networkx(make_posts):
    rows, graph = conversation(1, 0.2)
    hubs, authorities = nx.hits(graph)
    expected = pd.DataFrame(
        {
            "pagerank": nx.pagerank(graph, tol=1e-12),
            "hub": hubs,
            "authority": authorities,
            "eigenvector": nx.eigenvector_centrality(graph, tol=1e-12, max_iter=1000),
            "triangles": nx.triangles(graph.to_undirected()),
            "clustering": nx.clustering(graph.to_undirected()),
        }
    )
    pd.testing.assert_frame_equal(
        table(make_posts(rows))[list(MEASURES)], expected.sort_index(), atol=1e-5, check_names=False
    )


def test_graphframes_agrees_with_one_task_to_the_last_bit(make_posts):
    rows, _ = conversation(2, 0.3)
    spread = table(make_posts(rows[::-1]).repartition(3), single_task_edges=0, tolerance=1e-2)
    pd.testing.assert_frame_equal(spread, table(make_posts(rows), tolerance=1e-2), check_exact=True)


def test_without_edges_measures_are_missing(make_posts):
    found = table(make_posts([{"account": "a", "mentions": ["a"]}, {"account": "b"}]))
    assert found[list(MEASURES)].isna().all(axis=None)
    assert found["community"].nunique() == 2
