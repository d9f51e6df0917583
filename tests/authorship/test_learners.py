import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from samehand.authorship.pls import KernelPLS, KernelPLSClassifier, signs
from samehand.authorship.whole_texts import learners
from samehand.authorship.whole_texts.batch import supported_share
from samehand.authorship.whole_texts.open_set import fit_threshold, margins

AUTHORS = np.array(list("aaaaaabbbccc"))


@pytest.fixture
def points():
    """(known, unknown) as explicit features, with more dimensions than texts."""
    random = np.random.default_rng(0)
    centres = random.normal(size=(3, 30))
    return centres[signs(AUTHORS).argmax(axis=1)] + random.normal(size=(12, 30)), random.normal(size=(5, 30))


@pytest.mark.parametrize("components", [1, 2, 5, 11])
@pytest.mark.parametrize("outputs", [(), (3,)])
def test_kernel_pls_equals_pls_on_explicit_features(points, components, outputs):
    known, unknown = points
    targets = np.random.default_rng(1).normal(size=(12, *outputs))
    expected = PLSRegression(components, scale=False, tol=1e-22, max_iter=20_000).fit(known, targets).predict(unknown)
    found = KernelPLS(components).fit(known @ known.T, targets).predict(unknown @ known.T)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("duplicate", [False, True])
def test_the_shortcut_for_all_components_equals_extracting_them(points, duplicate):
    known, unknown = points
    if duplicate:
        known[-1] = known[0]
    found, expected = (
        KernelPLS(components).fit(known @ known.T, signs(AUTHORS)).predict(unknown @ known.T)
        for components in (None, 12)
    )
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [KernelPLS(), KernelPLSClassifier()], ids=repr)
def test_scikit_learns_own_checks(estimator):
    check_estimator(estimator)


def test_cross_validation_cuts_the_kernel_both_ways(points):
    known, _ = points
    assert cross_val_score(KernelPLSClassifier(), known @ known.T, AUTHORS, cv=3).mean() == 1


def test_joint_centring_equals_centring_the_features(points):
    both = np.vstack(points)
    centred = both - both.mean(axis=0)
    targets = signs(AUTHORS)
    weights = np.linalg.lstsq(centred[:12], targets - targets.mean(axis=0))[0]
    expected = centred[12:] @ weights + targets.mean(axis=0)
    np.testing.assert_allclose(learners.jointly_centred_pls(both @ both.T, AUTHORS), expected, atol=1e-8)


def test_the_one_vs_all_margin_is_hard(points):
    kernel = points[0] @ points[0].T
    values = learners.svm_one_vs_all(kernel, AUTHORS, kernel).values
    np.testing.assert_allclose((values * signs(AUTHORS)).min(axis=0), 1, atol=1e-2)


@pytest.mark.parametrize("count", [9, 12], ids=["two authors", "three authors"])
def test_one_vs_one_equals_a_linear_svm(points, count):
    known, authors, unknown = points[0][:count], AUTHORS[:count], np.vstack(points)
    values = learners.svm_one_vs_one(known @ known.T, authors, unknown @ known.T).values
    expected = SVC(kernel="linear", C=1e6, break_ties=True).fit(known, authors).predict(unknown)
    assert list(np.unique(authors)[values.argmax(axis=1)]) == list(expected)


def test_the_default_learner_is_ridge_with_the_intercept_that_left_out_texts_earn(points):
    known, unknown = points
    mean = signs(AUTHORS).mean(axis=0)
    targets = signs(AUTHORS) - mean

    def ridge(rows):
        return Ridge(1e-3).fit(known[rows], targets[rows])

    left_out = np.vstack([ridge(np.arange(12) != row).predict(known[[row]]) for row in range(12)])
    scores = learners.even_least_squares(known @ known.T, AUTHORS, unknown @ known.T)
    np.testing.assert_allclose(scores.values - scores.of_mean, ridge(slice(None)).predict(unknown), atol=1e-6)
    earned = np.sum(left_out * targets) / np.sum(targets**2)
    np.testing.assert_allclose(scores.of_mean, earned * (mean - mean.mean()), atol=1e-6)


def test_the_margin_and_its_threshold():
    np.testing.assert_allclose(margins(np.array([[0.5, -1, 0], [-1, -1, -1], [-0.2, -0.6, -0.8]])), [1, 0, 0.5])
    assert fit_threshold(np.arange(11.0)) == 2


def test_a_bias_of_the_batch_is_removed_and_a_batch_by_one_author_is_kept():
    noise = np.random.default_rng(0).normal(scale=0.08, size=(12, 4))
    spread = np.arange(12) % 4
    biased = np.eye(4)[spread] + [1.2, 0, 0, 0] + noise
    assert np.mean(biased.argmax(axis=1) == spread) < 0.5
    shift = biased.mean(axis=0)
    assert list((biased - supported_share(biased, shift) * shift).argmax(axis=1)) == list(spread)
    one_author = np.eye(4)[0] + noise
    assert supported_share(one_author, one_author.mean(axis=0)) == 0
