"""jobs/ by spark-submit on a real standalone cluster, against local mode."""

import json
import re
import shutil

import pandas as pd
import pytest

from samehand import Index
from samehand.demo.community import generate
from samehand.privacy.pseudonyms import Key

# Runs jobs/neighbours.py. The first task to find neighbours kills its executor before it has handed them over.
KILLED_WITHIN_THE_KERNEL = """
import os, runpy, psutil
from samehand.kernel import search

def doomed(name, *arguments, usual=search._task, once=os.path.abspath("killed")):
    task = usual(name, *arguments)

    def run(batches):
        for found in task(batches):
            try:
                os.mkdir(once)
            except FileExistsError:
                yield found
            else:
                next(parent for parent in psutil.Process().parents() if parent.name() == "java").kill()
                os._exit(1)

    return run if name == "search_bands" else task

search._task = doomed
runpy.run_path("jobs/neighbours.py", run_name="__main__")
"""


@pytest.fixture
def jobs(pytestconfig, tmp_path):
    return shutil.copytree(pytestconfig.rootpath / "jobs", tmp_path / "jobs")


def contents(folder, unpacked):
    return "\n".join(unpacked(path).decode(errors="replace") for path in folder.rglob("*") if path.is_file())


def test_the_same_pseudonymised_links_after_a_kill_whatever_the_cluster_row_order_partitions_and_files(
    unpacked, samehand, cluster, jobs, community, export, scattered, assert_same, tmp_path, monkeypatch
):
    local, out, key = tmp_path / "local", tmp_path / "out", "a key for this test"
    monkeypatch.setenv("SAMEHAND_KEY", key)  # The workers are already running, so they do not have it.
    job = [jobs / "link.py", scattered, "--pseudonymise", "--out", out]
    victim = cluster.submit(*job)
    victim.until(lambda: list(out.glob("stages/pairs/*/index/accounts-*")))
    victim.kill()
    assert not (out / "run.json").exists()
    submitted = cluster.submit(*job)
    assert samehand("link", export, "--pseudonymise", "--out", local).status == 0
    submitted.wait()
    assert "ingest: reused" in submitted.said
    assert json.loads((out / "run.json").read_text())["spark"]["master"] == cluster.url
    assert all(list(folder.glob("app-*")) for folder in cluster.workers)
    assert_same("links", out, local)
    assert not re.findall(
        "|".join(rf"\b{re.escape(name)}\b" for name in {key, *community.account}), contents(out, unpacked)
    )

    assert samehand("link", export, "--out", local).status == 0
    assert all(stage["reused"] for stage in json.loads((local / "run.json").read_text())["stages"].values())

    account = community.account.mode()[0]
    assert Key(key).pseudonym(account) in (local / "links.csv").read_text()
    assert samehand("forget", local, account, "--at-once").status == 0
    assert Key(key).pseudonym(account) not in contents(local, unpacked)


def test_the_same_neighbours_though_an_executor_is_killed_within_the_kernel(
    cluster, jobs, scattered, local_neighbours, assert_same, tmp_path
):
    out = tmp_path / "out"
    (tmp_path / "doomed.py").write_text(KILLED_WITHIN_THE_KERNEL)
    cluster.submit("doomed.py", scattered, "--out", out).wait()
    assert sum("exitStatus 137" in worker.said for worker in cluster.workers.values()) == 1
    assert_same("neighbours", out, local_neighbours)

    refused = cluster.submit(jobs / "neighbours.py", tmp_path / "absent.csv", "--out", out)
    refused.wait(2)
    assert "absent.csv does not exist" in refused.said


@pytest.mark.long
def test_link_update_and_check_are_those_of_local_mode_though_a_worker_is_killed(
    samehand, cluster, jobs, assert_same, tmp_path
):
    posts = generate(300, seed=5)[0].sort_values(["time", "post_id"])
    earlier, every, local, out = (tmp_path / name for name in ("earlier.parquet", "all.parquet", "local", "out"))
    posts[: round(0.97 * len(posts))].to_parquet(earlier)
    posts.to_parquet(every)
    watched = sorted(set(posts.account))[::10]
    (tmp_path / "watch.txt").write_text("\n".join(watched))
    # The search for large corpora, and so many new accounts that the executors check them against the watch list.
    chosen = ["--watch", tmp_path / "watch.txt", "--set", "link.exact_up_to=0", "--set", "check.alert_days=9999"]
    chosen += ["--set", "check.alert_probability=0.01"]

    submitted = cluster.submit(jobs / "link.py", earlier, *chosen, "--out", out)
    submitted.until(lambda: list(out.glob("stages/pairs/*/index/writers-*")))
    assert all(list(folder.glob("app-*")) for folder in cluster.workers)
    next(iter(cluster.workers.values())).kill()
    submitted.wait()
    assert "Lost executor" in submitted.said
    assert samehand("link", earlier, *chosen, "--out", local).status == 0
    assert_same("links", out, local)

    cluster.add_worker()
    updating = cluster.submit(jobs / "link.py", every, "--update", "--out", out)
    updating.wait()
    assert "brought up to date" in updating.said
    assert samehand("link", every, "--update", "--out", local).status == 0
    assert_same("links", out, local)
    alerts = [pd.read_csv(folder / "alerts.csv").drop(columns="raised") for folder in (out, local)]
    assert len(alerts[0])
    pd.testing.assert_frame_equal(*alerts)

    new = generate(10, seed=6)[0].groupby("account").head(15).assign(account=lambda own: "new " + own.account)
    for listed in (None, watched):
        pd.testing.assert_frame_equal(*(Index.open(folder).check(new, watch=listed) for folder in (out, local)))
