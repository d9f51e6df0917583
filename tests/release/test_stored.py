"""What users stored with a release opens in this version."""

import json
import shutil
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from samehand.cli import main
from samehand.privacy.pseudonyms import Key
from samehand.settings import Settings
from samehand.steps import run
from samehand.steps.linking.side_files import linking
from samehand.steps.migration import stages
from samehand.steps.run import Run

ENDS = ["account_a", "account_b"]


def table(folder, name):
    return pd.read_parquet(folder / f"{name}.parquet").set_index(ENDS).sort_index()


def settled(folder):
    return table(folder, "links").query("status in ('confirmed', 'ruled out')").status.to_dict()


@pytest.fixture
def renewing(spark, monkeypatch):
    """Has a folder's index built anew on the shared session, in the place of a process of its own."""

    def run(command, **_):
        return SimpleNamespace(returncode=main([*map(str, command[3:])]))

    monkeypatch.setattr(stages, "subprocess", SimpleNamespace(run=run, DEVNULL=None))


def test_a_released_folder_gets_a_new_index_when_it_is_first_opened(renewing, command, released):
    out = released / "out"
    before = table(out, "links").query("status == 'lead'").probability
    a, b = before.idxmax()
    first = command("explain", out, a)
    assert (b in first.out, "built anew" in first.err) == (True, True)
    second = command("explain", out, a, b)
    assert ("How they type" in second.out, second.err) == (True, "")
    assert table(out, "links").probability[a, b] > 0.5
    assert command("check", out, released / "posts.parquet").status == 0


@pytest.mark.slow
def test_a_folder_whose_index_cannot_be_built_says_what_to_run(command, released):
    for posts in (released / "out").rglob("posts.parquet"):
        shutil.rmtree(posts) if posts.is_dir() else posts.unlink()
    shutil.rmtree(released / "out/stages/ingest")
    done = command("check", released / "out", released / "posts.parquet")
    assert (done.status, "run `samehand link INPUT" in done.err) == (2, True)


def test_the_desk_and_a_case_file_take_over_a_released_folder_s_verdicts(renewing, serve, command, released):
    out = released / "out"
    verdicts, client = settled(out), serve(out).client

    def decided():
        return {
            tuple(row["accounts"]): row["decided"] for row in client.get("/api/queue").json["pairs"] if row["decided"]
        }

    assert decided() == verdicts
    (a, b), kept = verdicts
    assert command("case", out, a, b, "--out", released / "case.html").status == 0
    assert ["from a file" in (page := (released / "case.html").read_text()), "· post <bdi>" in page] == [True] * 2
    assert client.post("/api/decide", json={"a": a, "b": b, "verdict": "open"}).json["decided"] is None
    assert list(decided()) == [verdict[:2] for verdict in linking(Run("link", out, Settings())).known] == [kept]
    assert client.post("/api/check", json={"posts": [{"account": "x", "text": "y"}]}).status_code == 200


def test_a_later_stage_goes_on_from_a_released_folder_s_posts(samehand, released):
    out = released / "out"
    verdicts = settled(out)
    assert samehand("score", "--out", out, "--prior", "0.02").status == 0
    assert settled(out) == verdicts
    assert set(pd.read_csv(out / "changes.csv").reason) <= {"a new model; other settings"}
    assert samehand("report", "--out", out).status == 0


def test_link_takes_over_a_released_folder_with_its_settings_verdicts_and_model(samehand, released, tmp_path):
    out, conf = released / "out", released / "settings.toml"
    verdicts, model = settled(out), tmp_path / "model.json"
    model.write_bytes((out / "model.json").read_bytes())
    assert (
        samehand("link", released / "posts.parquet", "--out", out, "--conf", conf, "--model", model, "--update").status
        == 0
    )
    assert samehand("check", out, released / "posts.parquet").status == 0
    assert (settled(out), len(verdicts)) == (verdicts, 2)
    assert (out / "changes.csv").exists()
    used = json.loads((out / "run.json").read_text())["settings"]
    for section, stored in tomllib.loads(conf.read_text()).items():
        assert stored.items() <= used[section].items() if isinstance(stored, dict) else stored == used[section]
    assert any("a new model is learnt" in note for note in json.loads((out / "run.json").read_text())["notes"])
    assert json.loads((out / "model.json").read_text())["format"] == 4


@pytest.mark.long
def test_stage_by_stage_a_deleted_post_leaves_a_released_folder_with_its_graph_and_features(samehand, released):
    def holding():
        files = filter(Path.is_file, out.rglob("*"))
        read = {
            own: pd.read_parquet(own).to_json().encode() if own.suffix == ".parquet" else own.read_bytes()
            for own in files
        }
        return {file.relative_to(out).parts[0] for file in read if b"zorblax" in read[file]}

    out, posts = released / "out", pd.read_parquet(released / "posts.parquet")
    assert samehand("link", released / "posts.parquet", "--out", out).status == 0
    assert (out / "graph.parquet").exists()
    extra = posts.head(40).assign(account="leaver", text="zorblax " + posts.text, post_id="x" + posts.post_id)
    pd.concat([posts, extra]).to_parquet(released / "more.parquet")
    assert samehand("link", released / "more.parquet", "--out", out).status == 0
    assert samehand("graph", "--out", out).status == 0
    assert {"posts.parquet", "stages"} <= holding()
    assert "leaver" in set(pd.read_parquet(out / "graph.parquet").account)
    for stage in (["ingest", released / "posts.parquet"], ["pairs"], ["train"], ["score"], ["report"]):
        assert samehand(*stage, "--out", out).status == 0
        assert samehand("explain", out, posts.account[0]).status == 0
    assert (holding(), (out / "graph.parquet").exists(), (out / "features.parquet").exists()) == (set(), False, False)


def test_forget_takes_a_released_folder_whose_posts_have_no_url(samehand, released):
    out = released / "out"
    account = pd.read_parquet(released / "posts.parquet").account[0]
    assert samehand("forget", out, account, "--at-once").status == 0
    (stored,) = out.glob("stages/ingest/*/posts.parquet")
    posts = pd.read_parquet(stored)
    assert (account in set(posts.account), posts.url.isna().all()) == (False, True)


def test_forget_rebuilds_a_team_s_folder_with_all_that_it_was_told_while_the_desk_answers(
    unpacked, renewing, samehand, serve, team, monkeypatch
):
    def publish(*arguments, **options):
        meanwhile.extend(
            client.get("/api/compare", query_string=dict(zip("ab", pair, strict=True))).status_code for pair in pairs
        )
        real_publish(*arguments, **options)

    hidden, real_publish, meanwhile, pairs = Key(team.key).pseudonym, run.publish, [], [team.disputed, team.confirmed]
    (team.folder / "signals.csv").unlink()
    client = serve(team.out).client
    monkeypatch.setattr(run, "publish", publish)
    assert samehand("forget", team.out, team.confirmed[1]).status == 0
    assert meanwhile == [200, 404]

    gone = hidden(team.confirmed[1])
    for file in filter(Path.is_file, team.out.rglob("*")):
        content = unpacked(file)
        assert gone.encode() not in content, file
    assert json.loads((team.out / "run.json").read_text())["settings"]["link"]["prior"] == 0.02
    links = table(team.out, "links")
    assert links.status[tuple(sorted(map(hidden, team.disputed)))] == "disputed"
    assert links.shared[tuple(sorted(map(hidden, [team.banned, "returner"])))] == "a device that no other account has"
    assert hidden("returner") in set(pd.read_csv(team.out / "alerts.csv").account)
    posts = pd.read_parquet(team.folder / "posts.parquet").query("account == 'returner'").assign(account="again")
    posts.to_parquet(team.folder / "new.parquet")
    assert samehand("check", team.out, team.folder / "new.parquet", "--watch").status == 0
    assert client.get("/api/queue").status_code == 200
