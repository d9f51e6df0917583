"""Encodes the accounts of a copy of the corpus on Spark, in a space fitted to that copy alone."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice

import pyarrow as pa
from pyspark import Broadcast, TaskContext
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.encoding.arrays import to_bytes
from samehand.linkage.encoding.daily import apart_within
from samehand.linkage.encoding.history import SAMPLE_KEYS, History
from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.encoding.space import Space
from samehand.linkage.encoding.views import FeatureCounts, Need
from samehand.linkage.index.blocks import BLOCK_ACCOUNTS
from samehand.linkage.training.copies import CorpusCopy
from samehand.runtime.folder.places import Place
from samehand.runtime.spark.task_files import SharedFile, shared

SAMPLED_ACCOUNTS = 3000
"""A fit is made to about so many."""


def sample_of(histories: DataFrame, copy: CorpusCopy) -> DataFrame:
    """Returns, in one partition, the accounts to which a fit for `copy` is made."""
    keys = copy.share * min(SAMPLED_ACCOUNTS / copy.accounts, 1) * SAMPLE_KEYS
    return histories.where(F.col("sample_key") < keys).coalesce(1)


def counted_sample(copy: CorpusCopy, needs: Sequence[Need], batches: Iterator[pa.RecordBatch]) -> list[FeatureCounts]:
    """Counts the accounts of `sample_of` for a fit, which must meet them in one order."""
    gap = apart_within(copy.span)
    counts = {(part.sample_key, part.account): FeatureCounts.of(part, needs, gap) for part in _accounts(copy, batches)}
    return [counts[key] for key in sorted(counts)]


def fit_space(histories: DataFrame, copy: CorpusCopy, needs: Sequence[Need]) -> Space:
    """Returns the copy's own space. One that had seen the whole accounts would flatter their parts."""
    ((space,),) = sample_of(histories, copy).mapInArrow(partial(_fit, copy, needs), "space binary").collect()
    return Space.from_bytes(space)


def signature_files(
    histories: DataFrame, copy: CorpusCopy, space: Space, needs: Sequence[Need], folder: Place | None
) -> list[SharedFile]:
    """Encodes every account of the copy. `folder` is as `shared` takes it."""
    held = histories.where(F.col("sample_key") < copy.share * SAMPLE_KEYS)
    return shared(held, partial(_encode, copy, histories.sparkSession.sparkContext.broadcast(space), needs), folder)


def _accounts(copy: CorpusCopy, batches: Iterator[pa.RecordBatch]) -> Iterator[History]:
    return (part for history in History.rows(batches) for part in copy.accounts_of(history))


def _fit(copy: CorpusCopy, needs: Sequence[Need], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    yield pa.record_batch({"space": [to_bytes(Space.fit(counted_sample(copy, needs, batches), needs))]})


def _encode(
    copy: CorpusCopy, space: Broadcast, needs: Sequence[Need], batches: Iterator[pa.RecordBatch]
) -> Iterator[tuple[str, bytes]]:
    accounts, task = _accounts(copy, batches), TaskContext.get()
    assert task
    for number in count():
        if not (block := Signatures.of(islice(accounts, BLOCK_ACCOUNTS), space.value, needs)):
            return
        yield f"{task.partitionId()}-{number}.arrow", block.content()
