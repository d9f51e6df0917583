"""Training examples: the candidate pairs of the training copies, and the real pairs that reviewers settled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
from networkx.utils import UnionFind
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.linkage.scoring.links import settled
from samehand.linkage.tables import CORPUS, ENDS, Verdict

FEWEST_SPLIT = 10
"""Accounts that must have been split, for a model to be of writers at large and not of these few."""


@dataclass(frozen=True)
class Examples:
    pairs: pd.DataFrame
    """Measured, in a fixed order, with `same`, `settled`, `doubtful` and the `person` behind account_a."""
    accounts: pd.DataFrame
    """(world, account, person, words) of the training copies."""
    real: pd.DataFrame
    """The measured pairs of the whole accounts whose parts meet here."""

    @classmethod
    def collect(cls, pairs: DataFrame, accounts: DataFrame, known: Sequence[Verdict]) -> Examples:
        """The training copies have a bounded size, so the driver can hold them."""
        wanted = pairs.where(F.col("world") != CORPUS)
        if known:
            real = pairs.where(F.col("world") == CORPUS).join(settled(known, accounts), ENDS, "left_semi")
            wanted = wanted.unionByName(real)
        found = cls.of(wanted.toPandas(), known)
        return replace(found, real=found._among_owners(pairs.where(F.col("world") == CORPUS)))

    @classmethod
    def of(cls, pairs: pd.DataFrame, known: Sequence[Verdict] = ()) -> Examples:
        people = UnionFind()
        for a, b, same in known:
            if same:
                people.union(a, b)
        first_names = {name: min(names) for names in people.to_sets() for name in names}
        pairs = pairs.sort_values(["world", *ENDS], ignore_index=True)
        person = {end: pairs[f"owner_{end}"].map(first_names).fillna(pairs[f"owner_{end}"]) for end in "ab"}
        owners = pd.MultiIndex.from_frame(pairs[["owner_a", "owner_b"]])
        judged = {ends: same for a, b, same in known for ends in ((a, b), (b, a))}
        different = owners.isin([ends for ends, same in judged.items() if not same])
        pairs = pairs.assign(
            person=person["a"],
            same=(person["a"] == person["b"]) & ~different,
            settled=owners.isin(list(judged)),
            doubtful=False,
        )
        sides = (
            pd.DataFrame({"world": pairs["world"], "account": pairs[f"account_{end}"], "person": person[end]}).assign(
                words=pairs[f"words_{end}"]
            )
            for end in "ab"
        )
        return cls(
            pairs,
            pd.concat(sides).query("world != @CORPUS").drop_duplicates(["world", "account"]),
            pairs[pairs["world"] == CORPUS],
        )

    def true_pairs(self) -> pd.DataFrame:
        """(world, account_a, account_b, fewer_words): all of the training copies, be they candidates or not."""
        both = self.accounts.merge(self.accounts, on=["world", "person"], suffixes=("_a", "_b"))
        ordered = both[both["account_a"] < both["account_b"]]
        return ordered[["world", *ENDS]].assign(fewer_words=ordered[["words_a", "words_b"]].min(axis=1))

    def _among_owners(self, real: DataFrame) -> pd.DataFrame:
        """Of these pairs of real accounts, those whose parts meet here. There are no more of them than examples."""
        owners = real.sparkSession.createDataFrame(self.pairs[["owner_a", "owner_b"]].drop_duplicates())
        met = owners.select(F.least("owner_a", "owner_b"), F.greatest("owner_a", "owner_b")).toDF(*ENDS)
        return real.join(met, ENDS, "left_semi").toPandas().sort_values(ENDS, ignore_index=True)

    def partners_per_account(self) -> float:
        return 2 * len(self.true_pairs()) / len(self.accounts)

    def accounts_per_copy(self) -> int:
        return round(len(self.accounts) / self.accounts["world"].nunique())

    def check(self, fewest_posts: int) -> None:
        split = self.pairs.loc[self.pairs["same"] & (self.pairs["world"] != CORPUS), "person"].nunique()
        if split < FEWEST_SPLIT:
            raise InputError(
                f"Too few accounts to train on: it takes {FEWEST_SPLIT} that can be split in two, each with at least "
                f"{2 * fewest_posts} posts (found: {split}). Give more posts, or a saved model with --model."
            )
