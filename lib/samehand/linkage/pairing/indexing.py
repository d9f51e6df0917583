"""Builds the index on Spark: one task fits the model of `check`, and one encodes each block."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
from pyspark import Broadcast, StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.encoding.arrays import to_bytes
from samehand.linkage.encoding.history import History
from samehand.linkage.encoding.space import Space
from samehand.linkage.index.blocks import Block
from samehand.linkage.index.stored import Fitted
from samehand.linkage.matching.excerpts import Excerpt
from samehand.linkage.matching.model import MatchModel
from samehand.linkage.matching.space import MatchSpace
from samehand.linkage.pairing.signatures import sample_of
from samehand.linkage.pairing.tiles import task_count
from samehand.linkage.training.copies import CorpusCopy
from samehand.linkage.training.newcomers import fit_matcher
from samehand.text.own_words import own_words


def fit_index(histories: DataFrame, corpus: CorpusCopy, space: Space) -> Fitted:
    """Adds to the corpus's `space` what `check` learns from a sample of the compared accounts' `histories`."""
    fitted = sample_of(histories, [corpus]).mapInArrow(partial(_fit, corpus.seed), "space binary, model string")
    ((match_space, model),) = fitted.collect()
    return Fitted(space, MatchSpace.from_bytes(match_space), MatchModel.model_validate_json(model))


def encoded_blocks(histories: DataFrame, fitted: Fitted, count: int) -> DataFrame:
    """Returns (block, contents) for `histories` that say whether they are `compared`, in an index of `count` blocks."""
    shared = histories.sparkSession.sparkContext.broadcast(fitted)
    placed = histories.withColumn("block", F.crc32("account") % count)
    by_block = placed.repartition(max(4 * count, task_count(histories)), "block").sortWithinPartitions("block")
    return by_block.mapInArrow(partial(_encode, shared), "block long, contents array<binary>")


def fetched(blocks: DataFrame) -> Iterator[tuple[int, list[bytes]]]:
    """Yields each of the `encoded_blocks`. All cores encode them first; the driver then holds a few at a time."""
    held = blocks.persist(StorageLevel.DISK_ONLY)
    try:
        yield from ((row.block, row.contents) for row in held.coalesce(max(held.count(), 1)).toLocalIterator())
    finally:
        held.unpersist()


def _fit(seed: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    read = {(history.sample_key, history.account): Excerpt.of(history) for history in History.rows(batches)}
    # A corpus without any own words still gets an index, in which nobody is like anyone.
    sample = [read[key] for key in sorted(read) if len(read[key])] or [
        Excerpt.of(History.alone("", [(None, own_words(".", []))]))
    ]
    space, model = fit_matcher(sample, seed)
    yield pa.record_batch({"space": [to_bytes(space)], "model": [model.model_dump_json()]})


def _encode(fitted: Broadcast, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    rows = (
        row
        for batch in batches
        for row in zip(batch["block"].to_pylist(), History.rows([batch]), batch["compared"].to_pylist(), strict=True)
    )
    for number, own in groupby(rows, itemgetter(0)):
        block = Block.of(map(itemgetter(1, 2), own), fitted.value.space, fitted.value.match_space)
        yield pa.record_batch({"block": [number], "contents": [block.contents()]})
