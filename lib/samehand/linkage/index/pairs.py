"""Measures any pairs of an index's accounts in this process, as the `pairs` stage does on Spark."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd

from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.index.cohort import NORMALISED, cohorts, over_cohort
from samehand.linkage.index.stored import StoredIndex
from samehand.linkage.measures.registry import COHORT_MEASURES, OPTIONAL, measure
from samehand.linkage.tables import ENDS, PLATFORMS

Pair = tuple[str, str]
_PAIRS_AT_ONCE = 5000


def candidates_of(index: StoredIndex, accounts: Iterable[str], count: int) -> set[Pair]:
    """Returns the pairs of each of `accounts` with its `count` nearest."""
    found = index.nearest(index.signatures(accounts), count)
    return {(min(a, b), max(a, b)) for a, b in zip(found.account, found.partner, strict=True)}


def measured(index: StoredIndex, pairs: Iterable[Pair]) -> pd.DataFrame:
    """Returns what `measure` gives for one or more `pairs`, in their names' order, but for the optional measures."""
    tables = measured_in_parts(index.signatures, np.array(sorted(pairs), object))
    return pd.concat(tables, ignore_index=True).drop(columns=[*OPTIONAL], errors="ignore")


def measured_in_parts(read: Callable[[np.ndarray], Signatures], ends: np.ndarray) -> Iterator[pd.DataFrame]:
    """Measures the pairs of names in `ends` (pairs, 2). `read` gives the signatures of some of the names."""
    for start in range(0, len(ends), _PAIRS_AT_ONCE):
        signatures = read((some := ends[start : start + _PAIRS_AT_ONCE]).ravel())
        yield pd.DataFrame(measure(signatures, *map(pd.Index(signatures.accounts).get_indexer, some.T)))


def normalised(pairs: pd.DataFrame, further: pd.DataFrame | None = None) -> pd.DataFrame:
    """Adds COHORT_MEASURES to measured `pairs`. An account's cohort is its other pairs, here and in `further`."""
    frames = (frame for frame in (pairs, further) if frame is not None and len(frame))
    table = pd.concat([frame.reindex(columns=[*ENDS, *PLATFORMS, *NORMALISED], fill_value=0) for frame in frames])
    accounts = pd.factorize(np.concatenate([table[end] for end in ENDS]))[0]
    partners = np.concatenate([table[end] for end in PLATFORMS[::-1]])
    sides = over_cohort(cohorts(accounts, partners), {name: np.tile(table[name], 2) for name in NORMALISED})
    both = {name: sides[name].reshape(2, -1)[:, : len(pairs)].astype(np.float64) for name in COHORT_MEASURES}
    merged = {name: getattr(np, entry.merge)(both[name], axis=0) for name, entry in COHORT_MEASURES.items()}
    return pairs.assign(**{name: values.astype(np.float32) for name, values in merged.items()})
