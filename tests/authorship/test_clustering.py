from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from samehand.authorship.clustering import cluster
from samehand.authorship.paragraphs.annealing import anneal, fit
from samehand.authorship.paragraphs.likeness import hollow
from samehand.authorship.paragraphs.readings import silhouette
from samehand.authorship.paragraphs.separation import Separation
from samehand.authorship.paragraphs.spectral import neighbour_graph
from samehand.authorship.paragraphs.support import Reading, agreement, consensus
from samehand.authorship.paragraphs.vocabulary import Vocabulary
from samehand.authorship.settings import ClusterSettings
from samehand.errors import InputError


def letters(paragraphs, **chosen):
    """The clusters as "a" for the main author, "b" for the next, and so on."""
    return "".join(chr(96 + number) for number in cluster(paragraphs, ClusterSettings(**chosen)).clusters)


def symmetric(count):
    values = np.random.default_rng(count).normal(size=(count, count))
    return hollow(values + values.T)


@pytest.mark.parametrize(
    "order",
    [
        "a" * 20,
        "aaaaaaaaaaabbbbaaaaa",
        "baabbaabaaabbababaab",
        "cabacbbacaabcbaacbab",
        "aaaaaaaaabbbbbbbcccccc",
        "dabacbdacadbcbaacbabdcdabc",
    ],
)
def test_authors_are_counted_and_found(mix, order):
    assert letters(mix(order)) == order


def test_the_number_of_authors_and_the_mode_are_obeyed(mix):
    parts = mix("cabacbbacaabcbaacbab")
    assert [len(set(letters(parts, authors=count))) for count in (1, 2, 5, 20)] == [1, 2, 5, 20]
    assert "a" not in letters(parts, mode="intrusion", authors=2).strip("a")
    assert letters(mix("aaaaaaabbbaaaaaa"), mode="intrusion") == "aaaaaaabbbaaaaaa"
    assert letters(mix("a" * 20), mode="intrusion") == "a" * 20
    assert "intrusion" not in {reading.kind for reading in cluster(parts, ClusterSettings(mode="mixed")).readings}


def test_a_script_without_spaces(mix):
    order, characters = "baabbaabaaabbababaab", {}
    parts = [
        "".join(characters.setdefault(word, chr(0x4E00 + len(characters))) for word in part.split())
        for part in mix(order)
    ]
    assert letters(parts) == order


def test_the_papers_method(mix):
    two, three = "baabbaabaaabbababaab" * 2, "cabacbbacaabcbaacbab" * 3
    assert letters(mix(two), method="paper") == two
    assert letters(mix(three), method="paper", authors=3, edges="both") == three


def test_fewer_paragraphs_than_k(mix):
    result = cluster(mix("abaabbaa"), ClusterSettings(method="paper"))
    assert set(result.clusters) == {1, 2}
    assert "8 paragraphs cannot have 12 neighbours each" in result.notes[-1]
    assert letters(mix("abaabbaa"), authors=2) == "abaabbaa"


def test_identical_paragraphs_are_one_author(mix):
    assert letters(mix("a") * 12) == "a" * 12


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=25)
@given(st.lists(st.text("ab .A字😀", min_size=1).filter(str.strip), min_size=4, max_size=7), st.sampled_from([None, 2]))
def test_any_text_gets_clusters_numbered_by_size(parts, authors):
    for method in ("default", "paper"):
        result = cluster(parts, ClusterSettings(method=method, authors=authors))
        sizes = np.bincount(result.clusters)[1:]
        assert sizes.sum() == len(parts)
        assert list(sizes) == sorted(sizes[sizes > 0], reverse=True)
        assert np.isfinite([reading.support for reading in result.readings]).all()


@pytest.mark.parametrize(
    ("parts", "chosen", "cause"),
    [
        (["one", " ", "three", "four"], {}, "Paragraph 2 is empty"),
        (["one"] * 2001, {}, "the limit is 2,000"),
        (["one"] * 9, {"mode": "intrusion", "method": "paper"}, "ignores the order"),
        (["one"] * 9, {"mode": "intrusion", "authors": 3}, "two authors, not 3"),
    ],
)
def test_refusals(parts, chosen, cause):
    with pytest.raises(InputError, match=cause):
        letters(parts, **chosen)


@pytest.mark.parametrize(("edges", "joins"), [("either", any), ("both", all)])
def test_the_graph_against_its_definition(edges, joins):
    kernel, graph = symmetric(9), np.zeros((9, 9))
    nearest = [sorted(set(range(9)) - {row}, key=lambda other: -kernel[row, other])[:3] for row in range(9)]
    for row, column in product(range(9), repeat=2):
        graph[row, column] = kernel[row, column] * joins([column in nearest[row], row in nearest[column]])
    np.testing.assert_array_equal(neighbour_graph(kernel, 3, edges), graph)


def test_annealing_finds_what_trying_every_labelling_finds(mix):
    gains, vocabulary = symmetric(8), Vocabulary(mix("aaaaaaaa"))
    labellings = (np.array([0, *rest]) for rest in product(range(2), repeat=7) if any(rest))
    best = max(fit(labels, gains, vocabulary) for labels in labellings)
    assert fit(anneal(gains, vocabulary, 2, seed=0), gains, vocabulary) == pytest.approx(best)


def test_separation_is_the_t_statistic_of_a_regression():
    similarity, lengths = symmetric(10), np.arange(10) ** 2 + 50
    separation = Separation(similarity, lengths)
    rows, columns = np.triu_indices(10, 1)
    for start, stop in ((0, 3), (4, 5), (5, 10)):
        labels = np.isin(np.arange(10), range(start, stop)).astype(int)
        terms = [np.ones(45), np.log(lengths[rows] * lengths[columns]), 1 / (columns - rows)]
        design = np.column_stack([*terms, labels[rows] == labels[columns]])
        weights, (squares,), *_ = np.linalg.lstsq(design, similarity[rows, columns])
        expected = weights[-1] / np.sqrt(squares / (45 - 4) * np.linalg.inv(design.T @ design)[-1, -1])
        assert separation.of_labels(labels) == pytest.approx(expected)
        assert separation.of_runs(np.array([start]), np.array([stop])) == pytest.approx([expected])


def test_the_silhouette_against_its_definition():
    contrast, groups = symmetric(7), [{0, 2, 5}, {1, 3}, {4, 6}]

    def mean(row, group):
        return contrast[row, list(group - {row})].mean()

    leads = [mean(row, own) - max(mean(row, it) for it in groups if it != own) for own in groups for row in own]
    assert silhouette(contrast, np.array([0, 1, 0, 1, 2, 0, 2])) == pytest.approx(np.mean(leads))


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_agreement_against_every_matching(pairs):
    best = max(sum(matching[one] == other for one, other in pairs) for matching in permutations(range(3)))
    assert agreement(*np.array(pairs).T) == best


def test_consensus_counts_by_summed_support_and_hedges_between_close_readings():
    unit = Reading("intrusion", np.arange(2), {"separation": 1}).support

    def run(labels, support):
        return Reading("intrusion", np.array([*map(int, labels)]), {"separation": support / unit})

    one = Reading("one author", np.zeros(8, int))
    early, middle, late = run("01110000", 1.02), run("00111000", 1), run("00011100", 1.01)
    assert consensus([one, early, middle, late]) is middle
    assert consensus([one, run("01110000", 4), middle, late]).labels[1] == 1
    assert consensus([one, *[run("00111000", np.log(0.3))] * 3]) is one
    assert consensus([one, *[run("00111000", np.log(0.3))] * 4]).authors == 2


def test_the_vocabulary_ratio_against_scipys_distributions():
    vocabulary = Vocabulary(["oak elm ash", "oak elm fir", "yew fir", "yew fir box"])
    held = {"oak": [2, 0], "elm": [2, 0], "fir": [1, 2], "yew": [0, 2]}
    share = np.array([6, 5]) / 11
    expected = sum(
        stats.dirichlet_multinomial.logpmf(counts, 2 * evenness * share, sum(counts))
        - stats.multinomial.logpmf(counts, sum(counts), share)
        for counts, evenness in zip(held.values(), vocabulary.evenness, strict=True)
    )
    assert vocabulary.log_ratio(np.array([0, 0, 1, 1])) == pytest.approx(expected)


def test_telling_words_keep_to_one_group():
    vocabulary = Vocabulary(["the harbour lights"] * 4 + ["the mountain"] * 4)
    assert vocabulary.telling_words(np.repeat([0, 1], 4)) == [["harbour", "lights"], ["mountain"]]
