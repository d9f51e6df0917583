import pytest

from samehand.report import samples as module
from samehand.report.habits import habits_in
from samehand.report.samples import Samples
from samehand.review.finished_run import FinishedRun


def test_samples_agree_with_the_plain_reference(finished, scored):
    found = FinishedRun.open(finished).samples(*scored.samples, "nobody")
    assert list(found) == list(scored.samples)
    agreeing = []
    for name, row in found.items():
        expected = scored.samples[name]
        for column in ("posts", "hours", "days"):
            assert row[column] == expected[column]
        assert sorted(row["contacts"], key=lambda own: own["contact"]) == expected["contacts"]
        excerpts = {excerpt["place"]: excerpt["own_text"] for excerpt in row["excerpts"]}
        assert all(habit["habit"] in habits_in(excerpts[habit["example"]]) for habit in row["habits"])
        counted = {habit["habit"]: (habit["uses"], habit["accounts"]) for habit in row["habits"]}
        words = [habit for habit in expected["habits"] if habit["habit"].isalpha()]
        agreeing += [counted.get(habit["habit"]) == (habit["uses"], habit["accounts"]) for habit in words]
        agreeing += [own == pytest.approx(other) for own, other in zip(row["typing"], expected["typing"], strict=True)]
    # The reference masks names and quotations more crudely than the product.
    assert sum(agreeing) > 0.9 * len(agreeing) > 500


def test_a_sample_is_bounded_and_needs_only_text(pair_up, monkeypatch):
    monkeypatch.setattr(module, "POSTS_READ", 9)
    monkeypatch.setattr(module, "CONTACTS_KEPT", 2)
    posts = [
        {"account": name, "text": f"word{number % 10} " + "long " * 300 * (number % 2), "contacts": [f"c{number % 7}"]}
        for name in "ab"
        for number in range(100)
    ]
    posts += [{"account": "silent", "text": "> quoted", "second": 5 * 3600}] * 3
    samples = Samples(pair_up(posts, find_bots=False).index)
    a, silent = samples.of(["a", "silent"]).values()
    assert (a["posts"], len(a["excerpts"]), len(a["contacts"]), a["days"], sum(a["hours"])) == (100, 9, 2, [], 0)
    assert max(len(excerpt["text"]) for excerpt in a["excerpts"]) <= module.CHARACTERS_READ
    assert (silent["habits"], silent["contacts"], silent["hours"][5]) == ([], [], 3)
