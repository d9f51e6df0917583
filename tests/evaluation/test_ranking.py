import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from samehand.evaluation.ranking import score_links, score_people, score_tally

LINKS = ["account_a", "account_b", "probability"]


def test_links_counted_by_eye():
    links = pd.DataFrame([("a", "b", 0.95), ("a", "c", 0.95), ("d", "c", 0.5), ("b", "a", 0.1)], columns=LINKS)
    truth = pd.DataFrame({"account_a": ["a", "c", "e"], "account_b": ["b", "d", "f"], "kind": ["x", "x", "y"]})
    # Ranks: a→b 2 (a tie), b→a 1, c→d 2, d→c 1; e and f are not listed.
    assert score_links(links, truth) == pytest.approx(
        {
            "mrr": 3 / 6,
            "recall_at_1": 2 / 6,
            "recall_at_10": 4 / 6,
            "average_precision": (1 / 2 + 2 / 3) / 3,
            "precision_at_p90": 1 / 2,
            "recall_at_p90": 1 / 3,
            "mrr_x": 3 / 4,
            "mrr_y": 0,
        }
    )


def test_no_links_score_nothing():
    truth = pd.DataFrame({"account_a": ["a"], "account_b": ["b"]})
    assert set(score_links(pd.DataFrame(columns=LINKS).astype({"probability": float}), truth).values()) == {0}


@pytest.mark.parametrize("seed", range(3))
def test_a_tally_scores_as_the_pairs_behind_it(seed):
    random = np.random.default_rng(seed)
    linked = random.random(600) < 0.05
    probability = (random.random(600) + 0.5 * linked).round(1)
    pairs = pd.DataFrame({"account_a": np.arange(600) % 15, "probability": probability, "linked": linked})
    ranks = pairs.groupby("account_a")["probability"].rank(method="max", ascending=False)[linked]
    ties_lost = probability - linked * 0.01 + np.arange(600) * 1e-7
    assert score_tally(pairs.value_counts().rename("pairs").reset_index()) == pytest.approx(
        {
            "auc": roc_auc_score(linked, probability),
            "mrr": (1 / ranks).mean(),
            "recall_at_1": (ranks == 1).mean(),
            "recall_at_10": (ranks <= 10).mean(),
            "average_precision": average_precision_score(linked, ties_lost),
        }
    )


def test_with_a_key_of_people_one_other_name_is_enough():
    links = pd.DataFrame([("a", "b", 0.95), ("a", "c", 0.5), ("c", "x", 0.95), ("b", "c", 0.1)], columns=LINKS)
    person = pd.Series({"a": 1, "b": 1, "c": 1, "d": 2, "e": 2})
    expected = {"mrr": 2.5 / 5, "recall_at_1": 2 / 5, "recall_at_10": 3 / 5}
    assert score_people(links, person) == pytest.approx(expected | {"precision_at_p90": 1 / 2, "recall_at_p90": 2 / 5})
    tally = pd.DataFrame({"account_a": "c", "probability": [0.9, 0.5, 0.1], "linked": [False, True, True], "pairs": 1})
    assert score_tally(tally, people=True)["mrr"] == 1 / 2 > score_tally(tally)["mrr"]
