"""Worlds: the corpus as it is, and copies in which some accounts are split, so that their true pairs are known."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from samehand.linkage.splitting import SITTING_GAP, split
from samehand.linkage.writing import Writing

REAL = 0
LOTS = 2**31
"""Each account draws a lot below this from its name and the seed. Every sample takes the lowest lots."""

_SPLIT_SHARE = 0.7
_SEPARATOR = "\x1f"
_TRAINING_ACCOUNTS, _LARGEST_TRAINING_WORLD, _MOST_TRAINING_WORLDS = 6000, 10_000, 8


@dataclass(frozen=True)
class World:
    number: int
    share: float
    """Of the real accounts, those that it holds."""
    accounts: int
    """About how many real accounts that is."""
    fewest_posts: int
    seed: int
    gap: float = SITTING_GAP

    def accounts_of(self, writing: Writing) -> Iterator[Writing]:
        """What becomes of a real account here. It depends on the account alone, not on who else is there."""
        rng = np.random.default_rng([self.seed, self.number, writing.lot])
        whole = self.number == REAL or rng.random() >= _SPLIT_SHARE
        parts = None if whole else split(writing.sittings(self.gap), writing.seconds(), self.fewest_posts, rng)
        if parts is None:
            yield writing
        else:
            for number in range(parts.max() + 1):
                yield writing.part(f"{writing.owner}{_SEPARATOR}{number}", parts == number)


def worlds(accounts: int, fewest_posts: int, seed: int, *, training: bool, gap: float = SITTING_GAP) -> list[World]:
    """The real world first. A small corpus is split several times over, and of a large one only a sample."""
    count = min(math.ceil(_TRAINING_ACCOUNTS / accounts), _MOST_TRAINING_WORLDS) if training else 0
    held = min(accounts, _LARGEST_TRAINING_WORLD)
    pretend = [World(number + 1, held / accounts, held, fewest_posts, seed, gap) for number in range(count)]
    return [World(REAL, 1, accounts, fewest_posts, seed), *pretend]
