"""A pandas table that may be too large for the driver, which therefore reads one part of it at a time."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd
import pyarrow as pa
from pyarrow import feather

from samehand.runtime.spark.task_files import SharedFolder, TaskFolder

Columns = list[str] | None
Part = Callable[[Columns], pd.DataFrame]
"""Reads some columns of a part, or all of them."""


@dataclass(frozen=True)
class TableParts:
    parts: Sequence[Part] = ()
    folder: SharedFolder | None = None
    """Where Spark's tasks store what they make of the parts. Without one, the driver does the work and holds it."""

    @classmethod
    def of(cls, *tables: pd.DataFrame) -> TableParts:
        return cls().extended(tables)

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return self.read()

    def read(self, columns: Columns = None) -> Iterator[pd.DataFrame]:
        return (part(columns) for part in self.parts)

    def map(self, work: Callable[[pd.DataFrame], pd.DataFrame]) -> TableParts:
        """Returns what `work` makes of each part, computed once however often it is read."""
        if not self.folder:
            return TableParts.of(*map(work, self))
        names = self.folder.stored(partial(_made, work), self.parts)
        return replace(self, parts=[partial(_read, self.folder.readable(), name) for name in names])

    def extended(self, tables: Iterable[pd.DataFrame]) -> TableParts:
        return replace(self, parts=[*self.parts, *(partial(_held, table) for table in tables)])


def _made(work: Callable[[pd.DataFrame], pd.DataFrame], part: Part) -> bytes:
    table, content = pa.Table.from_pandas(work(part(None)), preserve_index=False, nthreads=1), io.BytesIO()
    feather.write_feather(table, content)
    return content.getvalue()


def _read(folder: TaskFolder, name: str, columns: Columns) -> pd.DataFrame:
    return pd.read_feather(folder.path(name), columns, use_threads=False)


def _held(table: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    return table[columns] if columns else table
