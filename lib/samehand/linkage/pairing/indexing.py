"""Builds the index on Spark: one task fits the model of `check`, and one encodes each block."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.encoding.history import History
from samehand.linkage.encoding.space import Space
from samehand.linkage.index.blocks import Block, block_count, file_names
from samehand.linkage.index.stored import Fitted, complete_index
from samehand.linkage.matching.excerpts import Excerpt
from samehand.linkage.matching.model import MatchModel
from samehand.linkage.matching.space import MatchSpace
from samehand.linkage.pairing.histories import histories
from samehand.linkage.pairing.pipeline import Corpus
from samehand.linkage.pairing.signatures import sample_of
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import COMPARED
from samehand.linkage.training.copies import CorpusCopy
from samehand.linkage.training.newcomers import fit_matcher
from samehand.runtime.concurrency import together
from samehand.runtime.places import Place
from samehand.runtime.task_files import SharedFile, written
from samehand.text.own_words import own_words


class IndexBuild:
    """The index of a full run. Its blocks are written when they are first needed."""

    def __init__(self, folder: Place, corpus: Corpus, accounts: DataFrame, settings: LinkSettings) -> None:
        """`accounts` are the (account, compared) that belong in it."""
        self.accounts, self._folder, self._corpus, self._settings = accounts, folder, corpus, settings
        self._size, self._blocks = 0, list[int]()

    def signature_files(self, space: Space) -> list[SharedFile]:
        """Returns the blocks' signatures, for tasks that have the folder mounted."""
        self._write_blocks(space)
        return [SharedFile(str(self._folder / file_names(number)[0])) for number in self._blocks]

    def complete(self, space: Space) -> int:
        """Returns how many accounts it holds."""
        corpus = self._corpus
        model, _ = together(
            lambda: _fit_match_model(corpus.histories, corpus.copies[0]), lambda: self._write_blocks(space)
        )
        fitted = Fitted(space, MatchSpace.within(space), model)
        complete_index(self._folder, fitted, block_count(self._size), self._blocks)
        return self._size

    def _write_blocks(self, space: Space) -> None:
        if self._blocks:
            return
        corpus, self._size = self._corpus, self.accounts.count()
        held = corpus.histories.withColumn("compared", F.lit(True))
        if self._size > corpus.statuses[COMPARED]:
            small = histories(corpus.posts, self.accounts.where("NOT compared"), self._settings, corpus.copies[0].seed)
            held = held.unionByName(small.withColumn("compared", F.lit(False)))
        self._blocks = write_blocks(held, space, MatchSpace.within(space), block_count(self._size), self._folder)


def _fit_match_model(histories: DataFrame, corpus: CorpusCopy) -> MatchModel:
    """Returns what `check` learns from a sample of the compared accounts' `histories`."""
    ((model,),) = sample_of(histories, corpus).mapInArrow(partial(_fit, corpus.seed), "model string").collect()
    return MatchModel.model_validate_json(model)


def write_blocks(histories: DataFrame, space: Space, match_space: MatchSpace, count: int, folder: Place) -> list[int]:
    """Stores `histories` that say whether they are `compared` in `count` blocks. Returns those that have any."""
    spaces = histories.sparkSession.sparkContext.broadcast((space, match_space))
    placed = histories.withColumn("block", F.crc32("account") % count)
    by_block = placed.repartition(4 * count, "block").sortWithinPartitions("block")
    names = set(written(by_block, partial(_encode, spaces), folder))
    return [number for number in range(count) if names.issuperset(file_names(number))]


def _fit(seed: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    read = {(history.sample_key, history.account): Excerpt.of(history) for history in History.rows(batches)}
    # A corpus without any own words still gets an index, in which nobody is like anyone.
    sample = [read[key] for key in sorted(read) if len(read[key])] or [
        Excerpt.of(History.alone("", [(None, own_words(".", []))]))
    ]
    yield pa.record_batch({"model": [fit_matcher(sample, seed).model_dump_json()]})


def _encode(spaces: Broadcast, batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[str, bytes]]:
    rows = (
        row
        for batch in batches
        for row in zip(batch["block"].to_pylist(), History.rows([batch]), batch["compared"].to_pylist(), strict=True)
    )
    for number, own in groupby(rows, itemgetter(0)):
        yield from zip(file_names(number), Block.of(map(itemgetter(1, 2), own), *spaces.value).contents(), strict=True)
