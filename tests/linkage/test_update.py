"""`link --update`, the watch list and its alerts, on the finished run of a generated community."""

import json
import shutil
from types import SimpleNamespace

import pandas as pd
import pyarrow.parquet as pq
import pytest

from samehand import Index, InputError
from samehand.cli import main
from samehand.linkage.writers.parts import PARTS
from samehand.privacy.pseudonyms import Key
from samehand.record.store import Record
from samehand.review.finished_run import FinishedRun

ENDS = ["account_a", "account_b"]
KEY = "a key for these tests"


@pytest.fixture(scope="module")
def night(community, later_posts, finished, tmp_path_factory):
    """One account was banned and its posts deleted, and it came back. Another wrote on, and a third has left."""
    folder = tmp_path_factory.mktemp("night")
    banned, regular, left, quiet = later_posts.account.value_counts().sort_index().index[:4]
    returned = later_posts[later_posts.account == banned].assign(account="returner")
    posts = pd.concat(
        [community[0].query("account not in (@banned, @left)"), returned, later_posts.query("account == @regular")]
    )
    # The platform hands the banned account's posts to a stand-in, and someone still speaks of it.
    gossip = returned.head(1).assign(account="gossip", post_id="gossip", text=f"so {banned.upper()} is gone")
    posts = pd.concat(
        [posts, gossip, community[0].query("account == @banned").assign(account="ghost")], ignore_index=True
    )
    posts.to_parquet(folder / "posts.parquet")
    (folder / "watch.txt").write_text(f"{banned}\n{quiet}\npasser-by\n")
    out = shutil.copytree(finished, folder / "out")
    options = ["--update", "--watch", folder / "watch.txt", "--set", "check.alert_probability=0.2"]
    assert main(list(map(str, ["link", folder / "posts.parquet", "--out", out, *options]))) == 0
    return SimpleNamespace(**locals())


@pytest.fixture
def out(night, tmp_path):
    return shutil.copytree(night.out, tmp_path / "out")


def table(folder, name):
    return pd.read_parquet(folder / f"{name}.parquet").set_index(ENDS).sort_index()


def stages(folder):
    return json.loads((folder / "run.json").read_text())["stages"]


def stored(folder):
    return FinishedRun.open(folder).index


def test_only_what_new_posts_touch_is_scored_again(night, finished):
    assert (night.out / "model.json").read_bytes() == (finished / "model.json").read_bytes()
    assert stages(night.out)["pairs"]["facts"]["accounts_with_new_posts"] == 3
    both = table(night.out, "links").join(table(finished, "links"), how="inner", rsuffix="_before").reset_index()
    before, now = (
        pd.read_parquet(own / "accounts.parquet").set_index("account").words for own in (finished, night.out)
    )
    grown = set(now.index[now.sub(before).reindex(now.index) > 0])  # Some are now the first writer of a passage.
    touched = both[ENDS].isin(grown).any(axis=1)
    assert (night.regular in grown, len(grown) <= 4, (~touched).sum() > 300) == (True, True, True)
    assert both.probability[~touched].equals(both.probability_before[~touched])
    assert (both.probability != both.probability_before)[touched].all()
    assert night.left not in set(table(night.out, "links").reset_index()[ENDS].stack())
    assert night.left not in stored(night.out).numbers


def test_a_deleted_post_is_nowhere_in_the_folder_after_an_update(unpacked, night, community, finished):
    texts = community[0].drop_duplicates("text", keep=False).query("account == @night.left").text
    text = max(texts, key=len)

    def holds(file):
        if file.suffix == ".parquet":
            return text in pq.read_table(file).to_pandas().get("text", pd.Series()).tolist()
        return text.encode() in unpacked(file)

    before, after = (
        [file for file in own.rglob("*") if file.is_file() and holds(file)] for own in (finished, night.out)
    )
    assert (len(before) >= 3, after) == (True, [])


def test_the_new_account_meets_the_banned_one_whose_posts_are_gone(night, finished):
    assert night.banned not in set(pd.read_parquet(night.out / "posts.parquet").account)
    links = table(night.out, "links").query("account_b == 'returner' or account_a == 'returner'")
    assert set(links.probability.idxmax()) == {night.banned, "returner"}
    now, before = (stored(run).writers([night.banned]).factors(PARTS[0]).values for run in (night.out, finished))
    assert (now.nnz > 0, (now != before).nnz) == (True, 0)


def test_an_alert_is_what_check_answers(night):
    alerts = pd.read_csv(night.out / "alerts.csv")
    assert alerts[["account", "candidate"]].values.tolist() == [["returner", night.banned]]
    matches = Index.open(night.out).check(night.returned, watch=True)
    assert sorted(matches.candidate) == sorted([night.banned, night.quiet, "passer-by"])
    assert list(alerts) == [*matches, "raised"]
    assert alerts.probability[0] == pytest.approx(matches.probability[0], abs=1e-4)


def test_the_desk_puts_an_alert_first_and_its_watch_list_is_that_of_check(serve, night, out):
    client, pair = serve(out).client, {"a": night.banned, "b": "returner"}
    first = client.get("/api/queue").json["pairs"][0]
    assert (first["accounts"], first["alert"]) == (sorted(pair.values()), True)
    for page in ("/pair", "/case"):
        assert "Alert: is the new account" in client.get(page, query_string=pair).text
    client.delete("/api/watch", query_string={"account": night.quiet})
    client.post("/api/watch", json={"account": night.regular})
    matches = Index.open(out).check(night.returned, watch=True)
    assert set(matches.candidate) == {night.banned, night.regular, "passer-by"}


def test_a_watch_list_without_accounts_is_refused_and_costs_no_post(samehand, night, out, tmp_path):
    (tmp_path / "watch.csv").write_text("account\n")
    done = samehand("link", night.folder / "posts.parquet", "--out", out, "--watch", tmp_path / "watch.csv")
    assert (done.status, "lists no account" in done.err, (out / "watched.parquet").exists()) == (2, True, True)


def test_an_update_in_which_no_indexed_account_changed(samehand, night, out, tmp_path):
    pd.concat([night.posts, night.returned.head(1).assign(account="once", post_id="x", text="hi")]).to_parquet(
        tmp_path / "posts.parquet"
    )
    assert samehand("link", tmp_path / "posts.parquet", "--out", out, "--update").status == 0
    assert table(out, "links").probability.equals(table(night.out, "links").probability)
    assert (out / "alerts.csv").read_bytes() == (night.out / "alerts.csv").read_bytes()
    assert night.banned in stored(out).numbers


def test_a_second_update_without_news_builds_nothing_and_keeps_the_alert(samehand, night, out):
    assert (
        samehand(
            "link", night.folder / "posts.parquet", "--out", out, "--update", "--set", "check.alert_probability=0.2"
        ).status
        == 0
    )
    assert all(stage["reused"] for stage in stages(out).values())
    assert "returner" in (out / "alerts.csv").read_text()


def test_a_failed_update_leaves_the_last_index_and_the_next_one_tells_why_pairs_moved(
    samehand, night, out, tmp_path, monkeypatch
):
    before, (a, b) = Index.open(out).check(night.returned), table(out, "links").probability.idxmax()
    later = night.posts.query("account == 'finn1'").assign(
        account="finn3", time=night.posts.time.max() + pd.Timedelta(days=9)
    )
    pd.concat(
        [night.posts.query("account not in (@a, 'ghost')"), later.assign(post_id=later.post_id + "x")]
    ).to_parquet(tmp_path / "posts.parquet")
    assert samehand("watch", out, "remove", night.banned).status == 0
    arguments = ["link", tmp_path / "posts.parquet", "--out", out, "--update"]
    with monkeypatch.context() as patched:
        patched.setattr("samehand.steps.linking.link.report", lambda *_: 1 / 0)
        assert samehand(*arguments).status == 1
    pd.testing.assert_frame_equal(Index.open(out).check(night.returned), before)
    done = samehand(*arguments)
    assert "a full run is due" in done.err
    assert table(out, "changes").loc[(a, b), ["change", "reason"]].tolist() == ["gone", f"no longer compared: {a}"]
    assert night.banned not in stored(out).numbers


def test_privacy_covers_the_index_the_watch_list_and_check(
    unpacked, samehand, serve, night, out, finished, tmp_path, monkeypatch
):
    monkeypatch.setenv("SAMEHAND_KEY", KEY)
    opened, hidden = Index.open(out), Key(KEY).pseudonym
    desk = serve(out).client
    decision = {"a": night.banned, "b": "returner", "note": f"ask {night.regular} or {night.quiet}"}
    assert desk.post("/api/decide", json=decision | {"verdict": "same"}).status_code == 200
    assert samehand("forget", out, night.quiet, "--at-once").status == 0
    assert not list(out.rglob("*.arrow"))
    with pytest.raises(InputError, match="Open it again"):
        opened.check(night.returned)
    options = ["--update", "--pseudonymise", "--model", finished / "model.json"]
    assert "This is a full run" in samehand("link", night.folder / "posts.parquet", "--out", out, *options).err
    assert Record(out).watch.accounts() == sorted(map(hidden, [night.banned, "passer-by"]))
    decided = desk.post("/api/decide", json=decision | {"verdict": "open"}).json["decisions"]
    assert [row["note"] for row in decided] == [f"ask {hidden(night.regular)} or forgotten"] * 2
    # A later night knows the banned account by its pseudonym alone.
    later = shutil.copytree(out, tmp_path / "later")
    assert (
        samehand("ingest", night.folder / "posts.parquet", "--out", later, "--set", "ingest.max_expansion=9").status
        == 0
    )
    assert pd.read_parquet(later / "posts.parquet").text.str.contains(f"so {hidden(night.banned)} is gone").any()
    assert len(pd.read_parquet(later / "watched.parquet")) == len(pd.read_parquet(out / "watched.parquet")) > 0

    gossip = night.returned.assign(text=night.returned.text + f" {night.regular} {night.quiet} stranger_7")
    others = [night.returned.assign(account=name) for name in (night.quiet, "stranger_7")]
    pd.concat([gossip, *others]).to_parquet(tmp_path / "new.parquet")
    assert (
        samehand("check", out, tmp_path / "new.parquet", "--watch", "--prior", 0.5, "--out", tmp_path / "answer").status
        == 0
    )
    matches = pd.read_parquet(tmp_path / "answer/matches.parquet").query("rank == 1")
    assert matches[["account", "candidate"]].values.tolist() == sorted(
        [hidden(name), hidden(night.banned)] for name in ("returner", "stranger_7")
    )
    assert "Posts by" in (tmp_path / "answer/report.html").read_text()
    for file in (file for folder in (out, tmp_path / "answer") for file in folder.rglob("*") if file.is_file()):
        content = unpacked(file)
        for name in (night.banned, night.regular, night.quiet, hidden(night.quiet), "returner", "stranger_7"):
            assert name.encode() not in content, file
