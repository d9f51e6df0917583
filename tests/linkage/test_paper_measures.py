"""The linkage paper's measures in `link`, on posts few enough to follow by eye."""

import pytest

from samehand.graph.measures import MEASURES
from samehand.graph.settings import GraphSettings
from samehand.linkage.pairing.paper_features import with_paper_measures
from samehand.linkage.pairing.paper_network import edges_in_copies, network_features
from samehand.linkage.training.copies import CorpusCopy

# (writer, the part that wrote it in copy 1, whom it addresses), in order of time.
POSTS = [
    ("bob", "bob", ["ann"]),
    ("ann", "ann0", []),
    ("bob", "bob", ["ann", "cy"]),
    ("ann", "ann1", ["cy"]),
    ("bob", "bob", ["ann"]),
]


def test_a_split_account_is_addressed_as_the_part_that_posted_last(spark):
    rows = [
        (training_copy, writer, f"{training_copy} {part if training_copy else writer}", str(9 - time), time)
        for time, (writer, part, _) in enumerate(POSTS)
        for training_copy in (0, 1)
    ]
    in_copies = spark.createDataFrame(
        rows, "training_copy int, owner string, account string, post_id string, time long"
    )
    addressed = [(str(9 - time), names) for time, (_, _, names) in enumerate(POSTS)]
    arcs = edges_in_copies(in_copies, spark.createDataFrame(addressed, "post_id string, contacts array<string>"))
    arcs = arcs.localCheckpoint()
    assert sorted(arcs.drop("training_copy").collect()) == [
        ("0 ann", "0 cy", 1),
        ("0 bob", "0 ann", 3),
        ("0 bob", "0 cy", 1),
        ("1 ann1", "1 cy", 1),
        ("1 bob", "1 ann0", 2),
        ("1 bob", "1 ann1", 1),
        ("1 bob", "1 cy", 1),
    ]

    found = network_features(arcs, [CorpusCopy(number, 1, 1, 0) for number in (0, 1)], GraphSettings()).collect()
    clustering = {account: network[MEASURES.index("clustering")] for account, network in found}
    whole = {"0 ann": 1, "0 bob": 1, "0 cy": 1}
    assert clustering == pytest.approx(whole | {"1 ann0": 0, "1 ann1": 1, "1 bob": 1 / 3, "1 cy": 1})


def test_the_paper_s_distances_by_eye(spark):
    lists = ["gaps", "activity", "characters", "words", "sentences", "lexicons", "syntax", "network"]
    rows = [
        ("0 ann", *[[1.0, 0.0, 2.0, None]] * 7, None, [1.0, 0.0], ["cat"]),
        ("0 bob", *[[3.0, 0.0, 2.0, 5.0]] * 7, [1.0], [3.0, 4.0], ["cut", "cats!!"]),
    ]
    arrays = ", ".join(f"{name} array<double>" for name in [*lists, "centre"])
    profiles = spark.createDataFrame(rows, f"account string, {arrays}, texts array<string>")
    pairs = spark.createDataFrame([(0, "ann", "bob")], "training_copy int, account_a string, account_b string")
    found = with_paper_measures(pairs, profiles).first()
    assert (found.paper_words, found.paper_network) == ((2 / 4 + 0) / 2, None)
    assert (found.paper_edit_distance, found.paper_meaning) == (2, pytest.approx(0.6))
