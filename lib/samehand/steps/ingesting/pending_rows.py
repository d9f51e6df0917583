"""The readers' rows as the `ingest` stage holds them, until it has made posts of them."""

from typing import TypedDict

from pyspark.sql import DataFrame

from samehand.runtime.folder.places import Place
from samehand.runtime.folder.stages import Stage
from samehand.runtime.spark import task_tables
from samehand.sources.files.batches import ROWS
from samehand.sources.rows import conform
from samehand.steps.run import Run

ROWS_FOLDER = "rows"
BROADCAST_NAME_BYTES = 1 << 22


class Pending(TypedDict):
    """What it takes, beside the readers' rows, to make the posts. The fields are those of `RowCounts`."""

    repeated_ids: bool
    written_names: int | None


def stored_rows(run: Run, stage: Stage) -> DataFrame:
    return task_tables.opened(run.engine.session(), ROWS, rows_folder(stage.place, ""))


def rows_folder(stage: Place, platform: str) -> Place:
    return stage / ROWS_FOLDER / f"platform-{platform}"


def unique_rows(rows: DataFrame, pending: Pending) -> DataFrame:
    return conform.with_unique_ids(rows) if pending["repeated_ids"] else conform.usable_of(rows)


def posts_from(unique: DataFrame, rows: DataFrame, pending: Pending) -> DataFrame:
    names = pending["written_names"]
    return conform.posts_of(unique, rows, resolve=names is not None, few=(names or 0) <= BROADCAST_NAME_BYTES)
