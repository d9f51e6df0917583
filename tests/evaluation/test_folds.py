import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics

from samehand.evaluation import folds
from samehand.evaluation.folds import Trial, figures, run_fold
from samehand.evaluation.selection import kolmogorov_smirnov, selected

LINKED = np.arange(1000) < 100


def test_kolmogorov_smirnov_agrees_with_scipy():
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.normal(size=(1000, 4)) + np.outer(LINKED, [0, 0.3, -0.4, 0.5]))
    features[3] = features[3].round().mask(random.random(1000) < 0.2)
    tests = kolmogorov_smirnov(features, LINKED)
    for name, column in features.items():
        reference = ks_2samp(column[LINKED].dropna(), column[~LINKED].dropna())
        assert tests.loc[name, "statistic"] == pytest.approx(reference.statistic)
        assert tests.loc[name, "p_value"] == pytest.approx(reference.pvalue, rel=0.1, abs=1e-3)


def test_selection_keeps_the_significant_or_else_the_nearest():
    features = pd.DataFrame({"good": LINKED * 1.0, "weak": np.arange(1000.0) % 7, "empty": np.nan})
    tests = kolmogorov_smirnov(features, LINKED)
    assert selected(tests, ["good", "weak", "empty"], 0.01) == ["good"]
    assert selected(tests, ["weak", "empty"], 0.01) == ["weak"]


@pytest.mark.parametrize("lift", [0.4, -1])
def test_figures_agree_with_scikit_learn(lift):
    probability = (np.random.default_rng(0).random(1000) * 0.55 + lift * np.maximum(LINKED, lift < 0)).round(1)
    said = probability > 0.5
    weighted = metrics.precision_recall_fscore_support(LINKED, said, average="weighted", zero_division=0)
    alone = metrics.precision_recall_fscore_support(LINKED, said, average="binary", zero_division=np.nan)
    expected = [metrics.roc_auc_score(LINKED, probability), *weighted[:2], (said == LINKED).mean(), *alone[:3]]
    assert figures(LINKED, probability) == pytest.approx(dict(zip(folds.FIGURES, expected, strict=True)), nan_ok=True)


def test_selection_cannot_see_the_test_fold():
    # Chosen on all pairs, the best of 1,500 random features would score an AUC near 0.9.
    noise = pd.DataFrame(np.random.default_rng(0).random((200, 1500))).add_prefix("linguistic:")
    pairs = noise.assign(linked=np.arange(200) < 40)
    trial = Trial("naive_bayes", ("linguistic",), 40, 160, folds=4, repeats=1, significance=0.01, seed=0)
    assert np.mean([run_fold(pairs, trial, number)[0]["auc"] for number in range(4)]) < 0.65


def test_folds_repeat_exactly_and_repeats_differ():
    values = np.random.default_rng(0).normal(size=(1000, 2)) + np.outer(LINKED, [1.5, 0])
    pairs = pd.DataFrame(values, columns=["linguistic:good", "network:noise"]).assign(linked=LINKED)
    trial = Trial("forest", ("activity", "network", "all"), 100, 900, folds=2, repeats=2, significance=0.01, seed=0)
    network, both = run_fold(pairs, trial, 0)
    assert (network["method"], both["method"], both["features"]) == ("network", "all", 1)
    assert network["auc"] < 0.6 < both["auc"]
    assert run_fold(pairs, trial, 0) == [network, both]
    assert run_fold(pairs, trial, 2)[1]["auc"] != both["auc"]
