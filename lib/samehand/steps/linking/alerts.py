"""Raises an alert for each new account that may be a watched one."""

import json
from collections.abc import Iterator
from typing import Any, TypedDict

import pandas as pd

from samehand.linkage.identity.evidence import Identity
from samehand.linkage.index import StoredIndex
from samehand.linkage.scoring.matches import matches, matches_schema
from samehand.linkage.scoring.newcomers import Newcomer, NewPost
from samehand.linkage.tables import EXCLUDED
from samehand.record.alerts import ALERTS, COLUMNS
from samehand.report.wording import counted
from samehand.runtime.folder.stages import Stage
from samehand.runtime.progress import say
from samehand.steps.linking.identity import stored_identity
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import ACCOUNTS, ACTIVE, PairsFacts, opened_index
from samehand.steps.linking.train import stored_model
from samehand.steps.run import Run
from samehand.steps.webhook import send_alerts

_MATCHES = "matches.json"
Pairs = set[tuple[str, str]]


class AlertFacts(TypedDict):
    checked: int
    alerts: int
    columns: list[str]


def raise_alerts(run: Run, job: Linking, paired: Stage[PairsFacts], scored: Stage) -> None:
    """Adds this run's alerts to the record. That comes before publishing, after which their posts are no longer new."""
    if not job.watched:
        return
    waiting = {(alert.account, alert.candidate) for alert in run.record.alerts.open()}
    stage = _alerts(job, paired, scored, waiting)
    rows = json.loads(stage.read_bytes(_MATCHES))
    with run.record.writing():
        run.record.facts.set(COLUMNS, stage.facts["columns"])
        new = run.record.alerts.add(row for row in rows if _is_alert(row, job, waiting))
    found, checked = counted(len(new), "new alert"), counted(stage.facts["checked"], "new account")
    still_open = len(run.record.alerts.open())
    where = f" Open alerts: {still_open:,}, at the review desk and in {run.folder / ALERTS}." if still_open else ""
    say(f"{checked} checked against the watch list: {found}.{where}")
    if failure := send_alerts(run.record, run.settings.webhook):
        say(f"The webhook did not take an alert, as {failure}. The desk or the next run will send it.")


def _alerts(job: Linking, paired: Stage[PairsFacts], scored: Stage, waiting: Pairs) -> Stage[AlertFacts]:
    """Returns the stage in which each new account gets the answer that `check --watch` gives for its posts.

    An alert that is `waiting` gets its latest probability, however low that is.
    """

    def build(stage: Stage) -> AlertFacts:
        index, stored = opened_index(job.store, paired.fingerprint, stored_model(scored)), stored_identity(scored)
        identity = stored.identity if stored else None
        accounts = _new_accounts(job, paired)
        likely = [row for row in _best_matches(job, accounts, waiting, index, identity) if _is_alert(row, job, waiting)]
        stage.write_text(_MATCHES, json.dumps(likely))
        return {"checked": len(accounts), "alerts": len(likely), "columns": matches_schema(identity).names}

    return job.store.stage(
        "alerts", 3, build, inputs=[scored.facts["basis"], job.settings.check, job.watched, job.known]
    )


def _is_alert(row: dict[str, Any], job: Linking, waiting: Pairs) -> bool:
    return row["probability"] >= job.settings.check.alert_probability or (row["account"], row["candidate"]) in waiting


def _new_accounts(job: Linking, paired: Stage[PairsFacts]) -> list[str]:
    """Returns the accounts that have posted since the last run, and began lately. Without times, all did."""
    accounts = paired.frame(ACCOUNTS)
    is_old = accounts["first"] < accounts["last"].max() - pd.Timedelta(days=job.settings.check.alert_days)
    wanted = set(accounts["account"][~is_old & (accounts["status"] != EXCLUDED)])
    return sorted(wanted.intersection(paired.frame(ACTIVE)["account"]).difference(job.watched))


def _best_matches(
    job: Linking, accounts: list[str], waiting: Pairs, index: StoredIndex, identity: Identity | None
) -> Iterator[dict[str, Any]]:
    """Yields each account's best match that reviewers have not ruled out, and its matches that are `waiting`."""
    ruled_out = {frozenset((a, b)) for a, b, same in job.known if not same}
    for account in accounts:
        history = index.history(account)
        rows = history.posts.rows.select(["text", "second", "contacts", "thread"]).take(history.accounts[0].rows)
        new = Newcomer.read(account, map(NewPost, *rows.to_pydict().values()), index, history.accounts[0].platform)
        found = matches(new, index, job.watched, job.settings.check, identity)
        names = found["candidate"].to_pylist()
        best = [name for name in names if {account, name} not in ruled_out][:1]
        yield from (
            found[at : at + 1].to_pylist()[0]
            for at, name in enumerate(names)
            if name in best or (account, name) in waiting
        )
