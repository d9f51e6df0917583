"""Weighs what two accounts share besides their writing."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from samehand.linkage.identity.agreements import ALIKE, SIGNALS, Agreement, agreement_on
from samehand.linkage.identity.profiles import alike, most_alike
from samehand.linkage.identity.values import COMMON, Values
from samehand.linkage.tables import IDENTITY_EVIDENCE

FEWEST_KNOWN = 20
"""Confirmed pairs that must have a field, for its weight to be learnt from them."""
_DEFAULT_PAIRS = 5
"""The default m counts as so many further pairs."""
_FURTHER = 0.25
"""A household shares an address and a device at once, so all but the strongest agreement count by this share."""
_MOST_IF_COMMON, _MOST_AGAINST = math.log10(2), math.log10(0.5)
_RANDOM_PAIRS = 20_000


class _Found(NamedTuple):
    weight: float
    words: str
    agreement: Agreement
    common: bool = False


class Identity:
    """Signals and profiles of a corpus, with what an agreement on each is worth there. It never changes."""

    def __init__(
        self, signals: pd.DataFrame, profiles: pd.DataFrame, accounts: int, learnt: Mapping[str, float] | None = None
    ) -> None:
        """Takes hashed `signals`, comparable `profiles`, the `accounts` in the prior, and what `learn` returned."""
        self.signals, self.profiles, self.accounts, self.learnt = signals, profiles, accounts, dict(learnt or {})
        self.values = Values(signals, profiles, accounts)
        a, b = np.random.default_rng(0).integers(max(len(profiles), 1), size=(2, _RANDOM_PAIRS * bool(len(profiles))))
        random = alike(profiles.iloc[a[a != b]], profiles.iloc[b[a != b]])
        self._u = ((random.sum() + 1) / (random.count() + 1)).to_dict()

    def adding(self, signals: pd.DataFrame | None, profiles: pd.DataFrame) -> Identity:
        """Returns this evidence with further accounts, which count toward how common a value is."""
        known = self.profiles.combine_first(profiles) if len(self.profiles) else profiles
        return Identity(merged([self.signals, signals]), known, self.accounts, self.learnt)

    def tied_to(self, account: str, *, by_likeness: bool) -> set[str]:
        """Returns the accounts that share an uncommon value with this one and, if asked, those that resemble it."""
        return self.values.sharing(account) | (most_alike(self.profiles, account) if by_likeness else set())

    def learn(self, confirmed: Sequence[tuple[str, str]]) -> dict[str, float]:
        """Returns the m of each agreement whose field at least FEWEST_KNOWN of the `confirmed` pairs have."""
        learnt, ends = {}, np.array(confirmed, object).reshape(-1, 2)
        agreeing = Counter[str]()
        for pair in confirmed:
            kinds = {shared.kind for shared in self.values.shared(*pair) if shared.holders <= COMMON}
            agreeing.update(kinds - {"network"} if "ip" in kinds else kinds)
        seen = {kind: (agreeing[kind], sum(self._have(kind, *pair) for pair in confirmed)) for kind in self.values.u}
        seen |= {f"alike.{field}": (own.sum(), own.count()) for field, own in self._alike(*ends.T).items()}
        for name, (agreed, pairs) in sorted(seen.items()):
            if pairs >= FEWEST_KNOWN:
                learnt[name] = round(float(agreed + _DEFAULT_PAIRS * _named(name).m) / int(pairs + _DEFAULT_PAIRS), 4)
        return learnt

    def weigh(self, a: np.ndarray, b: np.ndarray, log10_odds: np.ndarray) -> pd.DataFrame:
        """Returns for each pair (a, b) its `evidence_*` in log10 units, and in `shared` what they rest on.

        `log10_odds` are those from the writing. A common value never takes them past even.
        """
        similar = self._alike(a, b)
        fields, flags = list(similar), similar.to_numpy() == 1
        weights, words = {kind: np.zeros(len(a)) for kind in IDENTITY_EVIDENCE}, np.full(len(a), None, object)
        against = {kind: m for kind, m in self.learnt.items() if kind in self.values.u and agreement_on(kind).finds}
        for at, (one, other, any_alike) in enumerate(zip(a, b, flags.any(axis=1), strict=True)):
            found = [*self._equal(one, other)]
            if any_alike:
                found += [self._similar(field) for field, flag in zip(fields, flags[at], strict=True) if flag]
            for kind, m in against.items():
                agreement = agreement_on(kind)
                if self._have(kind, one, other) and all(item.agreement.field != agreement.field for item in found):
                    weights[agreement.evidence][at] = min(
                        weights[agreement.evidence][at], max(math.log10(1 - m), _MOST_AGAINST)
                    )
            if not found:
                continue
            counted = _strongest_of_each_field(found)
            for place, item in enumerate(counted):
                weight = item.weight * (_FURTHER if place else 1)
                odds = log10_odds[at] + sum(own[at] for own in weights.values())
                if item.common and odds < 0:
                    weight = min(weight, -odds / 2)
                weights[item.agreement.evidence][at] += weight
            words[at] = "; ".join(item.words for item in counted) or None
        return pd.DataFrame(weights).add_prefix("evidence_").assign(shared=words)

    def _equal(self, a: str, b: str) -> Iterator[_Found]:
        for kind, holders, u in self.values.shared(a, b):
            agreement, common = agreement_on(kind), holders > COMMON
            if common and agreement.evidence != SIGNALS:  # Such as the platform's default avatar.
                continue
            weight = self._weight(kind, u)
            others = {2: "no other account has", 3: "1 other account has"}.get(holders)
            words = f"{agreement.words} that {others or f'{holders - 2:,} other accounts have'}"
            yield _Found(
                min(weight, _MOST_IF_COMMON * COMMON / holders) if common else weight, words, agreement, common
            )

    def _similar(self, field: str) -> _Found:
        return _Found(self._weight(f"alike.{field}", self._u[field]), ALIKE[field].words, ALIKE[field])

    def _weight(self, name: str, u: float) -> float:
        agreement = _named(name)
        m = self.learnt.get(name, agreement.m)
        return math.log10(max(m * min(1 / u, agreement.most / agreement.m), 1))

    def _have(self, kind: str, *accounts: str) -> bool:
        return all((account, kind) in self.values.counts for account in accounts)

    def _alike(self, a: np.ndarray, b: np.ndarray) -> pd.DataFrame:
        return alike(self.profiles.reindex(a), self.profiles.reindex(b))


def merged(tables: Sequence[pd.DataFrame | None]) -> pd.DataFrame:
    """Returns one table of hashed signals, in which each account has a value once."""
    keys = ["account", "kind", "value"]
    filled = [table for table in tables if table is not None and len(table)]
    if not filled:
        return pd.DataFrame(columns=keys, dtype=object).assign(first=np.zeros(0), last=np.zeros(0))
    return pd.concat(filled).groupby(keys, as_index=False).agg({"first": "min", "last": "max"})


def _named(name: str) -> Agreement:
    return ALIKE[name.removeprefix("alike.")] if name.startswith("alike.") else agreement_on(name)


def _strongest_of_each_field(found: list[_Found]) -> list[_Found]:
    """Returns the strongest agreement on each field: the strongest first, and those on common values last."""
    best: dict[str, _Found] = {}
    for item in sorted(found, key=lambda item: (item.common, -item.weight, item.words.startswith("a net"), item.words)):
        best.setdefault(item.agreement.field, item)
    return list(best.values())
