import io
from datetime import UTC, date, datetime, time

import openpyxl
import pytest

from samehand.errors import InputError
from samehand.runtime.folder.places import LocalPlace
from samehand.sources.side.side_tables import read_accounts, read_labels, read_pairs, read_profiles

MOMENT = datetime(2024, 3, 4, 18, 30)


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.fixture
def saved(tmp_path):
    def saved(**sheets):
        (tmp_path / "table.xlsx").write_bytes(workbook(**sheets))
        return LocalPlace(tmp_path / "table.xlsx")

    return saved


def test_posts_from_every_sheet_that_has_them(read):
    march = [[], [None, "Our export"], [None, "ID", "User", "Text", "Time"], [None, 1, 42, "two\nlines", MOMENT], []]
    march += [[None, 2, 1234567890123456789, "rounded", MOMENT], [None, 3, "007", 12, "2024-03-04T18:30"]]
    april = [["account", "text", "date", "time"], ["bo", "hi", date(2024, 3, 4), time(18, 30)]]
    rows = read(workbook(notes=[["Read me"]], march=march, april=april, hidden=april), "export")
    assert rows.kept("account", "text", "where") == [
        ("42", "two\nlines", "sheet march, row 4"),
        ("007", "12", "sheet march, row 7"),
        ("bo", "hi", "sheet april, row 2"),
    ]
    assert (set(rows.kept("time")), rows.reasons[1]) == ({MOMENT.replace(tzinfo=UTC)}, "damaged_id")
    assert "passed over" in rows.remarks[-1]


def test_columns_by_position_count_from_a(read):
    assert read(workbook(one=[[None, "ana", "hi"]]), columns={"account": "2", "text": "3"}).kept("text") == ["hi"]


def test_side_tables(saved):
    pairs = [["account_a", "account_b", "is_same"], ["ana", 42, False], ["cy", "di", 1]]
    assert read_pairs(saved(about=[["x"]], pairs=pairs)).values.tolist() == [
        ["42", "ana", False, ""],
        ["cy", "di", True, ""],
    ]
    assert (
        read_accounts(saved(one=[["ana"], [42]]))
        == read_accounts(saved(one=[["Account"], [42], ["ana"]]))
        == ["42", "ana"]
    )
    assert read_labels(saved(one=[["account", "label"], ["ana", 0]])).values.tolist() == [["ana", 0]]
    profile = read_profiles(saved(one=[["account", "created", "followers"], ["ana", MOMENT, 3]])).iloc[0]
    assert (profile.created, profile.followers) == (MOMENT.replace(tzinfo=UTC), 3)
    with pytest.raises(InputError, match="the sheets same and different both"):
        read_pairs(saved(same=pairs, different=pairs))
    with pytest.raises(InputError, match=r"row 2: the account .* was rounded"):
        read_pairs(saved(one=[pairs[0], ["ana", 10**15, 1]]))


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (workbook(one=[["who", "what"], ["ana", "hi"]]), r"column \(found: who, what\)"),
        (workbook(), "no sheet"),
        (workbook(one=[["account"]])[:-100], "cannot be unpacked"),
        (workbook(one=[["account"], *[[]] * 9999, {"XFD": 1}]), "spans over"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), r"\.xls"),
    ],
    ids=["columns", "empty", "cut", "sparse", "old"],
)
def test_refusals_name_their_cause(read, tmp_path, content, told):
    (tmp_path / "table").write_bytes(content)
    with pytest.raises(InputError, match=told):
        read(content, "export")
    with pytest.raises(InputError, match=told):
        read_pairs(LocalPlace(tmp_path / "table"))
