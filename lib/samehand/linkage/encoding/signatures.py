"""Signatures: all that comparing needs of an account, in a size that does not grow with its posts."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from samehand.linkage.encoding.history import History
from samehand.linkage.encoding.norms import platform_count, platform_number
from samehand.linkage.encoding.space import Space
from samehand.linkage.encoding.vectors import unit
from samehand.linkage.encoding.views import FeatureCounts, Need, Series, View, WriterModel
from samehand.linkage.encoding.writer_models import WRITTEN_FEATURE, Written

_ABOUT = {"account": pa.string(), "owner": pa.string(), "posts": pa.int32(), "words": pa.int32()}
PLATFORM_COLUMNS = ("platform", "platform_count")
"""The number of the account's platform, and how many numbers its space has."""
_RARE_FEATURE = np.dtype([("code", "<u4"), ("weight", "<f2")])
_MOST_RARE_FEATURES = 1500


def signature_schema(needs: Sequence[Need]) -> pa.Schema:
    """Returns the columns of a signature that holds `needs`. Each array is the bytes of one cell."""
    arrays = [column for need in needs for column in columns_of(need)]
    numbers = {"oddness": pa.float32()} | dict.fromkeys(PLATFORM_COLUMNS, pa.int16())
    return pa.schema(_ABOUT | numbers | dict.fromkeys(arrays, pa.binary()))


def columns_of(need: Need) -> list[str]:
    if isinstance(need, View):
        return [f"common_{need.name}"] * need.common + [f"rare_{need.name}"] * need.rare
    return [need.name] if isinstance(need, Series) else [f"features_{need.name}", f"numbers_{need.name}"]


def encode(counts: FeatureCounts, space: Space, needs: Sequence[Need]) -> dict[str, object]:
    """Returns an account's signature, as a row of `signature_schema(needs)`."""
    arrays = {f"common_{view}": _quantised(axes.embed(view, counts)) for view, axes in space.axes.items()}
    arrays |= {f"rare_{view}": _rare_features(view, counts, space) for view in space.rarity}
    arrays |= counts.series
    for model in (need for need in needs if isinstance(need, WriterModel)):
        arrays.update(
            zip(columns_of(model), space.writers[model.name].encode(counts.daily[model.view.name]), strict=True)
        )
    about = {"account": counts.account, "owner": counts.owner, "posts": counts.posts[0], "words": counts.words}
    about["platform"] = platform_number(counts.platform, space.platforms)
    about["platform_count"] = platform_count(space.platforms)
    return {**about, "oddness": space.oddness(counts), **{name: array.tobytes() for name, array in arrays.items()}}


@dataclass(frozen=True)
class Signatures:
    """Accounts' signatures, read as arrays where they lie. Row i's share of a flat array is `starts[i:i + 2]`."""

    rows: pa.RecordBatch

    @classmethod
    def of(cls, histories: Iterable[History], space: Space, needs: Sequence[Need]) -> Signatures:
        """Encodes these accounts."""
        return cls.counted((FeatureCounts.of(history, needs) for history in histories), space, needs)

    @classmethod
    def counted(cls, accounts: Iterable[FeatureCounts], space: Space, needs: Sequence[Need]) -> Signatures:
        return cls(pa.RecordBatch.from_pylist([encode(own, space, needs) for own in accounts], signature_schema(needs)))

    @classmethod
    def joined(cls, parts: Sequence[Signatures]) -> Signatures:
        """Returns the rows of all `parts`, of which one at least has any, in their order."""
        return cls(pa.Table.from_batches([part.rows for part in parts]).combine_chunks().to_batches()[0])

    @classmethod
    def mapped(cls, path: str) -> Signatures:
        """Opens a file that holds a `content`."""
        return cls(pa.ipc.open_file(pa.memory_map(path)).get_batch(0))

    def content(self) -> bytes:
        """Returns them as an uncompressed Arrow file."""
        with pa.ipc.new_file(stream := io.BytesIO(), self.rows.schema) as writer:
            writer.write_batch(self.rows)
        return stream.getvalue()

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> np.ndarray:
        """Returns a column with one plain value an account, such as `words`."""
        return self.rows[name].to_numpy(zero_copy_only=False)

    @cached_property
    def accounts(self) -> np.ndarray:
        return self["account"]

    @cached_property
    def platforms(self) -> np.ndarray:
        """The number of each account's platform. An earlier release's index knows of none."""
        return self["platform"] if "platform" in self.rows.schema.names else np.zeros(len(self), np.int16)

    def holds(self, need: Need) -> bool:
        """Tells whether they have `need`. Those of an earlier release's index lack what has been added since."""
        return set(columns_of(need)) <= set(self.rows.schema.names)

    def take(self, rows: np.ndarray | Sequence[int]) -> Signatures:
        return Signatures(self.rows.take(pa.array(rows, pa.int64())))

    def common(self, view: View) -> np.ndarray:
        """Returns (accounts, features), as int8. Only a row's direction counts, and it is zero without any feature."""
        values, starts = self.flat(f"common_{view.name}", np.dtype(np.int8))
        return values.reshape(len(self), starts[1])

    def rare(self, view: View) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns (codes, weights, starts). Each account's codes rise, and its weights have length 1."""
        features, starts = self.flat(f"rare_{view.name}", _RARE_FEATURE)
        return features["code"].copy(), features["weight"].astype(np.float32), starts

    def written(self, model: WriterModel) -> Written:
        features, numbers = columns_of(model)
        flat = self.flat(numbers, np.dtype(np.float32))[0]
        count = int(self["platform_count"][0]) if "platform_count" in self.rows.schema.names else 1
        return Written.of(*self.flat(features, WRITTEN_FEATURE), flat.reshape(len(self), -1), self.platforms, count)

    def series(self, series: Series) -> tuple[np.ndarray, np.ndarray]:
        """Returns (values, starts)."""
        return self.flat(series.name, np.dtype(series.dtype))

    def flat(self, name: str, kind: np.dtype) -> tuple[np.ndarray, np.ndarray]:
        """Returns (values, starts) for a column whose cells are arrays."""
        column = self.rows[name]
        _, offsets, content = column.buffers()
        bounds = np.frombuffer(offsets, np.int32, len(column) + 1, 4 * column.offset).astype(np.int64)
        values = np.frombuffer(content or b"", kind, (bounds[-1] - bounds[0]) // kind.itemsize, bounds[0])
        values.flags.writeable = False  # So that compiled loops meet one type, wherever the bytes lie.
        return values, (bounds - bounds[0]) // kind.itemsize


def _quantised(vector: np.ndarray) -> np.ndarray:
    """Only its direction matters, so a vector takes the whole range. Integer products are the same on any machine."""
    return np.rint(vector * (127 / np.abs(vector).max(initial=1e-12))).astype(np.int8)


def _rare_features(view: str, counts: FeatureCounts, space: Space) -> np.ndarray:
    weights = space.rarity[view].weigh(counts.views[view])
    kept = np.flatnonzero(weights)
    if len(kept) > _MOST_RARE_FEATURES:
        least = np.partition(weights[kept], -_MOST_RARE_FEATURES)[-_MOST_RARE_FEATURES]
        above, tied = weights > least, weights == least
        kept = np.flatnonzero(above | tied & (np.cumsum(tied) <= _MOST_RARE_FEATURES - np.count_nonzero(above)))
    features = np.empty(len(kept), _RARE_FEATURE)
    features["code"], features["weight"] = counts.views[view].codes[kept], unit(weights[kept])
    return features
