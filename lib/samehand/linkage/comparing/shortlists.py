"""Finds the writers whose sketches fit some posts best, in a time that hardly grows with the writers.

Two searches propose them: FAISS among the vectors, and an inverted index among the rare features. Each has a budget,
which the shards share. Whatever either proposes is then ranked by both parts of its sketch.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from samehand.linkage.comparing.search import BEST_FIT, SEARCHED, Nearest
from samehand.linkage.comparing.sketches import DIMENSIONS, Projection, Sketches, part_of
from samehand.linkage.writers.comparisons import RareCosine
from samehand.linkage.writers.factors import fixed
from samehand.linkage.writers.writers import Writers
from samehand.runtime.compiler import cached

SHARD_WRITERS = 2**16
"""Their running totals fit in the processor's cache."""
_VECTORS_READ, _POSTINGS_READ = 25_000, 200_000
_BY_VECTORS, _BY_RARE_FEATURES = 2, 5
"""For each place on a shortlist, each search proposes so many writers; and a third as many by what lasts."""
_FEWEST_PROPOSED = 64
_FEWEST_FOR_FAISS, _VECTORS_IN_A_LIST, _MOST_TRAINED = 1000, 400, 20_000
_SAMPLED_TOTALS = 256
_LASTS = np.array([not part.view.habit for part in SEARCHED], np.float32)
_LIMITS = np.array([BEST_FIT * part.share * (part.comparison is RareCosine) for part in SEARCHED], np.float32)
"""The most that a part adds to a total, or 0 where that is seldom reached. One shared room would outweigh all else."""


@dataclass(frozen=True)
class Shard:
    """The sketches of some writers of one platform, all of whom `link` `compared`, or none."""

    platform: int
    compared: bool
    numbers: np.ndarray
    vectors: np.ndarray
    """In bytes, as multiples of each one's `unit`."""
    units: np.ndarray
    faiss: np.ndarray
    """The bytes of FAISS's index of the vectors. A small shard has none, and all its writers are proposed."""
    features: np.ndarray
    starts: np.ndarray
    postings: np.ndarray
    """For each of `features`, from its start: a writer's row, and in the lowest byte its weight in `steps`."""
    steps: np.ndarray
    strengths: np.ndarray
    """Each feature's mean weight. Where not all lists can be read, the strongest are."""

    @classmethod
    def of(cls, platform: int, compared: bool, blocks: Iterable[tuple[np.ndarray, Sketches]]) -> Shard:
        """Gathers sketches, which are given with their writers' numbers. One with the number -1 is left out."""
        numbers, vectors, keys, count = [], [], [], 0
        for own, sketches in blocks:
            rows, kept = count + np.cumsum(own >= 0) - 1, own[sketches.rows] >= 0
            weights = sketches.values[kept].astype(np.float16).view(np.uint16)
            keys.append(sketches.features[kept].astype(np.int64) << 34 | rows[sketches.rows[kept]] << 16 | weights)
            numbers.append(own[own >= 0].astype(np.int32))
            vectors.append(sketches.vectors[own >= 0])
            count += len(numbers[-1])
        table, listed = np.concatenate(vectors), np.concatenate(keys)
        del keys
        listed.sort()
        units = np.abs(table).max(1) / 127 + np.float32(1e-12)
        rounded = np.rint(table / units[:, None]).astype(np.int8)
        inverted = _inverted(listed, np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32))
        return cls(platform, compared, np.concatenate(numbers), rounded, units, _vector_index(table), *inverted)

    def search(self, asked: Sketches, share: float, best: np.ndarray, found: np.ndarray) -> None:
        """Enters this shard's writers in the heaps (asked, 2, places). It has this `share` of the budgets."""
        by_vectors, by_rare = (
            max(math.ceil(times * share * best.shape[-1]), _FEWEST_PROPOSED)
            for times in (_BY_VECTORS, _BY_RARE_FEATURES)
        )
        rare = self._lists(asked, int(share * _POSTINGS_READ))
        known = self.starts, self.postings, self.vectors, self.units, self.numbers
        proposed = self._proposed(asked.vectors, share, by_vectors)
        _join(
            asked.vectors,
            proposed,
            *rare,
            _LASTS,
            _LIMITS,
            *(fixed(own, own.dtype.type) for own in known),
            by_rare,
            best,
            found,
        )

    def _lists(self, asked: Sketches, budget: int) -> tuple[np.ndarray, ...]:
        """Chooses for each account the strongest lists within the `budget` of postings, and sorts them by part.

        Returns where each account's begin, and for each list its number, its factor and its part.
        """
        lists = np.searchsorted(self.features, asked.features).clip(max=len(self.features) - 1)
        held = np.flatnonzero(self.features[lists] == asked.features) if len(self.features) else lists[:0]
        strengths = np.abs(asked.values[held] * self.strengths[lists[held]]).view(np.int32)  # They rise as floats do.
        held = held[np.argsort((asked.rows[held].astype(np.int64) << 32) - strengths, kind="stable")]
        rows, read = asked.rows[held], np.cumsum(self.starts[lists[held] + 1] - self.starts[lists[held]])
        held = np.sort(held[read - np.append(0, read)[rows.searchsorted(rows)] <= budget])
        held = held[np.argsort(asked.rows[held], kind="stable")]
        starts, parts = (
            np.searchsorted(asked.rows[held], np.arange(len(asked.vectors) + 1)),
            part_of(asked.features[held]),
        )
        return starts, lists[held], asked.values[held] * self.steps[lists[held]], parts

    def _proposed(self, vectors: np.ndarray, share: float, count: int) -> np.ndarray:
        """Returns (asked, some): the rows of the nearest vectors, and -1 where they run out."""
        if not len(self.faiss):
            return np.tile(np.arange(len(self.numbers)), (len(vectors), 1))
        lists = min(math.ceil(share * _VECTORS_READ / _VECTORS_IN_A_LIST), self._index.nlist)
        chosen = _faiss().SearchParametersIVF(nprobe=lists)
        kinds = enumerate((count, count // 3))
        return np.hstack([self._index.search(vectors[:, kind].copy(), most, params=chosen)[1] for kind, most in kinds])

    @cached_property
    def _index(self) -> Any:
        return _faiss().deserialize_index(self.faiss)


@dataclass(frozen=True)
class Shortlists:
    projection: Projection
    shards: Sequence[Shard]

    def of(self, asked: Writers, count: int) -> Nearest:
        """Returns the `count` writers on each platform whose sketches fit the posts of each account best."""
        by_platform = self.projection.of_posts(asked)
        nearest = Nearest.of_nobody(len(asked), len(by_platform), count)
        for platform, sketches in enumerate(by_platform):
            shards = [shard for shard in self.shards if shard.platform == platform]
            best, found = (np.ascontiguousarray(own[:, :, platform]) for own in nearest)
            for shard in shards:
                shard.search(sketches, len(shard.numbers) / sum(len(own.numbers) for own in shards), best, found)
            order = np.lexsort([found, -best])
            for target, heaps in zip(nearest, (best, found), strict=True):
                target[:, :, platform] = np.take_along_axis(heaps, order, -1)
        return nearest


def _faiss() -> Any:
    import faiss  # Slow to import, and only a large corpus needs it.

    faiss.omp_set_num_threads(1)  # A task has one core, and its sums must not depend on the machine's.
    return faiss


def _vector_index(vectors: np.ndarray) -> np.ndarray:
    """Returns lists of similar vectors, each in four bits for two dimensions, which FAISS scans in registers."""
    if len(vectors) < _FEWEST_FOR_FAISS:
        return np.zeros(0, np.uint8)
    faiss, kind = _faiss(), f"IVF{len(vectors) // _VECTORS_IN_A_LIST},PQ{DIMENSIONS // 2}x4fs"
    index = faiss.index_factory(DIMENSIONS, kind, faiss.METRIC_INNER_PRODUCT)
    index.pq.cp.niter = 10
    index.train(vectors[:_MOST_TRAINED])  # Writers are in the order of a hash, and FAISS seeds its own draws.
    index.add(vectors)
    return faiss.serialize_index(index)


@cached()
def _inverted(keys: np.ndarray, floats: np.ndarray) -> tuple[np.ndarray, ...]:
    """Returns the last five fields of a `Shard`. Each of `keys` has a feature, a row, and a weight among `floats`."""
    firsts = [at for at in range(len(keys)) if not at or keys[at] >> 34 != keys[at - 1] >> 34]
    starts, postings = np.array([*firsts, len(keys)], np.int32), np.empty(len(keys), np.int32)
    steps, strengths = np.zeros(len(firsts), np.float32), np.zeros(len(firsts), np.float32)
    for feature, first in enumerate(firsts):
        end = starts[feature + 1]
        for key in keys[first:end]:
            steps[feature] = max(steps[feature], abs(floats[key & 0xFFFF]) / 127, 1e-12)
            strengths[feature] += abs(floats[key & 0xFFFF]) / (end - first)
        for at in range(first, end):
            postings[at] = (keys[at] >> 16 & 0x3FFFF) << 8 | round(floats[keys[at] & 0xFFFF] / steps[feature]) & 255
    return (keys[starts[:-1]] >> 34).astype(np.int32), starts, postings, steps, strengths


@cached()
def _replace_least(totals: np.ndarray, numbers: np.ndarray, total: float, number: int) -> None:
    place = 0
    while 2 * place + 1 < len(totals):
        child = 2 * place + 1
        child += child + 1 < len(totals) and totals[child + 1] < totals[child]
        if totals[child] >= total:
            break
        totals[place], numbers[place], place = totals[child], numbers[child], child
    totals[place], numbers[place] = total, number


@cached(nogil=True, fastmath={"reassoc", "contract"})
def _join(
    asked: np.ndarray,
    proposed: np.ndarray,
    bounds: np.ndarray,
    lists: np.ndarray,
    values: np.ndarray,
    parts: np.ndarray,
    lasts: np.ndarray,
    limits: np.ndarray,
    starts: np.ndarray,
    postings: np.ndarray,
    vectors: np.ndarray,
    units: np.ndarray,
    numbers: np.ndarray,
    by_rare: int,
    best: np.ndarray,
    found: np.ndarray,
) -> None:
    totals, met = np.zeros((len(numbers), 2), np.float32), np.zeros(len(numbers), np.uint8)
    touched, chosen = np.empty(len(numbers) + 1, np.uint32), np.empty(len(numbers), np.uint32)
    in_part = np.zeros(len(numbers), np.float32)
    for account in range(len(asked)):
        count, first = np.uint64(0), bounds[account]
        for at in range(bounds[account], bounds[account + 1]):
            part, value, that_lasts = parts[at], values[at], values[at] * lasts[parts[at]]
            for posting in range(np.uint64(starts[lists[at]]), np.uint64(starts[lists[at] + 1])):
                row, weight = np.uint32(postings[posting] >> 8), np.float32(np.int8(postings[posting] & 255))
                if limits[part]:
                    in_part[row] += value * weight
                else:
                    totals[row, 0] += value * weight
                    totals[row, 1] += that_lasts * weight
                touched[count] = row
                count += np.uint64(1 - met[row])
                met[row] = 1
            if at + 1 == bounds[account + 1] or parts[at + 1] != part:
                for own in lists[first : at + 1 if limits[part] else first]:
                    for posting in range(np.uint64(starts[own]), np.uint64(starts[own + 1])):
                        row = np.uint32(postings[posting] >> 8)
                        added, in_part[row] = min(in_part[row], limits[part]), 0
                        totals[row, 0] += added
                        totals[row, 1] += added * lasts[part]
                first = at + 1
        rows, kept = touched[:count], 0
        sampled = totals[rows[:: max(len(rows) // _SAMPLED_TOTALS, 1)]]
        least = np.full(2, -np.inf, np.float32)
        for kind in range(2 if len(rows) > by_rare else 0):
            least[kind] = np.sort(sampled[:, kind])[-1 - len(sampled) * by_rare // (1 + 2 * kind) // len(rows)]
        for row in rows:
            if totals[row, 0] > least[0] or totals[row, 1] > least[1]:
                chosen[kept], met[row], kept = row, 2, kept + 1
        for near in proposed[account]:
            if near >= 0 and met[near] != 2:
                chosen[kept], met[near], kept = near, 2, kept + 1
        for row in chosen[:kept]:
            for kind in range(2):
                product = np.float32(0)
                for dimension in range(vectors.shape[1]):
                    product += asked[account, kind, dimension] * np.float32(vectors[row, dimension])
                total = product * units[row] + totals[row, kind]
                if total > best[account, kind, 0]:
                    _replace_least(best[account, kind], found[account, kind], total, numbers[row])
            met[row] = 0
        for row in rows:
            totals[row, 0], totals[row, 1], met[row] = 0, 0, 0
