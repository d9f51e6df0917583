"""Tables that Python tasks compute, and store themselves: Java takes ten times as long to cache or write their rows."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from samehand.runtime.folder.places import LocalPlace, Place
from samehand.runtime.folder.stages import Stage


class Mapped(NamedTuple):
    """The rows that `work` makes of each partition of `source`."""

    source: DataFrame
    work: Callable[[Any], Iterator[pa.RecordBatch]]


def computed(parts: Sequence[Mapped], schema: pa.Schema) -> DataFrame:
    """Returns the rows of all `parts`, lazily."""
    return reduce(
        DataFrame.unionByName, [part.source.mapInArrow(part.work, from_arrow_schema(schema)) for part in parts]
    )


def stored(parts: Sequence[Mapped], schema: pa.Schema, folder: Path) -> DataFrame:
    """Writes the rows of all `parts` as Parquet, to a new `folder` that all executors mount, and reads them back."""
    folder.mkdir(parents=True)
    writing = [part._replace(work=partial(_write, part.work, schema, folder)) for part in parts]
    # Spark may attempt a task twice, and reports one attempt. The files of any other stay hidden, and are removed.
    drafts = computed(writing, pa.schema({"name": pa.string()})).collect()
    for number, draft in enumerate(drafts):
        (folder / draft.name).rename(folder / f"part-{number:05}.parquet")
    for unreported in folder.glob(".*"):
        unreported.unlink(missing_ok=True)
    if not drafts:
        pq.write_table(schema.empty_table(), folder / "part-00000.parquet")
    (folder / "_SUCCESS").touch()  # As Spark's own writer does. Schedulers wait for it.
    return opened(parts[0].source.sparkSession, schema, LocalPlace(folder))


def stored_in(stage: Stage, name: str, part: Mapped, schema: pa.Schema) -> DataFrame:
    """Stores the rows of `part` as a table of `stage`, and reads them back. Only Java can write to a remote folder."""
    if isinstance(place := stage.place / name, LocalPlace):
        return stored([part], schema, place.path)
    return stage.write_table(name, computed([part], schema))


def opened(spark: SparkSession, schema: pa.Schema, folder: Place) -> DataFrame:
    """Returns a table that was `stored`."""
    # Without the option, Spark refuses times before 1900 in files that it did not write.
    reader = spark.read.schema(from_arrow_schema(schema)).option("datetimeRebaseMode", "CORRECTED")
    return reader.parquet(folder.pattern)


def _write(
    work: Callable[[Any], Iterator[pa.RecordBatch]], schema: pa.Schema, folder: Path, given: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    batches, name = filter(len, work(given)), f".{uuid.uuid4().hex}.draft"
    if (first := next(batches, None)) is None:
        return
    with pq.ParquetWriter(folder / name, schema) as writer:
        for batch in chain([first], batches):
            writer.write_batch(batch.cast(schema))
    yield pa.record_batch({"name": [name]})
