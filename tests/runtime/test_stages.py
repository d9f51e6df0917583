import json

import pytest

from samehand.errors import InputError
from samehand.runtime.folder.stages import fingerprint
from samehand.runtime.spark.settings import SparkSettings
from samehand.settings import Settings
from samehand.steps.resuming import earlier_stage
from samehand.steps.run import Run


def stored(out, name):
    return [folder for folder in (out / "stages" / name).iterdir() if folder.is_dir()]


def words(out):
    return sorted((folder / "word.txt").read_text() for folder in stored(out, "first"))


def test_an_unchanged_rerun_builds_nothing_and_tells_the_same(job, tmp_path, capsys):
    assert job(tmp_path, "tea") == ["first", "second"]
    fresh = json.loads((tmp_path / "run.json").read_text())
    capsys.readouterr()
    assert job(tmp_path, "tea") == []
    again = json.loads((tmp_path / "run.json").read_text())
    assert capsys.readouterr().err == "first: reused\nnote: the word is tea\nsecond: reused\n"
    assert [stage["reused"] for record in (fresh, again) for stage in record["stages"].values()] == [0, 0, 1, 1]
    assert again["stages"]["first"]["facts"] == fresh["stages"]["first"]["facts"] == {"letters": 3}
    assert (again["notes"], again["outputs"], again["format"]) == (fresh["notes"], ["table.parquet", "word.txt"], 2)


def test_a_fingerprint_follows_every_ingredient_and_no_order():
    variants = [("a", 1, [], 0), ("b", 1, [], 0), ("a", 2, [], 0), ("a", 1, [], "0"), ("a", 1, [], Settings(seed=1))]
    assert len({fingerprint(*variant) for variant in [*variants, ("a", 1, [], Settings())]}) == 6
    assert fingerprint("a", 1, [], {"x": {"b", "a"}, "y": 1}) == fingerprint("a", 1, [], {"y": 1, "x": {"a", "b"}})


def test_a_failed_run_keeps_the_old_outputs_and_its_complete_stages(job, outputs, tmp_path, published_stage):
    job(tmp_path, "tea")
    before = outputs(tmp_path), (tmp_path / "run.json").read_text()
    with pytest.raises(ZeroDivisionError):
        job(tmp_path, "milk", fail=ZeroDivisionError())
    assert (outputs(tmp_path), (tmp_path / "run.json").read_text()) == before
    assert (published_stage(tmp_path, "first") / "word.txt").read_text() == "tea"
    assert len(stored(tmp_path, "second")) == 1
    assert job(tmp_path, "milk") == ["second"]


def test_the_most_recently_used_results_are_kept(job, tmp_path):
    for word in ("a", "b", "a", "c"):
        job(tmp_path, word)
    assert words(tmp_path) == ["a", "c"]
    (tmp_path / "stages/first/left-by-a-dead-run").mkdir()
    job(tmp_path, "c", keep_stages=1)
    assert words(tmp_path) == ["c"]


def test_failed_runs_never_prune_what_is_published(job, tmp_path):
    job(tmp_path, "good")
    for word in "abc":
        with pytest.raises(ZeroDivisionError):
            job(tmp_path, word, fail=ZeroDivisionError(), keep_stages=1)
    run = Run("job", tmp_path, Settings())
    assert [stage.read_bytes("word.txt") for stage in (run.store.published("first"), run.store.previous("first"))] == [
        b"good",
        b"c",
    ]


def test_a_stage_alone_needs_what_an_earlier_command_left(tmp_path):
    with pytest.raises(InputError, match="Run `samehand ingest` on it first"):
        earlier_stage(Run("second", tmp_path, Settings()), "ingest")
    with Run("ingest", tmp_path, Settings()).opened() as run:
        run.store.stage("ingest", 1, lambda _: {"letters": 3})
    assert earlier_stage(Run("second", tmp_path, Settings()), "ingest").facts == {"letters": 3}


@pytest.mark.parametrize(("losses", "survives"), [(2, True), (3, False)])
def test_a_stage_starts_again_when_an_executor_took_a_checkpoint_with_it(tmp_path, losses, survives):
    attempts = []

    def build(stage):
        attempts.append(stage.has("half"))
        stage.write_text("half", "")
        stage.note("once")
        if len(attempts) <= losses:
            raise RuntimeError("Job aborted: Checkpoint block rdd_41_0 not found! Either the executor ...")

    run = Run("job", tmp_path, Settings())
    if survives:
        assert run.store.stage("first", 1, build).notes == ["once"]
    else:
        with pytest.raises(RuntimeError):
            run.store.stage("first", 1, build)
    assert attempts == [False] * 3


@pytest.mark.parametrize(("index", "told"), [('{"format": 3}', "Upgrade samehand"), ('{"form', "is damaged")])
def test_a_folder_that_cannot_be_understood_is_left_alone(job, outputs, tmp_path, index, told):
    job(tmp_path, "tea")
    (tmp_path / "stages/published.json").write_text(index)
    with pytest.raises(InputError, match=told):
        job(tmp_path, "milk")
    assert set(outputs(tmp_path).values()) == {"tea"}


def test_secrets_stay_out_of_the_folder(job, tmp_path):
    keys = ["fs.s3a.secret.key", "fs.s3a.encryption.key", "fs.azure.account.key.box", "fs.azure.sas.box", "x.Password"]
    conf = {f"spark.hadoop.{key}": "hush" for key in keys} | {"spark.ui.port": 4050}
    job(tmp_path, "tea", spark=SparkSettings(conf=conf), ingest={"spark_options": {"url": "jdbc:x?password=hush"}})
    assert not any("hush" in path.read_text() for path in tmp_path.rglob("*.json"))
    assert json.loads((tmp_path / "run.json").read_text())["settings"]["spark"]["conf"]["spark.ui.port"] == 4050
