"""What the `ingest` stage holds, and what it tells later stages."""

from collections import Counter
from typing import NotRequired, TypedDict

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.runtime.folder.stages import Stage
from samehand.steps.watching import WATCHED

POSTS_FILE, REJECTED, PROFILES = "posts.parquet", "rejected.parquet", "profiles.parquet"
OUTPUTS = (POSTS_FILE, REJECTED, PROFILES, WATCHED)
LEARNT = "learnt.json"
"""What the stage found out about who is who, for `Privacy.adopt`."""
HEIRS = "heirs"
"""The key of LEARNT that has the accounts which a release took for one."""
OPTIONAL_COLUMNS = ("time", "thread", "reply_to", "repost_of", "mentions")


class Pending(TypedDict):
    """What it takes, besides the readers' rows, to make the posts. The fields are those of `RowCounts`."""

    repeated_ids: bool
    written_names: int | None


class Watched(TypedDict):
    """Tells whether a stage still has the watch list and the posts that the record has."""

    listed: str
    """The fingerprint of the list."""
    basis: str
    """The fingerprint of the earlier posts that the stage was built from."""
    posts: str
    """The digest of the record's posts, once it has the stage's."""


class _Contents(TypedDict):
    rows_kept: int
    accounts: int
    columns: list[str]
    """The optional ones that hold data."""


class _Rejections(TypedDict):
    rows_rejected: int
    rejected_by_reason: dict[str, int]


class IngestFacts(_Contents, _Rejections):
    rows_read: int
    pseudonymised: bool
    synthetic: bool
    watched: NotRequired[Watched]
    pending: NotRequired[Pending]
    """Present while the stage holds the readers' rows in place of posts.parquet."""


Ingested = Stage[IngestFacts]


def described(posts: DataFrame) -> _Contents:
    """Counts the posts and accounts of a posts table, and tells which optional columns hold data."""
    filled = [F.size(name) > 0 if name == "mentions" else F.col(name).isNotNull() for name in OPTIONAL_COLUMNS]
    kept, accounts, *held = posts.agg(F.count("*"), F.count_distinct("account"), *map(F.max, filled)).collect()[0]
    columns = [name for name, holds in zip(OPTIONAL_COLUMNS, held, strict=True) if holds]
    return {"rows_kept": kept, "accounts": accounts, "columns": columns}


def held_posts(posts: DataFrame, stage: Stage) -> IngestFacts:
    """Builds the stage from a table that is in the posts schema already."""
    contents = described(stage.write_table(POSTS_FILE, posts))
    return {
        **contents,
        **rejections(Counter()),
        "rows_read": contents["rows_kept"],
        "pseudonymised": False,
        "synthetic": False,
    }


def reasons_of(rejected: DataFrame) -> Counter[str]:
    return Counter({row.reason: row["count"] for row in rejected.groupBy("reason").count().orderBy("reason").collect()})


def rejections(reasons: Counter[str]) -> _Rejections:
    return {"rows_rejected": reasons.total(), "rejected_by_reason": dict(sorted(reasons.items()))}
