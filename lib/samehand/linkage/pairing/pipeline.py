"""From posts that were read to measured pairs, in the corpus as it is and in its training copies.

A full run and an update take the same steps. An update only has fewer accounts that have changed, and no copies.
"""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import call

import numpy as np
import pandas as pd
import pyarrow as pa

from samehand.errors import InputError
from samehand.linkage import index
from samehand.linkage.comparing.cohorts import add_rivals, no_rivals
from samehand.linkage.pairing.pairs_table import PAIRS, in_copy, numeric, part_file, part_of, rivals_file, tabulated
from samehand.linkage.pairing.searching import NUMBERS, Searching, pair_keys, shard_plans
from samehand.linkage.pairing.tasks import Piece, Tasks
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import COMPARED, CORPUS, ENDS
from samehand.linkage.training.copies import CorpusCopy, corpus_copies
from samehand.linkage.writers.arrays import as_row, file_of, tree_of
from samehand.runtime.spark.task_files import Files, SharedFolder

_ROWS_IN_A_PART = 50_000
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
        if tasks.shards > 1:
            folder.fill(tasks.shingles, range(blocks))
        folder.fill(tasks.passages, range(tasks.shards))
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
        """Stores the index, but for the rivals, which `pairs` adds. An update has its space already."""
        tasks, searching, plans = self.tasks, self._searching, []
        fits = [partial(tasks.space, self.copies[0].span, name) for name in index.SPACE_FILES if not tasks.update]
        self.folder.fill(call, [*fits, *(partial(tasks.usage, shard) for shard in range(tasks.shards))])
        self.folder.fill(searching.writers, self._pieces)
        if self.accounts["indexed"].sum() > tasks.settings.exact_up_to:
            self.folder.fill(call, [searching.projection])
            self.folder.fill(searching.sketches, range(tasks.encoded.blocks))
            self.folder.fill(searching.shard, plans := shard_plans(tasks.known(self.copies[0])))
        manifest = index.Manifest(format=index.FORMAT, blocks=tasks.encoded.blocks, sketch_shards=len(plans))
        self.folder.put(index.MANIFEST, json.dumps(manifest).encode())

    def measure(self, earlier: Tables = tuple) -> None:
        """Finds and measures the candidates. A changed account also meets its partners in the `earlier` pairs."""
        self.folder.fill(self._searching.nearest, self._pieces)
        if self.tasks.update:
            corpus, known = self.copies[0], self.tasks.known(self.copies[0])
            names, compared = pd.Index(known["account"]), np.append(known["compared"], False)
            touched = [_numbers(names, pairs[self._touched(pairs)]) for pairs in earlier()]
            ends = np.hstack([np.zeros((2, 0), int), *touched])
            pairs = pa.record_batch({"pair": np.sort(pair_keys(*ends[:, compared[ends].all(0)]))})
            self.folder.put(self.tasks.file("nearest", (corpus, corpus.blocks)), file_of(pairs))
        self.folder.fill(self._searching.measured, self._pieces)

    def store_pairs(self, earlier: Tables = tuple) -> None:
        """Stores the rivals in the index, and the pairs table in PAIRS.

        Of the corpus's `earlier` pairs, those whose accounts have not changed stay exactly as they were.
        """
        platforms = len(index.stored_space(self.tasks.folder).community.platforms) + 1
        for copy in self.copies:
            known = self.tasks.known(copy)
            rivals = no_rivals(len(known), platforms)
            for block in range(copy.blocks):
                pairs = numeric(self.tasks.stored("measured", (copy, block)))
                add_rivals(rivals, pairs, *(pairs[name] for name in NUMBERS))
            if copy.number == CORPUS:
                names, compared = pd.Index(known["account"]), known["compared"]
                for number, kept in enumerate(_in_parts(own[~self._touched(own)] for own in earlier())):
                    add_rivals(rivals, kept, *_numbers(names, kept))
                    self.folder.put(part_file(CORPUS, copy.blocks + number), part_of(kept))
                # An account that was not compared has no candidates, and gets the usual ones.
                rivals[~compared] = np.quantile(rivals[np.flatnonzero(compared)[:5000]], 0.5, axis=0, method="lower")
            self.folder.put(rivals_file(copy), file_of(as_row({"rivals": rivals})))
        tabulate = partial(_each, partial(tabulated, self.tasks))
        self.folder.fill(tabulate, [self._pieces[start : start + 4] for start in range(0, len(self._pieces), 4)])

    def pairs(self, earlier: Tables = tuple) -> Iterator[pd.DataFrame]:
        """Stores the pairs table, and yields it part by part, each within one `training_copy`."""
        self.store_pairs(earlier)
        return (pd.read_parquet(io.BytesIO(part.read_bytes())) for part in (self.folder.place / PAIRS).children())

    def matches(self) -> pd.DataFrame:
        """Returns what `check` measures of the copies' new accounts against their candidates."""
        pieces = [piece for piece in self._pieces if piece[0].number != CORPUS]
        tables = [in_copy(self.tasks.stored("matches", piece), piece[0]).to_pandas() for piece in pieces]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    def search_recall(self) -> dict[str, float]:
        """Returns for sampled accounts the share of their nearest, and of their very nearest, that were found."""
        corpus, known, count = self.copies[0], self.tasks.known(self.copies[0]), self.tasks.settings.candidates
        self.folder.fill(self._searching.nearest_to_sample, range(corpus.blocks))
        blocks = [tree_of(self.tasks.stored("truly-nearest", (corpus, block))) for block in range(corpus.blocks)]
        totals, numbers = (np.concatenate([own[key][:, 0] for own in blocks], -1) for key in ("totals", "numbers"))
        truly = np.take_along_axis(numbers, np.argsort(-totals, kind="stable")[..., :count], -1)
        own, (rows, _, places) = self._searching.sample(known), np.nonzero(truly >= 0)
        holding = np.unique(known.starts.searchsorted(own, "right") - 1).tolist()
        found = np.concatenate([self.tasks.stored("nearest", (corpus, block))["pair"] for block in holding])
        hits = np.isin(pair_keys(own[rows], truly[truly >= 0]), found)
        shares = {"all": hits.mean(), "nearest": hits[places == 0].mean()}
        return {"sampled": len(own)} | {name: round(float(share), 3) for name, share in shares.items()}

    @property
    def _searching(self) -> Searching:
        return Searching(self.tasks, self.copies[0], self.is_exact)

    @property
    def _pieces(self) -> list[Piece]:
        return [(copy, block) for copy in reversed(self.copies) for block in range(copy.blocks)]

    def _touched(self, pairs: pd.DataFrame) -> np.ndarray:
        return _numbers(self._unchanged, pairs).min(0) < 0

    @cached_property
    def _unchanged(self) -> pd.Index:
        return pd.Index(self.accounts["account"][~self.accounts["changed"]])


def _each(work: Callable[[Piece], Files], pieces: Sequence[Piece]) -> Files:
    """Does in one task the work on several pieces, each of which takes no longer than a task's start."""
    return (file for piece in pieces for file in work(piece))


def _in_parts(tables: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Joins small tables, or each update would leave more files than the last."""
    held: list[pd.DataFrame] = []
    for table in filter(len, tables):
        held.append(table)
        if sum(map(len, held)) >= _ROWS_IN_A_PART:
            yield pd.concat(held)
            held = []
    yield from [pd.concat(held)] if held else []


def _numbers(names: pd.Index, pairs: pd.DataFrame) -> np.ndarray:
    """Returns (2, pairs): where each of their accounts stands among `names`, or -1."""
    return np.stack([names.get_indexer(pairs[end]) for end in ENDS])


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
