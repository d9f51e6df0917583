"""Signs the accounts of each world on Spark, in a space fitted to that world alone."""

import pickle
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import islice

import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.signatures import SIGNATURE, sign
from samehand.linkage.space import Space
from samehand.linkage.views import tally
from samehand.linkage.worlds import LOTS, World
from samehand.linkage.writing import Writing

_SAMPLED_ACCOUNTS = 3000
_ARROW_TYPES = {"string": pa.string(), "int": pa.int32(), "float": pa.float32(), "binary": pa.binary()}
_COLUMNS = {"world": "int", **SIGNATURE}
_ROWS_PER_BATCH = 256


def fit_spaces(gathered: DataFrame, worlds: Sequence[World]) -> dict[int, Space]:
    """One task a world. A space that had seen the whole accounts would flatter their parts."""

    def fitted(world: World) -> DataFrame:
        share = world.share * min(_SAMPLED_ACCOUNTS / world.accounts, 1)
        sample = gathered.where(F.col("lot") < share * LOTS).coalesce(1)
        return sample.mapInArrow(partial(_fit, world), "world int, space binary")

    # Pickled only on its way from a task to the driver; it is never stored.
    return {row.world: pickle.loads(row.space) for row in reduce(DataFrame.union, map(fitted, worlds)).collect()}


def signatures(gathered: DataFrame, worlds: Sequence[World], spaces: dict[int, Space]) -> DataFrame:
    """(world, SIGNATURE) for every account of every world."""
    shared = gathered.sparkSession.sparkContext.broadcast(spaces)
    schema = ", ".join(f"{name} {kind}" for name, kind in _COLUMNS.items())
    return gathered.mapInArrow(partial(_sign, worlds, shared), schema)


def _fit(world: World, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    parts = (part for writing in Writing.rows(batches) for part in world.accounts_of(writing))
    tallies = {(part.lot, part.account): tally(part) for part in parts}
    space = Space.fit([tallies[key] for key in sorted(tallies)])
    yield pa.record_batch({"world": pa.array([world.number], pa.int32()), "space": [pickle.dumps(space)]})


def _sign(worlds: Sequence[World], spaces: Broadcast, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    schema = pa.schema([(name, _ARROW_TYPES[kind]) for name, kind in _COLUMNS.items()])
    rows = (row for writing in Writing.rows(batches) for row in _in_each_world(writing, worlds, spaces.value))
    while batch := list(islice(rows, _ROWS_PER_BATCH)):
        yield pa.RecordBatch.from_pylist(batch, schema)


def _in_each_world(writing: Writing, worlds: Sequence[World], spaces: dict[int, Space]) -> Iterator[dict[str, object]]:
    whole = tally(writing)
    for world in worlds:
        for part in world.accounts_of(writing) if writing.lot < world.share * LOTS else ():
            counted = whole if part is writing else tally(part)
            yield {"world": world.number, **sign(part, counted, spaces[world.number])}
