"""Encodes the accounts of each copy of the corpus on Spark, in a space fitted to that copy alone."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import islice

import pandas as pd
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from samehand.linkage.encoding.arrays import to_bytes
from samehand.linkage.encoding.daily import apart_within
from samehand.linkage.encoding.history import SAMPLE_KEYS, History
from samehand.linkage.encoding.signatures import Signatures, encode, signature_schema
from samehand.linkage.encoding.space import Space
from samehand.linkage.encoding.views import FeatureCounts, Need
from samehand.linkage.training.copies import CorpusCopy

_SAMPLED_ACCOUNTS = 3000
_ROWS_PER_BATCH = 256


def sample_of(histories: DataFrame, copies: Sequence[CorpusCopy]) -> DataFrame:
    """Returns, in one partition, the accounts to which a fit for any of `copies` is made."""
    return histories.where(F.col("sample_key") < max(map(_sampled_keys, copies))).coalesce(1)


def fit_spaces(histories: DataFrame, copies: Sequence[CorpusCopy], needs: Sequence[Need]) -> dict[int, Space]:
    """Returns each copy's own space. One that had seen the whole accounts would flatter their parts."""
    # Copies that share a task share the reading of the text.
    tasks = min(len(copies), max(histories.sparkSession.sparkContext.defaultParallelism, 2))
    shares = (copies[task::tasks] for task in range(tasks))
    fitted = (
        sample_of(histories, own).mapInArrow(partial(_fit, own, needs), "world int, space binary") for own in shares
    )
    return {row.world: Space.from_bytes(row.space) for row in reduce(DataFrame.union, fitted).collect()}


def signatures(
    histories: DataFrame, copies: Sequence[CorpusCopy], spaces: dict[int, Space], needs: Sequence[Need]
) -> DataFrame:
    """Returns a signature, with its `world`, for every account of every copy."""
    shared = histories.sparkSession.sparkContext.broadcast(spaces)
    return histories.mapInArrow(partial(_encode, copies, shared, needs), from_arrow_schema(_schema(needs)))


def signatures_in(rows: pd.DataFrame) -> Signatures:
    """Reads the rows that a task was handed. They may lack some of a signature's columns."""
    return Signatures(pa.RecordBatch.from_pandas(rows, preserve_index=False).replace_schema_metadata())


def _sampled_keys(copy: CorpusCopy) -> float:
    return copy.share * min(_SAMPLED_ACCOUNTS / copy.accounts, 1) * SAMPLE_KEYS


def _schema(needs: Sequence[Need]) -> pa.Schema:
    return signature_schema(needs).append(pa.field("world", pa.int32()))


def _fit(
    copies: Sequence[CorpusCopy], needs: Sequence[Need], batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    samples: dict[int, dict[tuple[int, str], FeatureCounts]] = {copy.number: {} for copy in copies}
    count = partial(FeatureCounts.of, needs=needs, gap=apart_within(copies[0].span))
    for history in History.rows(batches):
        sampled = [copy for copy in copies if history.sample_key < _sampled_keys(copy)]
        for number, part, counts in _in_each_copy(history, sampled, count):
            samples[number][part.sample_key, part.account] = counts
    for number, sample in samples.items():
        space = Space.fit([sample.pop(key) for key in sorted(sample)], needs)
        yield pa.record_batch({"world": pa.array([number], pa.int32()), "space": [to_bytes(space)]})


def _encode(
    copies: Sequence[CorpusCopy], spaces: Broadcast, needs: Sequence[Need], batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    count = partial(FeatureCounts.of, needs=needs)
    parts = (found for history in History.rows(batches) for found in _in_each_copy(history, copies, count))
    rows = ({"world": number, **encode(part, counts, spaces.value[number], needs)} for number, part, counts in parts)
    while batch := list(islice(rows, _ROWS_PER_BATCH)):
        yield pa.RecordBatch.from_pylist(batch, _schema(needs))


def _in_each_copy(
    history: History, copies: Sequence[CorpusCopy], count: Callable[[History], FeatureCounts]
) -> Iterator[tuple[int, History, FeatureCounts]]:
    for copy in copies:
        for part in copy.accounts_of(history):
            yield copy.number, part, part.once(count)
