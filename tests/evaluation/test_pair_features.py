import numpy as np
import pandas as pd
import pytest

from samehand.evaluation.methods import ABLATION, METHODS, possible
from samehand.evaluation.pair_features import Accounts, without_bare_groups
from samehand.evaluation.settings import MethodName
from samehand.features import edits

NAN = np.nan


def test_pairs_counted_by_eye():
    values = pd.DataFrame(
        {
            "linguistic:commas": [0, 10, 5],
            "linguistic:colons": [4, 4, 0],
            "linguistic:never": [0, 0, 0],
            "network:hub": [1, 3, NAN],
            "centre:0": [1, 3, NAN],
            "centre:1": [0, 4, NAN],
        },
        index=["a", "b", "c"],
    )
    pairs = pd.DataFrame({"account_a": ["a", "c"], "account_b": ["b", "b"], "text:edit_distance": [7, NAN]}, [5, 9])
    described = Accounts.of(values).describe(pairs)
    # Scaled, a is (0, 1), b is (1, 1) and c is (0.5, 0).
    expected = {
        "linguistic:commas": [10, 5],
        "linguistic:colons": [0, 4],
        "linguistic_similarity:cosine": [0.5**0.5, 0.5**0.5],
        "linguistic_similarity:euclidean": [1 - 0.5**0.5, 1 - 0.625**0.5],
        "linguistic_similarity:manhattan": [0.5, 0.25],
        "network:hub": [2, NAN],
        "network_similarity:cosine": [NAN, NAN],
        "network_similarity:euclidean": [0, NAN],
        "network_similarity:manhattan": [0, NAN],
        "text:meaning": [0.6, NAN],
        "text:edit_distance": [7, NAN],
    }
    pd.testing.assert_frame_equal(described, pd.DataFrame(expected, dtype=np.float32))


def test_one_stray_mention_makes_no_network():
    values = pd.DataFrame({"linguistic:commas": range(20), "network:hub": [1] + [0] * 19, "centre:0": 1})
    assert list(without_bare_groups(values)) == ["linguistic:commas", "centre:0"]


@pytest.mark.parametrize("a_call", [1, 1000])
def test_edit_distance_is_the_mean_over_all_post_pairs(monkeypatch, a_call):
    monkeypatch.setattr(edits, "POST_PAIRS_A_CALL", a_call)
    posts = {"a": ["kitten", "mitten"], "b": ["sitting"], "c": ["kitten", "", "kit"], "d": ["كتاب"], "e": ["كاتب😀"]}
    texts = pd.DataFrame({"account": list(posts), "texts": list(posts.values())})
    pairs = pd.DataFrame({"account_a": ["a", "a", "d", "a"], "account_b": ["silent", "b", "e", "c"]})
    expected = [NAN, 3, 3, (0 + 6 + 3 + 1 + 6 + 4) / 6]
    assert edits.mean_distances(pairs, texts)["edit_distance"].tolist() == pytest.approx(expected, nan_ok=True)


def test_there_are_eleven_methods_and_ours():
    assert tuple(METHODS) == MethodName.__args__
    assert len({method.kinds for method in METHODS.values()}) == 12


def test_a_method_is_left_out_with_its_group():
    columns = ["linked", "linguistic:a", "linguistic_similarity:cosine", "text:meaning", "word:0a"]
    assert set(METHODS) - set(possible(METHODS, columns)) == {"activity", "network", "activity_text", "network_text"}
    assert possible(ABLATION, columns)["without_linguistic"] == ["text:meaning"]
