"""The links table: judged pairs, with the reviewers' verdicts and each account's ranking."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from samehand.linkage.tables import (
    CONFIRMED,
    DISGUISE_COLUMNS,
    DISPUTED,
    ENDS,
    EVIDENCE_COLUMNS,
    IDENTITY_COLUMNS,
    LEAD,
    RULED_OUT,
    TELLING,
    Pair,
)
from samehand.runtime.compiler import cached
from samehand.runtime.spark.table_parts import TableParts

LIKELY = 0.5
"""A link of this probability is always listed, and is followed from run to run."""
_THRESHOLDS = (0.5, 0.7, 0.9, 0.99)


def settled(known: Sequence[tuple[str, str, bool | None]], accounts: Collection[str]) -> pd.DataFrame:
    """Returns (account_a, account_b, decided) for the verdicts on two of `accounts`. One of None is a dispute."""
    statuses, names = {True: CONFIRMED, False: RULED_OUT, None: DISPUTED}, set(accounts)
    rows = [(a, b, statuses[same]) for a, b, same in known if a in names and b in names]
    return pd.DataFrame(rows, columns=[*ENDS, "decided"], dtype=object)


def with_verdicts(pairs: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Gives those of the `pairs` that are `settled` the status and the probability of their verdict."""
    if verdicts.empty:
        return pairs
    decided = pairs[ENDS].merge(verdicts, "left", ENDS)["decided"].set_axis(pairs.index)
    certain = decided.map({CONFIRMED: 1.0, RULED_OUT: 0.0}).astype(float)
    return pairs.assign(
        status=decided.where(decided.notna(), pairs["status"]), probability=certain.fillna(pairs["probability"])
    )


def lacking(wanted: Collection[Pair], pairs: TableParts) -> set[Pair]:
    """Returns those of the `wanted` that are not among the `pairs`."""
    held = pairs.map(partial(_pairs_of, {a for a, _ in wanted}, {b for _, b in wanted})) if wanted else ()
    return set(wanted).difference(*map(pairs_in, held))


def pairs_in(table: pd.DataFrame) -> Iterator[Pair]:
    return table[ENDS].itertuples(index=False, name=None)


def links(pairs: TableParts, accounts: Iterable[str], verdicts: pd.DataFrame, partners: int) -> pd.DataFrame:
    """Returns, ranked and likeliest first, each account's best `partners` and all pairs that are likely or settled.

    The `pairs` are `with_verdicts`. Most are not listed, so only a few numbers of each are held.
    """
    no_pairs, names = next(iter(pairs))[:0].copy(), pd.Index(sorted(accounts))
    further = IDENTITY_COLUMNS if "shared" in no_pairs else []
    if unmeasured := lacking({*pairs_in(verdicts)}, pairs):
        blank = no_pairs.merge(pd.DataFrame(sorted(unmeasured), columns=ENDS), "right")
        pairs = pairs.extended([with_verdicts(blank, verdicts)])
    deciding = [*ENDS, "probability", "log10_likelihood_ratio", "status", *["evidence_signals"] * bool(further)]
    rows, ranks = _ranked(pairs.read(deciding), names, partners)
    told = [*ENDS, "probability", "log10_likelihood_ratio", "status", "caution"]
    told += [*EVIDENCE_COLUMNS, *DISGUISE_COLUMNS, *further]
    table = _taken(pairs.read(told), rows, names)
    for place, (name, own) in enumerate(zip(("rank_a", "rank_b"), ranks.T, strict=True), told.index("caution") + 1):
        table.insert(place, name, own)
    return table


def expected_false(table: pd.DataFrame) -> list[dict[str, float]]:
    """Returns at some thresholds how many leads there are, and how many are false if their probabilities are right."""
    leads = table.loc[table["status"] == LEAD, "probability"]
    return [
        {"threshold": least, "links": len(own := leads[leads >= least]), "expected_false": round(math.fsum(1 - own), 2)}
        for least in _THRESHOLDS
    ]


def _pairs_of(first: Collection[str], second: Collection[str], pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.loc[pairs["account_a"].isin(first) & pairs["account_b"].isin(second), ENDS]


def _ranked(parts: Iterable[pd.DataFrame], names: pd.Index, partners: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the rows to list, likeliest first, and (rows, 2): the rank of each among the pairs of its accounts."""

    def numbers(pairs: pd.DataFrame) -> tuple[np.ndarray, ...]:
        wanted = (pairs["probability"] >= LIKELY) | pairs["status"].isin([RULED_OUT, DISPUTED])
        wanted |= pairs.get("evidence_signals", 0) >= TELLING
        ends = np.column_stack([names.get_indexer(pairs[end]) for end in ENDS]).astype(np.int32)
        assert (ends >= 0).all()
        return ends, -pairs["log10_likelihood_ratio"].to_numpy(), -pairs["probability"].to_numpy(), wanted.to_numpy()

    ends, *scores, wanted = map(np.concatenate, zip(*map(numbers, parts), strict=True))
    order = np.lexsort([*ends.T[::-1], *scores])
    ranks = _occurrences(ends[order].ravel(), len(names)).reshape(-1, 2)
    listed = (ranks.min(1) <= partners) | wanted[order]
    return order[listed], ranks[listed]


@cached()
def _occurrences(numbers: np.ndarray, count: int) -> np.ndarray:
    """Returns for each of `numbers` how often it has come so far."""
    seen, found = np.zeros(count, np.int32), np.empty(len(numbers), np.int32)
    for place, number in enumerate(numbers):
        seen[number] += 1
        found[place] = seen[number]
    return found


def _taken(parts: Iterable[pd.DataFrame], rows: np.ndarray, names: pd.Index) -> pd.DataFrame:
    """Returns some `rows` of the table that the `parts` make up, in which each account's name is held only once."""
    rising, first, columns = np.sort(rows), 0, defaultdict(list)
    for part in parts:
        own = part.iloc[rising[slice(*rising.searchsorted([first, first + len(part)]))] - first]
        for name, cells in own.items():
            columns[name].append(names.values[names.get_indexer(cells)] if name in ENDS else cells.to_numpy(copy=True))
        first += len(part)
    order = rising.searchsorted(rows)
    return pd.DataFrame({name: np.concatenate(columns.pop(name))[order] for name in [*columns]}, copy=False)
