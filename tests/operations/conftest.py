"""Real processes: drivers, and a standalone cluster. All listen on 127.0.0.1, and end with their process group."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pyspark
import pytest

from samehand.cli import main
from samehand.demo.community import generate
from samehand.runtime.spark.java import installed_homes, pick_java

SPARK_HOME = Path(pyspark.__file__).parent
# These JVMs live too briefly for the optimising compiler to pay.
SHORT_LIVED = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"
PATIENCE_SECONDS = 900


class Process:
    def __init__(self, command, log, **options):
        self.log = log
        with log.open("w") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            self.popen = subprocess.Popen([str(word) for word in command], process_group=0, **streams, **options)

    @property
    def said(self):
        return self.log.read_text(errors="replace")

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            assert self.popen.poll() is None, f"it ended too soon:\n{self.said[-4000:]}"
            assert time.monotonic() < deadline, f"it never got there:\n{self.said[-4000:]}"
            time.sleep(0.02)
        return found

    def wait(self, status=0):
        assert self.popen.wait(PATIENCE_SECONDS) == status, self.said[-4000:]

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()


@pytest.fixture
def start(tmp_path):
    """Starts a program outside the checkout."""
    places = {"JAVA_HOME": pick_java(installed_homes()), "SPARK_HOME": SPARK_HOME, "SPARK_LOCAL_DIRS": tmp_path}
    settings = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable, "SPARK_DAEMON_JAVA_OPTS": SHORT_LIVED}
    started = []

    def start(*command, cwd=tmp_path, **variables):
        chosen = {**os.environ, **places, **settings, **variables}
        environment = {name: str(value) for name, value in chosen.items() if value is not None}
        started.append(Process(command, tmp_path / f"process-{len(started)}.log", cwd=cwd, env=environment))
        return started[-1]

    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)  # A cancelled test run must not orphan them.
    yield start
    signal.signal(signal.SIGTERM, usual)
    for process in reversed(started):
        if process.popen.returncode is None:
            process.kill()


@pytest.fixture(scope="session")
def driver():
    """The words that run a command in a process and a JVM of its own."""
    conf = {"spark.driver.extraJavaOptions": SHORT_LIVED, "spark.sql.shuffle.partitions": 2}
    options = [f"--set=spark.conf.{key}={value}" for key, value in conf.items()]
    return lambda *arguments: [sys.executable, "-m", "samehand", *arguments, "--master=local[2]", *options]


@pytest.fixture(scope="session")
def free_ports():
    def free_ports(count):
        with ExitStack() as held:
            return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]

    return free_ports


@pytest.fixture
def cluster(start, free_ports, tmp_path):
    """A master and two workers of one core each."""
    (port,) = free_ports(1)
    url, launcher = f"spark://127.0.0.1:{port}", SPARK_HOME / "bin/spark-class"
    address = ["--host", "127.0.0.1", "--webui-port", 0]
    master = start(launcher, "org.apache.spark.deploy.master.Master", *address, "--port", port)
    master.until(lambda: "ALIVE" in master.said)
    worker = [launcher, "org.apache.spark.deploy.worker.Worker", *address, "--cores", 1, "--memory", "4g"]
    workers = {}

    def add_worker():
        folder = tmp_path / f"worker-{len(workers)}"
        workers[folder] = start(*worker, "--work-dir", folder, url, PYTHONPATH=None)

    add_worker()
    add_worker()
    master.until(lambda: master.said.count("Registering worker") >= 2)
    conf = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": 3,
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.cores.max": 2,
        "spark.driver.extraJavaOptions": SHORT_LIVED,
        "spark.executor.extraJavaOptions": SHORT_LIVED,
    }
    options = [word for key, value in conf.items() for word in ("--conf", f"{key}={value}")]

    def submit(*arguments, **variables):
        return start(SPARK_HOME / "bin/spark-submit", "--master", url, *options, *arguments, **variables)

    return SimpleNamespace(url=url, workers=workers, add_worker=add_worker, submit=submit)


@pytest.fixture(scope="session")
def community():
    return generate(40, seed=8)[0]


@pytest.fixture(scope="session")
def export(community, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "posts.parquet"
    community.to_parquet(path)
    return path


@pytest.fixture(scope="session")
def scattered(community, tmp_path_factory):
    """The same posts in another order, over three files of unequal size and two formats."""
    folder, posts = tmp_path_factory.mktemp("scattered"), community.sample(frac=1, random_state=0)
    posts[:70].to_parquet(folder / "a.parquet")
    posts[70:1500].to_json(folder / "b.jsonl.gz", orient="records", lines=True, date_format="iso")
    posts[1500:].to_parquet(folder / "c.parquet", row_group_size=499)
    return folder


@pytest.fixture(scope="session")
def local_neighbours(spark, export, tmp_path_factory):
    out = tmp_path_factory.mktemp("neighbours")
    assert main(["neighbours", str(export), "--out", str(out)]) == 0
    return out


@pytest.fixture(scope="session")
def assert_same():
    keys = {"links": ["account_a", "account_b"], "neighbours": ["account", "rank"]}

    def assert_same(name, *folders, ignoring=()):
        tables = (pd.read_parquet(folder / f"{name}.parquet").drop(columns=list(ignoring)) for folder in folders)
        found, expected = (table.sort_values(keys.get(name, "account"), ignore_index=True) for table in tables)
        assert len(expected)
        pd.testing.assert_frame_equal(found, expected, rtol=1e-6, atol=1e-9)

    return assert_same
