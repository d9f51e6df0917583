"""The words of a text's paragraphs, and how far a grouping keeps each word within one group."""

from collections.abc import Iterable, Sequence

import numpy as np
import regex
from scipy import sparse
from scipy.special import gammaln

from samehand.text.words import pieces

_MID_SENTENCE_CAPITAL = regex.compile(r"(?<=[\w,;] )\p{Lu}\w*")
# A mark is about as much a matter of habit as a word of this many letters.
_LENGTH_OF_A_MARK = 6


class Vocabulary:
    """Words and punctuation marks. Nothing here knows a language: a word is as telling as it is long, or a name."""

    def __init__(self, paragraphs: Sequence[str]) -> None:
        tokens = [pieces(paragraph) for paragraph in paragraphs]
        self.counts, self.words = _count([token.lower() for token in own] for own in tokens)
        self.capitals, _ = _count([token for token in own if token[0].isupper()] for own in tokens)
        names = {word.lower() for paragraph in paragraphs for word in _MID_SENTENCE_CAPITAL.findall(paragraph)}
        names -= {token for own in tokens for token in own}
        self.is_name = np.array([word in names for word in self.words])
        self.is_mark = np.array([len(word) == 1 and not word.isalnum() for word in self.words])
        self.lengths = np.where(self.is_mark, _LENGTH_OF_A_MARK, [len(word) for word in self.words])

        present = self.counts.sign()
        holders = present.sum(axis=0)
        self._sizes = present.sum(axis=1)
        self._shared = np.flatnonzero(holders > 1)
        self.presence: sparse.csr_array = present[:, self._shared].tocsr()
        """(paragraphs, words that two or more hold)."""
        self.evenness: np.ndarray = (holders * np.where(self.is_name, 0.04, 3.2 / (self.lengths + 1)))[self._shared]
        """Each such word's Dirichlet weight: high if it should spread over all authors, low if it keeps to one."""

    def log_ratio(self, labels: np.ndarray) -> float:
        """Returns the log of how much likelier the words' spread is if each group has its own vocabulary."""
        return float(self._by_word(labels)[0].sum())

    def telling_words(self, labels: np.ndarray, most: int = 12) -> list[list[str]]:
        """Returns, for each group, the words that keep to it most tellingly."""
        ratios, excess = self._by_word(labels)
        order = np.argsort(-ratios, kind="stable")[: np.sum(ratios > 0.3)]
        owners = excess.argmax(axis=0)[order]
        return [
            [self.words[word] for word in self._shared[order[owners == group]][:most]] for group in range(len(excess))
        ]

    def _by_word(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns each word's log ratio of Dirichlet-multinomial to multinomial, and its excess in each group."""
        members = np.eye(labels.max() + 1)[labels]
        held = (self.presence.T @ members).T
        share = (self._sizes @ members / self._sizes.sum())[:, None]
        weight, total = 2 * self.evenness, held.sum(axis=0)
        within = gammaln(weight * share + held) - gammaln(weight * share) - held * np.log(share)
        return within.sum(axis=0) + gammaln(weight) - gammaln(weight + total), held - total * share


def _count(documents: Iterable[list[str]]) -> tuple[sparse.csr_array, list[str]]:
    numbers: dict[str, int] = {}
    rows = [[numbers.setdefault(token, len(numbers)) for token in tokens] for tokens in documents]
    columns = np.array([number for row in rows for number in row], int)
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    return sparse.csr_array((np.ones(len(columns)), (owners, columns)), (len(rows), len(numbers))), list(numbers)
