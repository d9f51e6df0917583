"""Signatures in more files than a process could hold at once."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from samehand.linkage.encoding.signatures import Signatures


class SignatureFiles:
    """A file is mapped only while it is read. Of an index's block, only the compared accounts count."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths

    def block(self, number: int, columns: Sequence[str] | None = None) -> Signatures:
        rows = Signatures.mapped(self.paths[number]).rows
        wanted = rows.select([name for name in rows.schema.names if columns is None or name in columns])
        every = "compared" not in rows.schema.names or rows["compared"].false_count == 0
        return Signatures(wanted if every else wanted.filter(rows["compared"]))

    def signatures(self, accounts: Iterable[str], columns: Sequence[str] | None = None) -> Signatures:
        """Returns those of `accounts`, each once."""
        names, starts = self._names
        places = np.unique(names.get_indexer(pd.Index(accounts)))
        if places[0] < 0:
            raise ValueError("A pair names an account that has no signature.")
        parts = []
        for path, start, own in zip(self.paths, starts, np.split(places, places.searchsorted(starts[1:])), strict=True):
            if len(own):
                rows = Signatures.mapped(path).rows
                parts.append(Signatures(rows if columns is None else rows.select(columns)).take(own - start))
        return Signatures.joined(parts)

    @cached_property
    def _names(self) -> tuple[pd.Index, np.ndarray]:
        names = [Signatures.mapped(path).accounts for path in self.paths]
        return pd.Index(np.concatenate(names)), np.cumsum([0, *map(len, names[:-1])])
