"""Finds for each account the writers whom its posts fit best: overall, and by the parts that last."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from samehand.linkage.encoding import views
from samehand.linkage.writers.factors import Postings, Spread
from samehand.linkage.writers.parts import PARTS, Part
from samehand.linkage.writers.space import Space
from samehand.linkage.writers.writers import Writers
from samehand.runtime.compiler import cached

SEARCHED = [part for part in PARTS if part.share]
QUICK = [part for part in SEARCHED if part.view in (views.TOKENS, views.PHRASES, views.WORDS)]
"""The parts by which a large corpus is searched. Runs of characters cost several times as much."""
ROW_BITS = 24
"""A writer's number has its block in the upper bits, and its row there in so many lower ones."""
_BEST_FIT = 8.0
_ROWS_AT_ONCE = 512

Block = tuple[int, Mapping[str, Postings], np.ndarray]
"""A block's number, its `postings`, and its writers' platforms."""


def postings(writers: Writers, space: Space, parts: Sequence[Part]) -> dict[str, Postings]:
    return {part.name: Postings.of(writers.factors(part), space.impostors[part.name].frequent) for part in parts}


def nearest(
    asked: Writers, own: np.ndarray, blocks: Iterable[Block], space: Space, parts: Sequence[Part], count: int
) -> np.ndarray:
    """Returns (asked, 2, platforms, `count`): the numbers of the best writers, from the top, and -1 where they run out.

    The first list is by all `parts`, and the second by those that last. Each platform has its own, so that an
    account's neighbours at home cannot crowd out the others. `own` are the numbers of the asked accounts themselves.
    """
    shape = len(asked), 2, len(space.community.platforms) + 1, count
    best, found = np.full(shape, -np.inf, np.float32), np.full(shape, -1)
    chunks = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(asked), _ROWS_AT_ONCE)]
    spread = {
        (part, chunk.start): Spread.of(Writers(asked.rows[chunk]).factors(part), space.impostors[part.name].frequent)
        for part in parts
        for chunk in chunks
    }
    scales = {part: _scales(part, asked) for part in parts}
    for number, listed, platforms in blocks:
        for chunk in chunks if len(platforms) else ():
            totals = np.zeros((2, len(own[chunk]), len(platforms)), np.float32)
            for part in parts:
                fits, total = listed[part.name].fits(spread[part, chunk.start]), totals[int(not part.view.habit)]
                _add(total, fits, *(table[chunk] for table in scales[part]), platforms.astype(np.int64), part.share)
            totals[0] += totals[1]
            _keep_best(totals, number << ROW_BITS, platforms.astype(np.int64), own[chunk], best[chunk], found[chunk])
    return found


def _scales(part: Part, asked: Writers) -> tuple[np.ndarray, np.ndarray]:
    """Returns what to subtract from a fit and to multiply it by, which is 0 where the part means nothing."""
    usual, deviation = asked.standards(part)
    applies = part.portable | (asked["platform"][:, None] == np.arange(usual.shape[1]))
    return np.nan_to_num(usual), np.nan_to_num(applies / deviation)


@cached(fastmath=True)
def _add(
    totals: np.ndarray, fits: np.ndarray, usual: np.ndarray, scale: np.ndarray, platforms: np.ndarray, share: float
) -> None:
    weight, most = np.float32(share), np.float32(_BEST_FIT)
    for row in range(len(fits)):
        if usual.shape[1] == 1:  # This loop, unlike the other, is vectorised.
            for at in range(len(platforms)):
                totals[row, at] += weight * min((fits[row, at] - usual[row, 0]) * scale[row, 0], most)
        else:
            for at, own in enumerate(platforms):
                totals[row, at] += weight * min((fits[row, at] - usual[row, own]) * scale[row, own], most)


@cached()
def _keep_best(
    totals: np.ndarray, first: int, platforms: np.ndarray, own: np.ndarray, best: np.ndarray, found: np.ndarray
) -> None:
    for kind in range(2):
        for row in range(len(own)):
            for at, platform in enumerate(platforms):
                value, place = totals[kind, row, at], best.shape[3] - 1
                if value > best[row, kind, platform, place] and first + at != own[row]:
                    values, numbers = best[row, kind, platform], found[row, kind, platform]
                    while place and values[place - 1] < value:
                        values[place], numbers[place], place = values[place - 1], numbers[place - 1], place - 1
                    values[place], numbers[place] = value, first + at
