"""Encodes the accounts of each copy of the corpus on Spark, in a space fitted to that copy alone."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import islice

import pandas as pd
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from samehand.linkage.encoding.arrays import to_bytes
from samehand.linkage.encoding.history import SAMPLE_KEYS, History
from samehand.linkage.encoding.signatures import Signatures, encode, signature_schema
from samehand.linkage.encoding.space import Space
from samehand.linkage.encoding.views import FeatureCounts
from samehand.linkage.measures.registry import NEEDS
from samehand.linkage.training.copies import CorpusCopy

_SAMPLED_ACCOUNTS = 3000
_ROWS = signature_schema(NEEDS).append(pa.field("world", pa.int32()))
_ROWS_PER_BATCH = 256


def sample_of(histories: DataFrame, copy: CorpusCopy) -> DataFrame:
    """Returns, in one partition, as many of a copy's accounts as a fit takes."""
    share = copy.share * min(_SAMPLED_ACCOUNTS / copy.accounts, 1)
    return histories.where(F.col("sample_key") < share * SAMPLE_KEYS).coalesce(1)


def fit_spaces(histories: DataFrame, copies: Sequence[CorpusCopy]) -> dict[int, Space]:
    """Returns each copy's space, fitted in one task. A space that had seen the whole accounts would flatter parts."""

    def fitted(copy: CorpusCopy) -> DataFrame:
        return sample_of(histories, copy).mapInArrow(partial(_fit, copy), "world int, space binary")

    return {row.world: Space.from_bytes(row.space) for row in reduce(DataFrame.union, map(fitted, copies)).collect()}


def signatures(histories: DataFrame, copies: Sequence[CorpusCopy], spaces: dict[int, Space]) -> DataFrame:
    """Returns a signature, with its `world`, for every account of every copy."""
    shared = histories.sparkSession.sparkContext.broadcast(spaces)
    return histories.mapInArrow(partial(_encode, copies, shared), from_arrow_schema(_ROWS))


def signatures_in(rows: pd.DataFrame) -> Signatures:
    """Reads the rows that a task was handed. They may lack some of a signature's columns."""
    return Signatures(pa.RecordBatch.from_pandas(rows, preserve_index=False).replace_schema_metadata())


def _fit(copy: CorpusCopy, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    parts = (part for history in History.rows(batches) for part in copy.accounts_of(history))
    counts = {(part.sample_key, part.account): FeatureCounts.of(part, NEEDS) for part in parts}
    space = Space.fit([counts[key] for key in sorted(counts)], NEEDS)
    yield pa.record_batch({"world": pa.array([copy.number], pa.int32()), "space": [to_bytes(space)]})


def _encode(
    copies: Sequence[CorpusCopy], spaces: Broadcast, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    rows = (row for history in History.rows(batches) for row in _in_each_copy(history, copies, spaces.value))
    while batch := list(islice(rows, _ROWS_PER_BATCH)):
        yield pa.RecordBatch.from_pylist(batch, _ROWS)


def _in_each_copy(history: History, copies: Sequence[CorpusCopy], spaces: dict[int, Space]) -> Iterator[dict]:
    whole = FeatureCounts.of(history, NEEDS)
    for copy in copies:
        for part in copy.accounts_of(history):
            counts = whole if part is history else FeatureCounts.of(part, NEEDS)
            yield {"world": copy.number, **encode(part, counts, spaces[copy.number], NEEDS)}
