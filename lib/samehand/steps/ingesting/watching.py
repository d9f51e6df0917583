"""The folder's watch list, and the posts of its accounts, which are kept after they have left the exports."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, TypedDict

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.posts import POSTS, content_hash, with_all_columns
from samehand.privacy.tables import Redacted
from samehand.privacy.terms import WATCH
from samehand.runtime.folder.publishing import RECORD, published_outputs
from samehand.runtime.folder.stages import Stage, fingerprint, read_json, write_json
from samehand.runtime.progress import say
from samehand.sources.side.side_tables import read_accounts
from samehand.steps.run import Run

WATCHED = "watched.parquet"
_POSTS = "posts.parquet"


class Watched(TypedDict):
    asked: str
    """The fingerprint of the inputs and the list."""
    after: str | None
    """The fingerprint of the ingest stage from which posts were taken over."""


@dataclass(frozen=True)
class WatchList:
    given: list[str]
    """As the user or the folder spells them."""
    accounts: list[str]
    """As the stored posts do."""
    facts: Watched


def given_watch_list(run: Run) -> list[str]:
    """Returns the names of `--watch`, or else those of the folder's list."""
    if file := run.settings.link.watch:
        if listed := read_accounts(run.place(file), run.settings.ingest):
            return listed
        raise InputError(
            f"{file} lists no account. To drop the watch list and its kept posts, delete {run.folder / WATCH}."
        )
    return read_json(run.folder / WATCH)["accounts"] if (run.folder / WATCH).exists() else []


def watch_list(run: Run, asked: Any) -> WatchList:
    """Returns the run's watch list. `asked` describes the run's inputs."""
    given = given_watch_list(run)
    accounts, earlier = run.privacy.stored_names(given), run.store.published("ingest")
    facts = Watched(
        asked=fingerprint("watch", 1, (), [asked, accounts]), after=earlier.fingerprint if earlier else None
    )
    before = earlier and earlier.facts.get("watched")
    return WatchList(given, accounts, before if before and before["asked"] == facts["asked"] else facts)


def remember_watched(run: Run, watch: WatchList) -> None:
    if run.settings.link.watch:
        accounts = run.privacy.stored_names(watch.accounts)
        if dropped := len(set(run.privacy.watched()) - set(accounts)):
            say(f"Taken off the watch list, with any posts that were kept: {dropped:,} of its accounts.")
        write_json(run.folder / WATCH, {"accounts": accounts})


def keep_watched(
    run: Run,
    stage: Stage,
    watch: WatchList,
    disguise: Redacted | None,
    forgetting: Redacted | None,
    aliases: dict[str, str],
) -> None:
    """Stores WATCHED in the ingest `stage`: the posts of watched accounts that the folder had and the exports lack.

    `aliases` gives the account of each earlier name.
    """
    spark, posts = run.engine.session(), stage.table(_POSTS)
    earlier, was_pseudonymised = _earlier_posts(run)
    kept = reduce(DataFrame.unionByName, earlier, posts.limit(0))
    accounts = {aliases.get(name, name) for name in watch.accounts}
    renames: dict[Any, Any] = {old: new for old, new in aliases.items() if new in accounts}
    kept = kept.where(F.col("account").isin([*watch.given, *accounts, *renames]))
    kept = kept.replace(renames, subset=["account"]) if renames else kept
    for redaction in filter(None, [None if was_pseudonymised else disguise, forgetting]):
        kept = redaction.posts(kept)
    held = posts.select(content_hash().alias("content"))
    lost = kept.withColumn("content", content_hash()).join(held, "content", "anti")
    # The old id may by now be that of another post, or of what the platform put in this one's place.
    first = F.row_number().over(Window.partitionBy("content").orderBy(*POSTS.names))
    renamed = (
        lost.withColumn("copy", first)
        .where("copy = 1")
        .withColumn("post_id", F.concat(F.lit("kept-"), F.hex("content")))
    )
    kept = stage.write_table(WATCHED, renamed.select(POSTS.names))
    listed = spark.createDataFrame([(name,) for name in accounts], "account string")
    if absent := listed.join(posts.union(kept), "account", "anti").count():
        stage.note(
            f"of the {len(watch.accounts):,} watched accounts, {absent:,} have no posts here. Check their spelling."
        )


def all_posts(ingested: Stage) -> DataFrame:
    """Returns the posts of the exports, and those that are kept of watched accounts."""
    posts = with_all_columns(ingested.table(_POSTS))
    if not ingested.has(WATCHED):
        return posts
    # A platform may hand a banned account's posts to a stand-in such as `ghost`, beside which they would seem pasted.
    kept = with_all_columns(ingested.table(WATCHED))
    return posts.join(kept, ["time", "text"], "anti").select(POSTS.names).unionByName(kept)


def _earlier_posts(run: Run) -> tuple[list[DataFrame], bool]:
    """The last run's tables of posts, and whether they hold pseudonyms. Their published copies outlive `stages/`."""
    if earlier := run.store.published("ingest"):
        return [all_posts(earlier)], earlier.facts["pseudonymised"]
    files = [run.folder / name for name in (_POSTS, WATCHED) if name in published_outputs(run.folder)]
    tables = [run.engine.session().read.schema(POSTS).parquet(file.pattern) for file in files if file.exists()]
    return tables, bool(tables) and read_json(run.folder / RECORD)["settings"]["ingest"]["pseudonymise"]
