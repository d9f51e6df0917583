"""The corpus as it is, and training copies of it in which some accounts are split, so that true pairs are known."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from samehand.linkage.encoding.history import SAMPLE_KEYS, History
from samehand.linkage.encoding.sittings import sitting_gap
from samehand.linkage.tables import CORPUS
from samehand.linkage.training.splitting import split

_SPLIT_SHARE, _GROWTH_BY_SPLITTING = 0.7, 1.4
_SEPARATOR = "\x1f"
_TRAINING_ACCOUNTS, _LARGEST_TRAINING_COPY, _MOST_TRAINING_COPIES = 2000, 10_000, 4


@dataclass(frozen=True)
class CorpusCopy:
    number: int
    """Its value in the column `world`."""
    share: float
    """Of the compared accounts, those that it holds."""
    accounts: int
    """About how many real accounts that is."""
    fewest_posts: int
    seed: int
    span: float = math.inf
    """The seconds from the corpus's first post to its last."""

    @property
    def accounts_after_splitting(self) -> float:
        return self.accounts * (1 if self.number == CORPUS else _GROWTH_BY_SPLITTING)

    def accounts_of(self, history: History) -> Iterator[History]:
        """Yields what becomes of a real account here. That depends on the account alone, not on who else is there."""
        if history.sample_key >= self.share * SAMPLE_KEYS:
            return
        rng = np.random.default_rng([self.seed, self.number, history.sample_key])
        whole = self.number == CORPUS or rng.random() >= _SPLIT_SHARE
        parts = (
            None
            if whole
            else split(history.sittings(sitting_gap(self.span)), history.seconds(), self.fewest_posts, rng)
        )
        if parts is None:
            yield history
        else:
            for number in range(parts.max() + 1):
                yield history.part(f"{history.owner}{_SEPARATOR}{number}", parts == number)


def corpus_copies(
    accounts: int, fewest_posts: int, seed: int, *, training: bool, span: float = math.inf
) -> list[CorpusCopy]:
    """Returns the corpus of that many `accounts`, and then, if `training`, its copies.

    A small corpus is split several times over, and of a large one only a sample. No part has under `fewest_posts`.
    """
    count = min(math.ceil(_TRAINING_ACCOUNTS / accounts), _MOST_TRAINING_COPIES) if training else 0
    held = min(accounts, _LARGEST_TRAINING_COPY)
    copies = [CorpusCopy(number + 1, held / accounts, held, fewest_posts, seed, span) for number in range(count)]
    return [CorpusCopy(CORPUS, 1, accounts, fewest_posts, seed, span), *copies]
