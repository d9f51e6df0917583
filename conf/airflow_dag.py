"""`samehand link` each night on Airflow 3, one task a stage. Edit the constants and copy this into the DAGs folder."""

import shlex
from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, chain

INPUTS = ["/srv/chat/exports"]
OUT = "/srv/chat/samehand"
# Given to every stage; each takes what concerns it.
OPTIONS: list[str] = []
# On a cluster: "cd /opt/samehand && spark-submit --properties-file conf/yarn.conf jobs/{stage}.py"
LAUNCHER = "samehand {stage}"

STAGES = ("ingest", "graph", "features", "pairs", "train", "score", "report")
# Fixed when the run is made, so that a retry reads the same posts.
UNTIL = "{{ dag_run.run_after | ds }}T00:00Z"


def task(stage: str) -> BashOperator:
    reading = [*INPUTS, "--until", UNTIL] if stage == "ingest" else []
    arguments = shlex.join([*reading, *OPTIONS, "--out", OUT])
    # The closing space keeps Airflow from taking a command that ends in .sh for a template's name.
    return BashOperator(task_id=stage, bash_command=f"{LAUNCHER.format(stage=stage)} {arguments} ")


with DAG(
    "samehand",
    schedule="30 2 * * *",
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    default_args={"retries": 2, "retry_delay": timedelta(minutes=5)},
):
    # In a row: a folder takes one writer at a time.
    chain(*map(task, STAGES))
