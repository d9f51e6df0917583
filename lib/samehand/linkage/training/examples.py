"""Training examples: the candidate pairs of the training copies, and the real pairs that reviewers settled."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from samehand.linkage.comparing.cohorts import cohort_fits
from samehand.linkage.comparing.measures import OVERALL
from samehand.linkage.tables import CORPUS, ENDS, Verdict
from samehand.runtime.spark.table_parts import TableParts

_VERDICTS_FOR_FULL_WEIGHT = 200
"""Reviewers err, and they see only odd pairs. With fewer verdicts, each counts for that much less than a split."""
_APART, _APART_SHARE, _MOST_APART_WEIGHT = math.log1p(30), 0.5, 10.0
"""Few accounts last long enough to be split a month apart, so those that are count for more, up to this share."""
OWNERS = ["owner_a", "owner_b"]


@dataclass(frozen=True)
class Examples:
    pairs: pd.DataFrame
    """Measured, with whether they are the `same` person, and their `weight`. That is 0 where nobody knows."""
    matches: pd.DataFrame
    """The same for the new accounts that `check` learns from."""
    real: pd.DataFrame
    """The measured pairs of the whole accounts whose parts meet here."""

    @classmethod
    def of(
        cls, copies: pd.DataFrame, matches: pd.DataFrame, real: TableParts, known: Sequence[Verdict] = ()
    ) -> Examples:
        """Labels the pairs of the training `copies`, and those `real` pairs that have a verdict."""
        verdicts = pd.Series({(a, b): same for a, b, same in known}, dtype=object)
        wanted = (
            _owners(copies)
            .append(_owners(matches))
            .union(pd.MultiIndex.from_tuples(verdicts.index, names=ENDS), sort=False)
        )
        met = pd.concat(real.map(partial(_among, wanted))).sort_values(ENDS, ignore_index=True)
        said = pd.Series([*map(verdicts.to_dict().get, _owners(met))], dtype=object)
        settled = met[said.notna()].assign(
            same=said.dropna().astype(bool), weight=min(len(known) / _VERDICTS_FOR_FULL_WEIGHT, 1)
        )
        pairs = pd.concat([_labelled(copies), *([settled] if len(settled) else [])], ignore_index=True)
        apart = pairs["same"] & (pairs["gap"] >= _APART) & (pairs["training_copy"] != CORPUS)
        true = pairs["same"] & (pairs["training_copy"] != CORPUS)
        pairs.loc[apart, "weight"] = np.clip(_APART_SHARE * true.sum() / max(apart.sum(), 1), 1, _MOST_APART_WEIGHT)
        pairs.loc[true, "weight"] /= pairs.loc[true, "weight"].mean()
        found = cls(pairs, _labelled(matches), met)
        found = replace(found, matches=_with_cohorts(found.matches, found.accounts_per_copy()))
        return found.without([(a, b) for a, b, same in known if same])

    def without(self, owners: Sequence[tuple[str, str]]) -> Examples:
        """Gives no weight to the pairs of these real accounts' parts, as the two may be one person."""

        def doubted(pairs: pd.DataFrame) -> pd.DataFrame:
            return pairs.assign(
                weight=pairs["weight"].mask(_owners(pairs).isin(owners) & (pairs["training_copy"] != CORPUS), 0)
            )

        return replace(self, pairs=doubted(self.pairs), matches=doubted(self.matches)) if len(owners) else self

    @cached_property
    def accounts(self) -> pd.DataFrame:
        """(training_copy, account, owner, words) of the training copies."""
        names, copies = ["account", "owner", "words"], self.pairs[self.pairs["training_copy"] != CORPUS]
        sides = (copies[["training_copy", *(f"{name}_{end}" for name in names)]] for end in "ab")
        return pd.concat(own.set_axis(["training_copy", *names], axis=1) for own in sides).drop_duplicates(
            ["training_copy", "account"]
        )

    @cached_property
    def true_pairs(self) -> pd.DataFrame:
        """(training_copy, account_a, account_b, fewer_words): all of the training copies, be they candidates or not."""
        both = self.accounts.merge(self.accounts, on=["training_copy", "owner"], suffixes=("_a", "_b"))
        ordered = both[both["account_a"] < both["account_b"]]
        return ordered[["training_copy", *ENDS]].assign(fewer_words=ordered[["words_a", "words_b"]].min(axis=1))

    def partners_per_account(self) -> float:
        return 2 * len(self.true_pairs) / max(len(self.accounts), 1)

    def accounts_per_copy(self) -> int:
        return max(round(len(self.accounts) / max(self.accounts["training_copy"].nunique(), 1)), 2)


def _labelled(pairs: pd.DataFrame) -> pd.DataFrame:
    ordered = pairs.sort_values(["training_copy", *ENDS], kind="stable", ignore_index=True)
    return ordered.assign(same=ordered["owner_a"] == ordered["owner_b"], weight=1.0)


def _with_cohorts(matches: pd.DataFrame, accounts: int) -> pd.DataFrame:
    """Adds to each new account's matches its `cohort_fits`."""
    if "disguised" not in matches or matches.empty:
        return matches
    new = ["training_copy", "account_a", "disguised"]
    groups = matches.groupby(new)[[own.name for own in OVERALL]]
    return matches.join(groups.apply(lambda fits: pd.Series(cohort_fits(fits, accounts))), on=new)


def _among(owners: pd.MultiIndex, pairs: pd.DataFrame) -> pd.DataFrame:
    # Most parts of a large corpus have none, which is quickly seen.
    near = pairs[pairs["owner_a"].isin(owners.levels[0].union(owners.levels[1]))]
    return near[_owners(near).isin(owners)]


def _owners(pairs: pd.DataFrame) -> pd.MultiIndex:
    a, b = (pairs[name].to_numpy() for name in OWNERS)
    return pd.MultiIndex.from_arrays([np.where(a < b, a, b), np.where(a < b, b, a)], names=ENDS)
