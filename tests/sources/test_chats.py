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


def chat(*messages, **options):
    return json.dumps({"type": "public_channel", "id": 5, "messages": messages}, **options)


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (rb'"a\x08b \\x08"', "a\x08b \\x08"),
        (b'"a\x01b"', "a\x01b"),
        (rb'"\ude00 \ud83d\ude00 \ud83d"', "\ufffd 😀 \ufffd"),
        (b'"he said "no", twice"', 'he said "no", twice'),
        (b'"a\\u2028\x80\xa8b"', "a\u2028b"),
        (b'[\n{\n"text": "a",\n"document_id": files/sticker (2).webm\n}]', "a"),
        (b'[{"document_id": (File not included. Change settings, then retry.), "text": "a"}]', "a"),
        (b'[{"text": "a", "document_id": 5_1.webm}]', "a"),
        (b'"caf\xe9 au lait"', None),
    ],
)
def test_what_json_forbids_costs_a_telegram_export_one_message_at_most(read, written, text):
    export = chat(message(1, "before"), message(2, "?"), message(3, "after"), indent=1).encode()
    rows = read(export.replace(b'"?"', written), "result.json")
    assert (rows.kept("text"), len(rows)) == (["before", *[text] * bool(text), "after"], 3)


def test_a_channel_s_signed_posts_are_their_signers(read):
    posts = (message(n, "hi", "News", from_id="channel5", author=name) for n, name in enumerate(["Ana", "Bo", None]))
    assert read(chat(*posts), "result.json").kept("account", "user_id") == [
        ("Ana (News)", "telegram:channel5/Ana"),
        ("Bo (News)", "telegram:channel5/Bo"),
        ("News", "telegram:channel5"),
    ]


def test_a_rich_message(read):
    def plain(text):
        return {"type": "plain", "text": text}

    words = [plain("ask "), {"type": "bold", "text": {"type": "mention", "text": plain("@cy")}}]
    blocks = [
        {"type": "heading", "level": 1, "text": plain("Tea")},
        {"type": "quote", "blocks": [{"type": "paragraph", "text": plain("theirs")}], "caption": {"type": "empty"}},
        {"type": "paragraph", "text": {"type": "concat", "text": words}},
        {"type": "code", "text": plain("x = 1"), "language": "py"},
        {"type": "list", "items": [{"content": "text", "text": plain("milk")}]},
        {"type": "photo", "photo": "1.jpg", "caption": {"text": plain("my pot"), "credit": {"type": "empty"}}},
    ]
    rich = message(1, None, rich_message={"rtl": False, "blocks": blocks})
    assert read(chat(rich), "result.json").kept("text", "mentions") == [
        ("Tea\n> theirs\nask @cy\n```\nx = 1\n```\nmilk\nmy pot", ["cy"])
    ]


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
    ("days", "given", "read_as"),
    [
        (["03/04/2024", "13/04/2024"], "auto", ["2024-04-03", "2024-04-13"]),
        (["3/4/24", "3/13/24"], "day-first", ["2024-03-04", "2024-03-13"]),
        (["11/03/2024", "02/04/2024"], "auto", ["2024-03-11", "2024-04-02"]),
        (["3/4/24"], "day-first", ["2024-04-03"]),
        (["4/4/24"], "auto", ["2024-04-04"]),
        (["03.04.24"], "auto", ["2024-04-03"]),
        (["24/03/15", "24/03/16"], "auto", ["2024-03-15", "2024-03-16"]),
        (["03.04.24", "4/5/24"], "month-first", ["2024-04-03", "2024-04-05"]),
        (["1/22/24", "23/01/24"], "auto", ["2024-01-22", "2024-01-23"]),
        (["23/01/2024", "22.01.24", "2024-01-21"], "auto", ["2024-01-23", "2024-01-22", "2024-01-21"]),
        (["22.01.24", "1/23/24", "24.01.24"], "auto", ["2024-01-22", "2024-01-23", "2024-01-24"]),
    ],
)
def test_the_order_of_a_whatsapp_chat_s_dates_also_where_exports_were_joined(read, days, given, read_as):
    rows = read("".join(f"{day}, 10:00 - Ana: hi\n" for day in days), "chat.txt", time_format=given)
    assert [str(time.date()) for time in rows.kept("time")] == read_as


@pytest.mark.parametrize("days", [["3/4/24"], ["3/4/24", "4/4/24"], ["03/04/2024"], ["1/22/24", "2/3/24", "23/03/24"]])
def test_whatsapp_dates_that_fit_both_orders_are_refused(read, days):
    with pytest.raises(InputError, match="time_format=day-first or =month-first"):
        read("".join(f"{day}, 10:00 - Ana: hi\n" for day in days), "chat.txt")


def android(*lines):
    return "".join(f"15/03/2024, 14:07 - {line}\n" for line in lines)


def test_a_chat_that_opens_with_more_notices_than_are_looked_at(read):
    joins = [f"Guest {number} joined using this group's invite link" for number in range(1500)]
    assert read(android(*joins, "Ana: hi"), "chat.txt").kept("account") == ["Ana"]


def test_a_contact_and_a_stranger_of_one_name_are_two_and_a_bad_byte_costs_one_message(read):
    chat = android("Sam: a", "~\u202fSam: b", "~ Bo: c", "Sam: @\u2068~Sam\u2069 @\u2068Bo\u2069", "Sam: ?").encode()
    rows = read(chat.replace(b"?", b"\xff so"), "chat.txt")
    assert rows.kept("account") == ["Sam", "~Sam", "~Bo", "Sam"]
    assert (rows[3].mentions, rows[4].reason, rows.profiles["~Bo"]["name"]) == (["~Sam", "~Bo"], "bad_encoding", "Bo")


@pytest.mark.parametrize(
    "text",
    ["<insert joke here>", "so <Insert Name Here>", "<social media rant>", "<größer als>", "a <to be edited>", "<3"],
)
def test_typed_angle_brackets_stay(read, text):
    assert read(android(f"Ana: {text}"), "chat.txt").kept("text") == [text]


@pytest.mark.parametrize(
    "notice",
    [
        "<media omitted>",
        "<Médias omis>",
        "<Без медиафайлов>",
        "Live-Standort wird geteilt",
        "Appel vocal manqué",
        "Standort: https://maps.google.com/?q=1.5,2.5",
        "Bo.vcf (Datei angehängt)",
        "UMFRAGE:\nTee?\nOPTION: Ja (2 Stimmen)\nOPTION: Nein (0 Stimmen)",
    ],
)
def test_the_app_s_words_in_other_languages(read, notice):
    assert read(android(f"Ana: {notice}"), "chat.txt").reasons == ["not_a_post"]


def test_what_many_senders_post_alike_is_the_app_s_in_any_language(read):
    said = ["Ujumbe huu umefutwa kabisa", "<Hakuna faili hapa>", "chai {} <Ujumbe umehaririwa>", "good morning"]
    rows = read(android(*(f"{name}: {text.format(name)}" for name in "ABCD" for text in said)), "chat.txt")
    assert rows.kept("text") == [text for name in "ABCD" for text in (f"chai {name}", "good morning")]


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
    assert rows.kept("account", "text", "thread") == [("Ana", "my pot", "Tea"), ("~Bo", "nice", "Tea")]
    assert rows.kept("post_id", "thread") == read(chat, "in/Tea/_chat.txt").kept("post_id", "thread")
