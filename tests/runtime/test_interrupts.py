import signal
import threading
import time

import pytest

from samehand.commands import ingest
from samehand.runtime.interrupts import reclaim_ctrl_c

TOLD = "samehand: the run was interrupted. The same command resumes from the last complete stage.\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_spark_works(spark, command, tmp_path, monkeypatch, number):
    tracker, usual = spark.sparkContext.statusTracker(), signal.getsignal(number)

    def signal_once_it_works():
        while not tracker.getActiveJobsIds():
            time.sleep(0.02)
        signal.pthread_kill(threading.main_thread().ident, number)

    def endless(run, args):
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # As a new SparkContext sets its own.
        reclaim_ctrl_c()
        threading.Thread(target=signal_once_it_works).start()
        spark.range(10**15).selectExpr("max(hash(id))").collect()

    monkeypatch.setattr(ingest, "execute", endless)
    done = command("ingest", "posts.csv", "--out", tmp_path)
    assert (done.status, done.err, signal.getsignal(number)) == (1, TOLD, usual)
    assert not (tmp_path / "run.json").exists()


def test_an_error_that_follows_a_signal_is_not_told_as_a_failure(command, tmp_path, monkeypatch):
    def dying(run, args):
        try:
            signal.raise_signal(signal.SIGTERM)
        finally:
            raise ConnectionRefusedError

    monkeypatch.setattr(ingest, "execute", dying)
    assert command("ingest", "posts.csv", "--out", tmp_path).err == TOLD
