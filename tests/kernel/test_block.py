import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

both_kernels = pytest.mark.parametrize("kernel", ["presence", "spectrum"])


@both_kernels
@pytest.mark.parametrize(("rows_at_once", "columns"), [(1000, 1000), (50, 64), (33, 65), (7, 13), (1000, 1)])
def test_any_block_size_equals_brute_force(in_blocks, chatter, brute_force, kernel, rows_at_once, columns):
    documents = chatter(100)
    found = in_blocks(documents, kernel, 4, 5, rows_at_once=rows_at_once, columns=columns)
    assert found == brute_force(documents, kernel, 4, 5)


@both_kernels
def test_a_band_of_several_tiles(in_blocks, chatter, brute_force, kernel):
    documents = chatter(1700, seed=2, longest=150)
    rows = list(documents)[::90]
    assert in_blocks(documents, kernel, 10, 3, rows=rows) == brute_force(documents, kernel, 10, 3, rows=rows)


@both_kernels
@pytest.mark.parametrize("p", [1, 2, 3, 4, 6, 7, 10])
def test_any_gram_length(in_blocks, chatter, brute_force, kernel, p):
    documents = chatter(40, seed=p)
    assert in_blocks(documents, kernel, 3, p, columns=25) == brute_force(documents, kernel, 3, p)


@given(
    texts=st.lists(st.text("ab \0\U0010ffff", max_size=12), min_size=1, max_size=12),
    kernel=st.sampled_from(["presence", "spectrum"]),
    k=st.integers(1, 13),
    p=st.integers(1, 4),
    columns=st.integers(1, 12),
)
def test_tiny_corpora(in_blocks, brute_force, texts, kernel, k, p, columns):
    documents = {f"a{number}": text for number, text in enumerate(texts)}
    assert in_blocks(documents, kernel, k, p, columns=columns) == brute_force(documents, kernel, k, p)


@both_kernels
def test_duplicates_tie_by_id_and_never_find_themselves(in_blocks, kernel):
    # By code point U+FF5E comes before the emoji; in UTF-16 it would come after.
    documents = dict.fromkeys(["🙂", "b", "～", "B", "ab", "a"], "hello there")
    found = in_blocks(documents, kernel, 4, 5, columns=2, rows=["ab"])
    assert found == [("ab", "B", 1, 1), ("ab", "a", 2, 1), ("ab", "b", 3, 1), ("ab", "～", 4, 1)]


def test_equal_cosines_of_unequal_sizes_tie(in_blocks):
    # 1 / sqrt(3 * 1) and 3 / sqrt(3 * 9) differ in floating point.
    for first, second in [("a", "abcdefghi"), ("abcdefghi", "a")]:
        found = in_blocks({"row": "abc", "x": first, "y": second}, "presence", 1, 1, rows=["row"])
        assert [neighbour for _, neighbour, _, _ in found] == ["x"]


@both_kernels
def test_short_and_unlike_texts_have_no_neighbours(in_blocks, kernel):
    documents = {"empty": "", "short": "hell", "too": "hell", "alone": "zzzzzz", "a": "hello", "b": "hello"}
    assert in_blocks(documents, kernel, 5, 5) == [("a", "b", 1, 1), ("b", "a", 1, 1)]


def test_no_gram_spans_two_documents(in_blocks):
    assert in_blocks({"a": "hel", "b": "lo", "c": "hello", "d": "lo"}, "presence", 5, 5) == []


@both_kernels
def test_long_documents_overflow_nothing(in_blocks, chatter, brute_force, kernel):
    varied = "".join(random.Random(0).choices("abcdefghijklmnopqrstuvwxyz", k=70_000))
    long = {"varied": varied, "its copy": varied[500:], "bot": "hello" * 70_000, "other bot": "hello " * 300}
    documents = chatter(30) | long
    assert in_blocks(documents, kernel, 3, 5) == brute_force(documents, kernel, 3, 5)


@both_kernels
def test_more_common_grams_than_a_counter_holds(in_blocks, brute_force, kernel):
    chance = random.Random(1)
    shared = "".join(chance.choices("abcdefghij", k=900))
    documents = {f"a{number}": shared[chance.randrange(300) :] * chance.randint(1, 3) for number in range(30)}
    assert in_blocks(documents, kernel, 5, 5) == brute_force(documents, kernel, 5, 5)


@pytest.mark.parametrize("seed", range(3))
def test_counts_of_many_digits_in_bit_rows_and_lists(in_blocks, brute_force, seed):
    chance = random.Random(seed)
    # "a" and "b" skip whole digits, only two accounts pass 16 digits, and the rest are common with a few heavy users.
    steps = {"a": 512, "b": 1025} | {chr(0x4E00 + number): 1 for number in range(60)}
    counts = [{letter: step * int(chance.paretovariate(1) % 20) for letter, step in steps.items()} for _ in range(40)]
    counts[0] |= {"z": 2**16, "a": 2**17 + 1}
    counts[1] |= {"z": 2**16 - 1, "y": 2**16 - 1}
    documents = {f"a{at}": "".join(letter * count for letter, count in own.items()) for at, own in enumerate(counts)}
    documents |= {"small": "abyz一", "smaller": "一丁"}
    assert in_blocks(documents, "spectrum", 41, 1) == brute_force(documents, "spectrum", 41, 1)


def test_weighted_lists_longer_than_a_vector(in_blocks, brute_force):
    chance = random.Random(3)
    letters = [chr(0x4E00 + number) for number in range(200)]
    texts = ("".join(letter * chance.randint(1, 4) for letter in chance.sample(letters, 3)) for _ in range(3500))
    documents = {f"a{number}": text for number, text in enumerate(texts)}
    rows = list(documents)[::200]
    assert in_blocks(documents, "spectrum", 60, 1, rows=rows) == brute_force(documents, "spectrum", 60, 1, rows=rows)


def test_a_band_too_large_to_send_is_halved(in_blocks, chatter, brute_force):
    documents = chatter(60)
    assert in_blocks(documents, "spectrum", 3, 5, band_bytes=2_000) == brute_force(documents, "spectrum", 3, 5)


@both_kernels
@pytest.mark.parametrize("k", [1, 3])
def test_the_first_bound_of_a_wide_band_loses_no_tie(in_blocks, brute_force, kernel, k):
    chance = random.Random(k)
    documents = {f"a{number}": "".join(chance.choices("abcde", k=chance.randint(3, 8))) for number in range(700)}
    rows = list(documents)[::20]
    assert in_blocks(documents, kernel, k, 2, rows=rows) == brute_force(documents, kernel, k, 2, rows=rows)


@both_kernels
@pytest.mark.parametrize("rows_at_once", [1000, 70])
def test_short_texts_of_great_norm_among_longer_ones(in_blocks, chatter, brute_force, kernel, rows_at_once):
    repeating = {f"r{times}": "eat " * times + "a tea" * (times % 3) for times in range(1, 60)}
    documents = dict(sorted((chatter(240, seed=4) | repeating).items(), key=lambda pair: len(pair[1])))
    found = in_blocks(documents, kernel, 2, 2, rows_at_once=rows_at_once, columns=280)
    assert found == brute_force(documents, kernel, 2, 2)
