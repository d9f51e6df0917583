import gc
import json
import os
import shutil
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from queue import Queue
from types import SimpleNamespace

import nbformat
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from samehand.cli import main

# The tests' arrays are small, and idle BLAS threads would spin on the cores that Spark needs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
threadpool_limits(1)
gc.set_threshold(50_000)  # Importing and the plain references make millions of objects, and few cycles.

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
JVM_OPTIONS = [
    # Tests run many tiny plans, on which the optimising compiler never pays.
    "-XX:+UseParallelGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
    # Page faults are dear in a virtual machine. Only Linux knows the option.
    "-XX:+IgnoreUnrecognizedVMOptions -XX:+UseTransparentHugePages",
]


def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker("spark")
    gc.freeze()  # Or every full collection walks all that was imported.


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    from samehand.runtime.spark.session import start_session
    from samehand.runtime.spark.settings import SparkSettings

    conf = {
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.driver.extraJavaOptions": " ".join(JVM_OPTIONS),
    }
    log = tmp_path_factory.mktemp("spark") / "spark.log"
    session = start_session(SparkSettings(master="local[2]", conf=conf), log, print)
    yield session
    session.stop()


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("SAMEHAND_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no real corpora at {folder}; set SAMEHAND_DATA")
    return folder.resolve()


@pytest.fixture
def command(capsys):
    """Runs a command that needs no Spark, in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return SimpleNamespace(status=status, out=printed.out, err=printed.err)

    return run


@pytest.fixture
def samehand(spark, command):
    """Runs a command on the shared session."""
    return command


@pytest.fixture
def serve(monkeypatch):
    """Runs the review desk on a folder, at a free port of 127.0.0.1. Its `client` asks it with the owner's token."""
    from samehand.review.desk import app, following

    monkeypatch.setattr(following, "PREPARED", 2)

    def started(folder, **options):
        desk = app.Desk(folder, app.Options(**{"port": 0} | options))
        (thread := threading.Thread(target=desk.run)).start()
        running.callback(thread.join)
        running.callback(desk.stop)
        desk.client = desk.app.test_client()
        desk.client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {desk.token}"
        return desk

    with ExitStack() as running:
        yield started


@pytest.fixture
def forget():
    """Does the first step of `forget`, which clears the record and leaves the old results standing."""
    from samehand.settings import Settings
    from samehand.steps.erasing import clear_record
    from samehand.steps.run import Run

    def forgotten(folder, name):
        with Run("forget", folder, Settings()).opened() as run:
            run.privacy.forget(name)
            clear_record(run.record, run.privacy)

    return forgotten


@pytest.fixture
def receiver():
    """A webhook on 127.0.0.1. It first answers with each of its `statuses`, and from then on takes what it gets."""
    statuses, taken, paths, arrived = [], [], [], Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body, status = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), (statuses or [204]).pop(0)
            if status == 204:
                taken.append(body)
                paths.append(self.path)
                arrived.put(body)
            self.send_response_only(status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/hook"
        yield SimpleNamespace(
            url=url, statuses=statuses, taken=taken, paths=paths, next=lambda: arrived.get(timeout=20)
        )
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("no chromium on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens an address in a browser profile of its own. No page may raise an error, or fetch from anywhere else."""
    faults = []

    def opened(address, width=1280, **options):
        context = contexts.enter_context(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page, home = context.new_page(), address.partition("?")[0].rpartition("/")[0]
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
        page.goto(address)
        return page

    with ExitStack() as contexts:
        yield opened
    assert faults == []


@pytest.fixture
def notebook(spark, tmp_path, monkeypatch):
    """Runs a notebook's cells in `tmp_path`, on the shared session, and returns its variables."""

    def run(name):
        monkeypatch.chdir(tmp_path)
        read, variables = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4), {}
        nbformat.validate(read)
        for cell in read.cells:
            if cell.cell_type == "code":
                exec(cell.source, variables)
        return SimpleNamespace(**variables)

    return run


@pytest.fixture(scope="session")
def make_posts(spark):
    from samehand.posts import POSTS

    def make(rows):
        whole = [{"post_id": f"{number:06}", "text": "", "mentions": [], **row} for number, row in enumerate(rows)]
        return spark.createDataFrame([tuple(row.get(name) for name in POSTS.names) for row in whole], POSTS)

    return make


@pytest.fixture(scope="session")
def unpacked():
    """Gives a file's bytes for a search, and after them what a compressed file holds."""
    import pyarrow.parquet as pq

    from samehand.linkage.writers.arrays import file_of, mapped

    def content(file):
        own = file.read_bytes()
        if own.startswith(b"PAR1"):
            return own + str(pq.ParquetFile(file).read().to_pydict()).encode()
        return own + bytes(file_of(mapped(str(file)))) if own.startswith(b"ARROW1") else own

    return content


@pytest.fixture(scope="session")
def in_context():
    """Turns posts, each a dictionary with some of the columns IN_CONTEXT, into the rows that Spark would give."""
    import pyarrow as pa

    from samehand.linkage.encoding.post_features import IN_CONTEXT
    from samehand.text.words import code_of

    def rows(posts):
        usual = {"platform": "", "contacts": [], "company": []}
        whole = [usual | {"post_id": f"{n:06}"} | post for n, post in enumerate(posts)]
        hashed = [post | {"content": code_of(f"{post['account']}{post.get('second')}{post['text']}")} for post in whole]
        return pa.RecordBatch.from_pylist([post | {"key": code_of(str(post)) << 20} for post in hashed], IN_CONTEXT)

    return rows


@pytest.fixture(scope="session")
def pair_up(in_context, tmp_path_factory):
    """Runs the tasks of `encode` and `pairs` on such posts, one after another and without Spark."""
    import pandas as pd
    import pyarrow as pa

    from samehand.linkage.index import StoredIndex, block_of
    from samehand.linkage.pairing.pipeline import Pairing
    from samehand.linkage.pairing.preparation import block_files
    from samehand.linkage.pairing.tasks import Earlier, Encoded, Tasks
    from samehand.linkage.settings import LinkSettings
    from samehand.linkage.training.examples import Examples
    from samehand.linkage.training.fit import trained
    from samehand.runtime.folder.places import LocalPlace
    from samehand.runtime.spark.table_parts import TableParts
    from samehand.runtime.spark.task_files import SharedFolder

    class InThisProcess(SharedFolder):
        def fill(self, work, items):
            for name, content in (file for item in items for file in work(item)):
                self.put(name, content)

    def run(posts, *, blocks=2, training=False, updating=None, folders=None, **settings):
        features, folder = (
            InThisProcess(LocalPlace(path), None) for path in folders or [tmp_path_factory.mktemp("pairs")] * 2
        )
        rows = in_context(posts)
        rows = rows.append_column("block", pa.array([block_of(name, blocks) for name in rows["account"].to_pylist()]))
        marks = pa.RecordBatch.from_pylist([{"block": block} for block in range(blocks)], rows.schema)
        earlier = updating and Earlier(updating.tasks.encoded, updating.tasks.folder)
        features.fill(lambda batches: block_files(2000, 0, earlier and earlier.encoded, batches), [[rows, marks]])
        encoded, chosen = Encoded(features.readable(), blocks), LinkSettings(**settings)
        tasks = Tasks(encoded, folder.readable(), chosen, earlier=earlier, update=bool(updating))
        pairing, kept = Pairing.of(tasks, folder, 0, training=training), lambda: [updating.real] if updating else []
        for file in Path(updating.tasks.folder.location).glob("index/space-*") if updating else ():
            folder.put(f"index/{file.name}", file.read_bytes())
        pairing.model_writers()
        pairing.measure(kept)
        pairs = pd.concat(pairing.pairs(kept), ignore_index=True)
        real, copies = pairs[pairs.training_copy == 0], pairs[pairs.training_copy > 0]
        model = trained(Examples.of(copies, pairing.matches() if training else copies, TableParts.of(real)))
        index = StoredIndex.open(encoded.folder, tasks.folder, model)
        return SimpleNamespace(tasks=tasks, pairing=pairing, real=real, copies=copies, index=index)

    return run
