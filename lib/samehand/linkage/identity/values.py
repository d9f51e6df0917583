"""Which accounts share which values, and how much less often strangers would."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from samehand.linkage.identity.agreements import agreement_on
from samehand.linkage.identity.profiles import FIELDS

COMMON = 20
"""A value that more accounts have is common."""
RARE = 10
"""A value that at most so many accounts have makes them candidates."""
_REASSIGNED_SECONDS, _MOST_DECAY = 30 * 86400, 10


class Shared(NamedTuple):
    kind: str
    holders: int
    u: float
    """The chance that two different people share a value as telling."""


class Values:
    def __init__(self, signals: pd.DataFrame, profiles: pd.DataFrame, accounts: int) -> None:
        """`signals` has (account, kind, value, first, last), and `accounts` is over how many the prior is spread."""
        own = profiles[list(FIELDS)].add_prefix("profile.").rename_axis("account").reset_index()
        table = own.melt("account", var_name="kind").dropna().assign(first=math.nan, last=math.nan)
        table = pd.concat([part for part in (signals, table) if len(part)] or [table], ignore_index=True)
        table = table.assign(number=table.groupby(["kind", "value"]).ngroup())
        table["holders"] = table.groupby("number")["number"].transform("size")
        self.counts: dict[tuple[str, str], int] = table.groupby(["account", "kind"]).size().to_dict()
        """How many values an account has of a kind."""
        self.u: dict[str, float] = {}
        """By kind, the chance that two accounts share a value that is not common."""
        self._usual: dict[str, float] = {}
        for kind, rows in table.groupby("kind"):
            having, others = rows["account"].nunique(), (rows["holders"][rows["holders"] <= COMMON] - 1).sum()
            # The pair that is being weighed is no witness against itself.
            strangers = max((others - 2) / max(having, accounts), agreement_on(kind).strangers)
            # Accounts beyond those of the prior make no value rarer: a household is as likely among a million.
            self.u[kind] = strangers / (accounts - 1)
            self._usual[kind] = len(rows) / having
        self._shared = table.loc[table["holders"] > 1, ["account", "number", "kind", "holders", "first", "last"]]
        self._held: dict[str, dict[int, list]] = defaultdict(dict)
        for account, number, *about in self._shared.itertuples(index=False, name=None):
            self._held[account][number] = about

    def shared(self, a: str, b: str) -> Iterator[Shared]:
        """Yields each value that both accounts have."""
        if a not in self._held or b not in self._held:
            return
        for number in self._held[a].keys() & self._held[b].keys():
            (kind, holders, first_a, last_a), (*_, first_b, last_b) = self._held[a][number], self._held[b][number]
            # Accounts with many values meet by chance more often, and an address passes to others as time goes by.
            many = max(math.sqrt(self.counts[a, kind] * self.counts[b, kind]) / self._usual[kind], 1)
            gap = max(first_a - last_b, first_b - last_a) if agreement_on(kind).field == "ip" else 0
            decay = min(1 + gap / _REASSIGNED_SECONDS, _MOST_DECAY) if gap > 0 else 1
            yield Shared(kind, holders, self.u[kind] * (holders - 1) * many * decay)

    def sharing(self, account: str) -> set[str]:
        """Returns the accounts that have one of this account's values that are not common."""
        numbers = [number for number, (_, holders, *_) in self._held.get(account, {}).items() if holders <= COMMON]
        return set(self._shared["account"][self._shared["number"].isin(numbers)]) if numbers else set()

    def candidates(self, among: set[str]) -> set[tuple[str, str]]:
        """Returns the pairs of accounts `among` these that share a rare value."""
        rows = self._shared[(self._shared["holders"] <= RARE) & self._shared["account"].isin(among)]
        holders = defaultdict(list)
        for account, number, kind, *_ in rows.itertuples(index=False, name=None):
            if agreement_on(kind).finds:
                holders[number].append(account)
        return {pair for accounts in holders.values() for pair in combinations(sorted(accounts), 2)}
