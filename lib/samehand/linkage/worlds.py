"""Worlds: the corpus as it is, and copies in which some accounts are split, so that their true pairs are known."""

from collections.abc import Iterator

import numpy as np

from samehand.linkage.marks import code_of
from samehand.linkage.splitting import split
from samehand.linkage.writing import Writing

REAL = 0
_SPLIT_SHARE = 0.7
_SEPARATOR = "\x1f"


def accounts_in(world: int, writing: Writing, fewest_posts: int, seed: int) -> Iterator[Writing]:
    """What becomes of a real account in a world. It depends on the account alone, not on who else is there."""
    rng = np.random.default_rng([seed, world, code_of(writing.owner)])
    whole = world == REAL or rng.random() >= _SPLIT_SHARE
    parts = None if whole else split(writing.sittings(), writing.seconds(), fewest_posts, rng)
    if parts is None:
        yield writing
    else:
        for number in range(parts.max() + 1):
            yield writing.part(f"{writing.owner}{_SEPARATOR}{number}", parts == number)
