from dataclasses import replace

import pytest

from samehand.errors import InputError
from samehand.kernel import search
from samehand.kernel.plan import Blocks
from samehand.kernel.search import nearest_neighbours

SMALL = Blocks(row_characters=2_500, row_neighbours=10**6, band_characters=900, band_bytes=10**6, band_columns=25)


@pytest.fixture
def find(spark, tmp_path):
    def run(documents, among=None, scheme="file:", **options):
        table = spark.createDataFrame(list(documents.items()), "account string, document string")
        if among is not None:
            among = spark.createDataFrame([(account,) for account in among], "account string")
        return nearest_neighbours(table, among=among, scratch=f"{scheme}{tmp_path}/odd [name] 100%25", **options)

    return run


def rows(table):
    return sorted(map(tuple, table.collect()), key=lambda row: (row[0], row[2]))


# Without a scheme the folder is Hadoop's to resolve, so the bands travel as they would from HDFS.
@pytest.mark.parametrize(
    ("kernel", "blocks", "scheme"),
    [
        ("presence", SMALL, ""),
        ("presence", replace(SMALL, rows_for_symmetry=0), "file://"),
        ("spectrum", replace(SMALL, rows_for_symmetry=0), ""),
        ("spectrum", None, "file:"),
    ],
)
def test_equals_brute_force(find, chatter, brute_force, kernel, blocks, scheme):
    documents = chatter(150) | ({} if blocks else {"long": "hello there " * 20_000, "longer": "hello " * 70_000})
    found = find(documents, kernel=kernel, k=7, p=5, blocks=blocks, scheme=scheme)
    assert rows(found) == brute_force(documents, kernel, 7, 5)
    assert found.dtypes == [("account", "string"), ("neighbour", "string"), ("rank", "int"), ("similarity", "double")]
    plan = found._jdf.queryExecution().executedPlan().toString()
    assert ("CartesianProduct" in plan) == (not scheme)
    assert "Broadcast" not in plan
    assert ("whole" in plan) == (blocks is not None and not blocks.rows_for_symmetry)


def test_neighbours_are_limited_to_some_accounts(find, chatter, brute_force):
    documents = chatter(150, seed=1)
    labelled = [*list(documents)[::2], next(iter(documents)), "never posted"]
    found = find(documents, among=labelled, kernel="presence", k=50, p=3)
    assert rows(found) == brute_force(documents, "presence", 50, 3, among=labelled)


def test_no_grams_give_no_neighbours(find):
    assert rows(find({"a": "hi", "b": "hi", "c": None}, kernel="presence", k=3, p=5)) == []


def test_a_document_past_the_limit_is_refused_by_name(find, monkeypatch):
    monkeypatch.setattr(search, "longest_document", lambda p: 20)
    with pytest.raises(InputError, match="'bot' wrote 30 characters"):
        find({"a": "hello", "bot": "hello " * 5}, kernel="presence", k=3, p=5)
