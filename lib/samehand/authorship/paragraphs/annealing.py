"""The search for the best way to part paragraphs into a given number of groups."""

import numpy as np
from scipy.special import gammaln

from samehand.authorship.paragraphs.vocabulary import Vocabulary
from samehand.kernel.compiler import compiled

_TEMPERATURES = np.array([*np.geomspace(4.8, 0.36, 12), 0, 0])
# A short text is cheap to search again, and has the most ties.
_FEWEST_STARTS, _MOST_STARTS, _PARAGRAPH_STARTS = 4, 40, 1200


def anneal(gains: np.ndarray, vocabulary: Vocabulary, groups: int, seed: int) -> np.ndarray:
    """Returns the labels with the best `fit` that Gibbs sampling reaches as it cools. No group is empty."""
    count, presence, evenness = len(gains), vocabulary.presence, vocabulary.evenness
    starts, words = presence.indptr.astype(np.int64), presence.indices.astype(np.int64)
    log_rising = gammaln(max(evenness.sum(), 1e-9) + np.arange(len(words) + 1))
    random, found = np.random.default_rng(seed), []
    for _ in range(np.clip(_PARAGRAPH_STARTS // count, _FEWEST_STARTS, _MOST_STARTS)):
        labels = random.permutation(count) % groups
        held = np.ascontiguousarray((presence.T @ np.eye(groups)[labels]).T)
        noise = _TEMPERATURES[:, None, None] * random.gumbel(size=(len(_TEMPERATURES), count, groups))
        sizes, totals = np.bincount(labels), held.sum(axis=1).astype(np.int64)
        _cool(labels, sizes, held + evenness, totals, noise, gains, starts, words, log_rising)
        found.append(labels)
    return max(found, key=lambda labels: fit(labels, gains, vocabulary))


def fit(labels: np.ndarray, gains: np.ndarray, vocabulary: Vocabulary) -> float:
    """Returns the gains of the pairs within groups, plus the log likelihood of each group's words in a Pólya urn."""
    held = (vocabulary.presence.T @ np.eye(labels.max() + 1)[labels]).T
    evenness = vocabulary.evenness
    urns = gammaln(evenness + held).sum() - gammaln(max(evenness.sum(), 1e-9) + held.sum(axis=1)).sum()
    return float(gains[labels == labels[:, None]].sum() / 2 + urns)


@compiled
def _cool(
    labels: np.ndarray,
    sizes: np.ndarray,
    urns: np.ndarray,
    totals: np.ndarray,
    noise: np.ndarray,
    gains: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
    log_rising: np.ndarray,
) -> None:
    """Moves each paragraph in turn to the group where `fit` plus Gumbel noise is greatest. Changes the first five."""
    for sweep in range(len(noise)):
        for paragraph in range(len(labels)):
            old, first, last = labels[paragraph], starts[paragraph], starts[paragraph + 1]
            if sizes[old] == 1:
                continue
            sizes[old] -= 1
            totals[old] -= last - first
            for at in range(first, last):
                urns[old, words[at]] -= 1
            pull = noise[sweep, paragraph]
            for other in range(len(labels)):
                pull[labels[other]] += gains[paragraph, other]
            new = 0
            for group in range(len(sizes)):
                pull[group] += log_rising[totals[group]] - log_rising[totals[group] + last - first]
                product = 1.0  # One logarithm serves many words.
                for at in range(first, last):
                    product *= urns[group, words[at]]
                    if not 1e-200 < product < 1e200:
                        pull[group] += np.log(product)
                        product = 1.0
                pull[group] += np.log(product)
                if pull[group] > pull[new]:
                    new = group
            labels[paragraph] = new
            sizes[new] += 1
            totals[new] += last - first
            for at in range(first, last):
                urns[new, words[at]] += 1
