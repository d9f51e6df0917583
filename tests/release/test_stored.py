"""What users stored with a release opens in this version."""

import json
import tomllib
from pathlib import Path

import pandas as pd

from samehand.privacy.pseudonyms import Key
from samehand.settings import Settings
from samehand.steps import run
from samehand.steps.linking.side_files import linking
from samehand.steps.run import Run

ENDS = ["account_a", "account_b"]


def table(folder, name):
    return pd.read_parquet(folder / f"{name}.parquet").set_index(ENDS).sort_index()


def settled(folder):
    return table(folder, "links").query("status in ('confirmed', 'ruled out')").status.to_dict()


def test_explain_reads_a_released_folder(command, released):
    a, b = table(released / "out", "links").query("status == 'lead'").probability.idxmax()
    assert b in command("explain", released / "out", a).out
    assert "How they type" in command("explain", released / "out", a, b).out


def test_check_says_that_a_released_folder_has_no_index(command, released):
    done = command("check", released / "out", released / "posts.parquet")
    assert (done.status, "has no index" in done.err, "samehand link" in done.err) == (2, True, True)


def test_the_desk_and_a_case_file_take_over_a_released_folder_s_verdicts(serve, command, released):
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
    assert "has no index" in client.post("/api/check", json={"posts": [{"account": "x", "text": "y"}]}).json["error"]


def test_later_stages_go_on_from_a_released_folder(samehand, released):
    out = released / "out"
    before = table(out, "links")
    assert samehand("report", "--out", out).status == 0
    assert samehand("score", "--out", out).status == 0
    now = table(out, "links")
    assert not now.pop("evidence_subject").fillna(0).any()
    pd.testing.assert_frame_equal(now.drop(columns="change"), before.drop(columns="change"))


def test_a_released_folder_s_pairs_train_a_model_without_the_measures_that_came_later(samehand, released):
    out = released / "out"
    assert samehand("score", "--out", out, "--prior", "0.02").status == 0
    assert samehand("train", "--out", out, "--prior", "0.03").status == 0
    model = json.loads((out / "model.json").read_text())
    assert "likeness" in model["curves"]

    model["curves"]["typing"] = model["curves"]["likeness"]
    (released / "later.json").write_text(json.dumps(model))
    assert samehand("train", "--out", out, "--model", released / "later.json").status == 0
    done = samehand("score", "--out", out)
    assert (done.status, "typing, which the folder's pairs lack" in done.err) == (2, True)


def test_link_takes_over_a_released_folder_with_its_settings_verdicts_and_model(samehand, released, tmp_path):
    out, conf = released / "out", released / "settings.toml"
    verdicts, pairs, model = settled(out), table(out, "pairs").query("world == 0"), tmp_path / "model.json"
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

    # A measure that came to mean something else would be weighed wrongly by every stored model.
    now = table(out, "pairs").reindex(pairs.index).dropna(subset="world")
    assert len(now) > 0.95 * len(pairs)
    for name in json.loads(model.read_text())["curves"]:
        assert (now[name] - pairs[name]).abs().mean() <= 0.15 * pairs[name].std(), name


def test_forget_takes_a_released_folder_whose_posts_have_no_url(samehand, released):
    out = released / "out"
    account = pd.read_parquet(released / "posts.parquet").account[0]
    assert samehand("forget", out, account, "--at-once").status == 0
    (stored,) = out.glob("stages/ingest/*/posts.parquet")
    posts = pd.read_parquet(stored)
    assert (account in set(posts.account), posts.url.isna().all()) == (False, True)


def test_forget_rebuilds_a_team_s_folder_with_all_that_it_was_told_while_the_desk_answers(
    samehand, serve, team, monkeypatch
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
        content = pd.read_parquet(file).to_json().encode() if file.suffix == ".parquet" else file.read_bytes()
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
