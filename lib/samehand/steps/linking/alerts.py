"""Raises an alert for each new account that may be a watched one."""

import json
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, TypedDict

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.identity.evidence import Identity
from samehand.linkage.index.stored import FOLDER, StoredIndex
from samehand.linkage.scoring.matches import Newcomer, NewPost, matches, matches_schema
from samehand.linkage.tables import EXCLUDED
from samehand.record.alerts import ALERTS, COLUMNS
from samehand.report.wording import counted
from samehand.runtime.folder.stages import Stage
from samehand.runtime.progress import say
from samehand.steps.ingesting.facts import Ingested
from samehand.steps.linking.identity import stored_identity
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import ACCOUNTS, ACTIVE, PairsFacts, last_post
from samehand.steps.run import Run
from samehand.steps.webhook import send_alerts

_MATCHES = "matches.json"


class AlertFacts(TypedDict):
    checked: int
    alerts: int
    columns: list[str]


def raise_alerts(run: Run, job: Linking, ingested: Ingested, paired: Stage[PairsFacts], scored: Stage) -> None:
    """Adds this run's alerts to the record. That comes before publishing, after which their posts are no longer new."""
    if not job.watched or "full_run" not in paired.facts:
        return
    stage = _alerts(job, ingested, paired, scored)
    with run.record.writing():
        run.record.facts.set(COLUMNS, stage.facts["columns"])
        new = run.record.alerts.add(json.loads(stage.read_bytes(_MATCHES)))
    found, checked = counted(len(new), "new alert"), counted(stage.facts["checked"], "new account")
    say(f"{found} among {checked}, and {len(run.record.alerts.open()):,} open in all: {run.folder / ALERTS}")
    if failure := send_alerts(run.record, run.settings.webhook):
        say(f"The webhook did not take an alert, as {failure}. The desk or the next run will send it.")


def _alerts(job: Linking, ingested: Ingested, paired: Stage[PairsFacts], scored: Stage) -> Stage[AlertFacts]:
    """Returns the stage in which each new account gets the answer that `check --watch` gives for its posts."""
    settings = job.settings.check

    def build(stage: Stage) -> AlertFacts:
        index, stored = StoredIndex.open(paired.place / FOLDER), stored_identity(scored)
        identity = stored.identity if stored else None
        best = list(_best_matches(job, _new_posts(job, ingested, paired), index, identity))
        likely = [row for row in best if row["probability"] >= settings.alert_probability]
        stage.write_text(_MATCHES, json.dumps(likely))
        return {"checked": len(best), "alerts": len(likely), "columns": matches_schema(identity).names}

    needs = [paired, scored] if "identity" in scored.facts["basis"] else [paired]
    return job.store.stage("alerts", 2, build, needs, [settings, job.watched, job.known])


def _new_posts(job: Linking, ingested: Ingested, paired: Stage[PairsFacts]) -> DataFrame:
    """All posts of the accounts that have posted since the last run, and began lately. Without times, all did."""
    accounts = paired.table(ACCOUNTS)
    lately = F.unix_seconds("first") >= (last_post(accounts) or 0) - job.settings.check.alert_days * 86400
    wanted = accounts.where(
        F.coalesce(lately, F.lit(True)) & (F.col("status") != EXCLUDED) & ~F.col("account").isin(list(job.watched))
    )
    posts = ingested.table("posts.parquet").join(
        wanted.join(paired.table(ACTIVE), "account", "semi"), "account", "semi"
    )
    text = F.when(F.isnull("repost_of"), F.col("text")).otherwise("")
    return posts.select("account", "platform", text, F.unix_seconds("time"), "mentions").orderBy("account")


def _best_matches(
    job: Linking, posts: DataFrame, index: StoredIndex, identity: Identity | None
) -> Iterator[dict[str, Any]]:
    """Each account's best watched candidate, but for those that reviewers ruled out."""
    ruled_out = {frozenset((a, b)) for a, b, same in job.known if not same}
    for (account, platform), own in groupby(posts.toLocalIterator(), itemgetter(0, 1)):
        new = Newcomer.read(
            account,
            (NewPost(text, second, mentions or ()) for *_, text, second, mentions in own),
            index,
            platform or "",
        )
        found = matches(new, index, job.watched, job.settings.check, identity).slice(0, len(ruled_out) + 1).to_pylist()
        yield from [row for row in found if {account, row["candidate"]} not in ruled_out][:1]
