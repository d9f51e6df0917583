"""Pseudonyms, and names within text. No Spark."""

import hashlib
import hmac

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.errors import InputError
from samehand.privacy.disguise import Disguise
from samehand.privacy.forgetting import Forgetting
from samehand.privacy.pseudonyms import Key, find_key, make_key, stored_name
from samehand.privacy.terms import Forgotten
from samehand.sources.cells.identifiers import digest
from samehand.sources.settings import IngestSettings

KEY = Key("a key for these tests")
ACCOUNTS = ["ana", "Ana", "ana_b", "[bo]", "Zoë Li", "cy#1234", "@dee", "山田", "أحمد", "İpek", "x", "12", "900719925"]


def shown(text):
    for account in [*ACCOUNTS, "stranger"]:
        text = text.replace(KEY.pseudonym(account), f"<{account}>")
    return text


@pytest.mark.parametrize(
    ("text", "mentions", "expected"),
    [
        ("ana, Ana and ANA ate a banana", [], "<ana>, <Ana> and <ana> ate a banana"),
        ("ana_b's and ana|away's", [], "<ana_b>'s and <ana>|away's"),
        ("https://example.org/ana ana@example.org", [], "https://example.org/<ana> <ana>@example.org"),
        ("[BO]: zoe\u0308 li, cy, @dee", [], "<[bo]>: <Zoë Li>, <cy#1234>, @<@dee>"),
        ("昨日山田さんと، يا أحمد İpek", [], "昨日<山田>さんと، يا <أحمد> <İpek>"),
        ("x is 12, not 900719925", [], "x is 12, not <900719925>"),
        ("x: hello", ["x"], "<x>: hello"),
        ("hi @stranger, @X", ["x"], "hi @<stranger>, @<x>"),
        ("thanks, Ana Maria Silva", [], "thanks, <[bo]>"),
    ],
)
def test_names_in_a_post(text, mentions, expected):
    assert shown(Disguise(KEY, ACCOUNTS, [("Ana Maria Silva", "[bo]")]).text(text, mentions)) == expected


@given(st.text(min_size=2, max_size=12).filter(lambda name: name == name.strip() and any(map(str.isalpha, name))))
def test_any_name_that_is_addressed_goes(name):
    text = f"~ {name} ~"
    assert Disguise(KEY, [name]).text(text, [name]).replace("@", "").split("#")[0].count(KEY.pseudonym(name)) == 1
    assert "forgotten" in Forgetting(Forgotten().adding(name)).text(text, [name])


@given(st.text().filter(lambda text: not {"@", "＠"} & set(text)))
def test_other_text_is_untouched(text):
    assert Disguise(KEY, ["nobody-here"]).text(text) == text
    assert Forgetting(Forgotten().adding("nobody-here")).text(text) == text


def test_ids_stay_apart_and_in_order_but_confirm_no_guess():
    disguise = Disguise(KEY, ["ana"])
    assert len({disguise.post_id(post_id) for post_id in ("ana-1", "ANA-1", "ana-2")}) == 3
    for kept, made in (("2024-01-31T10:00-000002-", "0123456789ab"), ("", "0123456789ab" * 2)):
        assert disguise.post_id(kept + made).startswith(kept)
        assert made not in disguise.post_id(kept + made)


def test_a_forgotten_name_goes_and_its_neighbours_stay():
    forgetting = Forgetting(Forgotten().adding("Ana").adding("x"))
    assert forgetting.text("ana_b: ANA, @x, banana", ["ana_b"]) == "ana_b: forgotten, @forgotten, banana"
    assert forgetting.text("solve for x") == "solve for x"
    assert forgetting.mentions(["ana", "ana_b", "x"]) == ["ana_b"]
    assert forgetting.label("dm/Ana") != forgetting.label("dm/ana")


@pytest.mark.parametrize(
    ("name", "before", "written"),
    [
        ("Zorvath", "thanks ❤️", "Zorvath"),
        ("Zorvath", "ok\x0304", "Zorvath"),
        ("Zorvath", "\x033,12", "zor\x02vath"),
        ("Zorvath", "\x1b[31m", "Zor\u200bva\xadth"),
        ("Zorvath", "?q=%40", "Zorvath"),
        ("Zorvath", "?to=%253Fq%253D", "%5Aorvath"),
        ("Zorvath", "ok\\n", "Ｚｏｒｖａｔｈ"),
        ("Zorvath", "#\u0301", "𝐙𝐨𝐫𝐯𝐚𝐭𝐡"),
        ("Zor Vath", "", "Zor\xa0Vath"),
        ("Zor Vath", "", "zor \n vath"),
        ("Zor Vath", "", "Zor&nbsp;Vath"),
        ("Zor\xa0Vath", "?q=", "Zor+Vath"),
        ("Zoë Vath", "/", "Zo%C3%AB%20Vath"),
        ("Zoë Vath", "", "Zoe Vath"),
        ("Zor_Vath", "u/", "Zor\\_Vath"),
        ("zor@example.org", "<", "zor at example.org"),
        ("İlkaynur", "", "ilkaynur"),
        ("İlkaynur", "", "İlkaynur".lower()),
        ("Işık", "", "IŞIK"),
        ("Strauß", "", "STRAUSS"),
        ("Νίκος", "", "νίκοσ"),
    ],
)
def test_a_name_goes_however_it_is_written(name, before, written):
    text = f"{before}{written}, 100%  a+b &amp; é\u200b"
    assert Disguise(KEY, [name]).text(text) == text.replace(written, KEY.pseudonym(name))
    assert Forgetting(Forgotten().adding(name)).text(text) == text.replace(written, "forgotten")


def test_an_escaped_handle_and_a_mail_s_id_give_nobody_away():
    assert shown(Disguise(KEY, []).text("?q=%40stranger")) == "?q=%40<stranger>"
    assert "silva" not in Disguise(KEY, []).post_id("2024.asilva@laptop")


def test_the_first_release_s_list_of_the_forgotten_still_holds():
    listed = Forgotten(frozenset({digest("İpek")}), frozenset({digest("İpek".lower())}), frozenset({4, 5}))
    assert Forgetting(listed).text("hi İPEK") == "hi forgotten"


def test_an_account_whose_name_is_like_a_forgotten_one_keeps_its_mentions():
    forgetting = Forgetting(Forgotten().adding("Ana").adding("cy#1111"), {"Ana", "ana", "cy#2222"})
    assert forgetting.mentions(["Ana", "ana", "ANA", "cy#1111", "cy#2222"]) == ["ana", "cy#2222"]
    assert forgetting.text("@ana and @Ana", ["ana", "Ana"]) == "@ana and @forgotten"
    assert [forgetting.text("@cy", [name]) for name in ("cy#1111", "cy#2222")] == ["@forgotten", "@cy"]


def test_the_pseudonym_is_the_documented_hash(monkeypatch):
    monkeypatch.setenv("SAMEHAND_KEY", KEY.secret)
    expected = hmac.new(KEY.secret.encode(), hashlib.sha256(b"ana").hexdigest().encode(), "sha256").hexdigest()
    name = stored_name(IngestSettings(pseudonymise=True))
    assert name("ana") == name(name("ana")) == f"anon_{expected[:16]}"
    assert stored_name(IngestSettings())("ana") == "ana"


def test_keys(monkeypatch, tmp_path):
    monkeypatch.delenv("SAMEHAND_KEY", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert find_key() is None
    assert make_key() == make_key() == find_key()
    (stored,) = (tmp_path / "samehand").iterdir()
    assert stored.stat().st_mode & 0o077 == 0
    assert find_key().secret not in repr(find_key())
    for weak in ("", "secret"):
        monkeypatch.setenv("SAMEHAND_KEY", weak)
        with pytest.raises(InputError, match="could be guessed"):
            find_key()


def test_from_a_pseudonym_back_to_a_known_account(command, monkeypatch, tmp_path):
    monkeypatch.setenv("SAMEHAND_KEY", KEY.secret)
    (tmp_path / "accounts.txt").write_text("ana\n=bo\n")
    found = command("pseudonyms", KEY.pseudonym("=bo"), "cy", "--accounts", tmp_path / "accounts.txt")
    assert found.out.split() == ["account,pseudonym", f"'=bo,{KEY.pseudonym('=bo')}", f"cy,{KEY.pseudonym('cy')}"]
    assert "None of the 2" in command("pseudonyms", KEY.pseudonym("cy"), "--accounts", tmp_path / "accounts.txt").err
