"""What a batch of unknown texts says about its own bias.

Unknown texts often differ from the known ones in topic or genre, which lifts the same authors' scores for all of
them. Removing the batch's mean score undoes that when authors are evenly spread, and ruins a batch by one author.
"""

import numpy as np
from scipy.special import gammaln, logsumexp

_SHARES = np.arange(11) / 10
# The model's unknowns, summed out on a grid: the true author's lead; and, relative to it, the noise and the bias.
_LEAD = np.geomspace(0.01, 3, 40)[:, None, None]
_NOISE = np.geomspace(0.07, 0.5, 6)[:, None]
_BIAS = np.geomspace(0.05, 0.6, 5)
# The Dirichlet prior on the authors' shares of the batch.
_EVENNESS = 4


def supported_share(scores: np.ndarray, shift: np.ndarray) -> float:
    """Returns how much of `shift` (authors) to take from `scores` (texts, authors), from 0 to 1.

    Each share gives a labelling. The likeliest wins, under the model: scores = a lead for the true author + a bias
    common to the batch + noise. Ties go to the smaller share.
    """
    level = scores - scores.mean(axis=1, keepdims=True)
    evidence = [_log_evidence(level, (scores - share * shift).argmax(axis=1)) for share in _SHARES]
    return float(_SHARES[np.argmax(evidence)])


def _log_evidence(scores: np.ndarray, labels: np.ndarray) -> float:
    texts, authors = scores.shape
    pattern = np.eye(authors)[labels] - 1 / authors

    def misfit(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return np.sum(seen**2) - 2 * _LEAD * np.sum(seen * expected) + _LEAD**2 * np.sum(expected**2)

    noise = (_LEAD * _NOISE) ** 2
    common = noise + texts * (_LEAD * _BIAS) ** 2
    within = misfit(scores - scores.mean(axis=0), pattern - pattern.mean(axis=0)) / noise
    between = texts * misfit(scores.mean(axis=0), pattern.mean(axis=0)) / common
    volume = (authors - 1) * ((texts - 1) * np.log(noise) + np.log(common))
    prior = gammaln(np.bincount(labels, minlength=authors) + _EVENNESS).sum()
    return float(logsumexp(-(within + between + volume) / 2) + prior)
