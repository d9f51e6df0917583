"""What every classifier must do."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from samehand.classifiers.catalogue import CLASSIFIERS, make_classifier
from samehand.evaluation.settings import EvaluateSettings

CLASSICAL = [name for name in CLASSIFIERS if name != "neural"]


def pairs(rows, seed):
    """One true pair in five, set apart on two of six features; a twentieth of all values is missing."""
    random = np.random.default_rng(seed)
    linked = np.arange(rows) % 5 == 0
    values = random.normal(size=(rows, 6)) + np.outer(linked, [2.5, -2.5, 0, 0, 0, 0])
    values[random.random(values.shape) < 0.05] = np.nan
    return values, linked


def test_the_settings_offer_every_classifier():
    assert EvaluateSettings().classifiers == list(CLASSIFIERS)


@pytest.mark.slow
@pytest.mark.parametrize("name", CLASSICAL)
def test_follows_scikit_learns_conventions(name):
    checks = check_estimator(make_classifier(name, 0), on_fail=None, on_skip=None)
    assert {check["check_name"]: check["exception"] for check in checks if check["status"] == "failed"} == {}


@pytest.mark.parametrize("name", CLASSICAL)
def test_learns_despite_missing_values(name):
    values, linked = pairs(500, seed=2)
    assert roc_auc_score(linked, make_classifier(name, 0).fit(*pairs(500, seed=1)).predict_proba(values)[:, 1]) > 0.88


@pytest.mark.parametrize("name", CLASSICAL)
def test_useless_features_give_the_share_of_true_pairs(name):
    values, linked = np.tile([3.0, np.nan], (200, 1)), np.arange(200) < 40
    answer = make_classifier(name, 0).fit(values, linked).predict_proba([[3.0, np.nan], [9.0, 1.0]])[:, 1]
    assert answer == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("name", CLASSICAL)
def test_one_class_is_refused(name):
    with pytest.raises(ValueError, match="1 class"):
        make_classifier(name, 0).fit([[1.0], [2.0]], [0, 0])
