"""Cutting texts into passages of about one length, which are what the default method compares."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from samehand.text.documents import spaced
from samehand.text.markup import prose

FOLDS = 5
MOST_IMPOSTORS, IMPOSTOR_PASSAGES = 300, 1200
_MOST_PASSAGES_AN_IMPOSTOR, _MOST_PASSAGES_A_TEXT = 60, 100
_SHORTEST, _USUAL = 300, 1200
_PASSAGES_AN_AUTHOR = 6
# Passages grow so that there are about this many at most, since the solver's time is cubic in them.
_MOST_PASSAGES = 2500
_MOST_CHARACTERS_AN_AUTHOR = 400_000
_LONGEST_WORD = 30
_LEAST_SHARE_IN_SCRIPT = 0.2

Item = TypeVar("Item")


class KnownPassages(NamedTuple):
    texts: list[str]
    authors: np.ndarray
    """For each passage, the number of its author. The candidates come first, and then the impostors."""
    folds: np.ndarray
    """An author's passages of one fold are held out together."""
    candidates: int
    length: int
    """The characters that a passage should have."""
    one_text_each: bool
    """Whether most candidates have one text, so that only stretches of it can be held out."""

    def with_impostors(self, people: Sequence[Sequence[str]]) -> "KnownPassages":
        """Adds the passages of further people, who are none of the candidates."""
        sizes = [len(passages) for passages in people]
        return self._replace(
            texts=[*self.texts, *(passage for passages in people for passage in passages)],
            authors=np.r_[self.authors, self.authors.max() + 1 + np.repeat(np.arange(len(people)), sizes)],
            folds=np.concatenate([self.folds, *(np.arange(size) * FOLDS // size for size in sizes)]),
        )


def own_text(text: str) -> str:
    """Returns a text without markup, quoted lines and code, unless that is all it has, and with single spaces."""
    typed = spaced(prose(text))
    return typed if any(map(str.isalpha, typed)) else spaced(text)


def known_passages(candidates: Sequence[Sequence[str]], background: Sequence[Sequence[str]] = ()) -> KnownPassages:
    """Cuts each person's own texts. Of a very long history, an even sample is kept."""
    sizes = np.minimum([sum(map(len, texts)) for texts in candidates], _MOST_CHARACTERS_AN_AUTHOR)
    wanted = np.clip(np.median(sizes) / _PASSAGES_AN_AUTHOR, _SHORTEST, _USUAL)
    length = int(max(wanted, sizes.sum() / _MOST_PASSAGES))
    works = [_works(texts, length) for texts in candidates]
    rows = [
        (passage, author, fold)
        for author, own in enumerate(works)
        for passage, fold in evenly(_folded(own, length), _MOST_CHARACTERS_AN_AUTHOR // length + 1)
    ]
    texts, authors, folds = zip(*rows, strict=True)
    one_text_each = sum(len(own) == 1 for own in works) > len(works) / 2
    known = KnownPassages(list(texts), np.array(authors), np.array(folds), len(works), length, one_text_each)
    if not background:
        return known
    share = min(IMPOSTOR_PASSAGES // len(background), _MOST_PASSAGES_AN_IMPOSTOR)
    passages = ([passage for work in _works(texts, length) for passage in cut(work, length)] for texts in background)
    return known.with_impostors([evenly(own, share) for own in passages])


def other_people(background: Iterable[Sequence[str]], taken: Iterable[Sequence[str]]) -> list[list[str]]:
    """Returns each background person's own texts, without those that are also `taken`, as known or unknown ones."""
    seen = {text for texts in taken for text in texts}
    people = (
        [own for text in texts if (own := own_text(text)) not in seen]
        for texts in evenly([*background], MOST_IMPOSTORS)
    )
    return [texts for texts in people if texts]


def unknown_passages(texts: Sequence[str], known: KnownPassages, most_comparisons: int) -> list[list[str]]:
    """Returns each text's passages, or an even sample of them."""
    most = min(max(most_comparisons // (len(texts) * len(known.texts)), 1), _MOST_PASSAGES_A_TEXT)
    return [evenly(cut(text, known.length), most) for text in texts]


def in_script(texts: Sequence[str], others: Iterable[str]) -> list[bool]:
    """Tells for each text whether a fair share of its letters are of a script that the `others` have."""
    scripts = {_script(character) for character in set().union(*others)}
    return [_share_in(scripts, text) >= _LEAST_SHARE_IN_SCRIPT for text in texts]


def cut(text: str, length: int) -> list[str]:
    """Cuts a text into equal parts of about `length` characters, at a space if one is near."""
    count = max(round(len(text) / length), 1)
    marks = (len(text) * part // count for part in range(1, count))
    starts = [text.find(" ", mark, mark + _LONGEST_WORD) + 1 or mark for mark in marks]
    return [text[start:stop].strip() for start, stop in pairwise([0, *starts, len(text)])]


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    """Returns all items, or `most` of them at even steps."""
    count = min(most, len(items))
    return [items[(2 * place + 1) * len(items) // (2 * count)] for place in range(count)]


def _folded(works: Sequence[str], length: int) -> list[tuple[str, int]]:
    """A text stays within one fold, or its subject would give it away. An author's only text is cut into stretches."""
    parts = [cut(work, length) for work in works]
    if len(parts) == 1:
        parts = [[passage] for passage in parts[0]]
    return [(passage, number * FOLDS // len(parts)) for number, part in enumerate(parts) for passage in part]


def _works(texts: Sequence[str], length: int) -> list[str]:
    """Joins short texts until they fill a passage."""
    works: list[str] = []
    filling = ""
    for text in sorted(texts):
        filling = f"{filling} {text}" if filling else text
        if len(filling) >= 0.75 * length:
            works.append(filling)
            filling = ""
    if filling:
        works[-1:] = [" ".join([*works[-1:], filling])]
    return works


def _share_in(scripts: set[str], text: str) -> float:
    """Returns the share of a text's letters that are of these scripts, or 1 if it has none."""
    letters = {letter: count for letter, count in Counter(text).items() if letter.isalpha()}
    return (
        sum(count for letter, count in letters.items() if _script(letter) in scripts) / sum(letters.values())
        if letters
        else 1
    )


def _script(character: str) -> str:
    """A letter's name in Unicode begins with its script."""
    return unicodedata.name(character, "").partition(" ")[0]
