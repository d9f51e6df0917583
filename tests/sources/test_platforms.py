import io
import json
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import zstd

from samehand.errors import InputError
from samehand.sources.files import exports

NOON = datetime(2024, 1, 31, 12, tzinfo=UTC)
SECONDS = int(NOON.timestamp())
V1 = {"id_str": "1", "created_at": "Wed Jan 31 12:00:00 +0000 2024", "user": {"screen_name": "ana", "friends_count": 3}}
DISCORD = {
    "id": "11",
    "type": "Reply",
    "timestamp": "2024-01-31T13:00:00.0+01:00",
    "content": "hi @Bo",
    "author": {"id": "1", "name": "ana", "discriminator": "0000", "nickname": "Ana B", "isBot": False},
    "mentions": [{"id": "2", "name": "bo", "discriminator": "0042"}],
    "reference": {"messageId": "10"},
}
COMMENT = {"id": "b", "author": "bo", "body": "x &amp; /u/ana", "created_utc": SECONDS, "link_id": "t3_a"}
SLACK = {
    "users.json": [
        {"id": "U1", "team_id": "T", "name": "ana", "profile": {"real_name": "Ana B"}},
        {"id": "U2", "name": "bo"},
    ],
    "tea/2024-01-31.json": [
        {"user": "U2", "subtype": "channel_join", "text": "<@U2> has joined", "ts": f"{SECONDS}.000001"},
        {"user": "U1", "text": "<@U2> a &lt; b <https://example.org> <!here> <#C1|tea>", "ts": f"{SECONDS}.000002"},
        {"user": "U2", "text": "yes", "ts": f"{SECONDS}.000003", "thread_ts": f"{SECONDS}.000002"},
        {"bot_id": "B1", "text": "build passed", "ts": f"{SECONDS}.000004"},
    ],
}


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content))
    return stream.getvalue()


def test_twitter_v1(read):
    whole = {"full_text": "tea &amp; cake, @bo", "entities": {"user_mentions": [{"screen_name": "bo"}]}}
    long = V1 | {"text": "tea…", "extended_tweet": whole}
    retweet = V1 | {"id_str": "2", "user": {"screen_name": "cy"}, "text": "RT @ana: tea…", "retweeted_status": long}
    rows = read(lines(long, retweet, {"delete": {}}), "tweets.json")
    assert rows.kept("account", "text", "time", "repost_of", "mentions") == [
        ("ana", "tea & cake, @bo", NOON, None, ["bo"]),
        ("cy", "", NOON, "1", ["ana"]),
    ]
    assert (rows.reasons[2], rows.profiles["ana"]["friends"]) == ("not_a_post", 3)


def test_twitter_v2(read):
    reply = {"id": "3", "author_id": "a", "text": "cut…", "note_tweet": {"text": "whole"}, "conversation_id": "1"}
    page = {
        "data": [
            reply | {"referenced_tweets": [{"type": "replied_to", "id": "1"}]},
            {"id": "4", "author_id": "a", "text": "RT @bo: x", "referenced_tweets": [{"type": "retweeted", "id": "2"}]},
            {"id": "5"},
        ],
        "includes": {
            "users": [{"id": "a", "username": "ana", "description": "tea"}, {"id": "c", "username": "cy"}],
            "tweets": [{"id": "1", "author_id": "c", "text": "not collected"}],
        },
    }
    rows = read(lines(page), "page.jsonl")
    assert rows.kept("account", "text", "thread", "reply_to", "repost_of", "mentions") == [
        ("ana", "whole", "1", "1", None, ["cy"]),
        ("ana", "", None, None, "2", ["bo"]),
    ]
    assert (rows.reasons[2], rows.profiles["ana"]["bio"]) == ("malformed", "tea")


def test_reddit_with_the_long_window_of_its_dumps(read):
    submission = {"id": "a", "author": "ana", "title": "Tea?", "selftext": "[removed]", "created_utc": str(SECONDS)}
    reply = COMMENT | {"parent_id": "t3_a"}
    content = lines(submission, reply, COMMENT | {"author": "[deleted]"}, COMMENT | {"body": "[removed]"})
    packer = zstd.ZstdCompressor()
    packed = bytearray(packer.compress(content.encode()) + packer.flush())
    packed[5] = (31 - 10) << 3  # The frame's window descriptor (RFC 8878), as `zstd --long=31` writes it.
    rows = read(bytes(packed), "RC_2024-01.zst")
    assert rows.kept("post_id", "text", "time", "thread", "reply_to", "mentions") == [
        ("t3_a", "Tea?", NOON, "t3_a", None, []),
        ("t1_b", "x & /u/ana", NOON, "t3_a", "t3_a", ["ana"]),
    ]
    assert rows.reasons[2:] == ["deleted", "deleted"]


def test_slack_zipped_and_unpacked(read, tmp_path):
    rows = read(zipped(SLACK), "export.zip")
    assert rows.kept("account", "text", "reply_to", "mentions") == [
        ("ana", "@bo a < b https://example.org @here #tea", None, ["bo"]),
        ("bo", "yes", rows[1].post_id, []),
    ]
    assert rows.reasons == ["not_a_post", None, None, "not_a_post"]
    assert (rows[1].time, rows.profiles["ana"]["name"]) == (NOON.replace(microsecond=2), "Ana B")

    (tmp_path / "tea").mkdir()
    for name, content in SLACK.items():
        (tmp_path / name).write_text(json.dumps(content))
    users, day = (read(tmp_path / name, tmp_path / name) for name in SLACK)
    assert [row._replace(source="export.zip") for row in day] == rows
    assert users.profiles == rows.profiles


def test_a_zip_past_the_limit_or_of_something_else_is_refused(read, monkeypatch):
    with pytest.raises(InputError, match="save a spreadsheet as CSV"):
        read(zipped({"content.xml": ""}), "posts.ods")
    monkeypatch.setattr(exports, "ALWAYS_UNPACKED", 1000)
    with pytest.raises(InputError, match="max_expansion"):
        read(zipped({"tea/2024-01-31.json": [" " * 100_000]}), max_expansion=50)


@pytest.mark.parametrize("indent", [None, 2])
def test_discord(read, indent):
    others = [{"type": "ChannelPinnedMessage"}, {"author": {"name": "Deleted User"}}, {"author": None}]
    messages = [DISCORD, *(DISCORD | other for other in others)]
    content = json.dumps({"guild": {}, "channel": {"id": "9", "name": "tea"}, "messages": messages}, indent=indent)
    rows = read(content, "tea.json")
    assert rows.kept("account", "time", "thread", "reply_to", "mentions") == [("ana", NOON, "9", "10", ["bo#0042"])]
    assert rows.reasons == [None, "not_a_post", "deleted", "malformed"]
    with pytest.raises(InputError, match="not valid JSON"):
        read(content[:-40], "tea.json")


def test_convokit_old_and_new(read):
    new = {"id": "1", "speaker": "ana", "conversation_id": "1", "reply-to": "1", "timestamp": SECONDS, "text": "x"}
    old = {"id": "2", "user": "bo", "root": "1", "reply_to": "1", "timestamp": None, "text": "y"}
    rows = read(lines(new, old), "utterances.jsonl")
    assert rows.kept("account", "thread", "reply_to", "time") == [("ana", "1", None, NOON), ("bo", "1", "1", None)]


def test_stack_exchange(read):
    def dump(table, rows):
        return read(f'\ufeff<?xml version="1.0"?>\n<{table}>{rows}</{table}>', "dump.xml", time_zone="Asia/Tokyo")

    body = "&lt;p&gt;Try &amp;amp; see&lt;/p&gt;&#xA;&lt;pre&gt;code&lt;/pre&gt;&lt;p&gt;Done&lt;/p&gt;"
    posts = dump(
        "posts",
        f'<row Id="2" PostTypeId="2" ParentId="1" OwnerUserId="7" CreationDate="2024-01-31T12:00:00.0" Body="{body}"/>'
        '<row Id="3" PostTypeId="1" Title="Why?" Body="x"/><row Id="4" PostTypeId="5" OwnerUserId="7" Body="x"/>',
    )
    assert posts.kept("account", "text", "time", "reply_to") == [("7", "Try & see\nDone", NOON, "1")]
    assert posts.reasons[1:] == ["deleted", "not_a_post"]
    comments = dump("comments", '<row Id="2" PostId="2" UserId="8" Text="a &lt;b&gt;"/>')
    assert comments.kept("post_id", "text", "reply_to") == [("c2", "a <b>", "2")]
    assert dump("users", '<row Id="7" DisplayName="Ana"/>').profiles["7"]["name"] == "Ana"


def test_pan12(read):
    message = '<message line="{}"><author>{}</author><time>23:59</time><text>{}</text></message>'.format
    chat = message(9, "ana", "tea &amp; café?") + message(10, "bo", "yes") + message(11, "bo", "")
    content = f'<?xml version="1.0" encoding="ISO-8859-1"?><conversations><conversation id="c1">{chat}</conversation>'
    rows = read(f"{content}</conversations>".encode("latin-1"), "corpus")
    assert rows.kept("post_id", "account", "text", "thread", "time") == [
        ("c1:000009", "ana", "tea & café?", "c1", None),
        ("c1:000010", "bo", "yes", "c1", None),
    ]
    assert rows.reasons[2] == "not_a_post"
    with pytest.raises(InputError, match="not well-formed"):
        read(content.encode("latin-1"), "corpus")
    with pytest.raises(InputError, match="entities"):
        read('<!DOCTYPE conversations [<!ENTITY a "b">]><conversations>&a;</conversations>', "corpus.xml")


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", " ", "x", "[", "1e99", "\ud83d"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "name"]), inner),
    max_leaves=3,
)


@pytest.mark.parametrize("sound", [V1 | {"text": "x"}, COMMENT, {"account": "a", "text": "x", "mentions": [], "id": 1}])
@given(st.data())
def test_a_record_with_any_one_value_spoilt_is_still_one_row(read, sound, data):
    spoilt = sound | {data.draw(st.sampled_from(sorted(sound))): data.draw(JUNK)}
    rows = read(lines(sound, spoilt, sound), "posts.jsonl", time_format="seconds")
    assert len(rows) == 3
    assert rows.reasons[0] is rows.reasons[2] is None


@pytest.mark.parametrize(
    ("name", "kept", "rejected"),
    [
        ("twitter-v1/original_format_examples.json", 25, 0),
        ("twitter-v2/brexit.jsonl", 100, 0),
        ("twitter-v2/flat.jsonl", 100, 0),
        ("twitter-v2/streaming_output_with_error.jsonl", 7, 1),
        ("gitter-tsv/Athens.tsv", 197, 0),
        ("reddit/RS_sample.ndjson", 4, 1),
        ("slack/testarchive.zip", 50, 108),
    ],
)
def test_real_samples(read, data, name, kept, rejected):
    rows = read(data / "exports" / name, name)
    assert (len(rows.kept("time")), len(rows)) == (kept, kept + rejected)
    assert all(rows.kept("time"))
    assert not any(text.startswith("RT @") or "&amp;" in text for text in rows.kept("text"))


def test_a_retweet_is_known_by_its_text_where_references_were_not_asked_for(read):
    page = {"data": [{"id": "2", "author_id": "7", "text": "RT @bo: my own words"}]}
    assert read(json.dumps(page), "page.json").kept("text", "repost_of", "mentions") == [("", "unknown", ["bo"])]


def test_a_table_s_time_format_and_columns_leave_a_platform_s_export_alone(read):
    comment = json.dumps({"author": "ana", "id": "x", "created_utc": 1706702400, "body": "hi", "link_id": "t3_a"})
    rows = read(comment, "RC.jsonl", time_format="milliseconds", columns={"thread": "room"})
    assert rows.kept("time", "thread") == [(NOON, "t3_a")]
    assert "--column thread applies to tables" in rows.remarks[0]
    assert read(comment, "RC.jsonl", columns={"time": ""}).kept("time") == [None]


def test_a_slack_channel_s_name_without_the_zip_s_utf8_flag_and_its_links(read):
    day = SLACK["tea/2024-01-31.json"]
    content = zipped({"channels.json": [{"id": "C1", "name": "thé"}], "thXX/2024-01-31.json": day})
    rows = read(content.replace(b"thXX", "thé".encode()), "export.zip")
    assert rows.kept("thread", "url")[0] == ("thé", f"https://slack.com/archives/C1/p{SECONDS}000002")


def test_reddit_s_numeric_parents_and_escaped_mentions(read):
    rows = read(lines(COMMENT | {"parent_id": 36}, COMMENT | {"parent_id": 10, "body": r"u/Ana\_B"}), "RC.jsonl")
    assert rows.kept("reply_to", "mentions") == [("t1_10", ["ana"]), ("t3_a", ["Ana_B"])]


def test_one_discord_id_is_one_account_and_two_are_two(read):
    def message(number, user, name, **more):
        return DISCORD | {"id": str(number), "author": {"id": user, "name": name}, **more}

    messages = [
        message(1, "1", "old"),
        message(2, "1", "ana"),
        message(3, "2", "ana", mentions=[{"id": "1", "name": "old"}]),
    ]
    rows = read(json.dumps({"guild": {"id": "8"}, "channel": {"id": "9"}, "messages": messages}), "tea.json")
    assert rows.kept("account", "user_id") == [("ana (1)", "discord:1")] * 2 + [("ana (2)", "discord:2")]
    assert (rows[2].mentions, rows[2].url) == (["ana (1)"], "https://discord.com/channels/8/9/3")


@pytest.mark.parametrize("stamp", [0, 30_000, -1, "NOT_RECORDED"])
def test_convokit_s_placeholders_and_reddit_s_escapes(read, stamp):
    said = {"id": "1", "speaker": "ana", "conversation_id": "1", "timestamp": stamp, "text": "&gt; u/bob &amp;gt;"}
    rows = read(lines(said | {"meta": {"subreddit": "tea"}}, said), "utterances.jsonl")
    assert rows.kept("text", "time", "mentions") == [("> u/bob &gt;", None, ["bob"]), (said["text"], None, [])]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_characters_that_xml_forbids(read, encoding):
    text = "é&#x0E;\x01&#0;&#xB;&#xD83D;&#xDE00;&#xFFFF;&#38;&#xA;"
    dump = f'<?xml version="1.0" encoding="{encoding}"?><comments><row Id="1" UserId="7" Text="{text}"/></comments>'
    assert read(dump.encode(encoding), "Comments.xml", encoding=encoding).kept("text") == ["é 😀&\n"]
