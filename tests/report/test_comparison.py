from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.report.comparison import EXCERPT_LENGTH, TIMELINE_BARS, compare, marked
from samehand.report.habits import Habit, count_habits, habits_in
from samehand.report.style_or_subject import StyleTest
from samehand.report.wording import factor, for_moderators, one_in, percent, times_likelier
from samehand.text.words import code_of


def sample(name, *, text="", own_text=None, habits=(), days=(), contacts=()):
    return {
        "account": name,
        "is_style": StyleTest(),
        "habits": [{"habit": h, "uses": 2, "occasions": 2, "accounts": users, "example": 0} for h, users in habits],
        "excerpts": [{"place": 0, "time": None, "thread": None, "text": text, "own_text": own_text or text}],
        "days": [{"day": day, "posts": 2} for day in days],
        "contacts": [{"contact": contact, "posts": 3, "accounts": users} for contact, users in contacts],
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Teh end ?? :D", {"teh", "end", "teh end", " ??", ":D"}),
        ("don't, 42 go", {"don't", ",", "go"}),
        ("a b c", {"a", "b", "c", "a b", "b c", "a b c"}),
        ("ask \ue001 now", {"ask", "now"}),
        ("شكراً جداً؟", {"شكراً", "جداً", "شكراً جداً", "؟"}),
        ("你好。", {"你", "好", "你好", "。"}),
        ("ok👍🏽❤️", {"ok", "👍🏽❤️"}),
    ],
)
def test_habits_in_any_script(text, expected):
    assert habits_in(text) == expected


def test_a_phrase_counts_from_its_second_post():
    assert sorted(count_habits(["oh", "my my word", "my word"], ["monday", "friday", "friday"])) == [
        Habit("my", uses=2, occasions=1, example=1),
        Habit("my word", uses=2, occasions=1, example=1),
        Habit("oh", uses=1, occasions=1, example=0),
        Habit("word", uses=2, occasions=1, example=1),
    ]


@given(st.text("ab İß!?.😀\n", max_size=EXCERPT_LENGTH))
def test_marking_loses_and_adds_nothing(text):
    parts = marked(text, habits_in(text))
    assert "".join(piece for piece, _ in parts) == text
    assert all(piece.lower() == habit for piece, habit in parts if habit)


def test_a_long_post_is_cut_around_its_habit():
    before, mark, after = marked("x " * 300 + "Alot" + " y" * 300, {"alot"})[1:]
    assert mark == ("Alot", "alot")
    assert len(before[0] + mark[0] + after[0]) == EXCERPT_LENGTH + 1


def test_shared_habits_come_rarest_first_and_each_once():
    habits = [("be honest", 3), ("to be honest", 3), ("teh", 2), ("tho", 9)]
    text = "to be honest teh tho alot"
    common = compare(sample("a", text=text, habits=[*habits, ("alot", 2)]), sample("b", text=text, habits=habits), 100)
    assert [habit["habit"] for habit in common["habits"]] == ["teh", "to be honest", "tho"]


def test_a_habit_that_a_post_only_quotes_is_not_marked():
    a = sample("a", text="> teh\nalot", own_text=">\nalot", habits=[("alot", 2)])
    assert compare(a, a, 100)["posts"][0][0]["parts"] == [("> teh\n", None), ("alot", "alot")]


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ([1, 2], [4000, 4001], "3,998 days after"),
        ([1, 3], [2, 4], "never on the same day"),
        ([1, 2], [2, 3], "1 of the 3 days"),
    ],
)
def test_the_timeline_keeps_every_post(a, b, words):
    timeline = compare(sample("a", days=a), sample("b", days=b), 100)["timeline"]
    assert [sum(bars) for bars in timeline["bars"]] == [4, 4]
    assert len(timeline["bars"][0]) <= TIMELINE_BARS
    assert words in timeline["words"]


def test_without_times_there_is_no_timeline():
    assert compare(sample("a"), sample("b", days=[1]), 100)["timeline"] is None


def test_a_contact_of_everyone_comes_last():
    contacts = [("celebrity", 90), ("friend", 2)]
    common = compare(sample("a", contacts=[*contacts, ("b", 1)]), sample("b", contacts=contacts), 100)
    assert [contact["contact"] for contact in common["contacts"]] == ["friend", "celebrity"]
    assert common["addressed"] == [3, 0]


def test_numbers_never_claim_certainty():
    assert [percent(p) for p in (0, 0.009, 0.8999, 0.9, 1)] == ["<1%", "<1%", "89%", "90%", ">99%"]
    assert [factor(weight) for weight in (-2, 0.01, 0.5, 3.09)] == ["÷100", "no effect", "×3.2", "×1,200"]
    assert [factor(6.5), factor(-40), times_likelier(-2)] == ["×3.2 million", "÷1 trillion", "100 to 1 against"]
    told = "/srv/out has no account 'a`b'. Save /srv/out/x as UTF-8, or give --encoding. Give --column; or else count."
    assert for_moderators(told, Path("/srv/out")) == "This run has no account 'a`b'. Save x as UTF-8."
    assert one_in(1 / 6321) == "1 in 6,300"


def test_words_of_a_subject_stand_apart_from_habits():
    habits = [("systemd", 2), ("the kernel", 2), ("soooo", 5), ("dont", 5), (" ??", 5), ("as well as", 5)]
    common = compare(sample("a", habits=habits), sample("b", habits=habits), 100)
    assert {habit["habit"] for habit in common["habits"]} == {"soooo", "dont", " ??", "as well as"}
    assert {habit["habit"] for habit in common["subjects"]} == {"systemd", "the kernel"}


def test_a_slip_from_an_everyday_word_is_a_habit_and_its_plural_is_not():
    is_style = StyleTest([code_of(word) for word in ("dependency", "kernel", "separate", "patch", "pitch")])
    assert all(map(is_style, ["dependancy", "kernal", "seperate", "kerenl"]))
    assert not any(map(is_style, ["kernels", "kernel", "pitch", "systemd"]))
