"""The desk's API on a scored run without an index."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations
from urllib.request import Request, urlopen

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from samehand import InputError
from samehand.privacy.local_names import LocalNames
from samehand.privacy.terms import Privacy
from samehand.record.checks import Checked
from samehand.record.decisions import Decision
from samehand.record.store import Record
from samehand.report.links_page import overview_context
from samehand.review import mapped_table
from samehand.review.desk.open_run import OpenRun
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import write_json
from samehand.settings import Settings
from samehand.steps.decisions.respelling import respell
from samehand.steps.erasing import clear_record
from samehand.steps.run import Run


def test_the_desk_shows_what_the_report_does(serve, out, scored, selection, links_html, leads):
    opened = OpenRun(out, 10)
    ungrouped = replace(selection, members=[], groups=0)  # The desk draws the groups anew after each verdict.
    assert opened.context == overview_context(ungrouped, scored.facts, scored.notes, opened.run.stamp)
    client = serve(out, queue_length=10).client
    assert [row["accounts"] for row in client.get("/api/queue").json["pairs"]][:10] == [
        list(pair.values()) for pair in leads[:10]
    ]
    for link, verdict in ((scored.links[-3], "same"), (scored.links[-1], "different")):  # As the run has them.
        client.post("/api/decide", json={"a": link["account_a"], "b": link["account_b"], "verdict": verdict})
    for pair in (leads[0], leads[-1]):
        html, page = client.get("/api/parts", query_string=pair).json["html"], client.get("/pair", query_string=pair)
        assert html["evidence"] in page.text
        assert html["evidence"].replace('href="pair', 'href="#pair') in links_html
    compared = client.get("/api/compare", query_string={"a": leads[1]["b"].upper(), "b": f"@{leads[1]['a']}"}).json
    assert compared["probability"] == scored.links[1]["probability"]
    assert {client.get(f"/{tab}").status_code for tab in ("", "groups", "trust", "apart", "watch", "check")} == {200}


def test_any_account_is_found_and_any_pair_opens_or_the_reason_is_given(serve, out, scored, leads):
    client = serve(out, queue_length=1).client
    name, bot = leads[-1]["a"], next(row["account"] for row in scored.accounts if row["status"] == "bot")

    def found(text, **more):
        return client.get("/api/accounts", query_string={"q": text, **more}).json

    linked = {(link["account_a"], link["account_b"]) for link in scored.links}
    assert {tuple(row["accounts"]) for row in found(f"@{name.upper()}")["pairs"]} == {p for p in linked if name in p}
    assert found(bot)["accounts"][0]["not_compared"] == "bot (repeats itself)"
    assert found("demo_")["total"] == sum(row["account"].startswith("demo_") for row in scored.accounts)
    assert f"Did you mean {name!r}" in found(name[:-1], exact=True)["advice"]
    unlisted = next(pair for pair in combinations(scored.samples, 2) if pair not in linked and min(pair) > "demo")
    for (a, b), has_posts in ((unlisted, True), ((name, bot), False)):
        pair = client.get("/api/compare", query_string={"a": a, "b": b}).json
        assert (pair["probability"] is None) == ("cannot be scored" in "".join(pair["cautions"])) == (not has_posts)
        assert bool(pair["common"]) == has_posts
        assert client.get("/case", query_string={"a": a, "b": b}).status_code == 200
        client.post("/api/decide", json={"a": a, "b": b, "verdict": "same"})
        assert sorted([a, b]) in [row["accounts"] for row in client.get("/api/queue").json["pairs"]]


def test_decisions_add_up_and_any_can_be_withdrawn(serve, out, leads):
    client, tokens = serve(out).client, {name: Record(out).reviewers.add(name) for name in ("kim", "lee")}

    def decide(name, verdict, pair=leads[1], **more):
        headers = {"Authorization": f"Bearer {tokens[name]}"}
        return client.post("/api/decide", json=pair | {"verdict": verdict, **more}, headers=headers).json["decided"]

    assert [decide("kim", "same", note="why", run="earlier"), decide("kim", "same")] == ["confirmed"] * 2
    assert [decide("lee", "withdrawn"), decide("lee", "different")] == ["confirmed", "disputed"]
    assert [decide("kim", "withdrawn"), decide("kim", "open")] == ["ruled out", None]
    logged = client.get("/api/decisions").json["decisions"]
    assert [(row["reviewer"], row["verdict"], row["note"], row["run"]) for row in logged] == [
        ("kim", "same", "why", "earlier"),
        ("lee", "different", "", "fixture"),
        ("kim", "withdrawn", "", "fixture"),
        ("kim", "open", "", "fixture"),
    ]
    assert client.get("/api/decisions?after=3").json["decisions"] == logged[3:]
    Record(out).decisions.append([Decision("gone", "left", "same", "kim", time=logged[0]["time"])])
    assert "<bdi>kim</bdi>" in (page := client.get("/pair?a=gone&b=left").text)
    assert client.get("/api/accounts?q=GON").json["accounts"][0]["confirmed"] == ["left"]
    assert 'href="case?a=gone&amp;b=left"' in page
    assert decide("lee", "open", {"a": "left", "b": "gone"}) is None


def test_a_faulty_request_gets_its_cause_and_changes_nothing(serve, out, leads):
    client, good = serve(out, upload_megabytes=0.01).client, leads[1] | {"verdict": "same"}
    for sent, status, cause in (
        ({"json": good | {"verdict": "maybe"}}, 400, "verdict"),
        ({"json": good | {"reviewer": "someone else"}}, 400, "reviewer"),
        ({"json": good | {"note": "x" * 2001}}, 400, "2000"),
        ({"json": good | {"note": "\ud800"}}, 400, "Invalid JSON"),
        ({"json": good | {"b": good["a"]}}, 400, "twice"),
        ({"json": good | {"b": "nobody"}}, 404, "no account 'nobody'"),
        ({"data": "[" * 5000, "content_type": "application/json"}, 400, "Invalid JSON"),
        ({"data": json.dumps(good), "content_type": "text/plain"}, 415, "Send JSON"),
        ({"json": good | {"note": "x" * 10_001}}, 413, "0.01 MB"),
    ):
        answer = client.post("/api/decide", **sent)
        assert (answer.status_code, cause in answer.json["error"]) == (status, True)
    assert Record(out).decisions.all() == []


def test_a_new_run_is_picked_up_and_a_forgotten_account_is_dropped_at_once(unpacked, serve, out, leads):
    client, name = serve(out).client, leads[1]["a"]
    client.post("/api/watch", json={"account": name})
    client.post("/api/decide", json=leads[1] | {"verdict": "same"})
    shutil.move(out / "stages/score/fixture", out / "stages/score/later")
    write_json(LocalPlace(out / "stages/published.json"), {"stages": {"pairs": "fixture", "score": "later"}})
    pair, stale = client.get("/api/compare", query_string=leads[1]).json, OpenRun(out, 1)
    assert (pair["run"]["id"], pair["decided"]) == ("later", "confirmed")

    with Run("forget", out, Settings()).opened() as run:
        run.privacy.forget(name)
        clear_record(run.record, run.privacy)  # Its results are still on disk, and answer for everyone else.
        for path in ("/pair", "/case", "/api/compare"):
            assert client.get(path, query_string=leads[1]).status_code == 404
        for path in ("/api/decisions", "/api/watch"):
            assert (answer := client.get(path)).status_code == 200 and name not in answer.text
        other = next(lead for lead in leads if name not in lead.values())
        assert client.post("/api/decide", json=other | {"verdict": "same"}).status_code == 200
        run.clear(None)
    with pytest.raises(InputError, match="were forgotten"):  # A request that was under way.
        stale.decisions.decide(Decision(*leads[1].values(), "different", "kim"))
    assert client.get("/pairs").status_code == 503
    assert not [file for file in out.rglob("*") if file.is_file() and name.encode() in unpacked(file)]


@pytest.mark.slow
def test_the_command_starts_no_spark_and_what_it_acknowledged_survives_a_kill(out, leads):
    script = "import sys; sys.modules['pyspark'] = None; from samehand.cli import main; main(sys.argv[1:])"
    command = [sys.executable, "-c", script, "serve", out, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"LOGNAME": "kim"}) as server:
        try:
            address, token = server.stdout.readline().split()[-1].split("?token=")
            assert address.startswith("http://127.0.0.1:")
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            sent = [json.dumps(pair | {"verdict": "same"}).encode() for pair in leads[:20]]
            with ThreadPoolExecutor(20) as clients:
                answers = clients.map(lambda body: urlopen(Request(f"{address}api/decide", body, headers)), sent)
                assert {json.load(answer)["decided"] for answer in answers} == {"confirmed"}
        finally:
            server.kill()
    logged = {(row.pair, row.reviewer) for row in Record(out).decisions.all()}
    assert logged == {(tuple(pair.values()), "kim") for pair in leads[:20]}


def test_rows_are_looked_up_across_row_groups_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(mapped_table, "BYTES_KEPT", 0)
    rows = [{"key": number % 7, "values": [number] * (number % 3)} for number in range(40)]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "table.parquet", row_group_size=9)
    table = mapped_table.MappedTable(tmp_path / "table.parquet")
    for keys in ((3,), (0, 6), (9,), (3,)):
        assert table.rows("key", *keys) == [row for row in rows if row["key"] in keys]
    assert len(table._decoded) == 1


def test_a_typed_name_takes_the_letter_case_of_the_exports(tmp_path):
    record = Record(tmp_path)
    pq.write_table(pa.table({"account": ["new_one", "pushed", "twin", "TWIN", "old"]}), tmp_path / "posts.parquet")
    for name in ("New_One", "Pushed", "Twin"):
        checked = Checked(name, "", 3, 30, [], [], [], [], too_little=False, watching=True, is_watched=False)
        record.checks.keep(record.checks.add([checked], 0.02, [], "kim"))
        record.decisions.append([Decision(name, "old", "same", "kim", time="2024-06-01T00:00:00+00:00")])
    record.pushed.add("Pushed", [("hello", None, [], None)])
    assert [respell(record, Privacy(record), LocalNames(record.folder)) for _ in range(2)] == [True, False]
    assert [row.account_a for row in record.decisions.all()] == ["new_one", "Pushed", "Twin"]
