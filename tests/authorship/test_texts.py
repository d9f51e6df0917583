import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.authorship.inputs import texts
from samehand.authorship.inputs.texts import paragraphs, read_text, read_texts
from samehand.errors import InputError
from samehand.runtime.folder.places import LocalPlace

FRENCH = "Le garçon a dîné très tôt à l’hôtel, où son frère était déjà arrivé. « Quelle journée ! » dit-il.\n"
RUSSIAN = "Вечером мы долго гуляли по набережной и говорили о том, что будет следующим летом.\n"
JAPANESE = "今日は天気が良かったので、友達と一緒に川の近くの公園まで散歩に行きました。\n"
ARABIC = "ذهبت إلى السوق في الصباح واشتريت بعض الخضار والفاكهة ثم عدت إلى البيت.\n"
ENGLISH = "“It isn’t far,” she said — and they walked on to the café by the river.\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((FRENCH, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        (ENGLISH, "cp1252"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        (JAPANESE, "shift_jis"),
        (ARABIC, "cp1256"),
        ("", "utf-8"),
        pytest.param("plain words " * 30_000 + FRENCH, "utf-8", id="late accents"),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_encodings_are_detected(tmp_path, text, encoding):
    (tmp_path / "text").write_bytes(text.encode(encoding))
    assert read_text(LocalPlace(tmp_path / "text")) == text


def test_a_named_encoding_and_decomposed_accents(tmp_path):
    (tmp_path / "mac").write_bytes(FRENCH.encode("mac-roman"))
    (tmp_path / "nfd").write_bytes(unicodedata.normalize("NFD", FRENCH).encode())
    assert read_text(LocalPlace(tmp_path / "mac"), "mac-roman") == read_text(LocalPlace(tmp_path / "nfd")) == FRENCH


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        (bytes(range(32)) * 9, None, "does not look like plain text"),
        (b"caf\xe9", "utf-8", "is not in utf-8"),
        (b"words", "klingon", "no text encoding called 'klingon'"),
        (b"words " * 100, None, "the limit for one text"),
    ],
    ids=["binary", "wrong encoding", "no such encoding", "too large"],
)
def test_refusals(tmp_path, monkeypatch, content, encoding, cause):
    monkeypatch.setattr(texts, "LARGEST_FILE", 500)
    (tmp_path / "text").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_text(LocalPlace(tmp_path / "text"), encoding)


def test_a_folder_as_people_keep_it(tmp_path):
    for name in ("a.TXT", "b.Md", "README", "old/c.text", "d.docx", ".DS_Store", "__MACOSX/a.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    found = read_texts(LocalPlace(tmp_path))
    assert found.by_name == {name: name for name in ("a.TXT", "b.Md", "README", "old/c.text")}
    assert found.passed_over == ["d.docx"]
    assert read_texts(LocalPlace(tmp_path / "d.docx")).by_name == {"d.docx": "d.docx"}


def test_paragraphs():
    assert paragraphs("\n one\r\ntwo \r\n \t\r\n\r\nthree\r\rfour\u2029five\n") == ["one two", "three", "four", "five"]
    assert paragraphs("one\ntwo\n\n") == ["one", "two"]
    assert paragraphs(" \n\u00a0\n") == []


@given(st.text("ab \t\r\n\f\u2029\u00a0"))
def test_paragraphs_lose_no_word_and_none_is_empty(text):
    parts = paragraphs(text)
    assert " ".join(parts).split() == text.split()
    assert all(parts)
