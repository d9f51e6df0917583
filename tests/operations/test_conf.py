"""The files in jobs/ and conf/ say what the command line understands."""

import importlib
import os
import re
import runpy
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from samehand import cli
from samehand.settings import load_settings

ROOT = Path(__file__).parents[2]


@pytest.fixture
def recorder(tmp_path, monkeypatch):
    """Puts a `samehand` on the PATH that notes its arguments. Gives them back as the real one parses them."""
    (tmp_path / "samehand").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\n')
    (tmp_path / "samehand").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def calls():
        parsed = []
        monkeypatch.setattr(cli, "_run", lambda name, _, args, early: parsed.append((name, vars(args))) or 0)
        assert not any(cli.main(line.split()) for line in (tmp_path / "calls").read_text().splitlines())
        return parsed

    return calls


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_each_command_that_writes_has_a_job(name, monkeypatch):
    job = ROOT / "jobs" / f"{name}.py"
    if not job.exists():
        assert not getattr(importlib.import_module(f"samehand.commands.{name}"), "WRITES_OUTPUT", True)
        return
    monkeypatch.setattr(cli, "main", lambda arguments: arguments)
    monkeypatch.setattr(sys, "argv", [str(job), "in", "--out", "there"])
    with pytest.raises(SystemExit) as ended:
        runpy.run_path(str(job), run_name="__main__")
    assert ended.value.code == [name, "in", "--out", "there"]


@pytest.mark.parametrize("name", ["local.toml", "s3.toml"])
def test_settings_load(name):
    assert load_settings(ROOT / "conf" / name) != load_settings()


@pytest.mark.parametrize(("place", "days", "update"), [(-2, "1-6", True), (-1, "0", None)])
def test_the_cron_lines(recorder, tmp_path, place, days, update):
    *_, weekdays, line = (ROOT / "conf/crontab").read_text().splitlines()[place].split(maxsplit=5)
    assert not re.search(r"(?<!\\)%", line), "cron reads a bare % as the end of the command"
    subprocess.run(line.replace(r"\%", "%").replace("/srv/chat", str(tmp_path)), shell=True, check=True)
    ((name, arguments),) = recorder()
    assert (name, arguments["inputs"]) == ("link", [f"{tmp_path}/exports"])
    assert (weekdays, arguments["link.update"]) == (days, update)
    assert 0 <= (datetime.now(UTC) - datetime.fromisoformat(arguments["ingest.until"])).days <= 1


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("airflow"), reason="needs `airflow` on the PATH (apache-airflow 3)")
def test_airflow_runs_the_stages_in_order(recorder, tmp_path):
    (tmp_path / "dags").mkdir()
    shutil.copy(ROOT / "conf/airflow_dag.py", tmp_path / "dags")
    environment = {**os.environ, "AIRFLOW_HOME": str(tmp_path), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    for arguments in (["db", "migrate"], ["dags", "test", "samehand"], ["dags", "test", "samehand_update"]):
        subprocess.run(["airflow", *arguments], env=environment, check=True, timeout=300)
    *calls, (last, nightly) = recorder()
    assert (last, nightly["link.update"], nightly["inputs"]) == ("link", True, calls[0][1]["inputs"])
    assert [name for name, _ in calls] == [name for name, words in cli.COMMANDS.items() if "stage of link" in words]
    assert 0 <= (datetime.now(UTC) - datetime.fromisoformat(calls[0][1]["ingest.until"])).days <= 1
    assert len({arguments["out"] for _, arguments in calls}) == 1
