"""From post features to measured pairs, in the corpus as it is and in its training copies.

A full run and an update take the same steps. An update only has fewer accounts that have changed, and no copies.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from samehand.errors import InputError
from samehand.linkage import index
from samehand.linkage.comparing import search
from samehand.linkage.comparing.cohorts import add_rivals, margins, no_rivals
from samehand.linkage.comparing.pairs import Columns
from samehand.linkage.pairing.tasks import Piece, Tasks
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import COMPARED, CORPUS, ENDS
from samehand.linkage.training.copies import CorpusCopy, corpus_copies
from samehand.linkage.writers.arrays import as_row, file_of, mapped
from samehand.runtime.spark.task_files import Files, SharedFolder

_RECALL_SAMPLE = 500
Tables = Callable[[], Iterable[pd.DataFrame]]
"""Reads a table of pairs part by part, as often as it is called."""


@dataclass(frozen=True)
class Pairing:
    tasks: Tasks
    folder: SharedFolder
    accounts: pd.DataFrame
    """The ACCOUNT_ROWS of all blocks."""
    copies: list[CorpusCopy]
    """The corpus itself comes first."""

    @classmethod
    def of(cls, tasks: Tasks, folder: SharedFolder, seed: int, *, training: bool) -> "Pairing":
        """Decides which accounts are compared. Only `training` makes copies in which some are split."""
        blocks, fewest = tasks.encoded.blocks, tasks.settings.fewest_posts
        folder.fill(tasks.accounts, range(blocks))
        accounts = pd.concat(map(tasks.table, range(blocks)), ignore_index=True)
        _check_enough(accounts["status"], tasks.settings)
        compared = accounts[accounts["status"] == COMPARED]
        span = np.nan_to_num((compared["last"].max() - compared["first"].min()) / pd.Timedelta(seconds=1))
        copies = corpus_copies(len(compared), blocks, fewest, seed, float(span), int(compared["posts"].min()))
        return cls(tasks, folder, accounts, copies if training else copies[:1])

    @property
    def is_exact(self) -> bool:
        return bool((self.accounts["status"] == COMPARED).sum() <= self.tasks.settings.exact_up_to)

    def model_writers(self) -> None:
        """Stores every account's writer and, unless this is an update, the space. `pairs` adds the rivals later."""
        if not self.tasks.update:
            self.folder.fill(partial(self.tasks.space, self.copies[0].span), list(index.SPACE_FILES))
        self.folder.fill(partial(self.tasks.writers, self._parts), self._pieces)
        self.folder.put(index.MANIFEST, json.dumps({"format": index.FORMAT, "blocks": self.copies[0].blocks}).encode())

    def measure(self, earlier: Tables = tuple) -> None:
        """Finds and measures the candidates. A changed account also meets its partners in the `earlier` pairs."""
        self.folder.fill(partial(self.tasks.nearest, self._parts), self._pieces)
        if self.tasks.update:
            numbers, corpus = self._numbers(self.copies[0]), self.copies[0]
            touched = (pairs.loc[self._touched(pairs), ENDS].map(numbers.get).dropna() for pairs in earlier())
            a, b = np.concatenate([np.zeros((0, 2)), *touched]).astype(np.int64).T
            self.folder.put(
                self.tasks.file("nearest", (corpus, corpus.blocks)), file_of(pa.record_batch({"a": a, "b": b}))
            )
        self.folder.fill(self.tasks.measured, self._pieces)

    def pairs(self, earlier: Tables = tuple) -> Iterator[pd.DataFrame]:
        """Yields the pairs table part by part, each within one `training_copy`, and stores the rivals in the index.

        Of the corpus's `earlier` pairs, those whose accounts have not changed stay exactly as they were.
        """

        def kept() -> Iterator[pd.DataFrame]:
            return (pairs[~self._touched(pairs)] for pairs in earlier())

        platforms = len(index.stored_space(self.tasks.folder).community.platforms) + 1
        for copy in self.copies:
            pieces = [(copy, block) for block in range(copy.blocks)]
            names = pd.Index(np.concatenate([self.tasks.stored("writers", piece).accounts for piece in pieces]))
            rivals, fresh = no_rivals(len(names), platforms), partial(self._tables, "measured", pieces)
            for tables in (fresh, kept):
                for pairs in tables():
                    add_rivals(rivals, _columns(pairs), *(names.get_indexer(pairs[end]) for end in ENDS))
            for pairs in fresh():
                found = margins(rivals, _columns(pairs), *(names.get_indexer(pairs[end]) for end in ENDS))
                yield pd.concat([pairs, pd.DataFrame(found)], axis=1)
            if copy.number == CORPUS:
                # An account that was not compared has no candidates, and gets the usual ones.
                compared = names.isin(self.accounts["account"][self.accounts["status"] == COMPARED])
                rivals[~compared] = np.quantile(rivals[compared][:5000], 0.5, axis=0, method="lower")
                self.folder.put(index.RIVALS, file_of(as_row({"rivals": rivals})))
                yield from kept()

    def matches(self) -> pd.DataFrame:
        """Returns what `check` measures of the copies' new accounts against their candidates."""
        tables = list(self._tables("matches", [piece for piece in self._pieces if piece[0].number != CORPUS]))
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    def search_recall(self) -> dict[str, float]:
        """Returns for sampled accounts the share of their nearest, and of their very nearest, that were found."""
        self.folder.fill(partial(_recall, self.tasks), self.copies[:1])
        return mapped(self.tasks.folder.path("scratch/recall.arrow")).to_pylist()[0]

    @property
    def _parts(self) -> Sequence:
        return search.SEARCHED if self.is_exact else search.QUICK

    @property
    def _pieces(self) -> list[Piece]:
        return [(copy, block) for copy in reversed(self.copies) for block in range(copy.blocks)]

    def _tables(self, kind: str, pieces: Sequence[Piece]) -> Iterator[pd.DataFrame]:
        for piece in pieces:
            rows = mapped(self.tasks.folder.path(self.tasks.file(kind, piece)))
            yield rows.add_column(
                0, "training_copy", pa.array(np.full(len(rows), piece[0].number, np.int32))
            ).to_pandas()

    def _numbers(self, copy: CorpusCopy) -> dict[str, int]:
        blocks = (self.tasks.stored("writers", (copy, block)) for block in range(copy.blocks))
        return {
            name: block << search.ROW_BITS | row
            for block, writers in enumerate(blocks)
            for row, name in enumerate(writers.accounts[writers["compared"]])
        }

    def _touched(self, pairs: pd.DataFrame) -> pd.Series:
        return ~pairs[ENDS].isin(set(self.accounts["account"][~self.accounts["changed"]])).all(axis=1)


def _columns(pairs: pd.DataFrame) -> Columns:
    return {name: pairs[name].to_numpy() for name in pairs}


def _recall(tasks: Tasks, corpus: CorpusCopy) -> Files:
    """Searches exactly for accounts of the last block, which are the least likely to be in the space's sample."""
    block = corpus.blocks - 1
    writers, found = (
        tasks.stored("writers", (corpus, block)),
        mapped(tasks.folder.path(tasks.file("nearest", (corpus, block)))),
    )
    own = np.unique(found["a"])[:_RECALL_SAMPLE]
    blocks = (tasks.searched((corpus, number), search.SEARCHED) for number in range(corpus.blocks))
    asked, space = writers.take(own % 2**search.ROW_BITS), index.stored_space(tasks.folder)
    exact = search.nearest(asked, own, blocks, space, search.SEARCHED, tasks.settings.candidates)[:, 0]
    listed = set(zip(found["a"].to_pylist(), found["b"].to_pylist(), strict=True))
    places = [
        (place, (own[row], exact[row, platform, place]) in listed) for row, platform, place in np.argwhere(exact >= 0)
    ]
    shares = {"all": [hit for _, hit in places], "nearest": [hit for place, hit in places if not place]}
    told = {name: round(float(np.mean(hits or [True])), 3) for name, hits in shares.items()}
    yield "scratch/recall.arrow", file_of(pa.RecordBatch.from_pylist([{"sampled": len(own), **told}]))


def _check_enough(statuses: pd.Series, settings: LinkSettings) -> None:
    if len(statuses) == 1:
        raise InputError("All posts are by a single account, so there is no pair to compare. Check the account column.")
    counts = statuses.value_counts().sort_index()
    if counts.get(COMPARED, 0) < 2:
        apart = "".join(f"; {status}: {count:,}" for status, count in counts.items() if status != COMPARED)
        raise InputError(
            f"Too few accounts: linking needs two with {settings.fewest_posts} or more posts "
            f"(found: {counts.get(COMPARED, 0)}{apart}). Give more posts, or lower link.fewest_posts."
        )
