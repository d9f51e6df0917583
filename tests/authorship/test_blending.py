from random import Random

import pandas as pd
import pytest

from samehand.authorship.attribution import attribute
from samehand.authorship.passages import blending

AUTHORS = "abcde"


def without_spaces(author, number):
    """Everyone has the same stems, prefixes and suffixes. Which go together shows only in runs of six letters."""
    suffixes = ("tvwxz" * 2)[AUTHORS.index(author) :]
    stems = [f"{consonant}{vowel}m{vowel}" for consonant in "klnrs" for vowel in "aeiou"]
    words = [f"{prefix}{stem}{suffix}" for prefix, suffix in zip("bdfgp", suffixes, strict=False) for stem in stems]
    return "h".join(Random(f"{author}{number}").sample(words, len(words)))


def problem(texts):
    known = {author: [without_spaces(author, number) for number in range(texts)] for author in AUTHORS}
    return known, {f"{author}{number}": without_spaces(author, number) for author in AUTHORS for number in (-1, -2)}


def right(result):
    return sum(result.table["author"] == result.table["document"].str[0])


def test_the_profile_joins_where_it_is_clearly_better_on_the_known_texts(monkeypatch):
    known, unknown = problem(8)
    blended = attribute(known, unknown)
    assert (blended.profile_share > 0, right(blended)) == (True, 10)
    assert blended.table["probability"].min() > 0.5
    pd.testing.assert_frame_equal(attribute(known, {"a-1": unknown["a-1"]}).table, blended.table[:1], atol=1e-6)
    monkeypatch.setattr(blending, "_SHARES", (0.0,))
    assert right(attribute(known, unknown)) <= 5


def test_few_known_texts_leave_the_default_as_it_is():
    known, unknown = problem(3)
    assert attribute({author: known[author] for author in "abc"}, unknown).profile_share == 0


def test_stretches_of_an_only_text_are_no_reason_to_change():
    known, unknown = problem(8)
    assert attribute({author: [" ".join(texts)] for author, texts in known.items()}, unknown).profile_share == 0


def test_the_profile_stays_out_where_it_errs_as_often(writers, unknown):
    texts = [[writer.write(120) for _ in range(6)] for writer in writers.values()]
    assert attribute(dict(zip(writers, zip(*texts, strict=True), strict=True)), unknown).profile_share == 0


def test_the_profile_is_not_computed_where_the_default_seldom_errs(known, unknown, monkeypatch):
    monkeypatch.setattr(blending, "StyleProfile", lambda _: pytest.fail("The profile was computed"))
    assert right(attribute(known, unknown)) == 8
