"""A post that has left the exports leaves the folder. The stages are stand-ins that copy the posts they were given."""

import shutil

import pytest

from samehand.settings import Settings
from samehand.steps.run import Run

NEEDS = {"encode": "ingest", "pairs": "encode", "train": "pairs", "score": "pairs", "report": "score"}
OUTPUTS = {"score": "links.csv", "report": "report.html", "graph": "graph.parquet", "attribute": "attributions.csv"}
LINK = "ingest encode pairs train score report"
ONE_BY_ONE = ["ingest", "ingest encode pairs", "pairs train", "pairs train ingest score", "score report"]
"""Each command's stages. It builds the last one, and `encode` too."""


@pytest.fixture
def run(tmp_path):
    def stage(run, name, posts):
        used = {own.name: own for own in run.store.used}
        needs = [] if name in ("ingest", "attribute") else [used[NEEDS.get(name, "ingest")]]

        def build(stage):
            read = needs[0].read_bytes("posts").decode() if needs else posts
            for file in ("posts", OUTPUTS.get(name, "posts")):
                stage.write_text(file, read)
            before = run.store.published("encode") or run.store.published("ingest")
            drops = not before or not set(before.read_bytes("posts").decode().split()) <= set(read.split())
            basis = {"pairs": needs[0].fingerprint, "encoded": needs[0].facts["encoded"]} if name == "score" else {}
            return {
                "drops_posts": drops,
                "compared_with": before and before.name,
                "encoded": needs and needs[0].fingerprint,
                "basis": basis,
            }

        built = run.store.stage(name, 1, build, needs, None if needs else posts)
        run.outputs.add(built, *[OUTPUTS[name]] if name in OUTPUTS else [])

    def command(stages, posts=None):
        names = stages.split()
        with Run("job", tmp_path, Settings()).opened() as opened:
            for name in names:
                if posts or name in ("encode", names[-1]):
                    stage(opened, name, posts)
                else:
                    opened.store.use(opened.store.published(name))

    return command


@pytest.fixture
def holding(tmp_path):
    """Gives the outputs and the stages in which a word stands."""

    def found(word):
        files = (file for file in tmp_path.rglob("*") if file.is_file() and word.encode() in file.read_bytes())
        return {file.name if file.parent == tmp_path else file.parent.parent.name for file in files}

    return found


def test_stage_by_stage_the_old_links_answer_until_the_new_ones_are_there(run, holding):
    run(LINK, "kept secret")
    run(ONE_BY_ONE[0], "kept")
    run(ONE_BY_ONE[1])
    assert holding("secret") == {"encode", "pairs", "train", "score", "report", "links.csv", "report.html"}
    for stages in ONE_BY_ONE[2:4]:
        run(stages)
    assert not holding("secret")
    run(ONE_BY_ONE[4])
    assert holding("kept") == {*LINK.split(), "links.csv", "report.html"}


def test_a_report_of_the_old_links_goes_with_them(run, holding):
    run("ingest encode pairs train score", "kept secret")
    run("ingest encode pairs", "kept")
    run("ingest encode pairs", "kept new")
    run("score report")
    assert "report.html" in holding("secret")
    for stages in ONE_BY_ONE[2:4]:
        run(stages)
    assert not holding("secret")


@pytest.mark.parametrize("without_stages", [False, True])
def test_other_jobs_results_stay_until_a_post_has_gone(run, holding, tmp_path, capsys, without_stages):
    run("attribute", "essay")
    run("ingest graph", "kept secret")
    run(LINK, "kept secret")
    run(LINK, "kept secret new")
    assert {"graph", "graph.parquet"} <= holding("secret")
    assert len(list(tmp_path.glob("stages/score/*/"))) == 2
    if without_stages:
        shutil.rmtree(tmp_path / "stages")
    run(LINK, "kept new")
    assert (holding("secret"), "attributions.csv" in holding("essay")) == (set(), True)
    assert holding("new") == {*LINK.split(), "links.csv", "report.html"}
    assert "left the exports: graph.parquet." in capsys.readouterr().err
    assert "graph.parquet" not in (tmp_path / "run.json").read_text()


@pytest.mark.parametrize(("posts", "stays"), [("kept secret new", True), ("kept new", False)])
def test_a_folder_s_first_link_deletes_only_what_holds_a_post_that_has_gone(run, holding, posts, stays):
    run("ingest graph", "kept secret")
    run(LINK, posts)
    assert ("graph.parquet" in holding("secret")) == stays


@pytest.mark.parametrize("between", ["ingest graph", LINK])
def test_a_post_that_came_and_went_is_gone(run, holding, between):
    run(LINK, "kept")
    run(between, "kept secret")
    run(LINK, "kept")
    assert not holding("secret")
