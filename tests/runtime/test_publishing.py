"""A run is stopped at each of its writes in turn."""

import errno
import itertools
import json
import os
import shutil
import signal
import sys

import pytest

from samehand.settings import Settings
from samehand.steps.run import Run

OLD = dict.fromkeys(["word.txt", "extra.txt", "table.parquet/part-a", "table.parquet/part-b"], "old")
NEW = {name: "new" for name in OLD if name != "extra.txt"}


def stopped_at(step, changes, stop, work):
    """Does `work` in a child process, which calls `stop` before its change number `step`. False if it had fewer."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] != 0
    steps = itertools.count()

    def watch(event, arguments):
        if event in changes and (event != "open" or arguments[2] & os.O_WRONLY) and next(steps) >= step:
            stop()

    try:
        sys.addaudithook(watch)
        work()
        os._exit(0)
    finally:
        os._exit(1)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.fixture
def each_stop(job, tmp_path):
    def folders(changes, stop):
        job(tmp_path / "old", "old", extra=True)
        for step in itertools.count():
            out = shutil.copytree(tmp_path / "old", tmp_path / str(step))
            if not stopped_at(step, changes, stop, lambda: job(out, "new", keep_stages=1)):  # noqa: B023
                assert step > 10
                return
            yield out

    return folders


@pytest.mark.slow
def test_killed_at_any_write(each_stop, job, outputs, published_stage):
    seen = set()
    for out in each_stop({"open", "os.rename", "os.remove", "os.rmdir"}, kill):
        left = outputs(out)
        assert left["word.txt"] in ("old", "new")
        assert left.get("table.parquet/part-a") == left.get("table.parquet/part-b")
        told = json.loads((out / "run.json").read_text())["notes"] == ["the word is new"]
        assert left == NEW or not told
        assert (published_stage(out, "second") / "table.parquet/part-b").exists()

        with Run("other", out, Settings()).opened():
            settled = outputs(out)
        assert settled in (OLD, NEW)
        assert (published_stage(out, "first") / "word.txt").read_text() == settled["word.txt"]
        seen.add((left == OLD, left == NEW))

        job(out, "new", keep_stages=1)
        assert outputs(out) == NEW
        assert len(list(out.glob("stages/*/*/stage.json"))) == 2
    assert seen == {(True, False), (False, False), (False, True)}


@pytest.mark.slow
def test_a_disk_that_fills_at_any_write(each_stop, job, outputs):
    for out in each_stop({"open"}, fill_the_disk):
        assert outputs(out) == OLD
        assert not (out / "stages/.incoming").exists()
        job(out, "new")
        assert outputs(out) == NEW


def test_an_earlier_command_s_output_follows_its_stage(job, outputs, tmp_path):
    job(tmp_path, "old", extra=True)
    (tmp_path / "verdicts.csv").write_text("mine")
    with Run("other", tmp_path, Settings()).opened() as run:
        run.store.stage("first", 1, lambda stage: stage.write_text("word.txt", "new"), inputs="another")
    expected = {name: word for name, word in OLD.items() if name != "extra.txt"}
    assert outputs(tmp_path) == expected | {"word.txt": "new", "verdicts.csv": "mine"}


def test_a_table_may_change_between_a_file_and_a_folder(outputs, tmp_path):
    for parts, expected in [("a", ["t.parquet"]), ("ab", ["t.parquet/a", "t.parquet/b"]), ("b", ["t.parquet"])]:

        def build(stage, parts=parts):
            for part in parts:
                stage.write_text(f"t.parquet/{part}", part)

        with Run("job", tmp_path, Settings()).opened() as run:
            run.outputs.add(run.store.stage("table", 1, build, inputs=parts), "t.parquet")
        assert outputs(tmp_path) == dict(zip(expected, parts, strict=True))


def test_outputs_are_still_known_once_the_stages_are_removed(job, tmp_path):
    job(tmp_path, "old", extra=True)
    (tmp_path / "notes.txt").write_text("mine")
    shutil.rmtree(tmp_path / "stages")
    with Run("forget", tmp_path, Settings()).opened() as run:
        run.privacy.forget("ana")
        run.clear(None)
    assert {path.name for path in tmp_path.iterdir() if path.suffix != ".json"} == {
        "notes.txt",
        "stages",
        "record.sqlite",
    }
