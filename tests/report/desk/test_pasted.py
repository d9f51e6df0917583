"""Text as chat programs copy it. The layouts are model-written, from how those programs show a conversation."""

import pytest

from samehand.review.desk.pasted import is_table, who_said_what

ANA, BO = "ana_b", "Bo Ek"
CHAT = [
    (ANA, "much appreciated, I'll try that later..."),
    (ANA, "bo: see you at 5:30"),
    (BO, "thanks"),
    (ANA, "note: it works — mostly"),
    (ANA, "Hahaha same here"),
]
# A post that begins a run by one speaker, and one that goes on with it.
LAYOUTS = {
    "Discord": ("{} — 06/26/2024 5:31\u202fPM\n{}", "{1}"),
    "Discord today": ("{} — Today at 17:31\n{} (edited)\nImage", "[17:32]\n{1}"),
    "Discord in a browser": ("{}\nOP\n — \nYesterday at 5:31 PM\n{}", "{1}"),
    "Discord in German": ("{}Role icon, Mod — Heute um 17:31 Uhr\n{}", "{1}"),
    "Discord compact": ("[5:31 PM]{}: {}",) * 2,
    "Slack": ("\n{}\n:palm_tree:\n\xa0\xa05:31 PM\n{}\n:+1:\n2", "5:32\n{1}"),
    "Slack without indents": ("{}\n5:31 PM\n{}", "5:32 PM\n{1}"),
    "Slack on one line": ("{}  Jun 26th at 5:31 PM\n{}\n2 replies\nLast reply 3 days agoView thread", "5:32\n{1}"),
    "Slack in brackets": ("{}  [5:31 PM]\n{}", "[5:32 PM]\n{1}"),
    "Telegram": ("{}, [26.06.2024 17:31]\n{}\n",) * 2,
    "Telegram in words": ("{}, [26 Jun 2024 at 17:31:56]:\n[In reply to Cy]\n{}\n",) * 2,
    "Telegram on a Mac": ("> {}:\n{}\n",) * 2,
    "Telegram on a phone": ("{}:\n{}\n",) * 2,
    "WhatsApp Web": ("[17:31, 26/06/2024] {}: {}",) * 2,
    "WhatsApp Web in America": ("[5:31 pm, 6/26/2024] {}: {}",) * 2,
    "WhatsApp on a phone": ("\u200e[26/06, 17:31] {}: {}",) * 2,
    "WhatsApp's export": ("26/06/2024, 17:31 - {}: {}",) * 2,
    "rows without a header": ('{},2024-06-26 17:31:56+00:00,"{}"',) * 2,
    "names alone": ("{}: {}",) * 2,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_names_and_times_are_no_writing_and_speakers_stay_apart(layout, line_end):
    before = [None, *(speaker for speaker, _ in CHAT)]
    text = "\n".join(LAYOUTS[layout][post[0] == last].format(*post) for post, last in zip(CHAT, before, strict=False))
    assert not is_table(text)
    assert who_said_what(text.replace("\n", line_end)) == CHAT


def test_plain_lines_stay_whole():
    lines = [text for _, text in CHAT] + ["Monday", "42", "meet me  at 5:30", "```\nx = 1\n```"]
    assert who_said_what("\n\n".join(lines)) == [("", line) for line in lines]
    addressed = ["bo: try this", "cy: no", "bo: and this"]
    assert who_said_what("\n".join(addressed), ANA) == [("", line) for line in addressed]


def test_what_comes_before_the_first_name_is_nobody_s():
    assert who_said_what("so I said\n[17:31] <@bo> and then?") == [("", "so I said"), ("bo", "and then?")]


def test_a_table_is_told_by_its_header():
    assert is_table('"User"\t"Message"\nana\thello')
    assert is_table('[{"account": "ana", "text": "hello"}]')
    assert not is_table(unnamed := 'time,text\n2024-06-26,"one,\ntwo"\n')
    assert who_said_what(unnamed) == [("", "one,\ntwo")]
