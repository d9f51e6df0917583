"""The posts that a folder holds: those of its ingest stage, or if `stages/` was removed, the published ones."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import reduce

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from samehand.posts import POSTS
from samehand.privacy.tables import WithoutForgotten, display_names
from samehand.privacy.terms import Privacy
from samehand.runtime.folder.places import Place
from samehand.runtime.folder.publishing import RUN, published_outputs
from samehand.runtime.folder.stages import Stage, read_json
from samehand.steps.ingesting.facts import (
    OUTPUTS,
    POSTS_FILE,
    PROFILES,
    REJECTED,
    Ingested,
    IngestFacts,
    described,
    reasons_of,
    rejections,
)
from samehand.steps.ingesting.pending_rows import completed
from samehand.steps.run import Run
from samehand.steps.watching import WATCHED


@dataclass(frozen=True)
class StoredPosts:
    place: Place
    stage: Ingested | None
    pseudonymised: bool
    spark: Callable[[], SparkSession]

    def has(self, name: str) -> bool:
        return (self.place / name).exists()

    def table(self, name: str) -> DataFrame:
        reader = self.spark().read
        return (reader.schema(POSTS) if name in (POSTS_FILE, WATCHED) else reader).parquet((self.place / name).pattern)

    def count(self) -> int:
        return self.stage.facts["rows_kept"] if self.stage else self.table(POSTS_FILE).count()

    def names_like(self, names: list[str]) -> list[str]:
        """Returns the authors whose names are like one of `names`, or if there are none, such mentioned accounts."""
        authors = reduce(DataFrame.union, [self.table(name).select("account") for name in OUTPUTS if self.has(name)])
        mentioned = self.table(POSTS_FILE).select(F.explode("mentions").alias("account"))
        wanted = F.lower("account").isin([name.removeprefix("@").lower() for name in names]) | F.col("account").isin(
            names
        )
        found = (
            sorted(row.account for row in table.where(wanted).distinct().collect()) for table in (authors, mentioned)
        )
        return next(filter(None, found), [])

    def display_names(self, digests: Collection[str]) -> list[str]:
        return display_names(digests, self.table(PROFILES), self.table(POSTS_FILE)) if self.has(PROFILES) else []

    def copy_to(self, stage: Stage, privacy: Privacy) -> tuple[IngestFacts, WithoutForgotten | None]:
        """Writes the tables into `stage` as reading the exports now would. Returns its facts, and what cleared them."""
        posts, rejected, forgetting = self.table(POSTS_FILE), self.table(REJECTED), None
        if privacy.forgotten.accounts:
            forgetting = WithoutForgotten(privacy.forgotten, posts, privacy.identities.platforms, privacy.spellings)
            posts, rejected = forgetting.posts(posts), forgetting.rejected_with(rejected, posts)
        contents, reasons = (
            described(stage.write_table(POSTS_FILE, posts)),
            reasons_of(stage.write_table(REJECTED, rejected)),
        )
        if self.has(PROFILES):
            stage.write_table(
                PROFILES, forgetting.profiles(self.table(PROFILES)) if forgetting else self.table(PROFILES)
            )
        facts: IngestFacts = {
            **contents,
            **rejections(reasons),
            "rows_read": contents["rows_kept"] + reasons.total(),
            "pseudonymised": self.pseudonymised,
            "synthetic": bool(self.stage and self.stage.facts["synthetic"]),
        }
        return facts, forgetting


def stored_posts(run: Run) -> StoredPosts | None:
    """Returns the posts of the last good run, or if there was none, those that a failed one has read."""
    stage, files = run.store.published("ingest"), [run.folder / name for name in (POSTS_FILE, REJECTED, RUN)]
    if not stage and POSTS_FILE in published_outputs(run.folder) and all(file.exists() for file in files):
        pseudonymised = read_json(run.folder / RUN)["settings"]["ingest"]["pseudonymise"]
        return StoredPosts(run.folder, None, pseudonymised, run.engine.session)
    if stage := stage or run.store.previous("ingest"):
        return StoredPosts(stage.place, completed(run, stage), stage.facts["pseudonymised"], run.engine.session)
    return None
