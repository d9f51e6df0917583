from datetime import UTC, datetime

import pytest

from samehand.report import samples as module
from samehand.report.habits import habits_in
from samehand.report.samples import samples

COLUMNS = "account string, post_id string, time timestamp, thread string, text string, own_text string"
COLUMNS += ", contacts array<string>"


def collected(table):
    return [row.asDict(recursive=True) for row in table.collect()]


def test_samples_agree_with_the_plain_reference(spark, scored):
    posts = spark.createDataFrame([post | {"time": post["time"].to_pydatetime()} for post in scored.posts], COLUMNS)
    found = collected(samples(posts, seed=0))
    assert [row["account"] for row in found] == list(scored.samples)
    for row in found:
        expected = scored.samples[row["account"]]
        for column in ("posts", "hours", "days", "contacts"):
            assert row[column] == expected[column]
        assert row["manners"] == pytest.approx(expected["manners"])
        assert [h | {"example": 0} for h in row["habits"]] == [h | {"example": 0} for h in expected["habits"]]
        excerpts = {excerpt["place"]: excerpt["own_text"] for excerpt in row["excerpts"]}
        assert all(habit["habit"] in habits_in(excerpts[habit["example"]]) for habit in row["habits"])


def test_a_row_is_bounded_and_needs_only_text_in_any_order(spark, monkeypatch):
    monkeypatch.setattr(module, "POSTS_READ", 30)
    monkeypatch.setattr(module, "HABITS_KEPT", 5)
    monkeypatch.setattr(module, "CONTACTS_KEPT", 2)
    texts = [f"word{number % 10} " + "long " * 300 * (number % 2) for number in range(100)]
    posts = [
        (name, f"{name}{number}", None, None, text, text, [f"friend{number % 7}"])
        for name in "ab"
        for number, text in enumerate(texts)
    ]
    posts += [("silent", "s", datetime(2024, 1, 1, 5, tzinfo=UTC), None, "> quoted", "", [])]
    found = collected(samples(spark.createDataFrame(posts, COLUMNS), seed=1))
    a, _, silent = found
    assert (a["posts"], len(a["habits"]), len(a["contacts"]), a["days"], sum(a["hours"])) == (100, 5, 2, [], 0)
    assert len(a["excerpts"]) <= 5 + module.PLAIN_POSTS_KEPT
    assert max(len(excerpt["text"]) for excerpt in a["excerpts"]) == module.CHARACTERS_READ
    assert (silent["habits"], silent["contacts"], silent["hours"][5]) == ([], [], 1)
    assert collected(samples(spark.createDataFrame(posts[::-1], COLUMNS).repartition(5), seed=1)) == found
