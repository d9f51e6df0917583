"""An account that may be several people stops the run."""

import json

import pandas as pd
import pytest

from samehand.errors import InputError
from samehand.sources.files.exports import Export
from samehand.sources.files.local import read_rows
from samehand.sources.rows.rules import Rules
from samehand.sources.settings import IngestSettings

IRC = "[10:00] <ana> hi\n"
CHAT = "15/03/2024, 14:07 - ana: hello\n"
TABLE = "account,text\nana,hey\n"
GUESTS = "user_id,author_name,text\n" + "".join(f"0,{name},hi\n" for name in ["Ana", "Bo", "Cy", "Di", "Ed"])
REDDIT = {"author": "ana", "id": "a", "created_utc": 1700000000, "body": "hi", "link_id": "t3_b"}


def accounts(*contents, platforms=("", ""), **given):
    settings = IngestSettings(**given)
    exports = [(Export(f"{n}", text.encode(), settings), True, platforms[n]) for n, text in enumerate(contents)]
    rows, _ = read_rows(exports, Rules(settings), "the input", discreet=False)
    return {row.account for row in rows}


@pytest.mark.parametrize(
    ("contents", "told"),
    [
        ([IRC, CHAT], "ana has posts from irc and whatsapp inputs.*--platform NAME=INPUT"),
        ([json.dumps(REDDIT), TABLE], "reddit and table"),
        (["author,author_id,text\nana,1,a\n", "author,user_id,text\nana,2,b\n"], "user ids 1 and 2.*--column account="),
        ([f"username,user_id,topic_id,post_number,raw\nana,{n},{n},1,a\n" for n in (3, 9)], "user ids 3 and 9"),
        ([GUESTS], "0 has many display names"),
    ],
)
def test_what_shows_that_an_account_is_several_people(contents, told):
    with pytest.raises(InputError, match=told):
        accounts(*contents)
    assert accounts(*contents, trust_names=True)


def test_what_shows_nothing():
    assert accounts(IRC, CHAT, platforms=("a", "b")) == {"a:ana", "b:ana"}
    assert accounts(IRC, CHAT, platforms=("a", "a")) == {"a:ana"}
    assert accounts(IRC, CHAT.replace("ana", "bo")) == {"ana", "bo"}
    assert accounts(TABLE, '{"account": "ana", "text": "hi"}') == {"ana"}
    assert accounts(json.dumps(REDDIT), json.dumps(REDDIT | {"id": "c", "author_fullname": "t2_1"})) == {"ana"}
    assert accounts("author,user_id,text\nana,7,a\nana,7.0,b\nana,NULL,c\nana,,d\n") == {"ana"}
    assert accounts(GUESTS, columns={"account": "user_id"}) == {"0"}


def test_on_spark(samehand, tmp_path):
    pd.DataFrame({"id": [1, 2], "author": "bo", "user_id": [1, 2], "text": "hi"}).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.log").write_text(IRC)
    (tmp_path / "a.csv").write_text(TABLE)
    for inputs, told in ((["a.parquet"], "user ids 1 and 2"), (["a.log", "a.csv"], "irc and table")):
        done = samehand("ingest", *(tmp_path / name for name in inputs), "--out", tmp_path / "out")
        assert (done.status, told in done.err) == (2, True)
