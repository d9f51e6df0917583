import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.linkage.marks import character_marks, shape_marks, text_marks, word_marks
from samehand.linkage.own_text import LINK, NAME, masked, shingles, template, unquoted
from samehand.linkage.space import find


@pytest.mark.parametrize(
    ("text", "mentions", "expected"),
    [
        ("see https://a.example/x?y=1 now", [], f"see {LINK} now"),
        ("@ann thanks, mail me@home", [], f"@{NAME} thanks, mail me@home"),
        ("Bob: bobcats", ["bob"], f"{NAME}: bobcats"),
        ("> you said this\nand I say that", [], ">\nand I say that"),
        ("try ```x = 1\ny = 2``` ok", [], "try ``` ok"),
        ("مرحبا 🙂", [], "مرحبا 🙂"),
    ],
)
def test_what_is_not_the_writer_s_own_is_masked(text, mentions, expected):
    assert unquoted(masked(text, mentions)) == expected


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
    signed = [f"{topic * 20} -- Kind regards, Ann of the help desk" for topic in ("printers ", "networks ")]
    assert template(signed[0])[1] != template(signed[1])[1]
    assert template("thank you") == (None, None)


@given(st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=12), min_size=1, max_size=4))
def test_character_marks_stand_one_to_one_for_grams(texts):
    framed = [f"\x02{text}\x03" for text in texts]
    grams = [{text[at : at + n] for n in range(1, 5) for at in range(len(text) - n + 1)} for text in framed]
    marks = character_marks(texts)
    assert np.bincount(marks.posts).tolist() == [len(own) for own in grams]
    assert len(set(marks.codes)) == len(set().union(*grams))


def test_shapes_keep_case_and_punctuation_and_drop_the_words():
    assert shape_marks(["Ok... 42!"]).codes.tolist() == shape_marks(["Never... 7!"]).codes.tolist()
    assert shape_marks(["Ok... 42!"]).codes.tolist() != shape_marks(["ok... 42!"]).codes.tolist()


def test_each_character_of_an_unspaced_script_is_a_word():
    assert len(word_marks(["你好吗 don't"])[2].codes) == 4


@given(st.lists(st.tuples(st.text("aB1 .é字", max_size=9), st.booleans()), min_size=1, max_size=8))
def test_a_part_has_the_marks_of_its_own_posts(writing, posts):
    part = writing("a", list(enumerate(text for text, _ in posts))).part("b", np.array([kept for _, kept in posts]))
    np.testing.assert_equal(part.text_marks, text_marks(part.texts()))


@given(st.integers(0, 900), st.sets(st.integers(0, 2000)))
def test_codes_are_found_where_they_stand(size, codes):
    known, codes = [2 * number + 1 for number in range(size)], sorted(codes)
    places = [known.index(code) if code in known else size for code in codes]
    assert find(np.array(known, np.uint32), np.array(codes, np.uint32)).tolist() == places
