"""Some accounts' best neighbours so far. Lists from different tasks merge to the same result in any order."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samehand.kernel.payloads import Unpacker, strings_as_arrays
from samehand.kernel.ranking import Best, Names, absorb, sort_heaps


@dataclass
class Shortlists:
    accounts: pa.Array
    best: Best
    names: pa.Array
    """The ids that `best.names` points into."""

    @classmethod
    def empty(cls, accounts: pa.Array, k: int, names: pa.Array) -> Shortlists:
        return cls(accounts, Best(np.zeros((len(accounts), k)), np.zeros((len(accounts), k), np.int32)), names)

    @classmethod
    def read(cls, payloads: Unpacker) -> Shortlists:
        return cls(payloads.strings(), Best(payloads.array(), payloads.array()), payloads.strings())

    def arrays(self) -> list[np.ndarray]:
        return [*strings_as_arrays(self.accounts), *self.best, *strings_as_arrays(self.names)]

    def admit(self, names: pa.Array, *, keeping: int = 0) -> Names:
        """Appends ids. Beaten ones, but for the first `keeping`, are dropped before they outgrow the lists."""
        held = self.best.names.reshape(-1)
        if len(self.names) > keeping + 2 * len(held):
            self.names = pa.concat_arrays([self.names[:keeping], self.names.take(held)])
            held[:] = keeping + np.arange(len(held))
        self.names = pa.concat_arrays([self.names, names])
        return Names(*strings_as_arrays(self.names))

    def absorb(self, other: Shortlists) -> None:
        """Merges in `other`, which has some of these accounts, and no neighbour that they were offered before."""
        rows = pc.index_in(other.accounts, value_set=self.accounts).to_numpy()
        names = self.admit(other.names)
        absorb(self.best, names, rows, other.best, len(self.names) - len(other.names))

    def of(self, rows: np.ndarray) -> Shortlists:
        used, held = np.unique(self.best.names[rows], return_inverse=True)
        best = Best(self.best.scores[rows], held.astype(np.int32))
        return Shortlists(self.accounts.take(rows), best, self.names.take(used))

    def neighbours(self) -> pa.RecordBatch:
        """Returns (account, neighbour, rank, similarity), without any similarity of 0."""
        best = Best(self.best.scores.copy(), self.best.names.copy())
        sort_heaps(best, Names(*strings_as_arrays(self.names)))
        rows, places = np.nonzero(best.scores)
        return pa.record_batch(
            {
                "account": self.accounts.take(rows).cast(pa.string()),
                "neighbour": self.names.take(best.names[rows, places]).cast(pa.string()),
                "rank": (places + 1).astype(np.int32),
                "similarity": np.sqrt(best.scores[rows, places]),
            }
        )
