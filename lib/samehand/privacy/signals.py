"""Signals as they are stored: keyed hashes, under the accounts' stored names."""

from collections.abc import Callable, Iterable
from functools import cache

import pandas as pd

from samehand.errors import InputError
from samehand.privacy.pseudonyms import Key
from samehand.sources.side.signals import Signal

MOST_SIGNALS = 10_000_000
"""Of different values by account, which the driver holds."""


def hashed_signals(signals: Iterable[Signal], key: Key, stored: Callable[[list[str]], list[str]]) -> pd.DataFrame:
    """Returns (account, kind, value, first, last), sorted. `stored` gives stored names, and none for the forgotten."""
    names = cache(lambda account: stored([account]))
    seen: dict[tuple[str, str, str], tuple[float, float] | None] = {}
    for account, kind, value, second in signals:
        for name in names(account):
            span = seen.setdefault(held := (name, kind, value), None)
            if second is not None:
                seen[held] = (min(span[0], second), max(span[1], second)) if span else (second, second)
        if len(seen) > MOST_SIGNALS:
            raise InputError(f"There are more than {MOST_SIGNALS:,} different signals. Give those of a shorter time.")
    rows = [
        (name, kind, key.hashed(f"signal\x1f{kind}\x1f{value}")[:24], *(span or (None, None)))
        for (name, kind, value), span in seen.items()
    ]
    table = pd.DataFrame(rows, columns=["account", "kind", "value", "first", "last"])
    return table.astype({"first": float, "last": float}).sort_values(["account", "kind", "value"], ignore_index=True)
