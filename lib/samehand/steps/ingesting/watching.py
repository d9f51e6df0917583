"""The watch list in the `ingest` stage, which gets from the record the posts that have left the exports."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.posts import POSTS, content_hash
from samehand.privacy.inheritance import Heirs
from samehand.privacy.tables import Redacted
from samehand.record.watch import posts_digest
from samehand.runtime.folder.stages import Stage, fingerprint, published_stages
from samehand.runtime.progress import note
from samehand.sources.side.side_tables import read_accounts
from samehand.steps.ingesting.facts import POSTS_FILE, Ingested, Watched
from samehand.steps.ingesting.stored_posts import StoredPosts, stored_posts
from samehand.steps.run import Run
from samehand.steps.watching import WATCHED, read_posts
from samehand.text.names import PSEUDONYM

HELD = "held.parquet"
"""All posts of the accounts that the record holds, from the exports or from before."""


@dataclass(frozen=True)
class WatchedAccounts:
    filed: list[str]
    """The accounts of `--watch`, as the user spells them."""
    given: list[str]
    """Those, and the accounts that the record holds, as it spells them."""
    accounts: list[str]
    """The watched accounts, as the stored posts spell them."""
    held: list[str]
    """Those, and the ones whose removal can still be undone."""
    posts: str
    """The digest of the record's posts."""
    basis: str
    """The fingerprint of those and of the last run's, from which the posts of a newly listed account are taken."""
    heirs: Sequence[str] = ()
    """Those of `accounts` that a release took for a watched one."""

    def with_heirs(self, heirs: Heirs) -> "WatchedAccounts":
        new = sorted({heir for name in self.accounts for heir in heirs.get(name, ())})
        return replace(self, accounts=sorted({*self.accounts, *new}), held=sorted({*self.held, *new}), heirs=new)

    @property
    def listed(self) -> str:
        return fingerprint("watch", 1, (), [self.accounts, self.held])

    def is_as_in(self, stage: Ingested) -> bool:
        """Returns whether `stage` was built for this list, and has just the posts that the record has."""
        built = stage.facts.get("watched")
        return (built.get("listed"), built.get("posts")) == (self.listed, self.posts) if built else not self.held


def watch_list(run: Run) -> WatchedAccounts:
    """Returns the folder's watch list with the accounts that `--watch` adds to it."""
    stored, names, filed = run.record.watch, run.privacy.stored_names, []
    if (file := run.settings.link.watch) and not (filed := read_accounts(run.place(file), run.settings.ingest)):
        raise InputError(
            f"{file} lists no account. `samehand watch {run.folder} remove ACCOUNT` takes one off the list."
        )
    added, held = set(names(filed)).difference(names(stored.filed())), stored.held()
    accounts = sorted(added.union(names(stored.accounts())))
    if removed := set(names(filed)).difference(accounts):
        note(
            f"{len(removed):,} of the accounts in {file} were taken off the watch list, and stay off. "
            f"`samehand watch {run.folder} add ACCOUNT` lists one again."
        )
    posts, earlier = stored.posts_digest(), published_stages(run.folder).get("ingest")
    basis = fingerprint("kept", 1, (), [posts, earlier]) if held or added else ""
    return WatchedAccounts(filed, [*filed, *held], accounts, sorted(added.union(names(held))), posts, basis)


def remember_watched(run: Run, stage: Stage, watch: WatchedAccounts) -> None:
    """Gives the record the accounts of `--watch`, and the posts that `stage` has of the held accounts."""
    stored, held = run.record.watch, run.privacy.stored_names(watch.held)
    if watch.filed:
        stored.add_file(run.privacy.stored_names(watch.filed))
    # The stage's posts are the record's own and more, under today's terms. Any others may hold real names.
    stored.keep(read_posts(stage.place / HELD, held), replacing=stored.held() if run.privacy.shows_real_names else held)


def keep_watched(
    run: Run,
    stage: Stage,
    watch: WatchedAccounts,
    disguise: Redacted | None,
    forgetting: Redacted | None,
    aliases: dict[str, str],
) -> Watched:
    """Stores HELD in the ingest `stage`, and WATCHED: the posts of watched accounts that the exports lack.

    `aliases` gives the account of each earlier name.
    """
    posts, account = stage.table(POSTS_FILE), F.col("account")
    accounts, held = ([aliases.get(name, name) for name in own] for own in (watch.accounts, watch.held))
    renames: dict[Any, Any] = {old: new for old, new in aliases.items() if new in held}
    earlier = [all_posts(stored)] if (stored := stored_posts(run)) else []
    kept = reduce(DataFrame.unionByName, earlier, _recorded_posts(run, stage))
    kept = kept.where(account.isin([*watch.given, *held, *renames]))
    if disguise:
        is_disguised = account.rlike(f"^{PSEUDONYM.pattern}$")
        kept = kept.where(is_disguised).unionByName(disguise.posts(kept.where(~is_disguised)))
    kept = kept.replace(renames, subset=["account"]) if renames else kept
    if watch.heirs:  # What is theirs is no longer kept under the name that they shared.
        kept = kept.join(posts.where(account.isin(list(watch.heirs))), ["time", "text"], "anti").select(POSTS.names)
    kept = (forgetting.posts(kept) if forgetting else kept).unionByName(posts).where(account.isin(held))
    first = F.row_number().over(Window.partitionBy(content_hash()).orderBy(*POSTS.names))
    kept = stage.write_table(HELD, kept.withColumn("copy", first).where("copy = 1").select(POSTS.names))
    held_posts = read_posts(stage.place / HELD, held)
    if accounts:
        exported = posts.where(account.isin(accounts)).select(content_hash().alias("content"))
        lost = (
            kept.where(account.isin(accounts)).withColumn("content", content_hash()).join(exported, "content", "anti")
        )
        # The old id may by now be that of another post, or of what the platform put in this one's place.
        stage.write_table(
            WATCHED, lost.withColumn("post_id", F.concat(F.lit("kept-"), F.hex("content"))).select(POSTS.names)
        )
    if absent := set(accounts) - {post["account"] for post in held_posts}:
        stage.note(f"watched accounts without posts here: {len(absent):,} of {len(accounts):,}. Check their spelling.")
    return Watched(listed=watch.listed, basis=watch.basis, posts=posts_digest(held_posts))


def all_posts(ingested: Stage | StoredPosts) -> DataFrame:
    """Returns the posts of the exports, and those that are kept of watched accounts."""
    posts = ingested.table(POSTS_FILE)
    if not ingested.has(WATCHED):
        return posts
    # A platform may hand a banned account's posts to a stand-in such as `ghost`, beside which they would seem pasted.
    kept = ingested.table(WATCHED)
    return posts.join(kept, ["time", "text"], "anti").select(POSTS.names).unionByName(kept)


def _recorded_posts(run: Run, stage: Stage) -> DataFrame:
    file = stage.scratch / "recorded.jsonl"
    file.write_bytes("".join(f"{json.dumps(post)}\n" for post in run.record.watch.posts()).encode())
    return run.engine.session().read.schema(POSTS).json(file.pattern, mode="FAILFAST")
