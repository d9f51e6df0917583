import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.linkage.encoding import text_features
from samehand.linkage.encoding.codebook import Codebook
from samehand.linkage.measures.families.writing import CHARACTERS, PHRASES, SHAPES, WORDS


@pytest.fixture(scope="session")
def wrote(history):
    return lambda *texts: history("a", list(enumerate(texts)))


@given(
    st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=12), min_size=1, max_size=4)
)
def test_character_features_stand_one_to_one_for_grams(wrote, texts):
    framed = [f"\x02{text}\x03" for text in texts]
    grams = [{text[at : at + n] for n in range(1, 5) for at in range(len(text) - n + 1)} for text in framed]
    features = text_features.characters(wrote(*texts))
    assert np.bincount(features.posts).tolist() == [len(own) for own in grams]
    assert len(set(features.codes)) == len(set().union(*grams))


def test_shapes_keep_case_and_punctuation_and_drop_the_words(wrote):
    assert (
        text_features.shapes(wrote("Ok... 42!")).codes.tolist()
        == text_features.shapes(wrote("Never... 7!")).codes.tolist()
    )
    assert (
        text_features.shapes(wrote("Ok... 42!")).codes.tolist()
        != text_features.shapes(wrote("ok... 42!")).codes.tolist()
    )
    assert text_features.shapes(wrote("नमस्ते!")).codes.tolist() == text_features.shapes(wrote("hello!")).codes.tolist()


def test_each_character_of_an_unspaced_script_is_a_word(wrote):
    assert len(text_features.vocabulary(wrote("你好吗 don't")).codes) == 4


@given(st.lists(st.tuples(st.text("aB1 .é字", max_size=9), st.booleans()), min_size=1, max_size=8))
def test_a_part_has_the_features_of_its_own_posts(history, posts):
    part = history("a", list(enumerate(text for text, _ in posts))).part("b", np.array([kept for _, kept in posts]))
    for view in (CHARACTERS, SHAPES, WORDS, PHRASES):
        np.testing.assert_equal(view.features(part), view.read(part))


@given(st.integers(0, 900), st.sets(st.integers(0, 2000)))
def test_codes_are_found_where_they_stand(size, codes):
    known, codes = [2 * number + 1 for number in range(size)], sorted(codes)
    places = [known.index(code) if code in known else size for code in codes]
    assert Codebook(np.array(known, np.uint32)).find(np.array(codes, np.uint32)).tolist() == places
