"""Writes the table of measured pairs, a part for each block, once every account's rivals are known."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from samehand.linkage.comparing.cohorts import margins
from samehand.linkage.comparing.pairs import Columns
from samehand.linkage.index import RIVALS, block_file
from samehand.linkage.pairing.searching import NUMBERS
from samehand.linkage.pairing.tasks import SCRATCH, Piece, Tasks
from samehand.linkage.tables import CORPUS
from samehand.linkage.training.copies import CorpusCopy
from samehand.linkage.writers.arrays import mapped, tree_of
from samehand.runtime.spark.task_files import Files

PAIRS = "pairs.parquet"


def tabulated(tasks: Tasks, piece: Piece) -> Files:
    """Yields a piece's part of the table, if it has any pair."""
    (copy, block), rows = piece, tasks.stored("measured", piece)
    rivals, pairs = tree_of(mapped(tasks.folder.path(rivals_file(copy))))["rivals"], numeric(rows)
    for name, values in margins(rivals, pairs, *(pairs[name] for name in NUMBERS)).items():
        rows = rows.append_column(name, pa.array(values))
    if len(rows):
        yield part_file(copy.number, block), part_of(in_copy(rows.drop_columns(NUMBERS), copy).to_pandas())


def part_file(copy: int, number: int) -> str:
    return f"{PAIRS}/part-{copy}-{number:05}.parquet"


def part_of(pairs: pd.DataFrame) -> pa.Buffer:
    """Returns the content of a part. Measures hardly repeat, so no time is spent on dictionaries of them."""
    table, content = pa.Table.from_pandas(pairs, preserve_index=False, nthreads=1), pa.BufferOutputStream()
    repeating = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    pq.write_table(table, content, use_dictionary=repeating, write_statistics=repeating)
    return content.getvalue()


def rivals_file(copy: CorpusCopy) -> str:
    return RIVALS if copy.number == CORPUS else block_file(SCRATCH, "rivals", copy.number)


def in_copy(rows: pa.RecordBatch, copy: CorpusCopy) -> pa.RecordBatch:
    return rows.add_column(0, "training_copy", pa.repeat(pa.scalar(copy.number, pa.int32()), len(rows)))


def numeric(rows: pa.RecordBatch) -> Columns:
    return {field.name: rows[field.name].to_numpy() for field in rows.schema if field.type != pa.string()}
