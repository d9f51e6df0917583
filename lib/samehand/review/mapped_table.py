"""A stored Parquet table, from which single rows are looked up without Spark."""

import threading
from collections import OrderedDict
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from samehand.runtime.folder.stages import MARKER

BYTES_KEPT = 512 << 20
"""Of decoded row groups, beside the one that was last read."""

RowGroup = tuple[int, int]
"""The number of a file, and that of a row group in it."""


class MappedTable:
    """Its files are mapped at once, so it outlives their removal. Threads can share it."""

    def __init__(self, folder: Path) -> None:
        parts = sorted(part for part in folder.iterdir() if part.suffix == ".parquet" and not part.name.startswith("."))
        if not (folder.parent / MARKER).exists():  # It goes first when a stage is pruned.
            raise FileNotFoundError(folder)
        self._parts = [pa.memory_map(str(part)).read_buffer() for part in parts]
        self._keys: dict[str, dict[RowGroup, pa.ChunkedArray]] = {}
        self._decoded: OrderedDict[RowGroup, pa.Table] = OrderedDict()
        self._turn = threading.Lock()

    def read(self, *columns: str) -> pa.Table:
        """Returns those of `columns` that the table has."""
        return pa.concat_tables(self._file(part).read(list(columns)) for part in range(len(self._parts)))

    def rows(self, column: str, *values: object) -> list[dict[str, Any]]:
        """Returns the rows whose `column` has one of `values`. Only the row groups that hold any are read whole."""
        rows = []
        for group, cells in self._column(column).items():
            if places := pc.indices_nonzero(pc.is_in(cells, pa.array(values, cells.type))).to_pylist():
                table = self._row_group(group)
                # Taking from nested columns costs as much for one row as for many, and a slice costs nothing.
                rows += (table.slice(places[0], 1) if len(places) == 1 else table.take(places)).to_pylist()
        return rows

    def _column(self, name: str) -> dict[RowGroup, pa.ChunkedArray]:
        if name not in self._keys:
            self._keys[name] = {
                (part, group): file.read_row_group(group, [name])[name]
                for part, file in enumerate(map(self._file, range(len(self._parts))))
                for group in range(file.num_row_groups)
                if file.metadata.row_group(group).num_rows
            }
        return self._keys[name]

    def _row_group(self, group: RowGroup) -> pa.Table:
        with self._turn:
            if group not in self._decoded:
                while sum(table.nbytes for table in self._decoded.values()) > BYTES_KEPT:
                    self._decoded.popitem(last=False)
                self._decoded[group] = self._file(group[0]).read_row_group(group[1])
            self._decoded.move_to_end(group)
            return self._decoded[group]

    def _file(self, part: int) -> pq.ParquetFile:
        return pq.ParquetFile(pa.BufferReader(self._parts[part]))
