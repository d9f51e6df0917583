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


@pytest.mark.parametrize("colour", ["\x0301", "\x033,14", "\x04FF0000", "\x04g", "\x1b[1;31m"])
def test_a_log_whose_lines_open_with_a_colour(read, colour):
    rows = read("".join(f"{colour}[10:0{n}] <{colour}ana\x0f> hi\n" for n in range(3)), "2021-03-04.log")
    assert rows.kept("account", "text") == [("ana", "hi")] * 3


def test_a_client_s_notices_are_no_accounts(read):
    notices = [
        "Disconnected",
        "Looking up irc.example.org",
        "DCC SEND failed",
        "Retrieving #tea modes...",
        "Ben Quit (bye)",
    ]
    lines = [*(f"* {notice}" for notice in notices), "* cy (c@h) hat #tea betreten", "<*status> Connected!"]
    lines += ["* Ben pours a cup", "* di waves", "<Ben> there", "* Ed (e@h) has joined", "* Ed nods"]
    assert read("".join(f"[10:00] {line}\n" for line in lines), "tea.log").kept("account") == ["Ben", "di", "Ben", "Ed"]


@pytest.mark.parametrize("month", ["Mär", "Mrz", "mars", "mar", "мар", "maalis", "bře", " 3月", "Μαρ"])
def test_logs_in_other_languages(read, month):
    events = [
        "<ana>\thi",
        "*\tana heißt jetzt ana_",
        "*\tana ist gegangen (Ping timeout)",
        "*\tverbunden mit x",
        "*\tana winkt",
    ]
    hexchat = "**** LOGBUCH BEGINNT UM Sun Feb 28 10:00:00 2021\n" + "".join(
        f"{month} 04 10:01:00 {e}\n" for e in events
    )
    irssi = f"--- Log opened jeu. {month} 04 10:00:00 2021\n10:01 < ana> hi\n10:01  * ana winkt\n"
    moment = datetime(2021, 3, 4, 10, 1, tzinfo=UTC)
    for log in (hexchat, irssi):
        assert read(log, "tea.log").kept("text", "time") == [("hi", moment), ("winkt", moment)]


@pytest.mark.parametrize(("day", "month"), [("nie lip 04 2021", 7), ("pet lip 04 2021", 6), ("xx qqq 04 2021", None)])
def test_the_weekday_settles_a_month_and_an_unknown_one_is_not_guessed(read, day, month):
    (time,) = read(f"--- Log opened Fri Jan 01 10:00:00 2021\n--- Day changed {day}\n10:01 <ana> hi\n", "t.log").kept(
        "time"
    )
    assert (time and time.month) == month


@pytest.mark.parametrize(
    "log",
    [
        "**** BEGIN LOGGING AT Sat Jan  1 00:05:00 2022\nDec 31 23:58:00 <ana>\told\nJan 01 00:06:00 <ana>\tnew\n",
        "**** BEGIN LOGGING AT Fri Dec 31 23:00:00 2021\nDec 31 23:58:00 <ana>\told\nJan 01 00:06:00 <ana>\tnew\n",
        "Session Start: Sat Jan 01 00:05:00 2022\n[00:05] <***> Buffer Playback...\n[00:05] <ana> [23:58:00] old\n"
        "[00:05] <***> Playback Complete.\n[00:06] <ana> new\n",
    ],
)
def test_playback_across_new_year(read, log):
    assert read(log, "tea.log").kept("text", "time") == [
        ("old", datetime(2021, 12, 31, 23, 58, tzinfo=UTC)),
        ("new", datetime(2022, 1, 1, 0, 6, tzinfo=UTC)),
    ]


@pytest.mark.parametrize(
    "stamp", ["2024-07-01 10:00:00Z", "2024-07-01T12:00:00+02:00", "2024-07-01 05:00:00 -0500", "2024-07-01 19:00:00"]
)
def test_a_stamp_that_names_its_zone_keeps_it(read, stamp):
    rows = read(f"{stamp}\tana\thi\n", "tea.weechatlog", time_zone="Asia/Tokyo")
    assert rows.kept("time") == [datetime(2024, 7, 1, 10, tzinfo=UTC)]
