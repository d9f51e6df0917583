"""Telegram and WhatsApp."""

import io
import json
import zipfile
from datetime import UTC, datetime

import pytest

from samehand.errors import InputError

AFTERNOON = datetime(2024, 3, 15, 14, 7, tzinfo=UTC)


def message(number, text, sender="Ana", user=1, **more):
    sent = {"date": "2024-03-15T15:07:00", "date_unixtime": str(int(AFTERNOON.timestamp()))}
    return {"id": number, "type": "message", **sent, "from": sender, "from_id": f"user{user}", "text": text, **more}


GROUP = {
    "name": "Tea",
    "type": "public_supergroup",
    "id": 77,
    "messages": [
        {"id": 1, "type": "service", "actor": "Ana", "actor_id": "user1", "action": "topic_created", "text": ""},
        message(2, "kettle is on", reply_to_message_id=1),
        message(3, [{"type": "mention_name", "text": "A", "user_id": 1}, ", ask ", {"type": "mention", "text": "@cy"}],
                "Bo", 2, reply_to_message_id=2),
        message(4, "not my words", forwarded_from="Bo"),
        message(5, "nor these", forwarded_from=None),
        message(6, [{"type": "blockquote", "text": "one\ntwo"}, "so I said"], None, 3),
        message(7, "", photo="photos/1.jpg"),
        message(8, "a cat", via_bot="@gif"),
        {"id": 9, "type": "unsupported"},
    ],
}  # fmt: skip


@pytest.mark.parametrize("options", [{"indent": 1}, {}, {"sort_keys": True}])
def test_a_telegram_chat(read, options):
    rows = read(json.dumps(GROUP, **options), "export")
    assert rows.kept("post_id", "account", "text", "thread", "reply_to", "repost_of", "mentions") == [
        ("77:2", "Ana", "kettle is on", "77:1", None, None, []),
        ("77:3", "Bo", "A, ask @cy", "77:1", "77:2", None, ["Ana", "cy"]),
        ("77:4", "Ana", "", "77", None, "unknown", ["Bo"]),
        ("77:5", "Ana", "", "77", None, "unknown", []),
        ("77:6", "user3", "> one\n> two\nso I said", "77", None, None, []),
    ]
    assert rows.kept("time", "user_id", "url")[0] == (AFTERNOON, "telegram:1", "https://t.me/c/77/2")
    assert rows.reasons.count("not_a_post") == 4


def test_all_telegram_chats_with_namesakes_and_local_times(read):
    old = {"id": 2, "type": "message", "date": "2024-03-15T15:07:00", "from": "Ana", "from_id": 9, "text": "hi"}
    export = {
        "about": "Here is the data you requested.",
        "personal_information": {"user_id": 1},
        "contacts": {"about": "", "list": [{"first_name": "x" * 70_000}]},
        "chats": {"about": "", "list": [{"type": "personal_chat", "id": 9, "messages": [old]}]},
        "left_chats": {"about": "", "list": [GROUP]},
    }
    rows = read(json.dumps(export, indent=1), "result.json", time_zone="Europe/Berlin")
    assert rows.kept("post_id", "account", "time")[:2] == [
        ("9:2", "Ana (9)", AFTERNOON),
        ("77:2", "Ana (1)", AFTERNOON),
    ]
    assert (rows[0].url, rows.kept("mentions")[2]) == (None, ["Ana (1)", "cy"])
    with pytest.raises(InputError, match="not valid JSON"):
        read(json.dumps(export)[:-50], "result.json")
    with pytest.raises(InputError, match="no Telegram messages"):
        read(json.dumps({"personal_information": {}}), "result.json")


@pytest.mark.parametrize(
    "stamp",
    [
        "3/15/24, 2:07\u202fPM - ",
        "15/03/2024, 14:07 - ",
        "15/03/2024 à 14:07 - ",
        "15/3/2024, 2:07 p.\xa0m. - ",
        "15.03.24, 2:07 nachm. - ",
        "15-03-2024 14:07 - ",
        "15/03/24 14.07 - ",
        "15.3.2024 klo 14.07 - ",
        "2024-03-15, 2:07 p.m. - ",
        "2024-03-15 14 h 07 - ",
        "2024/3/15 下午2:07 - ",
        "2024. 3. 15. 오후 2:07 - ",
        "15/3/2567 14:07 - ",
        "١٥\u200f/٣\u200f/٢٠٢٤، ٢:٠٧ م - ",
        "[3/15/24, 2:07:00\u202fPM] ",
        "[15.03.24, 14:07:00] ",
        "[15.3.2024 klo 14.07.00] ",
        "[2024-03-15 14:07:00] ",
        "15/03/2024 14:07:00: ",
    ],
)
def test_whatsapp_s_regional_stamps(read, stamp):
    rows = read(f"{stamp}Ana B: tea: now\n\nor later\r\n{stamp}Bo: yes", "chat.txt")
    assert rows.kept("account", "text", "time") == [
        ("Ana B", "tea: now\n\nor later", AFTERNOON),
        ("Bo", "yes", AFTERNOON),
    ]


@pytest.mark.parametrize(
    ("clock", "hour"),
    [
        ("12:07 AM", 0),
        ("12:07 pm", 12),
        ("凌晨12:07", 0),
        ("中午12:07", 12),
        ("晚上9:07", 21),
        ("klo 9.07", 9),
        ("à 09:07", 9),
    ],
)
def test_whatsapp_s_times_of_day(read, clock, hour):
    assert read(f"2024/3/15 {clock} - Ana: hi\n", "chat.txt")[0].time.hour == hour


@pytest.mark.parametrize(
    ("days", "given", "first", "guessed"),
    [
        (["03/04/2024", "13/04/2024"], "auto", "2024-04-03", False),
        (["3/4/24", "3/13/24"], "day-first", "2024-03-04", False),
        (["11/03/2024", "02/04/2024"], "auto", "2024-03-11", False),
        (["3/4/24", "4/4/24"], "auto", "2024-04-03", True),
        (["3/4/24"], "auto", "2024-03-04", True),
        (["3/4/24"], "day-first", "2024-04-03", False),
        (["24/03/15", "24/04/02"], "auto", "2024-03-15", False),
    ],
)
def test_a_whatsapp_chat_has_one_date_order_and_a_guess_is_told(read, days, given, first, guessed):
    rows = read("".join(f"{day}, 10:00 - Ana: hi\n" for day in days), "chat.txt", time_format=given)
    assert (str(rows[0].time.date()), bool(rows.remarks)) == (first, guessed)


def test_what_whatsapp_for_android_writes_is_nobody_s_words(read):
    lines = [
        'Ana changed the subject to "Tea: time"',
        "Ana: <Medien ausgeschlossen>",
        "Ana: IMG-20240315-WA0001.jpg (archivo adjunto)\nmy new pot",
        "Ana: This message was deleted",
        "Ana: see example.org (the shop) <This message was edited>",
        "\u202a+49\xa0151\xa012345678\u202c: as pasted\n[15/03/2024, 10:00:00] Cy: hello",
        "Ana: @4915112345678 and @\u2068Bo Li\u2069",
    ]
    rows = read("".join(f"15/03/2024, 14:07 - {line}\n" for line in lines), "in/WhatsApp Chat with Tea.txt")
    assert rows.kept("account", "text")[:3] == [
        ("Ana", "my new pot"),
        ("Ana", "see example.org (the shop)"),
        ("+49 151 12345678", "as pasted\n[15/03/2024, 10:00:00] Cy: hello"),
    ]
    assert rows.reasons[:4] == ["not_a_post", "not_a_post", None, "deleted"]
    assert (rows[-1].mentions, rows[-1].thread) == (["+49 151 12345678", "Bo Li"], "WhatsApp Chat with Tea")
    assert rows.kept("post_id") == sorted(set(rows.kept("post_id")))


def test_a_zip_from_ios(read):
    stamp = "[15.03.24, 14:07:00]"
    chat = (
        f"{stamp} Tea: \u200eNachrichten und Anrufe sind verschlüsselt.\r\n"
        f"\u200e{stamp} Ana: \u200eBild weggelassen\r\n"
        f"\u200e{stamp} Ana: my pot \u200e<Anhang: 1.jpg>\r\n"
        f"{stamp} ~\u202fBo: nice \u200e<Diese Nachricht wurde bearbeitet.>\r\n"
    )
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("notes.txt", "an attachment")
        archive.writestr("_chat.txt", chat)
    rows = read(stream.getvalue(), "in/Tea.zip")
    assert rows.kept("account", "text", "thread") == [("Ana", "my pot", "Tea"), ("Bo", "nice", "Tea")]
    assert rows.kept("post_id", "thread") == read(chat, "in/Tea/_chat.txt").kept("post_id", "thread")
