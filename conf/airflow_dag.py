"""`samehand link` on Airflow 3: a weekly full run with one task a stage, and an update on the other nights.

Edit the constants and copy this into the DAGs folder.
"""

import shlex
from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, chain

INPUTS = ["/srv/chat/exports"]
OUT = "/srv/chat/samehand"
# Given to every stage, beside what the folder remembers. For alerts: ["--watch", "/srv/chat/banned.txt"]
OPTIONS: list[str] = []
# On a cluster: "cd /opt/samehand && spark-submit --properties-file conf/yarn.conf jobs/{stage}.py"
LAUNCHER = "samehand {stage}"

# No link depends on the last two, so their failure holds nothing up.
STAGES = ("ingest", "pairs", "train", "score", "report")
# Fixed when the run is made, so that a retry reads the same posts.
UNTIL = "{{ dag_run.run_after | ds }}T00:00Z"


def task(stage: str, *flags: str) -> BashOperator:
    reading = [*INPUTS, "--until", UNTIL] if stage in ("ingest", "link") else []
    arguments = shlex.join([*reading, *flags, *OPTIONS, "--out", OUT])
    # The closing space keeps Airflow from taking a command that ends in .sh for a template's name.
    return BashOperator(task_id=stage, bash_command=f"{LAUNCHER.format(stage=stage)} {arguments} ")


def dag(name: str, weekdays: str) -> DAG:
    return DAG(
        name,
        schedule=f"30 2 * * {weekdays}",
        start_date=datetime(2025, 1, 1, tzinfo=UTC),
        catchup=False,
        max_active_runs=1,
        default_args={"retries": 2, "retry_delay": timedelta(minutes=5)},
    )


with dag("samehand", "0"):
    # In a row: a folder takes one writer at a time.
    chain(*map(task, STAGES))

with dag("samehand_update", "1-6"):
    task("link", "--update")
