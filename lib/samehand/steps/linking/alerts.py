"""Raises an alert for each new account that may be a watched one."""

import json
from functools import partial
from typing import TypedDict

import pandas as pd

from samehand.linkage.index import StoredIndex
from samehand.linkage.model import Model
from samehand.linkage.scoring.matches import matches_schema
from samehand.linkage.scoring.watching import Pairs, Watch, is_alert
from samehand.linkage.tables import EXCLUDED
from samehand.record.alerts import ALERTS, COLUMNS
from samehand.report.wording import counted
from samehand.runtime.folder.stages import Stage
from samehand.runtime.progress import say
from samehand.runtime.spark.task_files import TaskFolder
from samehand.steps.linking.identity import stored_identity
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import ACCOUNTS, ACTIVE, PairsFacts, index_folders
from samehand.steps.linking.train import stored_model
from samehand.steps.run import Run
from samehand.steps.webhook import send_alerts

_MATCHES = "matches.json"
_FOR_A_TASK = 200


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
        new = run.record.alerts.add(row for row in rows if is_alert(row, job.settings.check, waiting))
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
        stored, accounts = stored_identity(scored), _new_accounts(job, paired)
        identity, ruled_out = stored and stored.identity, {frozenset((a, b)) for a, b, same in job.known if not same}
        watch = Watch(job.watched, job.settings.check, identity, ruled_out, waiting)
        check = partial(_alerts_among, index_folders(job.store, paired.fingerprint), stored_model(scored), watch)
        batches = [accounts[start : start + _FOR_A_TASK] for start in range(0, len(accounts), _FOR_A_TASK)]
        likely = [row for rows in stage.shared.results(check, batches) for row in json.loads(rows)]
        stage.write_text(_MATCHES, json.dumps(likely))
        return {"checked": len(accounts), "alerts": len(likely), "columns": matches_schema(identity).names}

    return job.store.stage(
        "alerts", 3, build, inputs=[scored.facts["basis"], job.settings.check, job.watched, job.known]
    )


def _new_accounts(job: Linking, paired: Stage[PairsFacts]) -> list[str]:
    """Returns the accounts that have posted since the last run, and began lately. Without times, all did."""
    accounts = paired.frame(ACCOUNTS)
    is_old = accounts["first"] < accounts["last"].max() - pd.Timedelta(days=job.settings.check.alert_days)
    wanted = set(accounts["account"][~is_old & (accounts["status"] != EXCLUDED)])
    return sorted(wanted.intersection(paired.frame(ACTIVE)["account"]).difference(job.watched))


def _alerts_among(folders: tuple[TaskFolder, TaskFolder], model: Model, watch: Watch, accounts: list[str]) -> bytes:
    index = StoredIndex.open(*folders, model)
    return json.dumps([row for account in accounts for row in watch.alerts(account, index)]).encode()
