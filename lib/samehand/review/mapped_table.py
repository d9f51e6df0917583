"""A stored Parquet table, from which single rows are looked up without Spark."""

import threading
from collections import OrderedDict
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

BYTES_KEPT = 512 << 20
"""Of decoded row groups, beside the one that was last read."""


class MappedTable:
    """Its file is mapped at once, so it outlives its removal. Threads can share it."""

    def __init__(self, file: Path) -> None:
        self._content, self._turn = pa.memory_map(str(file)).read_buffer(), threading.Lock()
        self._keys: dict[str, list[pa.ChunkedArray]] = {}
        self._decoded: OrderedDict[int, pa.Table] = OrderedDict()

    def read(self, *columns: str) -> pa.Table:
        """Returns those of `columns` that the table has."""
        return self._file().read(list(columns))

    def rows(self, column: str, *values: object) -> list[dict[str, Any]]:
        """Returns the rows whose `column` has one of `values`. Only the row groups that hold any are read whole."""
        if column not in self._keys:
            file = self._file()
            self._keys[column] = [file.read_row_group(n, [column])[column] for n in range(file.num_row_groups)]
        rows = []
        for group, cells in enumerate(self._keys[column]):
            if len(cells) and len(places := pc.indices_nonzero(pc.is_in(cells, pa.array(values, cells.type)))):
                rows += self._row_group(group).take(places).to_pylist()
        return rows

    def _row_group(self, group: int) -> pa.Table:
        with self._turn:
            if group not in self._decoded:
                while sum(table.nbytes for table in self._decoded.values()) > BYTES_KEPT:
                    self._decoded.popitem(last=False)
                self._decoded[group] = self._file().read_row_group(group).combine_chunks()
            self._decoded.move_to_end(group)
            return self._decoded[group]

    def _file(self) -> pq.ParquetFile:
        return pq.ParquetFile(pa.BufferReader(self._content))
