"""The features of posts, and their sums, each against a plain reference."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.linkage.encoding import text_features, views
from samehand.linkage.encoding.features import Features, Texts
from samehand.linkage.encoding.post_features import encoded, in_histories
from samehand.linkage.encoding.sittings import DAY
from samehand.linkage.encoding.uniformity import uniformity
from samehand.linkage.writers.codebook import Codebook
from samehand.text.words import code_of

LASTING = (views.WORDS, views.PHRASES, views.GRAMMAR, views.SYNONYMS)


def read(view, *texts):
    codes, starts = view.read(Texts(pa.record_batch({"own_text": pa.array(texts, pa.string())})))
    return [sorted(own.tolist()) for own in np.split(codes, starts[1:-1])]


@given(
    st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=12), min_size=1, max_size=4)
)
def test_character_features_stand_one_to_one_for_grams(texts):
    framed = [f"\x02{text}\x03" for text in texts]
    grams = [{text[at : at + n] for n in range(1, 5) for at in range(len(text) - n + 1)} for text in framed]
    found = read(views.CHARACTERS, *texts)
    assert [*map(len, found)] == [*map(len, grams)]
    assert len(set().union(*found)) == len(set().union(*grams))


def test_shapes_keep_case_and_punctuation_and_drop_the_words():
    assert read(views.SHAPES, "Ok... 42!") == read(views.SHAPES, "Never... 7!") != read(views.SHAPES, "ok... 42!")
    assert read(views.SHAPES, "नमस्ते!") == read(views.SHAPES, "hello!")


@pytest.mark.parametrize("view", [views.VOCABULARY, views.WORDS], ids=lambda view: view.name)
def test_each_character_of_an_unspaced_script_is_a_word(view):
    assert len(read(view, "你好吗 don't")[0]) - len(read(view, "don't")[0]) == 3


@pytest.mark.parametrize("view", LASTING, ids=lambda view: view.name)
def test_a_view_that_lasts_is_blind_to_typing(view):
    formal, careless, other = read(
        view, "Thanks, I don’t see the café. Could you look?", "thx i dont see the cafe :D could u looooook...", "I see"
    )
    assert formal == careless != other


def test_notation_keeps_the_signs_within_words_and_drops_those_of_sentences():
    plain = read(views.NOTATION, "run make --jobs=4 in build/tmp on v2.1")
    assert plain == read(views.NOTATION, 'Try "GCC\'s" --level=22 (in src/main), on K3.14!!! :) 👍')
    assert plain != read(views.NOTATION, "run make --jobs 4 in build/tmp on v2.1")
    assert plain != read(views.NOTATION, "run make --jobs=4 in build/tmp on v2,1")


def test_typing_by_a_rule_is_more_uniform_than_natural_typing(written):
    natural = ["Is it down again? I can't log in", "ok, thanks. that's it", "Works now, cheers!", "no idea, sorry"] * 3
    typed = {
        "bare": [re.sub(r"[^\w ]", "", text.lower()) for text in natural],
        "natural": natural,
        "tidy": [f"{text[0].upper()}{text[1:]}." for text in natural],
        "without case": ["هل تعطل مرة أخرى؟", "شكرا، تمام"] * 6,
    }
    found = uniformity(written({name: list(enumerate(texts)) for name, texts in typed.items()}))
    assert found[0] > found[2] > 1
    assert found[1] == found[3] == 0


def test_grammar_ignores_the_subject():
    assert read(views.GRAMMAR, "is the kernel in there") == read(views.GRAMMAR, "is the zucchini casserole in there")


@given(st.lists(st.text("aB1 .:Dé字'", max_size=9), min_size=1, max_size=8))
def test_a_post_s_features_do_not_depend_on_the_posts_beside_it(texts):
    for view in (views.CHARACTERS, views.SHAPES, views.TOKENS, views.HABITS, views.NOTATION, *LASTING):
        assert read(view, *texts) == [read(view, text)[0] for text in texts]


def test_a_habit_s_code_is_found_among_its_post_s_features():
    (codes,) = read(views.HABITS, "To be HONEST... no :D")
    assert np.isin(text_features.habit_codes(["to be honest", "...", ":D", "no", "to no"]), codes).tolist() == [
        1,
        1,
        1,
        1,
        0,
    ]


@given(st.lists(st.lists(st.integers(0, 2**32 - 1) | st.integers(0, 5).map(lambda n: n << 20)), max_size=6))
def test_each_post_keeps_its_distinct_codes(posts):
    owners = np.repeat(np.arange(len(posts)), [len(own) for own in posts]).astype(int)
    found = Features.of(np.array([code for own in posts for code in own], np.uint64), owners, len(posts))
    assert found.column().to_pylist() == [list(dict.fromkeys(own)) for own in posts]


def test_a_day_counts_by_the_root_of_its_posts(written):
    whole = written({"x": [(0, "a b"), (5, "a a"), (9, "a"), (11, "a c"), (DAY, "a b"), (2 * DAY, "")]})
    part = whole.only([whole.accounts[0]._replace(rows=np.arange(3, 6))])
    for histories, expected in ((whole, [3, 2, 1]), (part, [2, 1, 1])):
        counts = dict(zip(*histories.counts(views.TOKENS)[:2], strict=True))
        assert [counts[code_of(word)] for word in "abc"] == pytest.approx(expected)


def test_an_account_s_counts_are_the_sums_of_its_rows(histories):
    found, posts = histories.counts(views.CHARACTERS), histories.posts
    for number, own in enumerate(histories.accounts[:5]):
        rows = zip(posts.seconds[own.rows] // DAY, posts.rows["in_characters"].take(own.rows).to_pylist(), strict=True)
        expected, having = Counter(), Counter()
        for (_, code), count in Counter((day, code) for day, codes in rows for code in codes).items():
            expected[code], having[code] = expected[code] + count**0.5, having[code] + count
        codes, counts, sizes = (
            column[found.starts[number] : found.starts[number + 1]].tolist() for column in found[:3]
        )
        assert dict(zip(codes, counts, strict=True)) == pytest.approx(expected, rel=1e-5)
        assert dict(zip(codes, sizes, strict=True)) == having


def test_only_new_posts_are_read_and_the_rows_are_the_same(in_context, posts):
    before, now = (in_histories(in_context(some), 2000, 0) for some in (posts[:900], posts[20:1000]))
    reusing, count = encoded(now, encoded(before)[0])
    assert reusing.equals(encoded(now)[0])
    assert 100 <= count <= 120  # A post whose predecessor has gone follows another pause.


def test_whole_days_are_drawn_from_a_large_account(in_context):
    rows = in_histories(
        in_context([{"account": "a", "text": "hi", "second": n * DAY // 10} for n in range(200)]), 50, 0
    )
    assert sorted(rows["drawn"].to_numpy(False).reshape(20, 10).sum(1)) == [0] * 15 + [10] * 5


@given(st.integers(0, 900), st.sets(st.integers(0, 2000) | st.just(2**32 - 1)))
def test_codes_are_found_where_they_stand(size, codes):
    known, codes = [2 * number + 1 for number in range(size)], sorted(codes)
    places = [known.index(code) if code in known else size for code in codes]
    assert Codebook(np.array(known, np.uint32)).find(np.array(codes, np.uint32)).tolist() == places
