"""Pairs up a small corpus with one task for each copy, which counts its accounts once and shuffles nothing."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark import Accumulator, AccumulatorParam
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from samehand.linkage.encoding.arrays import to_bytes
from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.encoding.space import Space
from samehand.linkage.encoding.views import Need
from samehand.linkage.index.pairs import normalised
from samehand.linkage.index.search import nearest
from samehand.linkage.measures.registry import measure
from samehand.linkage.pairing.measuring import NORMALISED_PAIRS, as_batch
from samehand.linkage.pairing.signatures import counted_sample, sample_of
from samehand.linkage.tables import CORPUS
from samehand.linkage.training.copies import CorpusCopy
from samehand.runtime.spark.task_files import write_in_task


def whole_pairs(
    histories: DataFrame,
    copies: Sequence[CorpusCopy],
    needs: Sequence[Need],
    count: int,
    keep: Callable[[DataFrame], DataFrame],
    encoded: Path | None = None,
) -> tuple[DataFrame, Space]:
    """Returns the kept pairs of `copies` that are no larger than a fit's sample, and the corpus's own space.

    The corpus's own signatures are left in the file `encoded`, which executors must have mounted.
    """
    space = histories.sparkSession.sparkContext.accumulator(b"", _Latest())
    schema = from_arrow_schema(NORMALISED_PAIRS)
    tasks = (
        sample_of(histories, own).mapInArrow(partial(_pairs, own, needs, count, space, encoded), schema)
        for own in copies
    )
    return keep(reduce(DataFrame.union, tasks)), Space.from_bytes(space.value)


class _Latest(AccumulatorParam[bytes]):
    """Carries a task's second result to the driver. A task that runs twice gives the same twice."""

    def zero(self, value: bytes) -> bytes:
        return b""

    def addInPlace(self, value1: bytes, value2: bytes) -> bytes:
        return value2 or value1


def _pairs(
    copy: CorpusCopy,
    needs: Sequence[Need],
    count: int,
    fitted: Accumulator,
    encoded: Path | None,
    batches: Iterator[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    accounts = counted_sample(copy, needs, batches)
    space = Space.fit(accounts, needs)
    if copy.number == CORPUS:
        fitted.add(to_bytes(space))
    accounts.sort(key=lambda own: own.account, reverse=True)
    signatures = Signatures.counted((accounts.pop() for _ in range(len(accounts))), space, needs)
    if encoded and copy.number == CORPUS:
        write_in_task(encoded, signatures.content())
    found, names = nearest(signatures, None, count, across=copy.number == CORPUS), pd.Index(signatures.accounts)
    a, b = np.unique(np.sort([names.get_indexer(found.account), names.get_indexer(found.partner)], axis=0), axis=1)
    yield as_batch(normalised(pd.DataFrame(measure(signatures, a, b))).assign(world=copy.number), NORMALISED_PAIRS)
