"""Training copies of the corpus, in which some accounts are split or come back, so that true pairs are known."""

import math
from dataclasses import dataclass

import numpy as np

from samehand.linkage.encoding.histories import Histories, History, PostTable
from samehand.linkage.encoding.sittings import HOUR, sitting_gap, sittings
from samehand.linkage.settings import WORDS_FOR_A_POST
from samehand.linkage.tables import CORPUS
from samehand.linkage.training.splitting import split
from samehand.linkage.writers.sample import apart_within
from samehand.text.words import code_of

_RETURNING_SHARE, _SPLIT_SHARE = 0.3, 0.85
_SEPARATOR = "\x1f"
_TRAINING_ACCOUNTS, _LARGEST_TRAINING_COPY, _MOST_TRAINING_COPIES = 1200, 6000, 4
_NEW_POSTS = {3: 0.1, 5: 0.3, 10: 0.3, 20: 0.3}
_FEWEST_KNOWN_POSTS, _FEWEST_LATER_POSTS = 8, 4


@dataclass(frozen=True)
class CorpusCopy:
    number: int
    """Its value in the column `training_copy`."""
    blocks: int
    """It holds the accounts of so many of the first blocks."""
    fewest_posts: int
    seed: int
    span: float = math.inf
    """The seconds from the corpus's first post to its last."""
    shortest: int = 1
    """The posts of the shortest account that was compared. No part has fewer."""

    def of(self, compared: Histories) -> tuple[Histories, Histories]:
        """Returns what becomes of real accounts here: the copy's own, and the new ones that `check` learns from.

        That depends on each account alone, not on who else is there.
        """
        if self.number == CORPUS:
            return compared, compared.only([])
        known, new = [], []
        for own in compared.accounts:
            rng = np.random.default_rng([self.seed, self.number, code_of(own.account)])
            own = own._replace(rows=own.rows[compared.posts.drawn[own.rows]])
            parts = rng.random() < _RETURNING_SHARE and returning(
                own.rows, compared.posts, apart_within(self.span), rng
            )
            if parts:
                known.append(own._replace(rows=parts[0]))
                new += _named(own, parts[1:])
            else:
                known += self._split(own, compared.posts, rng)
        return compared.only(known), compared.only(new)

    def _split(self, own: History, posts: PostTable, rng: np.random.Generator) -> list[History]:
        seconds = posts.seconds[own.rows] if posts.dated[own.rows].all() else None
        threads = posts.rows["thread"].take(own.rows).dictionary_encode().indices.fill_null(-1).to_numpy()
        in_sittings = sittings(seconds, threads, sitting_gap(self.span))
        by_words = WORDS_FOR_A_POST * self.fewest_posts / max(posts.words[own.rows].mean(), 1)
        fewest = min(self.fewest_posts, max(math.ceil(by_words), self.shortest))
        parts = split(in_sittings, seconds, fewest, rng) if rng.random() < _SPLIT_SHARE else None
        return [own] if parts is None else _named(own, [own.rows[parts == part] for part in range(parts.max() + 1)])


def corpus_copies(
    accounts: int, blocks: int, fewest_posts: int, seed: int, span: float, shortest: int = 1
) -> list[CorpusCopy]:
    """Returns the corpus of that many `accounts` in so many `blocks`, and then its training copies.

    A small corpus is split several times over, and of a large one only some blocks.
    """
    count = min(math.ceil(_TRAINING_ACCOUNTS / accounts), _MOST_TRAINING_COPIES)
    held = min(max(round(blocks * _LARGEST_TRAINING_COPY / accounts), 1), blocks)
    return [
        CorpusCopy(number, held if number else blocks, fewest_posts, seed, span, shortest)
        for number in range(count + 1)
    ]


def returning(rows: np.ndarray, posts: PostTable, gap: float, rng: np.random.Generator) -> list[np.ndarray]:
    """Returns an account's earlier `rows`, and up to three runs of rows that open a sitting `gap` seconds later.

    It returns nothing for an account that has no such pause.
    """
    rows = rows[posts.lengths[rows] > 0]
    seconds, total = posts.moments[rows], len(rows)
    starts = np.flatnonzero(np.diff(seconds) > min(6 * HOUR, gap)) + 1
    before = np.searchsorted(seconds, seconds[starts] - gap)
    usable = (before >= _FEWEST_KNOWN_POSTS) & (total - starts >= _FEWEST_LATER_POSTS)
    if not usable.any():
        return []
    starts, before = starts[usable], before[usable]
    wanted = max(total - 20, 0.7 * total) if total < 60 else 0.66 * total
    best = np.argmin(np.abs(starts - wanted) + starts - before)
    remaining, parts = starts[best:], [rows[: before[best]]]
    for size in rng.choice(list(_NEW_POSTS), 3, p=list(_NEW_POSTS.values())):
        if len(remaining):
            parts.append(rows[remaining[0] : remaining[0] + size])
            remaining = remaining[remaining >= remaining[0] + size]
    return parts


def _named(own: History, parts: list[np.ndarray]) -> list[History]:
    return [own._replace(account=f"{own.owner}{_SEPARATOR}{number}", rows=rows) for number, rows in enumerate(parts)]
