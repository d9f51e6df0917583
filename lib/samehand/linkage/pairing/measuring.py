"""Measures pairs of accounts on Spark. Each task reads the signatures that it needs from the shared files."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from samehand.linkage.index.pairs import measured_in_parts
from samehand.linkage.index.signature_files import SignatureFiles
from samehand.linkage.measures.registry import COHORT_MEASURES, MEASURES
from samehand.linkage.tables import ENDS, PLATFORMS
from samehand.runtime.spark.concurrency import task_count
from samehand.runtime.spark.task_files import SharedFile

_MEASURED = (
    {"world": pa.int32()}
    | dict.fromkeys([*ENDS, "owner_a", "owner_b"], pa.string())
    | {"words_a": pa.int32(), "words_b": pa.int32(), "oddness": pa.float32()}
    | dict.fromkeys(PLATFORMS, pa.int16())
    | dict.fromkeys(MEASURES, pa.float32())
)
MEASURED_PAIRS = pa.schema(_MEASURED)
NORMALISED_PAIRS = pa.schema(_MEASURED | dict.fromkeys(COHORT_MEASURES, pa.float32()))


def measured(pairs: DataFrame, files: Sequence[SharedFile], world: int) -> DataFrame:
    """Returns what `measure` gives for `pairs` (account_a, account_b) of the copy whose signatures are in `files`."""
    in_order = (
        pairs.select(*ENDS)
        .repartition(max(task_count(pairs.sparkSession), len(files) // 4), ENDS[0])
        .sortWithinPartitions(*ENDS)
    )
    return in_order.mapInArrow(partial(_measure, files, world), from_arrow_schema(MEASURED_PAIRS))


def as_batch(pairs: pd.DataFrame, schema: pa.Schema) -> pa.RecordBatch:
    """A NaN becomes a null."""
    return pa.RecordBatch.from_pandas(pairs, schema, preserve_index=False, nthreads=1).replace_schema_metadata()


def _measure(files: Sequence[SharedFile], world: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    held = SignatureFiles([file.path for file in files])
    for batch in batches:
        for found in measured_in_parts(held.signatures, batch.to_pandas().to_numpy()):
            yield as_batch(found.assign(world=world), MEASURED_PAIRS)
