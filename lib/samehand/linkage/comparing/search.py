"""Finds for each account the writers whom its posts fit best: overall, and by the parts that last."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from samehand.linkage.writers.factors import Postings, Spread
from samehand.linkage.writers.packing import Asking, WriterBlocks
from samehand.linkage.writers.parts import PARTS
from samehand.linkage.writers.space import Space
from samehand.linkage.writers.writers import Writers
from samehand.runtime.compiler import cached

SEARCHED = [part for part in PARTS if part.share]
BEST_FIT = 8.0
"""In deviations, the most that one part counts for."""
_ROWS_AT_ONCE = 512

Block = tuple[int, Mapping[str, Postings], np.ndarray]
"""The number of a block's first writer, its `postings`, and its writers' platforms."""


class Nearest(NamedTuple):
    """Both are (asked, 2, platforms, places), from the best writer down.

    The first list is by all parts, and the second by those that last. Each platform has its own, so that an account's
    neighbours at home cannot crowd out the others.
    """

    totals: np.ndarray
    numbers: np.ndarray
    """It is -1 where the writers run out."""

    @classmethod
    def of_nobody(cls, asked: int, platforms: int, count: int) -> Nearest:
        shape = asked, 2, platforms, count
        return cls(np.full(shape, -np.inf, np.float32), np.full(shape, -1))

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns each asked row with each writer that is listed for it, in order. The second lists count a third."""
        listed = self.numbers >= 0
        listed[:, 1, :, listed.shape[-1] // 3 :] = False
        return distinct_pairs(np.nonzero(listed)[0] << 32 | self.numbers[listed])


def distinct_pairs(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the upper and the lower half of each of `keys` once, in order. `np.unique` takes ten times as long."""
    keys = np.sort(keys)
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], 2**32)


def postings(writers: Writers, space: Space) -> dict[str, Postings]:
    return {part.name: Postings.of(writers.factors(part), space.impostors[part.name].frequent) for part in SEARCHED}


def nearest_of_all(asked: Writers, own: np.ndarray, blocks: Iterable[Block], count: int) -> Nearest:
    """Scores every writer of the `blocks`. `own` are the numbers of the asked accounts themselves."""
    usual, scale = (np.ascontiguousarray(table.transpose(2, 0, 1)) for table in scales(asked))
    (best, found), spread = Nearest.of_nobody(len(asked), usual.shape[2], count), dict[tuple[int, int], Spread]()
    chunks = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(asked), _ROWS_AT_ONCE)]
    some = [type(asked)(asked.rows[chunk]) for chunk in chunks]
    for first, listed, platforms in blocks:
        for at, chunk in enumerate(chunks) if len(platforms) else ():
            totals = np.zeros((2, len(own[chunk]), len(platforms)), np.float32)
            for number, part in enumerate(SEARCHED):
                if (at, number) not in spread:
                    spread[at, number] = Spread.of(some[at].factors(part), listed[part.name].frequent)
                fits, total = listed[part.name].fits(spread[at, number]), totals[int(not part.view.habit)]
                _add(total, fits, usual[number, chunk], scale[number, chunk], platforms.astype(np.int64), part.share)
            totals[0] += totals[1]
            _keep_best(totals, first, platforms.astype(np.int64), own[chunk], best[chunk], found[chunk])
    return Nearest(best, found)


def nearest_among(asked: Writers, a: np.ndarray, b: np.ndarray, writers: WriterBlocks, count: int) -> Nearest:
    """Scores only some pairs, each of a row `a` of `asked` and the number `b` of a writer. The rows must rise."""
    (usual, scale), platforms = scales(asked), writers["platform"][b]
    nearest = Nearest.of_nobody(len(asked), usual.shape[1], count)
    most, lasting = np.array([(BEST_FIT * part.share, not part.view.habit) for part in SEARCHED], np.float32).T
    fits = Asking(asked).fits(writers, a, b)[:, [*map(PARTS.index, SEARCHED)]]
    parts = np.minimum((fits - usual[a, platforms]) * scale[a, platforms], most)
    _keep_pairs(np.stack([parts.sum(1), (parts * lasting).sum(1)]), a, b, platforms, *nearest)
    return nearest


def scales(asked: Writers) -> tuple[np.ndarray, np.ndarray]:
    """Returns (asked, platforms, SEARCHED) twice: what to subtract from a fit, and to multiply it by for the total.

    That is 0 where the part means nothing.
    """
    usual, deviation = (np.stack(own, -1) for own in zip(*map(asked.standards, SEARCHED), strict=True))
    at_home = asked["platform"][:, None, None] == np.arange(usual.shape[1])[:, None]
    shares = np.array([part.share for part in SEARCHED], np.float32) * (at_home | [part.portable for part in SEARCHED])
    return np.nan_to_num(usual), np.nan_to_num(shares / deviation)


@cached(inline="always")
def _enter(totals: np.ndarray, numbers: np.ndarray, total: float, number: int) -> None:
    """Puts a writer into one list of a `Nearest`, whose last it exceeds. Of two equal ones, the earlier stays ahead."""
    place = len(totals) - 1
    while place and totals[place - 1] < total:
        totals[place], numbers[place], place = totals[place - 1], numbers[place - 1], place - 1
    totals[place], numbers[place] = total, number


@cached(fastmath=True)
def _add(
    totals: np.ndarray, fits: np.ndarray, usual: np.ndarray, scale: np.ndarray, platforms: np.ndarray, share: float
) -> None:
    most = np.float32(BEST_FIT * share)
    for row in range(len(fits)):
        if usual.shape[1] == 1:  # This loop, unlike the other, is vectorised.
            for at in range(len(platforms)):
                totals[row, at] += min((fits[row, at] - usual[row, 0]) * scale[row, 0], most)
        else:
            for at, own in enumerate(platforms):
                totals[row, at] += min((fits[row, at] - usual[row, own]) * scale[row, own], most)


@cached()
def _keep_best(
    totals: np.ndarray, first: int, platforms: np.ndarray, own: np.ndarray, best: np.ndarray, found: np.ndarray
) -> None:
    for kind in range(2):
        for row in range(len(own)):
            for at, platform in enumerate(platforms):
                if totals[kind, row, at] > best[row, kind, platform, -1] and first + at != own[row]:
                    _enter(best[row, kind, platform], found[row, kind, platform], totals[kind, row, at], first + at)


@cached()
def _keep_pairs(
    totals: np.ndarray, a: np.ndarray, b: np.ndarray, platforms: np.ndarray, best: np.ndarray, found: np.ndarray
) -> None:
    for kind in range(2):
        for pair, row in enumerate(a):
            if totals[kind, pair] > best[row, kind, platforms[pair], -1]:
                _enter(best[row, kind, platforms[pair]], found[row, kind, platforms[pair]], totals[kind, pair], b[pair])
