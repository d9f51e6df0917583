import pytest

from samehand.text.mentions import NAME
from samehand.text.own_words import LINK, own_words


def shingles(text):
    return own_words(text, []).shingles


def template(text):
    read = own_words(text, [])
    return read.opening, read.ending


@pytest.mark.parametrize(
    ("text", "mentions", "expected"),
    [
        ("see https://a.example/x?y=1 now", [], f"see {LINK} now"),
        ("@ann thanks, mail me@home", [], f"@{NAME} thanks, mail me@home"),
        ("Bob: bobcats", ["bob"], f"{NAME}: bobcats"),
        ("> you said this\nand I say that", [], ">\nand I say that"),
        ("try ```x = 1\ny = 2``` ok", [], "try\nok"),
        ("ask john.doe or @john.doe.", ["john.doe"], f"ask {NAME} or @{NAME}."),
        ("@john.doe, hi", ["john"], f"@{NAME}, hi"),
        ("Will: I will, and Will you?", ["Will"], f"{NAME}: I will, and Will you?"),
        ("I will ask Will about it", ["Will"], f"I will ask {NAME} about it"),
        ("@will I will", ["will"], f"@{NAME} I will"),
        ("that will do", ["Will"], "that will do"),
        ("thanks, bob!", ["Bob"], f"thanks, {NAME}!"),
        ("so BOB_2 said [bo]", ["bob_2", "[bo]"], f"so {NAME} said {NAME}"),
        ("hi Zoë Li and ❤️Ann", ["Zoë Li", "Ann"], f"hi {NAME} and ❤️{NAME}"),
        ("राम: रामू से पूछो", ["राम"], f"{NAME}: रामू से पूछो"),
        ("昨日山田さんと", ["山田"], f"昨日{NAME}さんと"),
        ("مرحبا 🙂", [], "مرحبا 🙂"),
    ],
)
def test_what_is_not_the_writer_s_own_is_masked(text, mentions, expected):
    assert own_words(text, mentions).own_text == expected


def test_a_pasted_passage_keeps_its_shingles_wherever_it_starts():
    passage = " ".join(f"word{n}" for n in range(40))
    assert shingles(passage)
    assert set(shingles(passage)) <= set(shingles(f"Look at this: {passage.upper()}"))
    assert shingles("too short to tell") == []


def test_a_template_keeps_its_opening_or_its_ending_whatever_its_numbers():
    passed, failed = (
        template("Build 17 of the main branch has passed"),
        template("Build 9 of the main branch has failed"),
    )
    assert (passed[0] == failed[0], passed[1] == failed[1]) == (True, False)
    assert (
        template("> ann gives a point to a helper, 7 so far")[1]
        == template("> bo gives a point to a helper, 12 so far")[1]
    )
    encoded = [f"{topic * 20} -- Kind regards, Ann of the help desk" for topic in ("printers ", "networks ")]
    assert template(encoded[0])[1] != template(encoded[1])[1]
    assert template("thank you") == (None, None)


@pytest.mark.parametrize(
    ("greeting", "words"), [("नमस्ते दोस्तों आप कैसे", 4), ("السَّلَامُ عَلَيْكُمْ وَرَحْمَةُ اللَّهِ", 4), ("大家早上好今天过得怎么样", 6)]
)
def test_a_greeting_is_too_short_to_count_as_pasted(greeting, words):
    assert (own_words(greeting, []).words, shingles(greeting)) == (words, [])


def test_a_passage_without_spaces_keeps_its_shingles_too():
    passage = "".join(chr(0x4E00 + 7 * n) for n in range(60))
    assert len(shingles(passage)) > 5
    assert set(shingles(passage)) <= set(shingles(f"请看{passage}。"))


@pytest.mark.parametrize(
    ("post", "paste"),
    [
        ("it broke :(", "\n{}"),
        ("it broke :(", "\n\n```\n{}\n```"),
        ("<p>it broke :(</p>", "<pre><code>{}</code></pre>"),
    ],
)
@pytest.mark.parametrize("file", ["tea.py", ""])
def test_a_pasted_traceback_leaves_no_trace_by_which_strangers_could_be_alike(post, paste, file):
    traceback = f'Traceback (most recent call last):\n  File "{file}", line 3, in brew\n    pour(cup)\nKeyError: 7'
    assert own_words(post + paste.format(traceback), []) == own_words(post, [])


def test_accents_count_alike_however_a_system_stores_them():
    assert own_words("cafe\u0301 au lait", []) == own_words("caf\u00e9 au lait", [])
