"""Each reader gives back the posts that were written in its format, and survives damage to the file."""

import csv
import io
import json
import zipfile
from collections import defaultdict
from contextlib import suppress
from email.message import EmailMessage
from random import Random
from xml.sax.saxutils import escape, quoteattr

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samehand.errors import InputError

NAMES = ["Zoë-7", "null", "O'Hara", "小明", "علي", "007", "[bo]", "cy_😀"]
PIECES = [
    "tea",
    "é",
    "語",
    "😀",
    " ",
    ", ",
    ";",
    "\t",
    '"',
    "'",
    "\\",
    "\\x08",
    "&amp;",
    "<b",
    ": ",
    "[{",
    "\nFrom x y",
    "\n\n",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map(lambda pieces: f"so {''.join(pieces)} too")
POSTS = st.lists(st.tuples(st.sampled_from(NAMES), TEXTS), min_size=1, max_size=4)
TIME = "2024-03-15T14:07:00Z"


def table(rows, delimiter=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(rows)
    return stream.getvalue()


def lines(posts, value):
    return "".join(json.dumps(value(str(n), *post), ensure_ascii=False) + "\n" for n, post in enumerate(posts, 1))


def document(head, posts, message):
    messages = [message(n, NAMES.index(name), name, text) for n, (name, text) in enumerate(posts, 1)]
    return json.dumps(head | {"messages": messages}, ensure_ascii=False, indent=1)


def workbook(posts):
    pd.DataFrame(posts, columns=["account", "text"]).to_excel(stream := io.BytesIO(), index=False)
    return stream.getvalue()


def slack(posts):
    users = [{"id": f"U{n}", "name": name} for n, name in enumerate(NAMES)]
    day = [
        {"user": f"U{NAMES.index(name)}", "text": escape(text), "ts": f"1710511620.{n}"}
        for n, (name, text) in enumerate(posts)
    ]
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("users.json"), json.dumps(users), zipfile.ZIP_DEFLATED)
        archive.writestr(zipfile.ZipInfo("tea/2024-03-15.json"), json.dumps(day), zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def mbox(posts):
    mails = []
    for name, text in posts:
        mail = EmailMessage()
        mail["From"] = f'"{name} via Tea" <tea@example.org>'
        mail.set_content(text)
        mails.append(b"From tea Fri Mar 15 14:07:00 2024\n" + mail.as_bytes().replace(b"\nFrom ", b"\n>From "))
    return b"\n".join(mails)


def pan12(posts):
    said = (
        f'<message line="{n}"><author>{a}</author><text>{escape(t)}</text></message>' for n, (a, t) in enumerate(posts)
    )
    return f'<conversations><conversation id="c">{"".join(said)}</conversation></conversations>'


WRITERS = {
    "csv": lambda posts: table([("account", "text"), *posts]),
    "gitter": lambda posts: table(
        [("a" * 24, "tea", TIME, "b" * 24, a, f"{n:024}", t) for n, (a, t) in enumerate(posts)], "\t"
    ),
    "parquet": lambda posts: pd.DataFrame(posts, columns=["account", "text"]).to_parquet(),
    "xlsx": workbook,
    "jsonl": lambda posts: lines(posts, lambda _, name, text: {"account": name, "text": text}),
    "json": lambda posts: json.dumps([{"account": name, "text": text} for name, text in posts], indent=1),
    "discourse": lambda posts: json.dumps(
        {
            "columns": ["username", "raw", "topic_id", "post_number"],
            "rows": [[*post, 7, n] for n, post in enumerate(posts, 1)],
        }
    ),
    "reddit": lambda posts: lines(
        posts,
        lambda n, name, text: {
            "id": n,
            "author": name,
            "body": escape(text),
            "created_utc": 1710511620,
            "link_id": "t3_a",
        },
    ),
    "twitter": lambda posts: lines(
        posts, lambda n, name, text: {"id_str": n, "user": {"screen_name": name}, "text": escape(text)}
    ),
    "convokit": lambda posts: lines(
        posts, lambda n, name, text: {"id": n, "speaker": name, "text": text, "conversation_id": "1", "reply-to": None}
    ),
    "telegram": lambda posts: document(
        {"type": "private_group", "id": 5},
        posts,
        lambda n, user, name, text: {
            "id": n,
            "date": TIME,
            "from": name,
            "from_id": f"user{1111 * user}",
            "text": text,
        },
    ),
    "discord": lambda posts: document(
        {"channel": {"id": "5"}},
        posts,
        lambda n, user, name, text: {
            "id": str(n),
            "timestamp": TIME,
            "author": {"id": f"{1111 * user}", "name": name},
            "content": text,
        },
    ),
    "slack": slack,
    "whatsapp android": lambda posts: "".join(f"15/03/2024, 14:07 - {name}: {text}\n" for name, text in posts),
    "whatsapp ios": lambda posts: "".join(f"[15.03.24, 14:07:00] {name}: {text}\r\n" for name, text in posts),
    "irc": lambda posts: "".join(f"[14:07] <{name}> {text}\n" for name, text in posts),
    "mbox": mbox,
    "stackexchange": lambda posts: "<comments>{}</comments>".format(
        "\n".join(f'<row Id="{n}" UserId="{a}" Text={quoteattr(t)}/>' for n, (a, t) in enumerate(posts))
    ),
    "pan12": pan12,
}


@pytest.mark.parametrize("form", WRITERS)
@settings(max_examples=12)
@given(posts=POSTS)
def test_posts_come_back_as_they_were_written(read, form, posts):
    if form in ("irc", "mbox"):  # The one has no line breaks, and the other's reader drops a run of empty lines.
        posts = [(name, text.replace("\n" if form == "irc" else "\n\n", " ")) for name, text in posts]
    rows = read(WRITERS[form](posts), "export")
    assert (rows.kept("account", "text"), len(rows)) == (posts, len(posts))


def damaged(content, random):
    at, length = random.randrange(len(content)), random.choice([0, 1, 1, 9, len(content)])
    put = random.choice([b"", bytes([random.randrange(256)]), b"\xff", b'"', b"\n", b"\\", b"\0"])
    return content[:at] + put + content[at + length :]


@pytest.mark.parametrize("rounds", [25, pytest.param(500, marks=pytest.mark.long)])
@pytest.mark.parametrize("form", WRITERS)
def test_damage_gives_rejected_rows_or_one_message_and_never_a_merged_account(read, form, rounds):
    posts = [(name, f'{n}{n}{n} says "tea", é') for n, name in [*enumerate(NAMES[:4])] * 2]
    content, random = WRITERS[form](posts), Random(form)
    for _ in range(rounds):
        writers = defaultdict(set)
        with suppress(InputError):
            rows = read(damaged(content.encode() if isinstance(content, str) else content, random), "export")
            for account, text in rows.kept("account", "text"):
                writers[account] |= {text[0]} if text[:1].isdigit() and text[:3] == text[0] * 3 else set()
        assert all(len(own) <= 1 for own in writers.values())
