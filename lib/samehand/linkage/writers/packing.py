"""Writers as they are stored: two or three bytes for a feature, in place of eight or twelve.

The features of one part whose weights have one sign are a run, in rising order. Each has a byte for its weight, one for
its value unless the part is symmetric, and one for the gap since the last feature. Weight and value are places on a
scale that ends at the account's greatest. In a wide part, which has few of many features, a gap takes three bytes.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numba import carray, types
from numba.extending import intrinsic
from scipy import sparse

from samehand.errors import InputError
from samehand.linkage.writers.comparisons import GammaPoisson
from samehand.linkage.writers.factors import Factors, fixed
from samehand.linkage.writers.parts import PARTS, Part
from samehand.linkage.writers.writers import Writers, fixed_lists
from samehand.runtime.compiler import cached

_LONG_GAP = 255
"""An entry with this gap has no weight. It only bridges the way to a feature that lies further on."""
_LAST, _STEPS_TO_DOUBLE = 255, 22
_LOG_SCALE = np.append(0, 2 ** (np.arange(1 - _LAST, 1) / _STEPS_TO_DOUBLE))
"""For counts, most of which are 1 or 2. It has those exactly, or their errors would add up."""
_SQUARE_SCALE = (np.arange(_LAST + 1) / _LAST) ** 2
"""For all else. It is finest, relatively, for the great numbers, which nearly cancel in a fit."""
_SCALES = np.array([_LOG_SCALE if part.comparison is GammaPoisson else _SQUARE_SCALE for part in PARTS], np.float32)
_WIDEST_TABLE, _MARKS = 2**17, 2**14
"""The features of a wider part are not written out. So many marks, which stay in the cache, tell which to look up."""
_RUNS = 2 * len(PARTS)
_1, _2, _3 = np.arange(1, 4, dtype=np.uint64)
"""Numba checks a signed index for being negative, which would take as long as all else in a loop."""


class Packed(Writers):
    """Writers whose parts lie in three columns, and are unpacked when they are asked for."""

    @classmethod
    def from_writers(cls, writers: Writers) -> Packed:
        runs, tops = zip(*(_packed(writers.factors(part), part) for part in PARTS), strict=True)
        by_account = np.arange(len(writers) * _RUNS).reshape(len(PARTS), -1, 2).transpose(1, 0, 2).ravel()
        terms = [writers.terms(part) for part in PARTS]
        replaced = {f"{part.name} {name}" for part in PARTS for name in ("features", "values", "weights", "terms")}
        columns = {name: writers.rows[name] for name in writers.rows.schema.names if name not in replaced} | {
            "runs": pa.FixedSizeListArray.from_arrays(pa.concat_arrays(runs).take(by_account), _RUNS),
            "tops": fixed_lists(np.hstack(tops)),
            "terms": fixed_lists(np.hstack(terms)),
        }
        bounds = json.dumps(np.cumsum([0, *(own.shape[1] for own in terms)]).tolist())
        return cls(pa.record_batch(columns, metadata=writers.rows.schema.metadata | {b"terms": bounds}))

    def factors(self, part: Part) -> Factors:
        if part not in self._factors:
            number, (runs, bounds, tops, _) = PARTS.index(part), self._arrays
            layout = _layout(part, width := self._number(part.name))
            starts, features, values, weights = _unpacked(runs, bounds, tops, number, *layout, _SCALES[number])
            table = sparse.csr_array((values, features, starts), (len(self), width))
            self._factors[part] = Factors(table, weights, *self._terms_and_offsets(part))
        return self._factors[part]

    def terms(self, part: Part) -> np.ndarray:
        number = PARTS.index(part)
        return self._arrays[-1][:, self._term_bounds[number] : self._term_bounds[number + 1]]

    @cached_property
    def blank(self) -> np.ndarray:
        """(accounts, PARTS): whether the account has no feature there."""
        return np.diff(self._arrays[1][::2]).reshape(len(self), len(PARTS)) == 0

    @cached_property
    def _term_bounds(self) -> np.ndarray:
        return np.array(json.loads(self.rows.schema.metadata[b"terms"]))

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The bytes of the runs, where each begins, and (accounts, numbers) for the tops and for the terms."""
        runs = self.rows["runs"].flatten()
        bounds = np.frombuffer(runs.buffers()[1] or bytes(4), np.int32)[runs.offset : runs.offset + len(runs) + 1]
        tops, terms = self._table("tops"), self._table("terms")
        content = np.frombuffer(runs.buffers()[2] or b"", np.uint8)
        if bounds[0] < 0 or bounds[-1] > len(content) or (np.diff(bounds) < 0).any():  # Compiled loops check no bounds.
            raise InputError("The folder's index is damaged. Delete its stages/pairs, and run `samehand link` on it.")
        return fixed(content, np.uint8), fixed(bounds, np.int32), fixed(tops, np.float32), fixed(terms, np.float32)


class Asking:
    """Some accounts' posts, laid out to be scored against packed writers, none of which need be unpacked."""

    def __init__(self, asked: Writers) -> None:
        factors = [asked.factors(part) for part in PARTS]
        layouts = (_layout(part, own.values.shape[1]) for part, own in zip(PARTS, factors, strict=True))
        self._strides, self._wide = map(np.array, zip(*layouts, strict=True))
        tables = [own.values.sorted_indices() if self._wide[at] else own.values for at, own in enumerate(factors)]
        self._places = np.cumsum([0, *np.where(self._wide, _MARKS, [own.shape[1] for own in tables])])
        self._posts = (
            np.stack([own.indptr for own in tables]) + np.cumsum([0, *(own.nnz for own in tables[:-1])])[:, None],
            np.concatenate([own.indices for own in tables], dtype=np.int32),
            np.concatenate([own.data for own in tables], dtype=np.float32),
            np.ascontiguousarray(np.hstack([own.terms for own in factors], dtype=np.float32)),
            np.cumsum([0, *(own.terms.shape[1] for own in factors)]),
        )

    def fits(self, known: WriterBlocks, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Returns (pairs, PARTS): the raw fit of each asked row `a` to the writer with the number `b`.

        Equal rows of `a` should stand together.
        """
        blocks, layout = known.starts.searchsorted(b, "right") - 1, (self._places, self._wide, self._strides, _SCALES)
        pairs = (fixed(own, np.int64) for own in (a, blocks, b - known.starts[blocks]))
        return _fits(*self._posts, known.addresses, known.blocks[0]._term_bounds, *layout, *pairs)


class WriterBlocks:
    """The writers of all blocks. A writer's number is its place among them, block after block."""

    def __init__(self, blocks: Sequence[Packed]) -> None:
        self.blocks, self.starts = blocks, np.cumsum([0, *map(len, blocks)])

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __getitem__(self, name: str) -> np.ndarray:
        return np.concatenate([block[name] for block in self.blocks])

    def take(self, numbers: np.ndarray) -> Packed:
        """Returns the writers that have these rising `numbers`."""
        bounds = numbers.searchsorted(self.starts)
        holding = np.flatnonzero(np.diff(bounds)).tolist() or [0]
        return Packed.joined(
            [self.blocks[at].take(numbers[bounds[at] : bounds[at + 1]] - self.starts[at]) for at in holding]
        )

    @cached_property
    def addresses(self) -> np.ndarray:
        """(blocks, arrays, 2): where the arrays of each block lie in memory, and their sizes.

        A compiled loop takes no list of arrays, and to copy a writer out of its block costs as much as to score it.
        """
        return np.array([[(own.ctypes.data, own.size) for own in block._arrays] for block in self.blocks], np.int64)


def _layout(part: Part, width: int) -> tuple[int, bool]:
    """Returns the bytes of an entry in a part that has so many features, and whether it is wide."""
    wide = width > _WIDEST_TABLE
    return 1 + (not part.comparison.symmetric) + (3 if wide else 1), wide


def _packed(factors: Factors, part: Part) -> tuple[pa.Array, np.ndarray]:
    """Returns each account's two runs, and (accounts, 2): its greatest weight and its greatest value."""
    table = factors.values
    weights, weight_tops = _places(table.indptr, factors.weights, part)
    values, value_tops = (
        (weights, weight_tops) if part.comparison.symmetric else _places(table.indptr, table.data, part)
    )
    runs = 2 * np.repeat(np.arange(table.shape[0]), np.diff(table.indptr)) + (factors.weights < 0)
    keys = np.sort(runs << 40 | table.indices.astype(np.int64) << 16 | weights << 8 | values)
    content, bounds = _written(keys, 2 * table.shape[0], *_layout(part, table.shape[1]))
    cells = pa.Array.from_buffers(pa.binary(), len(bounds) - 1, [None, pa.py_buffer(bounds), pa.py_buffer(content)])
    return cells, np.column_stack([weight_tops, value_tops])


def _places(starts: np.ndarray, numbers: np.ndarray, part: Part) -> tuple[np.ndarray, np.ndarray]:
    """Returns where the size of each of `numbers` lies on the part's scale, and by row the top of that."""
    sizes, counts = np.abs(numbers), np.diff(starts)
    tops = np.maximum.reduceat(np.append(sizes, np.float32(0)), starts[:-1]) * (counts > 0) + np.float32(1e-30)
    if part.comparison is not GammaPoisson:
        return np.rint(_LAST * np.sqrt(sizes / np.repeat(tops, counts))).astype(np.int32), tops
    levels, top_levels = (np.rint(_STEPS_TO_DOUBLE * np.log2(own + np.float32(1e-30))) for own in (sizes, tops))
    places = np.maximum(_LAST + levels - np.repeat(top_levels, counts), sizes > 0)
    return places.astype(np.int32), 2 ** (top_levels / _STEPS_TO_DOUBLE)


@cached()
def _written(keys: np.ndarray, runs: int, stride: int, wide: bool) -> tuple[np.ndarray, np.ndarray]:
    """Returns the bytes of the runs, and where each begins. A key has a run, a feature, a weight and a value."""
    bridges = 0 if wide or not len(keys) else runs * ((keys >> 16 & 0xFFFFFF).max() // _LONG_GAP)
    content, bounds = np.zeros(stride * (len(keys) + bridges), np.uint8), np.zeros(runs + 1, np.int32)
    end = entry = 0
    for run in range(runs):
        last = 0
        while entry < len(keys) and keys[entry] >> 40 == run:
            key, feature = keys[entry], keys[entry] >> 16 & 0xFFFFFF
            gap, last, entry = feature - last, feature, entry + 1
            while gap >= _LONG_GAP and not wide:
                gap, end = gap - _LONG_GAP, end + stride
                content[end - 1] = _LONG_GAP
            content[end], content[end + 1] = key >> 8 & 255, key & 255  # If there is no value, the gap takes its place.
            end += stride
            for place in range(3 if wide else 1):
                content[end - 1 - place] = gap >> 8 * place & 255
        bounds[run + 1] = end
    return content[:end], bounds


@cached()
def _wide_gap(high: np.uint8, middle: np.uint8, low: np.uint8) -> np.uint64:
    return np.uint64(high << 16 | middle << 8 | low)


@cached(nogil=True)
def _unpacked(
    runs: np.ndarray, bounds: np.ndarray, tops: np.ndarray, part: int, stride: int, wide: bool, scale: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    firsts = np.arange(len(tops)) * tops.shape[1] + 2 * part
    most = (bounds[firsts + 2] - bounds[firsts]).sum() // stride
    starts, features = np.zeros(len(tops) + 1, np.int32), np.empty(most, np.int32)
    values, weights = np.empty(most, np.float32), np.empty(most, np.float32)
    kept, step, to_value = np.uint64(0), np.uint64(stride), np.uint64(stride - (4 if wide else 2))
    for row, first in enumerate(firsts):
        for run in range(first, first + 2):
            top, top_value = tops[row, 2 * part] * np.float32(1 if run == first else -1), tops[row, 2 * part + 1]
            at, end, feature = np.uint64(bounds[run]), np.uint64(bounds[run + 1]), np.uint64(0)
            while at < end:
                weights[kept], values[kept] = top * scale[runs[at]], top_value * scale[runs[at + to_value]]
                at += step
                gap = _wide_gap(runs[at - _3], runs[at - _2], runs[at - _1]) if wide else np.uint64(runs[at - _1])
                features[kept] = feature = feature + gap
                kept += np.uint64(wide | (gap != _LONG_GAP))
        starts[row + 1] = kept
    return starts, features[:kept], values[:kept], weights[:kept]


@intrinsic
def _pointer(_: Any, address: Any) -> Any:
    def cast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return types.voidptr(address), cast


@cached(nogil=True, fastmath={"reassoc", "contract"})
def _fits(
    starts: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    terms: np.ndarray,
    term_bounds: np.ndarray,
    addresses: np.ndarray,
    known_bounds: np.ndarray,
    places: np.ndarray,
    wide: np.ndarray,
    strides: np.ndarray,
    scales: np.ndarray,
    a: np.ndarray,
    blocks: np.ndarray,
    b: np.ndarray,
) -> np.ndarray:
    """Each account of `a` is written out once, and its partners look their features up there."""
    fits, held = np.empty((len(a), len(wide)), np.float32), np.zeros(places[-1], np.float32)
    mask = np.uint64(_MARKS - 1)
    for pair, row in enumerate(a):
        if not pair or row != a[pair - 1]:
            if pair:
                _hold(held, starts[:, a[pair - 1] :], features, values, places, wide, np.float32(0))
            _hold(held, starts[:, row:], features, values, places, wide, np.float32(1))
        at_hand = addresses[blocks[pair]]
        runs = carray(_pointer(at_hand[0, 0]), at_hand[0, 1], np.uint8)
        bounds = carray(_pointer(at_hand[1, 0]), at_hand[1, 1], np.int32)
        tops = carray(_pointer(at_hand[2, 0]), at_hand[2, 1], np.float32)
        known_terms = carray(_pointer(at_hand[3, 0]), at_hand[3, 1], np.float32)
        for part in range(len(wide)):
            place, step, first = np.uint64(places[part]), np.uint64(strides[part]), 2 * (b[pair] * len(wide) + part)
            total = np.float32(0)
            for run in range(first + 1, first - 1, -1):
                total = -total  # The run of negative weights is summed first.
                at, end, feature = np.uint64(bounds[run]), np.uint64(bounds[run + 1]), np.uint64(0)
                if wide[part]:
                    while at < end:
                        weight, at = scales[part, runs[at]], at + step
                        feature += _wide_gap(runs[at - _3], runs[at - _2], runs[at - _1])
                        if held[place + (feature & mask)]:
                            total += weight * _looked_up(
                                features, values, starts[part, row], starts[part, row + 1], feature
                            )
                else:
                    second = third = np.float32(0)  # Three sums take turns, so that no addition waits for the last.
                    while at < end:
                        weight, at = scales[part, runs[at]], at + step
                        feature += runs[at - _1]
                        total, second, third = second, third, total + weight * held[place + feature]
                    total += second + third
            total *= tops[first]
            count = term_bounds[part + 1] - term_bounds[part]
            own, offsets = (
                np.uint64(term_bounds[part]),
                np.uint64(b[pair] * known_bounds[-1] + known_bounds[part + 1] - count),
            )
            for term in range(np.uint64(count)):
                total += terms[row, own + term] * known_terms[offsets + term]
            fits[pair, part] = total
    return fits


@cached()
def _hold(
    held: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    places: np.ndarray,
    wide: np.ndarray,
    times: np.float32,
) -> None:
    for part in range(len(wide)):
        for at in range(starts[part, 0], starts[part, 1]):
            if wide[part]:
                held[places[part] + features[at] % _MARKS] = times
            else:
                held[places[part] + features[at]] = times * values[at]


@cached()
def _looked_up(features: np.ndarray, values: np.ndarray, start: int, end: int, feature: np.uint64) -> np.float32:
    at = start + np.searchsorted(features[start:end], np.int32(feature))
    return values[at] if at < end and features[at] == np.int32(feature) else np.float32(0)
