from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import average_precision_score, fbeta_score
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from samehand.screening import by_text, terms, votes
from samehand.screening.folds import deal
from samehand.screening.svm import fit_svm
from samehand.screening.text_model import TextModel
from samehand.screening.threshold import PrecisionRecall


def test_gram_counts_are_those_of_each_padded_document():
    documents = ["banana bandana", "", "a", "字🙂字🙂字", "banana"]
    counts = terms.gram_counts(documents)
    plain = [
        Counter(f" {text} "[at : at + p] for p in range(2, 6) for at in range(len(text) + 3 - p)) for text in documents
    ]
    products = [[sum(a[gram] * b[gram] for gram in a) for b in plain] for a in plain]
    assert (counts @ counts.T).toarray().tolist() == products


def test_counts_do_not_depend_on_how_documents_are_cut_into_runs(monkeypatch):
    documents = ["one two two", "", "three " * 9, "four"]
    (whole,) = terms.damped_counts(documents, "words")
    monkeypatch.setattr(terms, "_CHARACTERS_AT_ONCE", 10)
    runs = list(terms.damped_counts(documents, "words"))
    assert len(runs) > 1
    assert (sparse.vstack(runs) != whole).nnz == 0
    assert sorted(whole[0].data) == pytest.approx([1, 1 + np.log(2)])


def test_the_svm_equals_liblinear():
    random = np.random.default_rng(0)
    dense = (random.random((200, 30)) * (random.random((200, 30)) < 0.2)).astype(np.float32)
    dense[1] = 0
    labels, scales, rows = (dense[:, :3].sum(axis=1) > 0.7).astype(int), random.random(30), np.arange(1, 200, 2)
    weights, intercept = fit_svm(sparse.csr_matrix(dense), scales, rows, labels, cost=0.7, seed=0, tolerance=1e-4)
    plain = LinearSVC(C=0.7, tol=1e-8).fit(normalize(dense * scales)[rows], labels[rows])
    assert [*weights, intercept] == pytest.approx([*plain.coef_[0], *plain.intercept_], abs=1e-3)


def test_a_folds_text_model_knows_nothing_of_that_folds_labels(chat):
    people = chat(30).groupby("account").agg({"text": " ".join, "label": "first", "number": "first"})
    documents, labels, folds = people["text"].tolist(), people["label"].to_numpy(), people["number"].to_numpy() % 3
    honest = TextModel.from_bytes(TextModel.fit(documents, labels, folds, 0).to_bytes()).margins(documents)
    flipped = TextModel.fit(documents, np.where(folds == 0, 1 - labels, labels), folds, 0).margins(documents)
    assert np.array_equal(honest[:, 0], flipped[:, 0])
    assert not np.allclose(honest[:, 1], flipped[:, 1])
    assert average_precision_score(labels, honest[np.arange(len(folds)), folds]) == 1


def test_training_text_is_capped_for_each_class_and_fold(monkeypatch):
    monkeypatch.setattr(by_text, "TRAINING_CHARACTERS", {0: 40, 1: 2})
    examples = pd.DataFrame({"label": [0] * 8 + [1] * 4, "fold": [0, 1] * 6, "length": 10})
    assert by_text.training_rows(examples).index.tolist() == [0, 1, 2, 3, 8, 9]


def test_hiding_a_fold_moves_the_next_neighbours_up():
    lists = votes.NeighbourLists.padded(
        [np.array([0.9, 0, 0.7, 0.6]), np.array([0.5]), None], [[1, 0, 1, 2], [1], None], 4
    )
    assert votes.features([lists], 2) == pytest.approx(np.array([[0.9, 0], [0.5, 0], [0, 0]]))
    assert votes.features([lists], 2, hidden=1) == pytest.approx(np.array([[0, 0.6], [0, 0], [0, 0]]))


@pytest.mark.parametrize("learner", [votes.forest, votes.vote])
def test_no_label_of_the_test_fold_reaches_its_scores(learner, monkeypatch):
    monkeypatch.setattr(votes, "_TREES", 10)
    random = np.random.default_rng(0)
    labels, folds = random.integers(0, 2, 60), np.arange(60) % 3
    nearest, similarity = random.integers(0, 60, (60, 9)), random.random((60, 9))

    def scores(labels):
        return votes.cross_validated(
            learner, [votes.NeighbourLists(similarity * labels[nearest], folds[nearest])], labels, folds, 3, 0
        )

    honest, flipped = scores(labels), scores(np.where(folds == 0, 1 - labels, labels))
    assert np.array_equal(honest[folds == 0], flipped[folds == 0])
    assert not np.array_equal(honest[folds == 1], flipped[folds == 1])


@pytest.mark.parametrize(("conversations", "whole"), [(40, True), (2, False), (None, True)])
def test_folds_share_out_both_classes_and_keep_conversations_whole_if_they_can(conversations, whole):
    rooms = np.arange(120) % conversations if conversations else None
    examples = pd.DataFrame({"label": (np.arange(120) < 10).astype(int), "conversation": rooms})
    examples["fold"], kept = deal(examples, 5)
    assert kept == whole
    assert examples.groupby("fold")["label"].agg(["sum", "size"]).to_numpy().tolist() == [[2, 24]] * 5
    assert (examples.groupby("conversation")["fold"].nunique() == 1).all() == whole


@pytest.mark.parametrize("beta", [0.5, 1, 3])
def test_the_threshold_has_the_best_f_beta(beta):
    random = np.random.default_rng(0)
    labels = random.random(100) < 0.2
    scores, weights = np.round(labels + random.normal(size=100), 0) + 5, np.where(labels, 1, 2.5)
    curve = PrecisionRecall.of(labels, scores, weights)
    measures = {cut: fbeta_score(labels, scores >= cut, beta=beta, sample_weight=weights) for cut in set(scores)}
    assert curve.best(beta).threshold == max(measures, key=measures.get) - 0.5
    assert curve.average_precision == pytest.approx(average_precision_score(labels, scores, sample_weight=weights))
    assert curve.at(99).recall == 0


def test_the_best_threshold_is_one_that_flags():
    labels, scores = np.array([1, 1, 1, 0, 0, 0]), np.array([0.5, 0, 0, 0, 0, 0])
    assert PrecisionRecall.of(labels, scores, np.ones(6)).best(3) == (0.25, 1, pytest.approx(1 / 3))
