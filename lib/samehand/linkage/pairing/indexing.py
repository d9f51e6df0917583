"""Builds the index on Spark: one task fits the model of `check`, and one encodes each block."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.encoding.arrays import to_bytes
from samehand.linkage.encoding.history import History
from samehand.linkage.encoding.signatures import Signatures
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
from samehand.linkage.training.newcomers import fit_matcher
from samehand.runtime.folder.places import Place
from samehand.runtime.spark.task_files import SharedFile, written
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

    def complete(self, space: Space, encoded: Path | None = None) -> int:
        """Returns how many accounts it holds. The file `encoded` has the signatures of some of them."""
        self._write_blocks(space, encoded)
        fitted = Fitted(space, *self._matcher)
        complete_index(self._folder, fitted, block_count(self._size), self._blocks)
        return self._size

    @cached_property
    def _matcher(self) -> tuple[MatchSpace, MatchModel]:
        """What `check` learns from a sample of the compared accounts."""
        corpus = self._corpus.copies[0]
        sample = sample_of(self._corpus.histories, corpus)
        ((space, model),) = sample.mapInArrow(partial(_fit, corpus.seed), "space binary, model string").collect()
        return MatchSpace.from_bytes(space), MatchModel.model_validate_json(model)

    def _write_blocks(self, space: Space, encoded: Path | None = None) -> None:
        if self._blocks:
            return
        corpus, self._size = self._corpus, self.accounts.count()
        held = corpus.histories.withColumn("compared", F.lit(True))
        if self._size > corpus.statuses[COMPARED]:
            small = histories(corpus.posts, self.accounts.where("NOT compared"), self._settings, corpus.copies[0].seed)
            held = held.unionByName(small.withColumn("compared", F.lit(False)))
        self._blocks = write_blocks(held, space, self._matcher[0], block_count(self._size), self._folder, encoded)


def write_blocks(
    histories: DataFrame, space: Space, match_space: MatchSpace, count: int, folder: Place, encoded: Path | None = None
) -> list[int]:
    """Stores `histories` that say whether they are `compared` in `count` blocks. Returns those that have any."""
    spaces = histories.sparkSession.sparkContext.broadcast((space, match_space))
    placed = histories.withColumn("block", F.crc32("account") % count)
    by_block = placed.repartition(4 * count, "block").sortWithinPartitions("block")
    names = set(written(by_block, partial(_encode, spaces, encoded), folder))
    return [number for number in range(count) if names.issuperset(file_names(number))]


def _fit(seed: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    read = {(history.sample_key, history.account): Excerpt.of(history) for history in History.rows(batches)}
    # A corpus without any own words still gets an index, in which nobody is like anyone.
    sample = [read[key] for key in sorted(read) if len(read[key])] or [
        Excerpt.of(History.alone("", [(None, own_words(".", []))]))
    ]
    space, model = fit_matcher(sample, seed)
    yield pa.record_batch({"space": [to_bytes(space)], "model": [model.model_dump_json()]})


def _encode(spaces: Broadcast, encoded: Path | None, batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[str, bytes]]:
    rows = (
        row
        for batch in batches
        for row in zip(batch["block"].to_pylist(), History.rows([batch]), batch["compared"].to_pylist(), strict=True)
    )
    (space, match_space), ready = spaces.value, Signatures.mapped(str(encoded)) if encoded else None
    for number, own in groupby(rows, itemgetter(0)):
        block = Block.of(map(itemgetter(1, 2), own), space, match_space, ready)
        yield from zip(file_names(number), block.contents(), strict=True)
