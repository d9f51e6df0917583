from datetime import UTC, datetime, timedelta

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

LOGS = {
    "#tea/2024-01-31.log": "[23:59:00] <ana> bo: hi\n[23:59:30] *** Joins: cy (c@h)\n[00:01:00] * bo waves\n",
    "2024/01/31/#tea.txt": "[23:59] <ana> \x02bo\x02: \x0304hi\n=== cy is now known as di\n[00:01]  * bo waves\n",
    "irssi/#tea.log": "--- Log opened Wed Jan 31 23:00:00 2024\n23:59 <@ana> bo: hi\n00:01  * bo waves\n",
    "#tea.weechatlog": "2024-01-31 23:59:00\t@ana\tbo: hi\n2024-01-31 23:59:30\t-->\tcy (c@h) has joined #tea\n"
    "2024-02-01 00:01:00\t *\tbo waves\n",
    "hexchat/#tea.log": "**** BEGIN LOGGING AT Wed Jan 31 23:00:00 2024\n\nJan 31 23:59:00 <ana>\tbo: hi\n"
    "Jan 31 23:59:30 *\tcy (c@h) has joined\nFeb 01 00:01:00 *\tbo waves\n",
}


@pytest.mark.parametrize("name", LOGS)
def test_each_client(read, name):
    rows = read(LOGS[name], name)
    assert rows.kept("account", "text", "time", "thread", "leading_nick") == [
        ("ana", "bo: hi", datetime(2024, 1, 31, 23, 59, tzinfo=UTC), "#tea/2024-01-31", "bo"),
        ("bo", "waves", datetime(2024, 2, 1, 0, 1, tzinfo=UTC), "#tea/2024-02-01", None),
    ]
    assert set(rows.reasons) == {None, "not_a_post"}
    assert len(rows) == len([line for line in LOGS[name].splitlines() if line])


@given(st.lists(st.sampled_from([0, 0, 0, 1, 55]), min_size=1, max_size=60), st.sampled_from(["%H:%M", "%I:%M"]))
def test_times_follow_the_log_and_ids_sort_in_its_order_and_survive_its_growth(read, steps, clock):
    times = [datetime(2024, 1, 31, 9, tzinfo=UTC) + timedelta(minutes=sum(steps[:n])) for n in range(len(steps))]
    lines = [f"[{time:{clock}}] <u{number % 2}> ok\n" for number, time in enumerate(times)]
    rows = read("".join(lines), "2024-01-31.txt")
    ids = rows.kept("post_id")
    assert rows.kept("time") == times
    assert ids == sorted(set(ids))
    half = len(lines) // 2 + 1
    assert read("".join(lines[:half]), "moved/2024-01-31.txt").kept("post_id") == ids[:half]


def test_no_date_a_foreign_line_and_a_stray_one(read):
    rows = read(b"[10:00] <ana> one\n[10:00] <bo> caf\xe9\n[10:0\n[10:01] <bo> two\n", "tea.log")
    assert rows.reasons == [None, "bad_encoding", "malformed", None]
    assert rows.kept("time") == [None, None]
    assert "no date" in rows.remarks[0]


def test_a_table_of_time_nick_and_text_is_not_taken_for_a_log(read):
    rows = read("time\tnick\ttext\n" + "2024-01-31 23:59:00\tana\thi\n" * 3, "export.txt")
    assert rows.kept("thread") == [None] * 3


def test_real_logs_agree_with_the_corpus_made_from_them(read, data):
    path = data / "exports/irc/2004-11-15_03.raw.txt"
    days = [("thread", "==", "ubuntu/2004-11-15")]
    corpus = pq.read_table(data / "ubuntu/posts.parquet", filters=days).to_pylist()
    expected = {int(row["post_id"][14:]) + 1: row for row in corpus if row["post_id"].startswith(path.name[:13])}
    found = {int(row.where[5:]): row for row in read(path, path) if row.reason is None}
    assert found.keys() == expected.keys()
    assert all(
        (row.account.lower(), row.time) == (expected[n]["account"], expected[n]["time"]) for n, row in found.items()
    )
