"""Cutting texts into passages of about one length, which are what the default method compares."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from samehand.text.documents import spaced
from samehand.text.markup import prose

FOLDS = 5
MOST_IMPOSTORS, IMPOSTOR_PASSAGES = 300, 1200
_MOST_PASSAGES_AN_IMPOSTOR = 60
_SHORTEST, _USUAL, _LONGEST = 300, 1200, 6000
_PASSAGES_AN_AUTHOR, _PASSAGES_A_TEXT = 6, 20
# Passages grow so that there are about this many at most, since the solver's time is cubic in them.
_MOST_PASSAGES = 2500
_MOST_CHARACTERS_AN_AUTHOR, _MOST_CHARACTERS_A_TEXT = 400_000, 200_000
_LONGEST_WORD = 30
_LEAST_SHARE_IN_SCRIPT = 0.2

Item = TypeVar("Item")


class KnownPassages(NamedTuple):
    texts: list[str]
    authors: np.ndarray
    """For each passage, the number of its author. The candidates come first, and then the impostors."""
    works: np.ndarray
    """For each passage, the number of its work: one text, or short ones joined."""
    folds: np.ndarray
    """An author's passages of one fold are held out together."""
    candidates: int
    length: int
    """The characters that a passage should have."""
    one_text_each: bool
    """Whether most candidates have one text, so that only stretches of it can be held out."""

    def with_impostors(self, people: Sequence[Sequence[Sequence[str]]]) -> "KnownPassages":
        """Adds further people, who are none of the candidates. Each is a list of works, and a work one of passages."""
        texts, authors, works, folds = _numbered(people)
        return self._replace(
            texts=[*self.texts, *texts],
            authors=np.r_[self.authors, self.authors.max() + 1 + authors],
            works=np.r_[self.works, self.works.max() + 1 + works],
            folds=np.r_[self.folds, folds],
        )


def own_text(text: str) -> str:
    """Returns a text without markup, quoted lines and code, unless that is all it has, and with single spaces."""
    typed = spaced(prose(text))
    return typed if any(map(str.isalpha, typed)) else spaced(text)


def known_passages(
    candidates: Sequence[Sequence[str]], background: Sequence[Sequence[str]] = (), most: int = _MOST_PASSAGES
) -> KnownPassages:
    """Cuts each person's own texts, the candidates' into about `most` passages or fewer. A long history is sampled."""
    sizes = np.minimum([sum(map(len, texts)) for texts in candidates], _MOST_CHARACTERS_AN_AUTHOR)
    wanted = np.clip(np.median(sizes) / _PASSAGES_AN_AUTHOR, _SHORTEST, _USUAL)
    of_long_texts = min(np.median([len(text) for texts in candidates for text in texts]) / _PASSAGES_A_TEXT, _LONGEST)
    length = int(max(wanted, of_long_texts, sizes.sum() / min(most, _MOST_PASSAGES)))
    people = [_sampled(texts, length, _MOST_CHARACTERS_AN_AUTHOR // length + 1) for texts in candidates]
    one_text_each = sum(len(works) == 1 for works in people) > len(people) / 2
    known = KnownPassages(*_numbered(people), len(people), length, one_text_each)
    if not background:
        return known
    share = min(IMPOSTOR_PASSAGES // len(background), _MOST_PASSAGES_AN_IMPOSTOR)
    return known.with_impostors([_sampled(texts, length, share) for texts in background])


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
    most = max(min(most_comparisons // (len(texts) * len(known.texts)), _MOST_CHARACTERS_A_TEXT // known.length), 1)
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


def _sampled(texts: Sequence[str], length: int, most: int) -> list[list[str]]:
    """Returns one person's works, with `most` passages in all."""
    passages = [(number, passage) for number, work in enumerate(_works(texts, length)) for passage in cut(work, length)]
    return [[passage for _, passage in own] for _, own in groupby(evenly(passages, most), key=lambda pair: pair[0])]


def _numbered(people: Sequence[Sequence[Sequence[str]]]) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """Returns all passages, and the numbers of their authors, works and folds.

    A work stays within one fold, or its subject would give it away. An only work is held out in stretches.
    """
    texts: list[str] = []
    numbers, work = [], 0
    for author, works in enumerate(people):
        for place, passages in enumerate(works):
            count = len(passages)
            folds = np.full(count, place * FOLDS // len(works)) if len(works) > 1 else np.arange(count) * FOLDS // count
            numbers.append([np.full(count, author), np.full(count, work), folds])
            texts += passages
            work += 1
    authors, work_numbers, folds = np.hstack(numbers)
    return texts, authors, work_numbers, folds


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
