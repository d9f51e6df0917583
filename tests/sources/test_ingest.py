"""The stage, through the command, on Spark."""

import bz2
import json
import random
import re
from datetime import UTC, datetime

import pandas as pd
import pytest
from xopen import zstd

from samehand.runtime.folder.places import HadoopPlace, LocalPlace
from samehand.sources.files import tasks
from samehand.sources.files.discovery import InputFile
from samehand.sources.rows.conform import posts_from_frame
from samehand.sources.rows.rules import Rules
from samehand.sources.settings import IngestSettings

CHAT = """post_id,account,text,time,reply_to
1,Ana,"bo: hello, and @CY and @stranger",2024-01-01T10:00Z,1
2,bo,Note: write to me@example.org,2024-01-02T10:00Z,99
3,cy,"ANA, a secret of mine",2024-01-03T10:00Z,1
3,cy,"ANA, a secret of mine",2024-01-03T10:00Z,1
2,bo,an edit,2024-01-04T10:00Z,
5,,nobody wrote this,2024-01-04T10:00Z,
6,bo,last year,2023-01-04T10:00Z,
7,cy,"a secret cut sh"""


def test_every_row_is_kept_or_rejected(ingest, tmp_path):
    (tmp_path / "chat.csv").write_text(CHAT)
    (tmp_path / "profiles.csv").write_text(
        "account,bio,followers,created\ncy,a secret,3,2020-01-01\nbo,hi,,\nTotal,,3,\n"
    )
    arguments = [tmp_path / "chat.csv", "--since", "2024-01-01", "--profiles", tmp_path / "profiles.csv"]
    posts, _, record = ingest(*arguments)
    assert posts.mentions.to_dict() == {"1": ["bo", "cy", "stranger"], "2": [], "3": ["Ana"]}
    assert posts.reply_to.to_dict() == {"1": None, "2": "99", "3": "1"}
    assert posts.text["2"].startswith("Note")
    reasons = ["duplicate", "malformed", "no_account", "outside_window", "repeated_post_id"]
    assert record["rejected_by_reason"] == dict.fromkeys(reasons, 1)
    assert record["stages"]["ingest"]["facts"]["columns"] == ["time", "reply_to", "mentions"]
    assert "1 of the 3 profiles name an account that has no posts." in record["notes"]
    profiles = pd.read_parquet(tmp_path / "out/profiles.parquet").set_index("account")
    assert (profiles.followers["cy"], profiles.created["cy"]) == (3, datetime(2020, 1, 1, tzinfo=UTC))


def test_ids_that_a_spreadsheet_formatted_are_matched_or_told(ingest, tmp_path):
    rows = ["1001,ana,a,", '1002,bo,b,"1,001"', "1003,ana,c,1.002", "1004,bo,d,#1003"]
    (tmp_path / "chat.csv").write_text("\n".join(["post_id,account,text,reply_to", *rows, ""]))
    posts, _, record = ingest(tmp_path / "chat.csv")
    assert posts.reply_to["1002"] == "1001"
    assert record["notes"][0].startswith("2 of 3 replies answer a post that is not in the input")


def test_ids_do_not_depend_on_row_order_or_file_split_and_a_changed_file_is_read_again(ingest, tmp_path):
    lines = [f"u{number % 3},ok {number % 4}\n" for number in range(30)]
    (tmp_path / "whole.csv").write_text("account,text\n" + "".join(lines))
    whole, _, _ = ingest(tmp_path / "whole.csv")
    assert len(whole) == 30

    random.Random(0).shuffle(lines)
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/a.csv").write_text("account,text\n" + "".join(lines[:11]))
    pd.DataFrame([line.strip().split(",") for line in lines[11:]], columns=["account", "text"]).to_parquet(
        tmp_path / "parts/b.parquet"
    )
    (tmp_path / "parts/README.md").write_text("Our export\n")
    (tmp_path / "parts/scan.pdf").write_bytes(b"%PDF-1.4\n%\xe2\xe3" * 1000)
    parts, _, record = ingest(tmp_path / "parts", tmp_path / "parts/*.csv")
    pd.testing.assert_frame_equal(parts, whole)
    assert re.match("skipped 2 of the files.*README.md", record["notes"][0])
    assert ingest(tmp_path / "parts")[2]["stages"]["ingest"]["reused"]

    (tmp_path / "parts/a.csv").write_text("account,text\n" + "".join(lines[:11]).replace("ok", "no"))
    assert ingest(tmp_path / "parts")[0].text.str.startswith("no").sum() == 11


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        (["1,ana,fine"] + [f"{number},,nameless" for number in range(2, 14)], "12 of 13 rows were rejected"),
        ([f"1,ana,post {number}" for number in range(13)], "--column post_id="),
        ([f"{number},ana,{'fine ' * 9}" for number in range(400)] + ["400,ana,café"], "--encoding"),
    ],
)
def test_a_broken_export_stops_the_run(samehand, tmp_path, lines, told):
    (tmp_path / "posts.csv").write_text("\n".join(["id,account,text", *lines, ""]), encoding="cp1252")
    result = samehand("ingest", tmp_path / "posts.csv", "--out", tmp_path / "out")
    assert result.status == 2
    assert told in result.err
    assert not (tmp_path / "out/posts.parquet").exists()


def test_frames_tables_and_other_sources(spark, ingest, tmp_path):
    frame = spark.sql(
        "select named_struct('na`me', who) as `a.b`, text, 9007199254740993 + n as id, null as reply_to, "
        "timestamp_ntz'2024-07-01 12:00' as time from values ('ana', 'hi @BO', 0), ('bo', 'yes', 1), (null, 'x', 2) "
        "as rows(who, text, n)"
    )
    settings = IngestSettings(columns={"account": "a.b.na`me"}, time_zone="Europe/Berlin")
    found = posts_from_frame(frame, settings).selectExpr("post_id", "account", "hour(time)", "mentions").collect()
    assert sorted(map(tuple, found)) == [("9007199254740993", "ana", 10, ["bo"]), ("9007199254740994", "bo", 10, [])]

    spark.sql("select 'ana' as account, 'one' as text").write.orc(str(tmp_path / "orc"))
    posts, _, _ = ingest(tmp_path / "orc", "--format", "spark", "--set", "ingest.spark_options.format=orc")
    assert list(posts.text) == ["one"]
    for text in ("two", "three"):
        spark.sql(f"create or replace temporary view chat as select 'ana' as account, '{text}' as text")
        assert list(ingest("chat", "--format", "table")[0].text) == [text]


def test_files_on_a_hadoop_file_system_read_as_local_ones_do(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "HELD_IN_MEMORY", 300)
    records = [{"account": f"u{number}", "text": f"première {number**9}"} for number in range(40)]
    lines = "".join(json.dumps(record) + "\n" for record in records).encode()
    (tmp_path / "lines.jsonl").write_bytes(lines)
    (tmp_path / "lines.jsonl.bz2").write_bytes(bz2.compress(lines))
    pd.DataFrame(records).to_csv(tmp_path / "cut [1].csv")
    pd.DataFrame(records).to_parquet(tmp_path / "table.parquet")
    (tmp_path / "#small 2024-01-31.log").write_text("[10:00] <ana> hello\n")
    (tmp_path / "_hidden.jsonl").write_bytes(lines)
    (tmp_path / "_small.csv").write_text("account,text\nbo,hi\n")
    files = [InputFile(HadoopPlace(f"file://{path}", spark), path.stat().st_size, True) for path in tmp_path.iterdir()]
    rows = tasks.read_files(spark, files, Rules(IngestSettings()), HadoopPlace(f"file://{tmp_path}/scratch", spark))
    found = rows.select("account", "text", "thread").collect()
    expected = [(record["account"], record["text"], None) for record in records] * 5 + [("bo", "hi", None)]
    assert sorted(map(tuple, found)) == sorted([*expected, ("ana", "hello", "#small/2024-01-31")])


def test_a_large_zstandard_dump_is_parsed_by_several_tasks(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "HELD_IN_MEMORY", 300)
    texts = [f"{number} {'é' * 500}" for number in range(9000)]
    lines = "".join(json.dumps({"account": "ana", "text": text}, ensure_ascii=False) + "\n" for text in texts)
    (dump := tmp_path / "RC_2024-01.zst").write_bytes(zstd.compress(lines.encode()))
    files = [InputFile(LocalPlace(dump), dump.stat().st_size, True)]
    rows = tasks.read_files(spark, files, Rules(IngestSettings()), LocalPlace(tmp_path / "scratch"))
    found, shares = zip(*rows.selectExpr("text", "spark_partition_id()").collect(), strict=True)
    assert sorted(found) == sorted(texts)
    assert len(set(shares)) > 1


def test_a_row_that_was_cut_short_gives_way_to_its_whole_copy(ingest, tmp_path):
    (tmp_path / "monday.csv").write_text("id,account,text,time\n2,bo,hello,17000000")
    (tmp_path / "tuesday.csv").write_text("id,account,text,time\n2,bo,hello,1700000000\n")
    assert ingest(tmp_path / "monday.csv", tmp_path / "tuesday.csv")[0].time["2"].year == 2023


def test_all_sample_exports_at_once(ingest, data, tmp_path):
    flags = ["--set", "ingest.time_format=month-first", "--set", "ingest.trust_names=true"]
    posts, _, record = ingest(data / "exports", *flags)
    assert record["notes"][0].startswith(f"{record['rows_rejected']:,} of")
    assert set(record["rejected_by_reason"]) == {"not_a_post", "deleted", "duplicate", "malformed", "no_text"}
    assert posts.time.notna().all()
    kept = posts.thread.value_counts()
    assert [kept[chat] for chat in ("700000000", "2A_5M", "4A_11M")] == [4, 4, 11]
    sites = {"discord.com", "twitter.com", "www.reddit.com", "slack.com"}
    assert set(posts.url.dropna().str.split("/").str[2]) == sites
    assert record["rejected_by_reason"]["malformed"] == 1
    assert (posts.text[posts.repost_of.notna()] == "").all()
    profiles = pd.read_parquet(tmp_path / "out/profiles.parquet")
    assert profiles.account.is_unique
    assert set(profiles.account) <= set(posts.account)
    assert profiles.followers.notna().sum() > 150


def test_a_large_skipped_file_is_told_again_at_the_end(samehand, tmp_path):
    (tmp_path / "in").mkdir()
    for name, content in {"a.csv": "account,text\nana,hi\n", "b.md": "notes", "c.log": "ana said hi\n" * 30}.items():
        (tmp_path / "in" / name).write_text(content)
    last = samehand("ingest", tmp_path / "in", "--out", tmp_path / "out").err.splitlines()[-1]
    assert re.match(r"samehand: WARNING: 95% of the input.*The largest: \S+/c.log", last)


def test_each_reader_accounts_for_every_row(ingest, tmp_path):
    """Each export holds one post and one row that is none."""
    ana, bo, text = "ana", "bo", "hello there"
    tweet = {"id_str": "1", "text": text, "user": {"screen_name": ana}}
    comment = {"id": "a", "author": ana, "body": text, "created_utc": 1_700_000_000, "subreddit": "tea"}
    utterance = {"id": "u1", "speaker": ana, "conversation_id": "u1", "timestamp": None, "text": text}
    message = {"id": "d1", "type": "Default", "content": text, "author": {"id": "1", "name": ana}}
    slack = [{"user": ana, "ts": "1700000000.1", "text": text}, {"user": bo, "ts": "1700000001.1", "subtype": "x"}]
    said = '<message line="{}"><author>ana</author><text>{}</text></message>'.format
    gitter = f"{'a' * 24}\ttea\t2024-01-01T10:00:00Z\t{'b' * 24}\tana\t{'c' * 23}{{}}\t{{}}\n".format
    telegram = [{"id": 1, "type": "message", "from": ana, "text": text}, {"id": 2, "type": "service"}]
    mail = "From - Wed Jan 31 12:00:00 2024\nFrom: {}\n\n{}\n\n".format
    lines = {
        "table.jsonl": [{"account": ana, "text": text}, {"account": bo}],
        "tweets.jsonl": [tweet, {"delete": {}}],
        "RC_2023.ndjson": [comment, comment | {"id": "b", "author": "[deleted]"}],
        "convokit/utterances.jsonl": [utterance, utterance | {"id": "u2", "text": ""}],
    }
    files = {name: "\n".join(map(json.dumps, values)) for name, values in lines.items()} | {
        "table.csv": f"account,text\nana,{text}\nbo,too,many\n",
        "table.tsv": f"account\ttext\nana\t{text}\n\tnobody\n",
        "gitter.tsv": gitter(1, text) + gitter(2, ""),
        "2024-01-01.log": f"[10:00] <ana> {text}\n=== bo has joined #tea\n",
        "discord.json": json.dumps({"channel": {"id": "9"}, "messages": [message, message | {"type": "Call"}]}),
        "slack/tea/2023-11-14.json": json.dumps(slack),
        "Posts.xml": f'<posts><row Id="7" OwnerUserId="ana" Body="{text}"/><row Id="8" Body="gone"/></posts>',
        "result.json": json.dumps({"type": "private_group", "id": 5, "messages": telegram}),
        "_chat.txt": f"[15.03.24, 14:07:00] ana: {text}\n[15.03.24, 14:08:00] bo: \u200eimage omitted\n",
        "list.mbox": mail(ana, text) + mail(bo, "> quoted"),
        "forum.csv": f"username,topic_id,post_number,raw\nana,7,1,{text}\nsystem,7,2,closed\n",
        "chat.xml": f'<conversations><conversation id="c">{said(1, text)}{said(2, "")}</conversation></conversations>',
    }
    for name, content in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(content)
    pd.DataFrame({"account": [ana, None], "text": text}).to_parquet(tmp_path / "in/table.parquet")
    posts, rejected, record = ingest(
        tmp_path / "in", "--set", "ingest.max_rejected_share=1", "--set", "ingest.trust_names=true"
    )
    assert sorted(rejected.source) == sorted(str(tmp_path / "in" / name) for name in [*files, "table.parquet"])
    assert record["rows_read"] == 2 * len(posts) == 2 * (len(files) + 1)
    assert set(zip(posts.account, posts.text, strict=True)) == {(ana, text)}
