"""The whole drill, which takes too long for every run: SAMEHAND_DRILLS=FOLDER pytest tests/operations/test_drills.py

A nightly `link` meets one disaster after another in one output folder. After each, last night's results must stand;
at the end, the results must be those of an undisturbed night. FOLDER starts empty and keeps all that was built, so
that the drill can be taken in parts, in order.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = [
    pytest.mark.spark,
    pytest.mark.skipif("SAMEHAND_DRILLS" not in os.environ, reason="set SAMEHAND_DRILLS to an empty folder"),
]
HISTORY = ["change"]

# Kills its process group just before a file whose path matches is renamed into place.
ON_RENAME = """
import fnmatch, os, signal, sys
from samehand.cli import main
pattern = sys.argv.pop(1)
sys.addaudithook(
    lambda event, args: event == "os.rename" and fnmatch.fnmatch(str(args[1]), pattern) and os.killpg(0, signal.SIGKILL)
)
sys.exit(main())
"""
# Runs a command on a copy of the folder $1 that lies on a disk with $2 bytes to spare, and brings the copy back.
ON_A_FULL_DISK = """
folder=$1 room=$2; shift 2
mkdir disk && mount -t tmpfs tmpfs disk && cp -a "$folder" disk/out || exit 99
mount -o remount,size=$(( $(df -B1 --output=used disk | tail -1) + room )) disk || exit 99
"$@" --out disk/out; status=$?
rm -r "$folder" && cp -a disk/out "$folder" && exit $status
"""


@pytest.fixture
def drills(community):
    folder = Path(os.environ["SAMEHAND_DRILLS"]).resolve()
    if not (folder / "posts.parquet").exists():
        folder.mkdir(parents=True, exist_ok=True)
        community.to_parquet(folder / "posts.parquet")
    return folder


@pytest.fixture
def link(driver, drills):
    return lambda *arguments: driver("link", drills / "posts.parquet", *arguments)


@pytest.fixture
def last_night(start, link, drills, community):
    if not (drills / "last-night/run.json").exists():
        start(*link("--until", community.time.quantile(0.95).isoformat(), "--out", drills / "last-night")).wait()
    return drills / "last-night"


@pytest.fixture
def undisturbed(start, link, drills, last_night):
    if not (drills / "undisturbed").exists():
        start(*link("--out", shutil.copytree(last_night, drills / "running", dirs_exist_ok=True))).wait()
        (drills / "running").rename(drills / "undisturbed")
    return drills / "undisturbed"


@pytest.fixture
def out(drills, last_night):
    return drills / "out" if (drills / "out").exists() else shutil.copytree(last_night, drills / "out")


def results(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name not in ("spark.log", "record.sqlite"))
    return {name: path.read_bytes() for path in files if (name := path.relative_to(folder)).parts[0] != "stages"}


def markers(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("stages/*/*/stage.json")}


def kill_while_writing(stage):
    def disaster(start, link, out):
        earlier = set(writing(out / "stages" / stage))
        victim = start(*link("--out", out))
        victim.until(lambda: f"{stage}: started" in victim.said)
        victim.until(lambda: set(writing(out / "stages" / stage)) - earlier)
        victim.kill()

    def writing(folder):
        return (Path(parent, name) for parent, _, names in os.walk(folder) for name in names if name != "used.json")

    return pytest.param(disaster, id=f"killed while {stage} writes")


def kill_on_saying(words):
    def disaster(start, link, out):
        victim = start(*link("--out", out))
        victim.until(lambda: words in victim.said)
        victim.kill()

    return pytest.param(disaster, id=f"killed on {words}")


def kill_before(pattern):
    def disaster(start, link, out):
        start(sys.executable, "-c", ON_RENAME, f"{out}/{pattern}", *link("--out", out)[3:]).wait(-9)

    return pytest.param(disaster, id=f"killed before {pattern}")


def fill_the_disk(where, room):
    def disaster(start, link, out):
        if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
            pytest.skip("a small disk of its own needs Linux with user namespaces")
        shutil.rmtree(out / "stages/.incoming", ignore_errors=True)  # The run would free it, and have room after all.
        victim = start("unshare", "-rm", "sh", "-c", ON_A_FULL_DISK, "sh", out, room, *link())
        victim.wait(1)
        assert "the disk is full" in victim.said
        assert "Traceback" not in victim.said

    return pytest.param(disaster, id=f"disk full in {where}")


def test_the_undisturbed_night_has_other_results(undisturbed, last_night):
    assert not pd.read_parquet(undisturbed / "links.parquet").equals(pd.read_parquet(last_night / "links.parquet"))


@pytest.mark.parametrize(
    "disaster",
    [
        kill_on_saying("ingest: started"),
        fill_the_disk("a task", 100_000),
        kill_while_writing("ingest"),
        kill_before("stages/ingest/used.json"),
        kill_while_writing("encode"),
        kill_while_writing("pairs"),
        kill_on_saying("train: started"),
        kill_before("stages/score/*/stage.json"),
        kill_before("stages/report/*/stage.json"),
        kill_before("stages/.publishing.json"),
        fill_the_disk("publishing", 50_000),
    ],
)
def test_last_night_s_results_stand(disaster, start, link, out, last_night):
    complete = markers(out)
    disaster(start, link, out)
    assert results(out) == results(last_night)
    assert complete.items() <= markers(out).items(), "a complete stage was built again"


@pytest.mark.parametrize("disaster", [kill_before("report.html"), kill_before("run.json")])
def test_outputs_are_whole_while_they_are_replaced(disaster, start, link, out, last_night):
    disaster(start, link, out)
    assert len(pd.read_parquet(out / "links.parquet"))
    assert (out / "report.html").read_text().rstrip().endswith("</html>")
    assert (out / "run.json").read_text() == (last_night / "run.json").read_text()


def test_the_rerun_gives_the_undisturbed_results(start, link, out, undisturbed, assert_same):
    start(*link("--out", out)).wait()
    assert all(stage["reused"] for stage in json.loads((out / "run.json").read_text())["stages"].values())
    assert_same("links", out, undisturbed)
    for name in ("links.csv", "changes.csv"):
        assert (out / name).read_text() == (undisturbed / name).read_text()


@pytest.fixture
def dist(start, drills, pytestconfig):
    if not (drills / "dist").exists():
        start(sys.executable, pytestconfig.rootpath / "scripts/dist.py", "--out", drills / "built").wait()
        (drills / "built").rename(drills / "dist")  # It must work away from where it was built.
    return drills / "dist"


def test_what_make_dist_builds_runs_on_a_cluster_and_a_fresh_run_equals_a_nightly_one(
    dist, cluster, scattered, undisturbed, assert_same, tmp_path
):
    job = ["--properties-file", "conf/standalone.conf", "jobs/link.py", scattered, "--out", tmp_path / "out"]
    # With SAMEHAND_JARS naming an empty folder, any JAR that the job had to look for would stop it.
    cluster.submit(*job, cwd=dist, PYSPARK_PYTHON=None, PYTHONPATH=None, SAMEHAND_JARS=tmp_path).wait()
    assert all(list(folder.glob("app-*/*/environment")) for folder in cluster.workers)
    assert_same("links", tmp_path / "out", undisturbed, ignoring=HISTORY)
