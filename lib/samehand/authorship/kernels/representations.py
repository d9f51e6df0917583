"""How `attribute` compares texts: in blocks, under any kernel; and the kernels for whole texts."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from samehand.kernel.dense import GramTable, cosines, count_grams
from samehand.text.documents import normalise, spaced
from samehand.text.grams import gram_keys

SHORTEST_TEXT = 6
_GRAM_LENGTHS = (4, 5, 6)
_GRAMS = 10_000
# The share of its counting noise that is added to a gram's variance, which a handful of texts estimates badly.
_NOISE_SHARE = 0.3
# Enough to find the commonest grams and their spread.
_PROFILE_TEXTS, _PROFILE_CHARACTERS = 1000, 30_000_000
_BLOCK_TEXTS, _BLOCK_CHARACTERS = 256, 30_000_000


class Representation(Protocol):
    def embed(self, texts: Sequence[str]) -> Any: ...

    def compare(self, rows: Any, columns: Any) -> np.ndarray: ...


Kernels = Callable[[Representation, Sequence[str], Sequence[str]], np.ndarray]
"""From (representation, known, unknown) to the kernel of all texts, the known first, against the known."""


class Spectrum:
    """The paper's kernel: the cosine of 5-gram counts of the folded text."""

    def embed(self, texts: Sequence[str]) -> GramTable:
        return count_grams([normalise(text) for text in texts], 5)

    def compare(self, rows: GramTable, columns: GramTable) -> np.ndarray:
        return cosines(rows, columns)


class _Norm(NamedTuple):
    p: int
    keys: np.ndarray
    mean: np.ndarray
    spread: np.ndarray


class StyleProfile:
    """The cosine of how texts depart from the known texts' norm, over their commonest 4-, 5- and 6-grams, case kept.

    Frequencies enter by their square roots, whose counting noise is the same for common and rare grams.
    """

    def __init__(self, known: Sequence[str]) -> None:
        size = sum(map(len, known))
        step = max(-(-len(known) // _PROFILE_TEXTS), -(-size // _PROFILE_CHARACTERS))
        sample = [spaced(text) for text in known[::step]]
        self._norms = [_norm(sample, p) for p in _GRAM_LENGTHS]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Returns a vector for each text. That of a text with none of the grams is zero."""
        vectors = np.zeros((len(texts), sum(len(norm.keys) for norm in self._norms)), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            plain = spaced(text)
            vector[:] = np.concatenate([_departure(plain, norm) for norm in self._norms])
        return vectors

    def compare(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return rows.astype(np.float64) @ columns.T.astype(np.float64) / len(self._norms)


def blocks(texts: Sequence[str], first: int = 0) -> list[tuple[int, Sequence[str]]]:
    """Parts the texts into blocks small enough for one task, each with the number of its first text."""
    starts: list[int] = []
    size = 0
    for number, text in enumerate(texts):
        if not starts or number - starts[-1] == _BLOCK_TEXTS or size + len(text) > _BLOCK_CHARACTERS:
            starts.append(number)
            size = 0
        size += len(text)
    return [(first + start, texts[start:stop]) for start, stop in pairwise([*starts, len(texts)])]


def local_kernels(representation: Representation, known: Sequence[str], unknown: Sequence[str]) -> np.ndarray:
    columns = [representation.embed(block) for _, block in blocks(known)]
    kernel, top = np.empty((len(known) + len(unknown), len(known))), 0
    # The unknown texts are embedded a block at a time, since there may be very many.
    for row in chain(columns, (representation.embed(block) for _, block in blocks(unknown))):
        values = np.hstack([representation.compare(row, column) for column in columns])
        kernel[top : top + len(values)] = values
        top += len(values)
    return kernel


def _norm(texts: Sequence[str], p: int) -> _Norm:
    counts, keys = count_grams(texts, p)
    totals = np.maximum(counts.sum(axis=1), 1)
    counts.data /= np.repeat(totals, np.diff(counts.indptr))
    frequency = counts.mean(axis=0)
    # Rounded, so that ties fall by key and not by the order in which the texts were summed.
    commonest = np.sort(np.argsort(-frequency.astype(np.float32), kind="stable")[:_GRAMS])
    roots = np.sqrt(counts[:, commonest].toarray())
    noise = np.mean(0.25 / totals)
    return _Norm(p, keys[commonest], roots.mean(axis=0), np.sqrt(roots.var(axis=0) + _NOISE_SHARE * noise))


def _departure(text: str, norm: _Norm) -> np.ndarray:
    keys = np.sort(gram_keys(text, norm.p))
    counts = np.searchsorted(keys, norm.keys, "right") - np.searchsorted(keys, norm.keys)
    if not counts.any():
        return np.zeros(len(norm.keys))
    departure = (np.sqrt(counts / len(keys)) - norm.mean) / norm.spread
    return departure / max(np.linalg.norm(departure), 1e-6)
