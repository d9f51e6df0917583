"""The readers' rows as the `ingest` stage holds them, until it has made posts of them."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.runtime.folder.places import Place
from samehand.runtime.folder.publishing import published_outputs
from samehand.runtime.folder.stages import Stage, published_stages
from samehand.runtime.progress import working
from samehand.runtime.spark import task_tables
from samehand.sources.files.batches import ROWS
from samehand.sources.rows import conform
from samehand.steps.ingesting.facts import POSTS_FILE, Ingested, Pending, described
from samehand.steps.run import Run

ROWS_FOLDER = "rows"
BROADCAST_NAME_BYTES = 1 << 22


def texts(run: Run, stage: Ingested) -> DataFrame:
    """Returns (post_id, account, time, text) of the posts, whether or not the stage is `completed`."""
    if pending := stage.facts.get("pending"):
        posts = unique_rows(stored_rows(run, stage), pending).where(F.col("reason").isNull())
    else:
        posts = stage.table(POSTS_FILE)
    return posts.select("post_id", "account", "time", "text")


def completed(run: Run, stage: Ingested) -> Ingested:
    """Gives the stage its posts.parquet, if that is pending. It needs no export, and may be cut short and run again."""
    facts = stage.facts.copy()
    if pending := facts.pop("pending", None):
        run.store.check_lock()
        with working("the rest of ingest", run.engine.task_count):
            rows = stored_rows(run, stage)
            contents = described(stage.write_table(POSTS_FILE, posts_from(unique_rows(rows, pending), rows, pending)))
        run.store.check_lock()
        stage.complete({**facts, **contents})
    (stage.place / ROWS_FOLDER).remove()
    return stage


def serves_only_neighbours(run: Run) -> bool:
    """Returns whether the folder has no results but those of `neighbours`. All others need posts.parquet."""
    origins = set(published_outputs(run.folder).values())
    return origins <= {"neighbours"} and published_stages(run.folder).keys() <= {"ingest", "neighbours"}


def stored_rows(run: Run, stage: Stage) -> DataFrame:
    return task_tables.opened(run.engine.session(), ROWS, rows_folder(stage.place, ""))


def rows_folder(stage: Place, platform: str) -> Place:
    return stage / ROWS_FOLDER / f"platform-{platform}"


def unique_rows(rows: DataFrame, pending: Pending) -> DataFrame:
    return conform.with_unique_ids(rows) if pending["repeated_ids"] else conform.usable_of(rows)


def posts_from(unique: DataFrame, rows: DataFrame, pending: Pending) -> DataFrame:
    names = pending["written_names"]
    return conform.posts_of(unique, rows, resolve=names is not None, few=(names or 0) <= BROADCAST_NAME_BYTES)
