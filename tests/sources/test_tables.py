"""CSV, TSV, JSON Lines and Parquet, as people save them."""

import bz2
import csv
import gzip
import io
import json
import lzma
from datetime import UTC, datetime
from decimal import Decimal
from random import Random
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import zstd

from samehand.errors import InputError
from samehand.sources.files import exports
from samehand.sources.files.exports import Export
from samehand.sources.readers import delimited
from samehand.sources.readers.tabular import parquet_columns
from samehand.sources.settings import IngestSettings

CLEAN = 'post_id,account,text,time\n007,null,"Well, hello",2024-03-15T09:30:00\n008,NA,café,2024-03-16T10:00:00\n'
POSTS = [
    ("007", "null", "Well, hello", datetime(2024, 3, 15, 9, 30, tzinfo=UTC)),
    ("008", "NA", "café", datetime(2024, 3, 16, 10, tzinfo=UTC)),
]
FIELDS = ("post_id", "account", "text", "time")
RECORDS = list(csv.DictReader(io.StringIO(CLEAN)))
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
TEXTS = st.lists(st.text(st.sampled_from('ab ,;|\t"\\\r\n\0é😀\u2028')).filter(str.strip), min_size=1, max_size=6)


def parquet(table, **options):
    stream = io.BytesIO()
    pq.write_table(pa.table(table), stream, **options)
    return stream.getvalue()


def separated(separator):
    return CLEAN.replace(",", separator).replace(f"Well{separator}", "Well,")


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "unicode text": separated("\t").encode("utf-16"),
    "big-endian json": ("\ufeff" + LINES).encode("utf-16-be"),
    "a query's result": json.dumps({"columns": list(RECORDS[0]), "rows": [list(row.values()) for row in RECORDS]}),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\n" + separated(";"),
    "tabs": separated("\t"),
    "pipes": separated("|"),
    "padded": separated(", "),
    "title": "Our export, March\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "header in words": CLEAN.replace("post_id,account,text,time", "Post ID, Account ,TEXT,Time"),
    "other names": CLEAN.replace("post_id,account,text,time", "id,author,body,created_at"),
    "json lines": LINES,
    "json lines, cr": LINES.replace("\n", "\r"),
    "json array": json.dumps(RECORDS),
    "python's NaN": json.dumps([record | {"reply_to": float("nan")} for record in RECORDS]),
    "indented json array": json.dumps(RECORDS, indent=1),
    "indented json documents": "".join(json.dumps(record, indent=1) + "\n" for record in RECORDS),
    "parquet": parquet(pa.Table.from_pylist(RECORDS)),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(LINES.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": zstd.compress(LINES.encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved(read, way):
    rows = read(SAVED[way], name="export")
    assert rows.kept(*FIELDS) == POSTS
    assert len(rows) == 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
@pytest.mark.parametrize("content", [CLEAN, json.dumps(RECORDS, ensure_ascii=False), LINES.replace("\\u00e9", "é")])
def test_another_encoding_must_be_named(read, encoding, content):
    assert read(content.encode(encoding), name="export", encoding=encoding).kept(*FIELDS) == POSTS
    with pytest.raises(InputError, match=f"--encoding {encoding}"):
        read(content.encode(encoding), name="export")


@given(TEXTS, st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_what_a_csv_writer_wrote_is_read_back(read, texts, separator, quoting):
    stream = io.StringIO()
    rows = [("text", "account"), *((text, "ana") for text in texts)]
    csv.writer(stream, delimiter=separator, quoting=quoting).writerows(rows)
    assert read(stream.getvalue()).kept("text") == texts


@given(st.lists(st.text(st.sampled_from("ab,\t\\ "), min_size=1).filter(lambda line: line.strip(", \t"))))
def test_each_line_of_a_damaged_csv_is_one_row(read, lines):
    assert len(read("\n".join(["account,text", *lines]))) == len(lines)


@given(TEXTS, st.integers(1, 90))
def test_ranges_of_json_lines_hold_each_line_once(read, texts, width):
    content = "\r\n".join(json.dumps({"account": "ana", "text": text}, ensure_ascii=False) for text in texts).encode()
    starts = range(0, len(content), width * 3)
    ranges = [read(content, "posts.jsonl", start, start + width * 3) for start in starts]
    assert [row.text for rows in ranges for row in rows] == texts


@pytest.mark.parametrize("width", [150, 700, 100_000])
def test_ranges_of_parquet_hold_each_row_once(read, width):
    content = parquet({"account": ["ana"] * 9, "text": list("abcdefghi")}, row_group_size=2)
    ranges = [read(content, "posts", start, start + width) for start in range(0, len(content), width)]
    assert [(row.where, row.text) for rows in ranges for row in rows] == [
        (f"row {number}", text) for number, text in enumerate("abcdefghi", 1)
    ]


@pytest.mark.parametrize(
    ("content", "texts", "reasons"),
    [
        ('account,text\na,"never closed\nb,fine\nc,"also fine"\n', ["fine", "also fine"], ["malformed", None, None]),
        ('account,text\na,fine\nb,"cut sh', ["fine"], [None, "malformed"]),
        ("account,text\na,fine\nb,café".encode()[:-1], ["fine"], [None, "malformed"]),
        ("account,text\na,one,two\nb\naccount,text\n", [], ["malformed", "malformed", "not_a_post"]),
        ('account,text\na,"she said \\"no\\", twice"\n', ['she said "no", twice'], [None]),
        ('account\ttext\na\t"so" it is\nb\t"open\nc\tshut"\n', ['"so" it is', '"open', 'shut"'], [None] * 3),
        (
            "account,text\n1.23457E+18,x\n ,x\na, \n[deleted],x\n",
            [],
            ["damaged_id", "no_account", "no_text", "deleted"],
        ),
        ('{"account":"a","text":"x"}\n[1]\n{"b":1}\n{"account":"a","te', ["x"], [None, *["malformed"] * 3]),
        ('{"account":"a","text":["x"]}\n{"account":1e19,"text":"x"}', [], ["malformed", "damaged_id"]),
        ('{"account":"a","text":"half \\ud83d"}', ["half \ufffd"], [None]),
    ],
)
def test_a_bad_row_costs_only_itself(read, content, texts, reasons):
    rows = read(content)
    assert (rows.kept("text"), rows.reasons) == (texts, reasons)


def test_ids_keep_every_digit(read):
    big = 2**53 + 1
    line = json.dumps({"id": big, "user": {"id": big}, "text": "x", "reply_to": big})
    assert read(line).kept("post_id", "account", "reply_to") == [(str(big), str(big), None)]
    table = parquet({"post_id": [big], "account": [7], "text": ["x"], "reply_to": [12.0], "thread": [None]})
    assert read(table).kept("post_id", "account", "reply_to", "thread") == [(str(big), "7", "12", None)]
    assert read("account,text,reply_to\n 0042 ,x,12.0\nJose\u0301,x,\n").kept("account", "reply_to") == [
        ("0042", "12"),
        ("José", None),
    ]


def test_parquet_types_nesting_and_partition_folders(read):
    moment = datetime(2024, 1, 31, 12, 0, 0, 5, tzinfo=UTC)
    table = {
        "by": [{"name": "ana", "age": 3}],
        "the.text": pa.array([b"hello"]),
        "time": pa.array([moment], pa.timestamp("ns", "Asia/Tokyo")),
        "mentions": [["bo", None, "bo"]],
    }
    columns = {"account": "by.name", "text": "the.text"}
    rows = read(parquet(table), "posts/thread=a%2Fb/part-0.parquet", columns=columns)
    assert rows.kept("account", "text", "time", "thread", "mentions") == [("ana", "hello", moment, "a/b", ["bo"])]


@pytest.mark.parametrize("header", ["", "room\tuser\tmessage\n"])
@pytest.mark.parametrize("columns", [{"account": "2", "text": "3"}, {"account": "_c1", "text": "_c2"}])
def test_columns_by_position(read, header, columns):
    rows = read(header + "r\tana\tone, two, three\nr\tbo\tfour, five, six\n", columns=columns)
    assert rows.kept("account", "text") == [("ana", "one, two, three"), ("bo", "four, five, six")]


def test_guesses_are_told_and_can_be_turned_off(read):
    content = "id,user_id,text,date,time\n1,ana,x,2024-01-31,18:30\n"
    rows = read(content, columns={"post_id": ""})
    assert rows.kept("derived_id", "time") == [(True, datetime(2024, 1, 31, 18, 30, tzinfo=UTC))]
    assert rows.remarks == [
        "took the column user_id as account; --column account=NAME picks another",
        "of the posts, ignored the column id; --column FIELD=NAME reads one as a field",
    ]


@pytest.mark.parametrize("cell", ["bo;cy", "@bo @cy", '"bo, cy"', '"[""bo"", ""cy""]"', "['bo' 'cy']", '"[bo, cy]"'])
def test_a_mentions_cell(read, cell):
    assert read(f"account,text,mentions\nana,@di hi,{cell}\nana,@di hi,\n").kept("mentions") == [["bo", "cy"], []]


@pytest.mark.parametrize(
    ("text", "names", "nick"),
    [
        ("thanks @bo.b. and (@cy-2), @علي", ["bo.b", "cy-2", "علي"], None),
        ("|trey|: see me@example.org or https://example.org/@page", [], "|trey|"),
        ("你好@小明", ["小明"], None),
        ("https://example.org", [], None),
        ("10: that is my mark", [], None),
    ],
)
def test_mentions_in_text(read, text, names, nick):
    assert read(json.dumps({"account": "ana", "text": text})).kept("mentions", "leading_nick") == [(names, nick)]


def test_window_and_length(read):
    content = (
        "account,text,time\na,x,2024-01-31T22:59Z\na,x,2024-01-31T23:00Z\na,x,2024-02-02\na,x,\na,long,0\na,x,soon"
    )
    rows = read(content, since="2024-02-01", until="2024-02-02", time_zone="Europe/Berlin", max_post_length=3)
    assert rows.reasons == ["outside_window", None, "outside_window", "no_time", "too_long", "bad_time"]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, zstd.compress])
def test_an_archive_past_the_limit_or_cut_short_is_refused(read, pack, monkeypatch):
    monkeypatch.setattr(exports, "ALWAYS_UNPACKED", 1000)
    packed = pack(b"account,text\n" + b"ana,hello\n" * 3000)
    with pytest.raises(InputError, match="max_expansion"):
        read(packed, max_expansion=20)
    with pytest.raises(InputError, match="cut short"):
        read(packed[:-5], max_expansion=10**6)


def test_endless_quotes_and_lines_are_refused(read, monkeypatch):
    monkeypatch.setattr(delimited, "REREAD_LINES", 10)
    with pytest.raises(InputError, match="do not close"):
        read("account,text\n" + 'a","\n' * 2000)
    monkeypatch.setattr(exports, "LONGEST_LINE", 100)
    with pytest.raises(InputError, match="line of over 100"):
        read("account,text\nana," + "x" * 200)


@given(st.lists(st.text('ab ,"\\\n', min_size=1).filter(str.strip), max_size=8))
def test_quotes_escaped_by_backslashes_as_spark_writes_them(read, texts):
    def cell(text):
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' if set(text) & set(',"\n') else text

    texts = ['he said "no"\nwell, never mind\nbye', *texts]
    content = "account,text\n" + "".join(f"ana,{cell(text)}\n" for text in texts)
    assert read(content).kept("account", "text") == [("ana", text) for text in texts]


def test_a_last_line_that_may_be_cut_short_is_told(read):
    rows = read("account,text,time\nana,hi,1700000000\nbo,hello,17000000")
    assert rows.kept("maybe_cut") == [False, True]
    assert "no line end" in rows.remarks[0]
    assert read('account\ttext\nana\thi\nbo\t"cut he', "posts.tsv").reasons == [None, "malformed"]


def test_json_whose_writer_leaves_out_null_keys(read):
    content = '{"user": "ana", "user_id": 7, "text": "hi"}\n{"user_id": 7, "text": "again"}\n'
    rows = read(content, "posts.jsonl", columns={"reply_to": "parent"})
    assert (rows.kept("account"), rows.reasons) == (["ana"], [None, "no_account"])
    assert "a file has no key parent, so its posts have no reply_to" in rows.remarks


def test_a_row_group_is_not_held_whole_for_its_first_rows():
    random = Random(0)
    texts = [random.randbytes(100).hex() for _ in range(200_000)]
    content = parquet({"account": ["ana"] * len(texts), "text": texts}, compression="none")
    sizes = []

    class Watched(io.BytesIO):
        def read(self, size=-1):
            sizes.append(size)
            return super().read(size)

    export = Export("posts.parquet", content, IngestSettings())
    with patch.object(Export, "stored", lambda self: Watched(self.content)):
        assert next(parquet_columns(export)).arrays["text"][0].as_py() == texts[0]
    assert 0 < sum(sizes) < len(content) / 4


@pytest.mark.parametrize("rounded", ["1,23457E+17", "1.23457e+17", "1.23457E17", "1E+17"])
def test_a_rounded_id_in_any_spelling(read, rounded):
    saved = [f"account;text\n{rounded};x\n1e17;x\n", parquet({"account": [rounded, "1e17"], "text": ["x", "x"]})]
    saved.append(f'[{{"account": {rounded.replace(",", ".")}, "text": "x"}}, {{"account": "1e17", "text": "x"}}]')
    assert [read(content, "export").reasons for content in saved] == [["damaged_id", None]] * 3
    assert read("account;text\n1,207E+03;x\n").kept("account") == ["1207"]


@pytest.mark.parametrize("cut", ["é".encode()[:1], "語".encode()[:2], "😀".encode()[:3]])
@pytest.mark.parametrize("line", ["ana,{}\n", '{{"account": "ana", "text": "{}"}}\n'])
def test_a_line_cut_in_a_character_costs_only_itself(read, cut, line):
    whole, start = line.format("x").encode(), line.format("|").partition("|")[0].encode()
    content = b"account,text\n" * (line[0] == "a") + whole + start + cut + b"\n" + whole
    assert read(content, "export").reasons == [None, "malformed", None]


def test_a_byte_order_mark_outranks_the_setting_and_a_name_does_not_make_a_file_packed(read, tmp_path):
    assert read(CLEAN.encode("utf-16"), encoding="cp1252").kept(*FIELDS) == POSTS
    (path := tmp_path / "posts.csv.gz").write_text(CLEAN)
    assert "".join(Export(path.name, path, IngestSettings()).lines()) == CLEAN


@pytest.mark.parametrize("error", ["#NAME?", "#¿NOMBRE?", "#ИМЯ?", "#WERT!", "#REF!", "#N/A", "#DIV/0!", "Err:509"])
def test_a_spreadsheet_s_error_value_is_no_account_no_text_and_no_id(read, error):
    rows = read(f"account,text,post_id\n{error},x,1\nana,{error},2\n#YOLO!,#1,{error}\n")
    assert (rows.reasons, rows[2].derived_id) == (["damaged_id", "no_text", None], True)


@pytest.mark.parametrize(
    ("content", "accounts"),
    [
        (parquet({"account": pa.array([Decimal(12), Decimal(10**19 + 1)], pa.decimal128(38, 10)), "text": ["x"] * 2}),
         ["12", str(10**19 + 1)]),
        (parquet({"account": pa.array([12.0, 2.0**24 + 1], pa.float32()), "text": ["x"] * 2}), ["12"]),
        ("account,text\n12.0,x\n-7.00,x\n1234567890123456768.0,x\n1.000,x\n", ["12", "-7", "1.000"]),
        ('[{"account": 12.0, "text": "x"}, {"account": 1234567890123456768.0, "text": "x"}]', ["12"]),
    ],
    ids=["decimal", "float32", "csv", "json"],
)  # fmt: skip
def test_a_whole_id_with_a_point_is_that_id_unless_it_lost_digits(read, content, accounts):
    rows = read(content, "export")
    assert (rows.kept("account"), set(rows.reasons) <= {None, "damaged_id"}) == (accounts, True)


def test_parquet_s_int96_times_are_instants(read):
    table = {"account": ["ana"], "text": ["x"], "time": [datetime(2024, 7, 1, 10)]}
    old = parquet(table, use_deprecated_int96_timestamps=True, store_schema=False)
    assert [read(content, time_zone="Asia/Tokyo")[0].time.hour for content in (old, parquet(table))] == [10, 1]
