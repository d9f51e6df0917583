"""Writers: all that comparing needs of some accounts, with one row for each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from samehand.linkage.encoding.histories import Histories
from samehand.linkage.encoding.uniformity import uniformity
from samehand.linkage.encoding.views import CONTACTS
from samehand.linkage.writers.factors import Factors
from samehand.linkage.writers.norms import platform_numbers
from samehand.linkage.writers.parts import PARTS, Part
from samehand.linkage.writers.space import Space
from samehand.text.words import code_of


@dataclass(frozen=True)
class Writers:
    rows: pa.RecordBatch
    _factors: dict[Part, Factors] = field(default_factory=dict)
    _columns: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, histories: Histories, space: Space) -> Writers:
        """Sums each account's rows of post features, and models its writer."""
        posts, accounts, contacts = histories.posts, histories.accounts, histories.counts(CONTACTS)
        seconds = [np.unique(posts.seconds[own.rows[posts.dated[own.rows]]]) for own in accounts]
        columns = {
            "account": pa.array([own.account for own in accounts], pa.string()),
            "owner": pa.array([own.owner for own in accounts], pa.string()),
            "posts": np.array([len(own.rows) for own in accounts], np.int32),
            "words": histories.total(posts.words).astype(np.int32),
            "oddness": space.community.oddness(histories).astype(np.float32),
            "uniformity": uniformity(histories),
            "platform": platform_numbers(histories.platforms, space.community.platforms).astype(np.int16),
            "seconds": pa.array(seconds, pa.list_(pa.int64())),
            "addressed": pa.ListArray.from_arrays(contacts.starts, contacts.codes),
        }
        names, widths = np.array([code_of(own.owner) for own in accounts], np.int64), {}
        for view in dict.fromkeys(part.view for part in PARTS):
            counts = histories.counts(view)
            for part in (part for part in PARTS if part.view == view):
                factors = space.comparisons[part.name].factors(counts, histories)
                table, widths[part.name] = factors.values, str(factors.values.shape[1])
                standards = space.standards(part, factors, names)
                lists = {"features": table.indices.astype(np.int32), "values": table.data}
                lists |= {} if part.comparison.symmetric else {"weights": factors.weights.astype(np.float32)}
                for name, values in lists.items():
                    columns[f"{part.name} {name}"] = pa.ListArray.from_arrays(table.indptr.astype(np.int32), values)
                columns[f"{part.name} terms"] = fixed_lists(
                    np.hstack([standards[:, :, 0], standards[:, :, 1], factors.terms, factors.offsets])
                )
        return cls(pa.record_batch(columns, metadata=widths | {"platforms": str(len(space.community.platforms) + 1)}))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return parts[0] if len(parts) == 1 else cls(pa.concat_batches([part.rows for part in parts]))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> np.ndarray:
        """Returns a column with one plain value an account, such as `words`."""
        if name not in self._columns:
            self._columns[name] = self.rows[name].to_numpy(zero_copy_only=False)
        return self._columns[name]

    @property
    def accounts(self) -> np.ndarray:
        return self["account"]

    def with_column(self, name: str, cells: pa.Array | np.ndarray) -> Self:
        return type(self)(self.rows.append_column(name, cells).replace_schema_metadata(self.rows.schema.metadata))

    def take(self, rows: np.ndarray | Sequence[int]) -> Self:
        return type(self)(self.rows.take(pa.array(rows, pa.int64())))

    def lists(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Returns (values, starts) for a column whose cells are lists."""
        starts = self.rows[name].offsets.to_numpy()
        return self.rows[name].flatten().to_numpy(), starts - starts[0]

    def factors(self, part: Part) -> Factors:
        if part not in self._factors:
            (values, starts), features = self.lists(f"{part.name} values"), self.lists(f"{part.name} features")[0]
            weights = values if part.comparison.symmetric else self.lists(f"{part.name} weights")[0]
            table = sparse.csr_array((values, features, starts), (len(self), self._number(part.name)))
            self._factors[part] = Factors(table, weights, *self._terms_and_offsets(part))
        return self._factors[part]

    def standards(self, part: Part) -> tuple[np.ndarray, np.ndarray]:
        """Returns (accounts, platforms) twice: how well the posts fit the average impostor there, and the deviation.

        Both are NaN for an account without any feature.
        """
        usual, deviation = np.split(self.terms(part)[:, : 2 * self._number("platforms")], 2, axis=1)
        return usual, deviation + np.float32(part.comparison.least_deviation)

    def terms(self, part: Part) -> np.ndarray:
        """Returns (accounts, numbers): all that a part holds besides its features. The offsets come last."""
        return self._table(f"{part.name} terms")

    def _terms_and_offsets(self, part: Part) -> list[np.ndarray]:
        return np.split(self.terms(part)[:, 2 * self._number("platforms") :], 2, axis=1)

    def _table(self, name: str) -> np.ndarray:
        column = self.rows[name]
        return column.flatten().to_numpy().reshape(len(self), column.type.list_size)

    def _number(self, name: str) -> int:
        return int(self.rows.schema.metadata[name.encode()])


def fixed_lists(table: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(table.astype(np.float32).ravel(), table.shape[1])
