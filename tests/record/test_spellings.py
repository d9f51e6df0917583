"""How `check` finds names in new posts, in a pseudonymised folder that knows them only by keyed hashes."""

import json
from types import SimpleNamespace

import pytest

from samehand.privacy.pseudonyms import Key
from samehand.privacy.spellings import HashedSpellings
from samehand.privacy.terms import SPELLINGS, Privacy
from samehand.record.store import Record
from samehand.review.new_accounts import NewAccounts
from samehand.sources.rows.rules import ReadRow

KEY = Key("a key for these tests")
WYNNE, TOM, ZORRO = map(KEY.pseudonym, ["McWynne", "Old Tom", "zorro"])
TEXT = "MCWYNNE, old tom and Diego Vega can help"


@pytest.fixture
def record(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMEHAND_KEY", KEY.secret)
    monkeypatch.setattr(NewAccounts, "_is_everyday", lambda *_: False)
    privacy = Privacy(record := Record(tmp_path), pseudonymise=True)
    disguise = privacy.disguise(["McWynne", "Old Tom", "zorro", "help"], [("Diego Vega", "zorro")])
    disguise.spare(["help"])
    privacy.adopt({SPELLINGS: HashedSpellings(KEY).adding(disguise.owners()).to_json()})
    privacy.save()
    return record


def as_checked(record, text):
    reader = NewAccounts(SimpleNamespace(names=[WYNNE, TOM, ZORRO]), Privacy(record))
    (posts,) = reader.posts([ReadRow(kind="post", source="new.csv", account="newcomer", text=text)]).values()
    return posts[0].text


def test_names_of_several_words_in_any_case_and_display_names_are_found(record):
    assert as_checked(record, TEXT) == f"{WYNNE}, {TOM} and {ZORRO} can help"
    assert not [word for word in ("wynne", "diego", "tom") if word in json.dumps(record.facts.get(SPELLINGS))]


def test_a_forgotten_account_is_found_though_its_pseudonym_is_gone(record):
    Privacy(record).forget(ZORRO, ZORRO)
    Privacy(record).forget(KEY.pseudonym("never seen"), "never seen")
    assert as_checked(record, f"{TEXT} Never Seen") == f"{WYNNE}, {TOM} and forgotten can help forgotten"
    assert ZORRO not in json.dumps(record.facts.get(SPELLINGS))
