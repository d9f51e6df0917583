import os
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from samehand.cli import main

# The tests' arrays are small, and idle BLAS threads would spin on the cores that Spark needs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
threadpool_limits(1)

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


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    from samehand.runtime.session import start_session
    from samehand.runtime.settings import SparkSettings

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
