from datetime import UTC, datetime

import pandas as pd
import pyarrow as pa

from samehand.runtime.spark.task_tables import Mapped, computed, stored

SCHEMA = pa.schema({"id": pa.int64(), "time": pa.timestamp("us", "UTC"), "names": pa.list_(pa.string())})


def test_stored_rows_equal_computed_ones(spark, tmp_path):
    def work(batches):
        for number in (number for batch in batches for number in batch["id"].to_pylist()):
            yield pa.record_batch([[number], [datetime(1500 + 100 * number, 3, 1, tzinfo=UTC)], [["é", None]]], SCHEMA)

    parts = [Mapped(spark.range(0, 2, 1, 3), work), Mapped(spark.range(2, 6, 1, 1), work)]
    tables = stored(parts, SCHEMA, tmp_path / "odd [name] 100%25"), computed(parts, SCHEMA)
    read, expected = (sorted(table.selectExpr("id", "unix_micros(time)", "names").collect()) for table in tables)
    assert read == expected
    assert len(read) == 6


def test_the_file_of_an_unreported_attempt_is_dropped(spark, tmp_path):
    folder, schema = tmp_path / "table", pa.schema({"id": pa.int64()})

    def work(batches):
        (folder / ".earlier.draft").write_text("half a file")
        return batches

    assert stored([Mapped(spark.range(0, 3, 1, 1), work)], schema, folder).count() == 3
    assert sorted(file.name for file in folder.iterdir()) == ["_SUCCESS", "part-00000.parquet"]


def test_a_table_without_rows_keeps_its_columns(spark, tmp_path):
    assert stored([Mapped(spark.range(3), lambda _: iter(()))], SCHEMA, tmp_path / "table").count() == 0
    assert list(pd.read_parquet(tmp_path / "table")) == SCHEMA.names
