"""Loads the word lists: those of other packages, those in lists/, and the user's."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import regex

from samehand.errors import InputError
from samehand.features.lexicons import LEXICONS, Lexicons
from samehand.text.spelling import entry_tokens, fold

PREFIXES = "prefixes"
"""Not a feature: what a language writes joined to the front of a word, as Arabic does with "and" and "the"."""
_NAMES = (*(feature.name for feature in LEXICONS), PREFIXES)
_SHORTEST_STEM = 3  # A prefix and a shorter stem too often spell another word.
_CLEAR_VALENCE = 1.0  # On VADER's scale of -4 to 4.


def load_lexicons(folder: Path | None) -> Lexicons:
    languages = {language: dict(lists) for language, lists in _built_in().items()}
    if folder is not None:
        own = _read_folder(folder) if folder.is_dir() else {}
        if not own:
            raise InputError(f"features.word_lists: {folder} holds no word list. Lay it out as LANGUAGE/LIST.txt.")
        for language, lists in own.items():
            languages.setdefault(language, {}).update(lists)
    return Lexicons({language: _with_prefixes(lists) for language, lists in languages.items()}, _stop_words())


def subject_free_words() -> frozenset[str]:
    """Returns the words that name no subject: stop words, interjections, discourse markers and the like."""
    kinds = ("abbreviations", "acronyms", "curse_words", "discourse_markers", "interjections", "stop_words")
    listed = [lists[kind] for lists in _read_folder(files("samehand.features") / "lists").values() for kind in kinds]
    return frozenset(
        word for entries in (*listed, *_stop_words().values()) for entry in entries for word in entry.split()
    )


@cache
def _stop_words() -> dict[str, frozenset[str]]:
    """Returns the stop words of some sixty languages. Without them, Portuguese would pass for English."""
    from stopwordsiso import langs, stopwords

    return {language: _entries(stopwords(language)) for language in sorted(langs())}


@cache
def _built_in() -> dict[str, dict[str, frozenset[str]]]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
    from stopwordsiso import stopwords

    rows = (files("vaderSentiment") / "vader_lexicon.txt").read_text("utf-8").splitlines()
    valence = {word: float(value) for word, value, *_ in (row.split("\t") for row in rows)}
    # VADER also rates emoticons and two-letter chat codes.
    polar = [word for word in valence if word.isalpha() and len(word) > 2 and abs(valence[word]) >= _CLEAR_VALENCE]
    languages = _read_folder(files("samehand.features") / "lists")
    languages["en"]["stop_words"] |= _entries(ENGLISH_STOP_WORDS)
    languages["ar"]["stop_words"] |= _entries(stopwords("ar"))
    languages["en"]["positive_words"] = _entries(word for word in polar if valence[word] > 0)
    languages["en"]["negative_words"] = _entries(word for word in polar if valence[word] < 0)
    return languages


def _read_folder(folder: Traversable) -> dict[str, dict[str, frozenset[str]]]:
    languages: dict[str, dict[str, frozenset[str]]] = {}
    for language in folder.iterdir():
        for file in language.iterdir() if language.is_dir() else ():
            name = file.name.lower()
            if name.endswith(".txt") and not name.startswith("."):
                languages.setdefault(language.name.lower(), {})[name.removesuffix(".txt")] = _read_list(file)
    return languages


def _read_list(file: Traversable) -> frozenset[str]:
    if file.name.lower().removesuffix(".txt") not in _NAMES:
        raise InputError(f"{file} is not a list that samehand counts. Name it one of: {', '.join(_NAMES)}.")
    try:
        lines = file.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    entries = _entries(entry for line in lines for entry in regex.split("[,،;\t]", line.partition("#")[0]))
    if not entries:
        raise InputError(f"{file} holds no word. Put one entry on each line, or remove the file.")
    return entries


def _entries(written: Iterable[str]) -> frozenset[str]:
    return frozenset(" ".join(filter(None, map(fold, entry_tokens(entry)))) for entry in written) - {""}


def _with_prefixes(lists: dict[str, frozenset[str]]) -> dict[str, frozenset[str]]:
    prefixes = lists.pop(PREFIXES, frozenset())
    return {
        name: entries | {prefix + entry for prefix in prefixes for entry in entries if len(entry) >= _SHORTEST_STEM}
        for name, entries in lists.items()
    }
