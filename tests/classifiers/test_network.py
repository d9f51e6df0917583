import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from samehand.classifiers import network
from samehand.classifiers.network import TextAndMetadataNetwork
from samehand.errors import InputError

WORDS = 4
with_keras = pytest.mark.skipif(not network.keras_is_installed(), reason="the extra `neural` is not installed")


def pairs(seed, telling):
    """600 pairs in which only the feature, or only the words, tell which are true."""
    random = np.random.default_rng(seed)
    linked = np.arange(600) % 3 == 0
    feature = random.normal(size=600) + 3 * linked * (telling == "feature")
    first, second = random.integers(1, 30, (2, 600, WORDS))
    if telling == "words":
        second[linked] = first[linked]
    return np.c_[feature, first, second], linked


@with_keras
@pytest.mark.slow
@pytest.mark.parametrize("telling", ["feature", "words"])
def test_learns_from_either_branch(telling):
    values, linked = pairs(2, telling)
    fitted = TextAndMetadataNetwork(WORDS, random_state=0).fit(*pairs(1, telling))
    assert roc_auc_score(linked, fitted.predict_proba(values)[:, 1]) > 0.9


@with_keras
@pytest.mark.slow
def test_fits_that_share_the_compiled_model_do_not_touch_each_other():
    values, linked = pairs(1, "feature")
    first = TextAndMetadataNetwork(WORDS, random_state=0).fit(values, linked)
    before = first.predict_proba(values)
    opposite = TextAndMetadataNetwork(WORDS, random_state=0).fit(values, ~linked)
    assert np.corrcoef(opposite.predict_proba(values)[:, 1], before[:, 1])[0, 1] < -0.9
    assert (first.predict_proba(values) == before).all()
    assert (TextAndMetadataNetwork(WORDS, random_state=0).fit(values, linked).predict_proba(values) == before).all()


def test_word_numbers_are_checked():
    with pytest.raises(ValueError, match="word numbers from 0 to 1023"):
        TextAndMetadataNetwork(1).fit([[0.5, 1, 5000], [0.1, 2, 3]], [0, 1])


def test_without_keras_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(network, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install keras"):
        TextAndMetadataNetwork(units=3).fit([[0.0], [1.0]], [0, 1])
