"""The column-at-a-time rules against the row-by-row rules."""

import sys
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.sources.files.batches import batches
from samehand.sources.readers.tabular import ArrowRows
from samehand.sources.rows.columnar import table_rows
from samehand.sources.rows.rules import ReadRow, Rules
from samehand.sources.settings import IngestSettings

IDS = st.sampled_from(
    [None, "", " ", "\x1f", "a", "b", " a ", "7", "7.0", "1,234", "1.2E+18", "NA", "[deleted]", "٣ ٤"]
)
TEXTS = st.sampled_from([None, "[removed]", "http://x"]) | st.text("a1 :,@＠،：\n\t\x1c\x85\u3000/", max_size=8)
MICROS = st.sampled_from([None, 0, -1, 1_600_000_000_000_001, 1_577_836_800_000_000, 2**62, -(2**62)])
KINDS = {
    "post_id": [(IDS, pa.string()), (st.integers(-1, 2), pa.int64())],
    "thread": [(IDS, pa.large_string()), (st.none(), pa.null())],
    "reply_to": [(IDS, pa.string()), (st.none() | st.integers(0, 2), pa.uint8()), (st.just(1.0), pa.float64())],
    "url": [(st.sampled_from([None, "", "https://a.example/1", " http://a ", "http://a\n", "data:x"]), pa.string())],
    "repost_of": [(IDS, pa.string())],
    "time": [(MICROS, pa.timestamp(unit, zone)) for unit in ("us", "ns") for zone in (None, "Asia/Tokyo")],
    "mentions": [(st.none() | st.lists(IDS, max_size=3), pa.list_(pa.string()))],
}
SETTINGS = [{}, {"since": "2020-01-01"}, {"until": "2020-01-01"}, {"time_zone": "Europe/Paris"}]


@st.composite
def tables(draw):
    kinds = {"account": (IDS, pa.string()), "text": (TEXTS, pa.string())}
    fields = ["post_id", *draw(st.sets(st.sampled_from(sorted(KINDS))))]
    kinds |= {field: draw(st.sampled_from(KINDS[field])) for field in sorted(fields)}
    return {
        field: pa.array(draw(st.lists(cells, min_size=25, max_size=25)), kind) for field, (cells, kind) in kinds.items()
    }


def both_ways(arrays, **settings):
    table, rules = ArrowRows(arrays, 1), Rules(IngestSettings(**settings))
    ways = table_rows(table, rules, "f"), rules.apply(table.posts(), "f")
    return [pa.Table.from_batches(batches(rows)).sort_by("where").to_pylist() for rows in ways]


@pytest.mark.parametrize("settings", SETTINGS)
@given(arrays=tables())
def test_any_table_gives_the_same_rows(arrays, settings):
    by_column, by_row = both_ways(arrays, **settings)
    assert by_column == by_row


def test_plain_rows_are_taken_whole():
    arrays = {"post_id": [1, 2], "account": ["a", None], "text": ["bo: hi"] * 2, "time": [datetime.now(UTC)] * 2}
    table = ArrowRows({field: pa.array(cells) for field, cells in arrays.items()})
    whole, odd = table_rows(table, Rules(IngestSettings()), "f")
    assert whole["leading_nick"].to_pylist() == ["bo"]
    assert isinstance(odd, ReadRow)


def test_white_space_is_the_same_to_arrow_and_python():
    spaces = [chr(point) for point in range(sys.maxunicode + 1) if chr(point).isspace()]
    assert pc.all(pc.utf8_is_space(pa.array(spaces))).as_py()
    texts = [f"{space} bo: hi" for space in spaces]
    cells = {"post_id": texts, "account": texts, "text": texts}
    by_column, by_row = both_ways({field: pa.array(column) for field, column in cells.items()})
    assert by_column == by_row


def test_a_broken_text_costs_one_row():
    texts = pa.array([b"fine", b"\xff"]).view(pa.string())
    by_column, _ = both_ways({"post_id": pa.array([1, 2]), "account": pa.array(["a", "b"]), "text": texts})
    assert [row["reason"] for row in by_column] == [None, "malformed"]


def test_long_texts_come_in_batches_of_bounded_size():
    arrays = {"post_id": list(range(1000)), "account": ["a"] * 1000, "text": ["x" * 50_000] * 1000}
    table = ArrowRows({field: pa.array(cells) for field, cells in arrays.items()})
    made = list(batches(table_rows(table, Rules(IngestSettings()), "f")))
    assert sum(map(len, made)) == 1000
    assert max(batch.nbytes for batch in made) < 10_000_000


def test_a_file_name_need_not_be_utf_8():
    table = ArrowRows({field: pa.array(["a"]) for field in ("post_id", "account", "text")})
    (batch,) = table_rows(table, Rules(IngestSettings()), "caf\udce9.parquet")
    assert batch["source"].to_pylist() == ["caf\ufffd.parquet"]
