import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from samehand.text.grams import code_points, hashed_grams
from samehand.text.token_codes import token_codes
from samehand.text.words import SYMBOLS, WORD, code_of, is_letter, pieces, tokens, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("don't stop_it, 42!?", ["don't", "stop_it", ",", "42", "!?"]),
        ("नमस्ते दोस्तों।", ["नमस्ते", "दोस्तों", "।"]),
        ("كَتَبَ، می\u200cروم", ["كَتَبَ", "،", "می\u200cروم"]),
        ("你好ok！", ["你", "好", "ok", "！"]),
        ("ที่นี่", ["ที่", "นี่"]),
        ("❤️Zoe\u0308", ["❤️", "Zoe\u0308"]),
    ],
)
def test_tokens_in_any_script(text, expected):
    assert tokens(text) == expected


def test_pieces_know_no_joiners():
    assert pieces("ana_b's!!") == ["ana", "_", "b", "'", "s", "!", "!"]


@given(st.text(st.one_of(st.characters(max_codepoint=127), st.sampled_from("ab1_'\ue000"))))
def test_the_ascii_shortcut_gives_what_the_full_patterns_do(text):
    assert words(text) == regex.findall(f"(?V1){WORD}", text)
    assert tokens(text) == regex.findall(f"(?V1){WORD}|{SYMBOLS}", text)


TRICKY = st.sampled_from("aé1__'’\u200c \x1c!字ที่\u0308\ufe0f🙂")


@settings(max_examples=300)
@given(st.lists(st.text(st.characters(codec="utf-8") | TRICKY) | st.text(TRICKY), max_size=4))
def test_the_compiled_loop_finds_the_tokens_of_the_patterns(texts):
    expected = [(code_of(token), at, is_letter(token[0])) for at, text in enumerate(texts) for token in tokens(text)]
    assert list(zip(*token_codes(texts), strict=True)) == expected


@given(st.lists(st.text("ab字🙂", max_size=7), min_size=1, max_size=4))
def test_keys_stand_one_to_one_for_the_grams_within_each_text(texts):
    grams = [
        (n, t[at : at + size])
        for n, t in enumerate(texts)
        for at in range(len(t))
        for size in (2, 3)
        if at + size <= len(t)
    ]
    keys, owners = hashed_grams(*code_points(texts), 2, 3)
    assert owners.tolist() == [number for number, _ in grams]
    assert len(set(keys)) == len({gram for _, gram in grams}) == len({*zip(keys, (g for _, g in grams), strict=True)})
