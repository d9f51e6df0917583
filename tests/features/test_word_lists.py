from collections import Counter
from functools import cache

import pytest

from samehand.errors import InputError
from samehand.features.counts import CountedPost
from samehand.features.measuring import Recipe, measure_account
from samehand.features.settings import FeaturesSettings
from samehand.features.word_lists import load_lexicons

built_in = cache(load_lexicons)


def folder_with(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def recipe(**settings):
    return Recipe.from_settings(FeaturesSettings(syntax_words=0, **settings))


def test_a_language_is_added_without_code(tmp_path):
    lists = folder_with(tmp_path, "de/stop_words.txt", "der\nund\n")
    post = CountedPost("", ["Der Hund und Katze"])
    language, values = measure_account([(post, ())], recipe(word_lists=lists))
    assert (language, values["stop_words"], values["curse_words"]) == ("de", 1 / 2, None)


@pytest.mark.parametrize(
    "saved", ["drat\noh bother", "\ufeffDrat\r\n\r\n Oh  bother \r\n", "# mine\ndrat, oh-bother", '"drat";"oh bother"']
)
def test_a_list_is_replaced_however_it_was_saved(tmp_path, saved):
    replaced = load_lexicons(folder_with(tmp_path, "EN/Curse_Words.TXT", saved)).languages["en"]
    assert replaced == {**built_in(None).languages["en"], "curse_words": {"drat", "oh bother"}}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("en/stopwords.txt", "a", "one of: stop_words"),
        ("en/acronyms.txt", "é".encode("utf-16"), "not UTF-8"),
        ("en/acronyms.txt", "# none\n", "holds no word"),
        ("acronyms.txt", "lol", "LANGUAGE/LIST.txt"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        load_lexicons(folder_with(tmp_path, name, content))


def test_a_language_without_lists_or_parser_is_refused():
    with pytest.raises(InputError, match="only for ar, en"):
        recipe(language="xx")


def test_a_few_look_alike_words_do_not_make_a_text_english():
    portuguese = "eu acho que ela vai gostar muito desse livro novo"
    assert built_in(None).language_of(Counter(portuguese.split())) is None


def test_the_digest_follows_content_and_not_place(tmp_path):
    digests = [
        recipe(word_lists=folder_with(tmp_path / place, "en/acronyms.txt", content)).digest()
        for place, content in (("a", "lol"), ("b", "LOL\n"), ("a", "brb"))
    ]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("eu não sei o que fazer com a tela no meu site", None),
        ("die Katze war in dem Haus und also am Schlafen", None),
        ("ok no problem", "en"),
        ("i do not know what to do with the screen", "en"),
    ],
)
def test_a_language_without_lists_does_not_pass_for_english(text, language):
    assert built_in(None).language_of(Counter(text.lower().split())) == language


def test_a_chinese_entry_is_found_among_single_characters(tmp_path):
    lists = folder_with(tmp_path, "zh/curse_words.txt", "混蛋")
    _, values = measure_account([(CountedPost("", ["你 是 混 蛋"]), ())], recipe(word_lists=lists, language="zh"))
    assert values["curse_words"] == 1 / 4
