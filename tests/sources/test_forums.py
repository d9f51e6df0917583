"""Discourse and mailing lists."""

import base64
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
RESULT = json.dumps({"success": True, "columns": list(POSTS[0]), "rows": [list(post.values()) for post in POSTS]})


@pytest.mark.parametrize("stated", ["auto", "discourse"])
@pytest.mark.parametrize(
    "content",
    [QUERY, QUERY.replace("cooked", "raw"), TABLE.to_parquet(), json.dumps(TOPIC), json.dumps(TOPIC, indent=2), RESULT],
    ids=["cooked", "raw", "parquet", "topic", "indented topic", "query as json"],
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


def test_what_a_moderator_typed_is_a_post(read):
    rows = read("user,topic_id,post_number,post_type,action_code,raw\na,7,1,2,,Be kind\na,7,2,2,,\na,7,3,2,split,x\n")
    assert rows.reasons == [None, "not_a_post", "not_a_post"]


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


@pytest.mark.parametrize(
    ("sender", "headers", "account"),
    [
        ("ana en example.org (Ana)", {}, "ana@example.org"),
        ("ana using example.org (Ana)", {}, "ana@example.org"),
        ('"Brews, Ana (Tea)" <Ana@example.org.INVALID>', {}, "ana@example.org"),
        ("@n@ @end|ng |rom gm@||@com (Ana B)", {}, "Ana B <@n@ @end|ng |rom gm@||@com>"),
        ("@n@ m@iii@g oii gm@ii@com (@n@ m@iii@g oii gm@ii@com)", {}, "@n@ m@iii@g oii gm@ii@com"),
        ("Ana <an...@gmail.com>", {}, "Ana <an...@gmail.com>"),
        ("Ana <[EMAIL PROTECTED]>", {}, "Ana <[email protected]>"),
        ("an...@gmail.com", {}, None),
        ('"Ana" (ana via tea Mailing List) <tea@x.org>', {"X_Original_From": "ana@example.org"}, "ana@example.org"),
        ('"Ana ana@example.org [tea]" <tea@x.org>', {}, "ana@example.org"),
        ("\"'Ana' via Tea\" <tea@x.org>", {"Cc": "Bo <bo@x.org>, Ana <ana@example.org>"}, "ana@example.org"),
        ('"Ana via groups.io" <ana=example.org@groups.io>', {}, "ana@example.org"),
        ("Ana via Forum <noreply@x.org>", {"Reply_To": "replies+1a2b@x.org"}, "Ana"),
        ("Ana <tea@x.org>", {"List_Post": "<mailto:tea@x.org>", "X_MailFrom": "ana@example.org"}, "ana@example.org"),
        ("Ana <tea@x.org>", {"To": "tea@x.org"}, "Ana <tea@x.org>"),
        ("Ana <notifications@x.org>", {}, "Ana <notifications@x.org>"),
    ],
)
def test_the_writer_of_a_mail_whose_address_was_hidden_or_replaced(read, sender, headers, account):
    assert read(mail("Tea?", sender, **headers), "list")[0].account == account


@pytest.mark.parametrize(
    ("names", "accounts"),
    [
        (["Ana Brews", "Bo Li", "Cy"], 3),
        (["Bo (Bugs)", "Cy (Bugs)"], 2),
        (["Ana Brews", "Brews, Ana", "Dr Ana M. Brews", "teafan"], 1),
    ],
)
def test_an_address_that_bears_many_unlike_names_is_as_many_accounts(read, names, accounts):
    rows = read("".join(mail("Tea?", f'"{name}" <brews@example.org>') for name in names), "list")
    assert len(set(rows.kept("account"))) == accounts


@pytest.mark.parametrize(
    "separator",
    ["From - Mon Apr 12 2021 10:00:00", "From 17@xxx Mon Apr 12 10:00:00 +0000 2021", "From ???@??? 2021-04-12T10:00Z",
     "From  lun. avril 12 10:00:00 2021", "From -5445340985830298571", "From nobody", "From ", "\x01\x01\x01\x01"],
)  # fmt: skip
def test_any_separator_ends_a_mail_and_a_sentence_does_not(read, separator):
    text = "From 10:30 on\nNote: tea\n\nFrom here\nto there"
    content = "".join(f"{separator}\nFrom: {name}@x.org\n\n{text}\n\n" for name in "ab")
    assert read(content, "list").kept("account", "text") == [("a@x.org", text), ("b@x.org", text)]


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [("gb2312", "gbk", "喆的茶"), ("iso-8859-1", "cp1252", "it’s"), ("ks_c_5601-1987", "cp949", "똠"),
     ("shift_jis", "cp932", "①"), ("us-ascii", "cp1252", "café"), ("iso-2022-kr", "iso-2022-kr", "차")],
)  # fmt: skip
def test_a_charset_s_label_is_read_as_browsers_read_it(read, label, encoding, text):
    name = f"=?{label}?b?{base64.b64encode(text.encode(encoding)).decode()}?="
    content = mail("@@", f"{name} <a@x.org>", Content_Type=f"text/plain; charset={label}").encode()
    rows = read(content.replace(b"@@", text.encode(encoding)), "list")
    assert (rows.kept("text"), rows.profiles["a@x.org"]["name"]) == ([text], text)


def test_what_many_senders_mails_open_or_end_with_is_boilerplate_in_any_language(read):
    banner, footer = "TAHADHARI: barua hii imetoka nje", "~~~~\nKujiondoa kwenye orodha: https://x.org/{}\nChai"
    own = [f"chai ya {name}\n\nThanks," for name in "abcd"]
    mails = (mail(f"{banner}\n\n{text}\n{footer.format(n)}", f"{n}@x.org") for n, text in enumerate(own))
    assert read("".join(mails), "list").kept("text") == own
    spam = "Buy the finest teas at our shop today"
    assert read("".join(mail(spam, f"{n}@x.org") for n in range(5)), "list").kept("text") == [spam] * 5


def test_an_answer_under_an_unmarked_mail_is_told_by_that_mail(read):
    answer = "On 2 Apr 2021, Ana wrote:\n\nIs the\nkettle on?\n\nSince nine."
    content = mail("Is the kettle on?", Message_ID="<1@a>") + mail(answer, "bo@x.org", In_Reply_To="<1@a>")
    assert read(content, "list").kept("text") == ["Is the kettle on?", "Since nine."]
