from datetime import UTC, datetime

import pandas as pd
import pytest

import samehand
from samehand.errors import InputError
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.spreadsheet import to_csv
from samehand.sources.settings import IngestSettings
from samehand.sources.side.side_tables import read_accounts, read_key, read_labels, read_pairs, read_profiles


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        return LocalPlace(tmp_path / "table")

    return save


@pytest.mark.parametrize(
    "content",
    [
        "account,label\nNA,1\n007,0\nNA,1\n",
        "\ufeffCases, March\r\n\r\nLabel;Account ;note\r\n1,0;NA;x\r\n;;\r\n0.0E+00; 007;y\r\n",
        "user|label\nNA|TRUE\n007|no",
        '{"account": "NA", "label": true}\n{"account": "007", "label": 0}\n',
        pd.DataFrame({"account": ["NA", "007"], "label": [1, 0]}).to_parquet(),
    ],
    ids=range(5),
)
def test_labels(saved, content):
    assert read_labels(saved(content)).values.tolist() == [["007", 0], ["NA", 1]]


def test_a_list_of_ids_names_the_positives(saved):
    labels = read_labels(saved("b2\r\n0a1\r\n\r\n"))
    assert labels.values.tolist() == [["0a1", 1], ["b2", 1]]
    assert labels.attrs["positives_only"]


@pytest.mark.parametrize("content", ["bo|away\nnull\n", 'Account\n"null"\nbo|away\n', "n,account\n1,null\n2,bo|away\n"])
def test_accounts(saved, content):
    assert read_accounts(saved(content)) == ["bo|away", "null"]


def test_pairs_and_verdicts_as_a_reviewer_returns_them(saved):
    assert read_pairs(saved("account_a,account_b,kind\nb,a,x\n")).values.tolist() == [["a", "b", True, "x"]]
    sheet = {"account_a": ["=a", "c", "e"], "account_b": ["-b", "d", "f"], "verdict": ["Same", "different ", ""]}
    pairs = read_pairs(saved(to_csv(pd.DataFrame(sheet))))
    assert pairs.values.tolist() == [["-b", "=a", True, ""], ["c", "d", False, ""]]


def test_profiles(saved, tmp_path):
    (tmp_path / "ana.png").touch()
    content = 'account,description,followers,created,avatar\nana,tea,"1,234",2020-01-31,ana.png\nbo,,7.0,,f00d\n'
    ana, bo = read_profiles(saved(content)).to_dict("records")
    assert (ana["bio"], ana["followers"], ana["created"]) == ("tea", 1234, datetime(2020, 1, 31, tzinfo=UTC))
    assert ana["avatar"] == str(tmp_path / "ana.png")
    assert (bo["followers"], bo["created"], bo["avatar"]) == (7, None, "f00d")


def test_profiles_from_a_spreadsheet_are_read_with_the_setting_that_the_refusal_names(saved):
    table = saved("account,followers,created\nana,1.234E+03,43895\n")
    with pytest.raises(InputError, match="time_format=spreadsheet"):
        read_profiles(table)
    (ana,) = read_profiles(table, IngestSettings(time_format="spreadsheet")).to_dict("records")
    assert (ana["followers"], ana["created"]) == (1234, datetime(2020, 3, 5, tzinfo=UTC))


@pytest.mark.parametrize(
    ("reader", "content", "told"),
    [
        (read_labels, "", "is empty"),
        (read_labels, "account,label\n", "holds no labels"),
        (read_labels, "account\nana\n", "no label column"),
        (read_labels, "account,label\nana,2\n", "line 2: '2' is not a label"),
        (read_labels, "account,label\nana,1\nana,0\n", "both 0 and 1"),
        (read_labels, "account,label\n1.23457E+18,1\n", "rounded"),
        (read_labels, "account,label\nana,1\n".encode("utf-16-le"), "--encoding"),
        (read_pairs, "ana,bo\n", "header row"),
        (read_pairs, "account_a,account_b\nana\n", "line 2"),
        (read_pairs, "account_a,account_b\nana,ana\n", "with itself"),
        (read_pairs, "account_a,account_b,verdict\nana,bo,maybe\n", "same or different"),
        (read_pairs, "account_a,account_b,verdict\nana,bo,same\nbo,ana,different\n", "both same and different"),
        (read_pairs, "account_a,account_b,result\nana,bo,1\n", "same or different"),
        (read_pairs, "account_a,account_b,match\nana,bo,x\n", "same or different"),
        (read_pairs, "account_a,account_b,label,is_same\nana,bo,1,0\n", "disagree"),
        (read_pairs, "account_a,account_b,verdict,verdict\nana,bo,different,same\n", "disagree"),
        (read_profiles, "account,followers\nana,1.2K\n", "not a count"),
    ],
)
def test_faults_are_named(saved, reader, content, told):
    with pytest.raises(InputError, match=told):
        reader(saved(content))


@pytest.mark.parametrize(
    ("column", "yes", "no"),
    [
        ("is_same", "1", "0"),
        ("Match", "TRUE", "FALSE"),
        ("same person?", "Y", "N"),
        ("sameAuthor", "yes", "no"),
        ("result", "same", "not same"),
        ("decision", "Match", "no match"),
        ("verdict", "confirmed", "Not the same person."),
    ],
)
def test_a_verdict_under_another_name(saved, column, yes, no):
    pairs = read_pairs(saved(f"account_a,account_b,{column}\nana,ben,{no}\ncy,di,{yes}\ned,flo,\n"))
    assert pairs.values.tolist() == [["ana", "ben", False, ""], ["cy", "di", True, ""]]


@pytest.mark.parametrize(
    "column",
    [
        "status=lead", "is_different=1", "sockpuppet=0", "gleich=nein", "checked=", "probability=0.03", "p=0.03",
        "note=different people", "kind=not same", "same_id=0", "reviewer says=N", "reviewer decision=nope",
        "note=they are not the same person",
    ],
)  # fmt: skip
def test_a_pair_in_doubt_is_not_taken_as_confirmed(saved, column):
    name, cell = column.split("=")
    with pytest.raises(InputError, match=f"line 2: the column {name} .* not named verdict"):
        read_pairs(saved(f"account_a,account_b,{name}\nann,bo,{cell}\n"))
    with pytest.raises(InputError, match=f"{name} of `known` may hold verdicts"):
        samehand.link(None, known=pd.DataFrame({"account_a": ["ann"], "account_b": ["bo"], name: [cell]}))


def test_columns_that_hold_no_verdict_change_nothing(saved):
    content = ",account_a,account_b,Case ID,reviewedBy,notes,banned,status\n0,ann,bo,1,kim,,2024-03-01,confirmed\n"
    assert read_pairs(saved(content)).values.tolist() == [["ann", "bo", True, ""]]
    marked = "account_a,account_b,status,probability,verdict\nann,bo,lead,0.4,same\n"
    assert read_pairs(saved(marked)).values.tolist() == [["ann", "bo", True, ""]]


def test_the_report_s_verdicts_are_read_whatever_the_posts_encoding(saved):
    file = saved("\ufeffaccount_a,account_b,verdict\nJosé,ann,same\ncy,bo,open\n")
    pairs = read_pairs(file, IngestSettings(encoding="utf-16"))
    assert (pairs["account_a"].tolist(), pairs.attrs["reopened"]) == (["José"], [("bo", "cy")])


@pytest.mark.parametrize("first", ["Nick_", "Target"])
def test_a_name_that_resembles_a_header_stays_on_the_list(saved, first):
    assert read_accounts(saved(f"{first}\nbo\n")) == [first, "bo"]


def test_a_key_lists_pairs_or_people(saved):
    people = read_key(saved("Person;Account\n1;cy\n1;ana\n2;di\n1;bo\n;ed\n;flo\n"))
    assert people[["account_a", "account_b"]].values.tolist() == [["ana", "bo"], ["ana", "cy"], ["bo", "cy"]]
    assert (people.attrs["people"], people.same.all()) == (True, True)
    assert "people" not in read_key(saved("account_a,account_b\nana,bo\n")).attrs
    for content, told in {"account,person\nana,1\nana,2\n": "two people", "x,y\n1,2\n": "account_a"}.items():
        with pytest.raises(InputError, match=told):
            read_key(saved(content))
