"""Starts Spark the same way for the console script, spark-submit and the tests."""

import atexit
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import py4j
import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.find_spark_home import _find_spark_home
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from samehand.errors import InputError
from samehand.runtime.interrupts import reclaim_ctrl_c
from samehand.runtime.spark import worker_daemon
from samehand.runtime.spark.class_archive import ClassArchive
from samehand.runtime.spark.jars import jars
from samehand.runtime.spark.java import installed_homes, pick_java
from samehand.runtime.spark.local_jvm import PATIENT_ALLOCATION, Workload, java_options
from samehand.runtime.spark.settings import SparkSettings

# Results depend on these, so they hold whatever the cluster's defaults are.
SQL_RULES = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.execution.arrow.pyspark.enabled": "true",
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
}
_DEFAULTS = {
    "spark.app.name": "samehand",
    "spark.ui.showConsoleProgress": "false",
    "spark.executor.defaultJavaOptions": " ".join(PATIENT_ALLOCATION),
    # A task has one core, but these libraries would each take all of the machine's.
    **{f"spark.executorEnv.{library}_NUM_THREADS": "1" for library in ("NUMBA", "OMP", "OPENBLAS", "MKL")},
    # Or glibc hands each large array back to the system, and the next one pays for every page again.
    "spark.executorEnv.MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "spark.executorEnv.MALLOC_TRIM_THRESHOLD_": str(128 * 2**20),
}
_LOCAL_DEFAULTS = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.sql.shuffle.partitions": str(4 * (os.cpu_count() or 1)),
    # A cached table is read a few times and dropped, which does not repay compressing it.
    "spark.sql.inMemoryColumnarStorage.compressed": "false",
}
_JAVA_OPTIONS = "spark.driver.extraJavaOptions"
_DAEMON = "spark.python.daemon.module"
_ANY_WORK = Workload()


def is_submitted() -> bool:
    """Tells whether spark-submit started this process, and so the JVM."""
    return "PYSPARK_GATEWAY_PORT" in os.environ


def is_local(master: str) -> bool:
    return master == "local" or master.startswith("local[")


def task_count(spark: SparkSession) -> int:
    """Returns the tasks for a step whose work is far greater than its bytes, by which Spark would size it."""
    return int(spark.conf.get("spark.sql.shuffle.partitions") or 1)


def running_session() -> SparkSession | None:
    """Returns the session of this process, if it has one. Any thread may have started it."""
    try:
        return SparkSession.active()
    except PySparkRuntimeError:
        return None


def start_session(
    settings: SparkSettings, log: Path | None, say: Callable[[str], None], workload: Workload = _ANY_WORK
) -> SparkSession:
    """Starts a Spark session. Unless spark-submit already started the JVM, all that it prints goes to `log`."""
    # Py4J logs a stack trace for each error that it also raises, Ctrl-C included.
    logging.getLogger().addFilter(lambda record: Path(record.pathname).parent.name != "py4j")
    logging.getLogger("py4j").setLevel(logging.CRITICAL)
    if is_submitted():
        _join_submitted_jvm(settings, say)
    else:
        _launch_jvm(settings, log or Path(os.devnull), say, workload)
    spark = SparkSession.builder.getOrCreate()
    for key, value in SQL_RULES.items():
        spark.conf.set(key, value)
    return spark


def _launch_jvm(settings: SparkSettings, log: Path, say: Callable[[str], None], workload: Workload) -> None:
    java_home = pick_java(installed_homes())
    os.environ["JAVA_HOME"] = str(java_home)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    libraries = [str(jar) for jar in jars(java_home, say)]
    properties = _DEFAULTS | {"spark.master": settings.master, "spark.driver.memory": settings.memory}
    if is_local(settings.master):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        properties |= _LOCAL_DEFAULTS | {"spark.driver.extraClassPath": os.pathsep.join(libraries)}
        installed = all(Path(str(package.__file__)).is_file() for package in (pyspark, py4j))
        if installed and os.environ["PYSPARK_PYTHON"] == sys.executable:
            properties[_DAEMON] = worker_daemon.__name__
            properties[f"spark.executorEnv.{worker_daemon.PRELOAD}"] = " ".join(workload.modules)
    else:
        properties["spark.jars"] = ",".join(libraries)
    for key, value in _chosen(settings).items():
        joiner = {"spark.jars": ",", "spark.driver.extraClassPath": os.pathsep}.get(key)
        properties[key] = f"{properties[key]}{joiner}{value}" if joiner and key in properties else value
    archive = None
    if is_local(settings.master) and _JAVA_OPTIONS not in properties:
        archive = ClassArchive(java_home, Path(_find_spark_home(), "jars"), properties["spark.driver.extraClassPath"])
        properties[_JAVA_OPTIONS] = java_options(archive, light=workload.light)
    conf = SparkConf(loadDefaults=False).setAll(list(properties.items()))
    with log.open("w") as noise:
        try:
            gateway = launch_gateway(conf, {"stdout": noise, "stderr": noise})
            context = SparkContext(conf=conf, gateway=gateway)
            reclaim_ctrl_c()
        except Exception as error:
            raise InputError(
                f"Spark did not start on {settings.master}. Check --master and the spark settings; {log} has the cause."
            ) from error
    if archive:
        archive.build_after_exit(gateway.jvm.System.getProperty("java.class.path"))
    if properties.get(_DAEMON) == worker_daemon.__name__:
        _start_daemon_early(context)


def _start_daemon_early(context: SparkContext) -> None:
    """Runs an empty job, so that the Python daemon loads on one core while Spark SQL starts on another."""
    # Spark keeps a daemon for each environment, and this is all that SQL's workers have in theirs beyond an RDD's.
    context.environment["SPARK_SIMPLIFIED_TRACEBACK"] = "1"

    def empty_job() -> None:
        with suppress(Exception):  # The first real job reports the same fault.
            context.parallelize([], 1).count()

    threading.Thread(target=empty_job, daemon=True).start()


def _join_submitted_jvm(settings: SparkSettings, say: Callable[[str], None]) -> None:
    SparkContext._ensure_initialized()
    jvm = SparkContext._jvm
    assert jvm is not None
    conf = SparkConf().setAll(list(_chosen(settings).items()))
    local = is_local(conf.get("spark.master", "local"))
    if local:
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        conf.setIfMissing("spark.driver.bindAddress", "127.0.0.1")
    for key, value in (_DEFAULTS | (_LOCAL_DEFAULTS if local else {})).items():
        conf.setIfMissing(key, value)
    loader = jvm.Thread.currentThread().getContextClassLoader()
    if loader.getResource("org/graphframes/GraphFrame.class") is None:
        # Submitted without --jars. Spark's own class loader can still take them.
        libraries = jars(Path(jvm.System.getProperty("java.home")), say)
        for jar in libraries:
            loader.addURL(jvm.java.io.File(str(jar)).toURI().toURL())
        conf.set("spark.jars", ",".join(filter(None, [conf.get("spark.jars"), *map(str, libraries)])))
    conf.setIfMissing("spark.log.level", "ERROR")
    atexit.register(SparkContext(conf=conf).stop)  # On Kubernetes, the driver's pod lives until this is called.
    reclaim_ctrl_c()


def _chosen(settings: SparkSettings) -> dict[str, str]:
    return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in settings.conf.items()}
