"""Discourse and mailing lists."""

import gzip
import io
import json
from datetime import UTC, datetime
from email.message import EmailMessage

import pandas as pd
import pytest

NOON = datetime(2024, 1, 31, 12, tzinfo=UTC)
COLUMNS = "id,username,user_id,topic_id,post_number,reply_to_post_number,post_type,user_deleted,created_at,cooked\n"
QUERY = COLUMNS + (
    "50,ana,3,7,1,,1,false,2024-01-31 12:00:00 UTC,<p>Tea?</p>\n"
    '51,bo,4,7,2,1,1,false,2024-01-31 12:00:00 UTC,"<p><a class=""mention"" href=""/u/ana"">@ana</a> yes</p>"\n'
    "52,bo,4,8,2,1,1,false,2024-01-31 12:00:00 UTC,<p>Elsewhere</p>\n"
    "53,ana,3,7,3,,3,false,2024-01-31 12:00:00 UTC,\n"
    "54,system,-1,7,4,,1,false,2024-01-31 12:00:00 UTC,<p>This topic was closed.</p>\n"
    "55,bo,4,7,5,,1,true,2024-01-31 12:00:00 UTC,<p>(post deleted by author)</p>\n"
)
TABLE = pd.read_csv(io.StringIO(QUERY), keep_default_na=False, na_values={"reply_to_post_number": ""})
POSTS = json.loads(TABLE.to_json(orient="records"))
TOPIC = {"post_stream": {"posts": POSTS, "stream": list(range(6))}, "id": 7}


@pytest.mark.parametrize("stated", ["auto", "discourse"])
@pytest.mark.parametrize(
    "content",
    [QUERY, QUERY.replace("cooked", "raw"), TABLE.to_parquet(), json.dumps(TOPIC), json.dumps(TOPIC, indent=2)],
    ids=["cooked", "raw", "parquet", "topic", "indented topic"],
)
def test_discourse(read, content, stated):
    rows = read(content, "export", site="https://forum.example.org/", format=stated)
    assert rows.kept("post_id", "account", "thread", "reply_to", "mentions", "user_id") == [
        ("7/1", "ana", "7", None, [], "discourse:3"),
        ("7/2", "bo", "7", "7/1", ["ana"], "discourse:4"),
        ("8/2", "bo", "8", "8/1", [], "discourse:4"),
    ]
    assert rows.kept("text", "time", "url")[0] == ("<p>Tea?</p>", NOON, "https://forum.example.org/t/7/1")
    assert rows.reasons[3:] == ["not_a_post", "not_a_post", "deleted"]


def test_a_discourse_query_without_names_and_a_topic_that_is_not_whole(read):
    rows = read("user_id,topic_id,post_number,cooked,raw\n3,7,1,<p>a</p>,a\n-2,7,2,<p>b</p>,b\n")
    assert rows.kept("account", "text", "url") == [("3", "a", None)]
    part = {"post_stream": {"posts": [POSTS[0] | {"name": "Ana B"}], "stream": [50, 51]}}
    rows = read(json.dumps(part), "7.json")
    assert ("only some of its posts" in rows.remarks[0], rows.profiles["ana"]["name"]) == (True, "Ana B")


def mail(body, sender="Ana B <Ana@example.org>", **headers):
    headers = {"From": sender, "Date": "Wed, 31 Jan 2024 13:00:00 +0100", **headers}
    head = "".join(f"{name.replace('_', '-')}: {value}\n" for name, value in headers.items())
    return f"From someone at example.org  Wed Jan 31 12:00:00 2024\n{head}\n{body}\n\n"


@pytest.mark.parametrize("saved", [str.encode, lambda text: gzip.compress(text.replace("\n", "\r\n").encode())])
def test_a_mailing_list(read, saved):
    content = (
        mail("Tea?\n\nFrom now on.\n>From here.\n-- \nAna", Message_ID="<1@a>", Archived_At="<https://example.org/1>")
        + mail(
            "Ana wrote:\n> Tea?\nSí.",
            "bo at example.org (=?utf-8?q?B=C3=B6?=)",
            Message_ID="<2@b>",
            In_Reply_To="<1@a>",
        )
        + mail(
            "Me too.",
            '"Cy via Tea" <tea@lists.example.org>',
            Reply_To="cy@example.org",
            In_Reply_To="<2@b> (Bo)",
            Date="soon",
        )
        + mail("Same.", "tea at lists.example.org (Di via Tea)", References="<1@a>\n <2@b>")
        + mail("I am away.", Auto_Submitted="auto-replied")
        + mail("> Tea?")
    )
    rows = read(saved(content), "2024-January.txt")
    assert rows.kept("account", "text", "thread", "reply_to") == [
        ("ana@example.org", "Tea?\n\nFrom now on.\nFrom here.", "1@a", None),
        ("bo@example.org", "Sí.", "1@a", "1@a"),
        ("cy@example.org", "Me too.", "1@a", "2@b"),
        ("Di", "Same.", "1@a", "2@b"),
    ]
    assert (set(rows.kept("time")), rows.reasons[4:]) == ({NOON}, ["not_a_post"] * 2)
    assert rows.kept("post_id", "url", "user_id")[0] == ("1@a", "https://example.org/1", "mail:ana@example.org")
    assert rows.profiles["bo@example.org"]["name"] == "Bö"


@pytest.mark.parametrize("form", ["plain", "html", "both"])
def test_the_parts_of_a_mail(read, form):
    message, html = EmailMessage(), "<div>Café, then.</div><blockquote>Tea?</blockquote>"
    message["From"] = "ana@example.org"
    message.set_content(*([html, "html"] if form == "html" else ["Café, then."]), charset="latin-1", cte="base64")
    if form == "both":
        message.add_alternative(html, "html")
    message.add_attachment("a log", filename="log.txt")
    message.add_attachment(EmailMessage(), disposition="inline")
    assert read(b"From - Wed Jan 31 12:00:00 2024\n" + message.as_bytes(), "list").kept("text") == ["Café, then."]


def test_a_mail_in_another_encoding_costs_only_itself_and_flowed_lines_are_joined(read):
    content = (mail("café") + mail("one \ntwo\n-- \nAna", Content_Type="text/plain; format=flowed")).encode("cp1252")
    assert read(content, "list").reasons == ["bad_encoding", None]
    assert read(content, "list", encoding="cp1252").kept("text") == ["café", "one two"]
