"""Cutting texts into passages of about one length, which are what the default method compares."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence, Sized
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
import regex
from scipy.cluster import hierarchy
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from samehand.text.documents import spaced
from samehand.text.markup import prose

FOLDS = 5
_MOST_IMPOSTORS, _IMPOSTOR_PASSAGES, _MOST_PASSAGES_AN_IMPOSTOR = 300, 1200, 60
_SHORTEST, _USUAL, _LONGEST = 300, 1200, 6000
_PASSAGES_AN_AUTHOR, _PASSAGES_A_TEXT, _PARTS_A_PASSAGE = 6, 20, 8
# Passages and their parts grow so that there are about this many at most, since the solver's time is cubic in them.
_MOST_PASSAGES = 2500
_MOST_CHARACTERS_AN_AUTHOR, _MOST_CHARACTERS_A_TEXT = 400_000, 200_000
# A passage is full at this share of its length.
_FULL = 0.75
_LONGEST_WORD = 30
_LEAST_SHARE_IN_SCRIPT = 0.2
# A line of this length that another follows at once was broken by a program.
_WRAPPED = range(40, 101)
_UNSEEN = regex.compile(r"[\p{Cf}--\p{Join_Control}]", regex.VERSION1)

Item = TypeVar("Item")


class Passage(NamedTuple):
    parts: list[str]
    """Several short texts, or one stretch of a long one."""
    work: int
    """The number of the text that it ends in, among its author's."""


class KnownPassages(NamedTuple):
    """The method learns from the passages' parts, and is tried on whole passages, as it is on unknown ones."""

    parts: list[list[str]]
    authors: np.ndarray
    """For each passage, the number of its author. The candidates come first, and then the impostors."""
    works: np.ndarray
    """For each passage, the number of the text that it ends in."""
    folds: np.ndarray
    """An author's passages of one fold are held out together."""
    candidates: int
    length: int
    """The characters that a passage should have."""
    one_text_each: bool
    """Whether most candidates have one text, so that only stretches of it can be held out."""

    @property
    def texts(self) -> list[str]:
        return [" ".join(parts) for parts in self.parts]

    @property
    def all_parts(self) -> list[str]:
        return [part for parts in self.parts for part in parts]

    @property
    def joined(self) -> list[str]:
        """The passages of several parts. In a kernel their rows follow the parts', and the others need none."""
        return [" ".join(parts) for parts in self.parts if len(parts) > 1]


def own_text(text: str) -> str:
    """Returns a text without markup, quoted lines and code, unless that is all it has, on one line.

    ¶ stands where the writer ended a line.
    """
    typed = prose(text)
    typed = _UNSEEN.sub("", typed if any(map(str.isalpha, typed)) else text)
    lines = pairwise([*map(spaced, typed.splitlines()), ""])
    return " ".join(line if after and len(line) in _WRAPPED else f"{line} ¶" for line, after in lines if line) or "¶"


def known_passages(candidates: Sequence[Sequence[str]], background: Sequence[Sequence[str]] = ()) -> KnownPassages:
    """Cuts each person's own texts into passages. A long history is sampled."""
    sizes = np.minimum([sum(map(len, texts)) for texts in candidates], _MOST_CHARACTERS_AN_AUTHOR)
    wanted = np.clip(np.median(sizes) / _PASSAGES_AN_AUTHOR, _SHORTEST, _USUAL)
    of_long_texts = min(np.median([len(text) for texts in candidates for text in texts]) / _PASSAGES_A_TEXT, _LONGEST)
    length = int(max(wanted, of_long_texts, sizes.sum() / _MOST_PASSAGES))
    share = min(_IMPOSTOR_PASSAGES // max(len(background), 1), _MOST_PASSAGES_AN_IMPOSTOR)
    total = sizes.sum() + sum(min(sum(map(len, texts)), share * length) for texts in background)
    shortest = np.clip(total / _MOST_PASSAGES, length / _PARTS_A_PASSAGE, _FULL * length)
    people = [_passages(texts, length, shortest, _MOST_CHARACTERS_AN_AUTHOR // length + 1) for texts in candidates]
    one_text_each = sum(own[0].work == own[-1].work for own in people) > len(people) / 2
    people += [_passages(texts, length, shortest, share) for texts in background]
    return KnownPassages(*_numbered(people), len(candidates), length, one_text_each)


def other_people(background: Iterable[Sequence[str]], taken: Iterable[Sequence[str]]) -> list[list[str]]:
    """Returns each background person's own texts, without those that are also `taken`, as known or unknown ones."""
    seen = {text for texts in taken for text in texts}
    people = (
        [own for text in texts if (own := own_text(text)) not in seen]
        for texts in evenly([*background], _MOST_IMPOSTORS)
    )
    return [texts for texts in people if texts]


def unknown_passages(text: str, length: int) -> list[str]:
    """Returns a text's passages, or an even sample of them."""
    return evenly(cut(text, length), max(_MOST_CHARACTERS_A_TEXT // length, 1))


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


def _passages(texts: Sequence[str], length: int, shortest: float, most: int) -> list[Passage]:
    """Returns up to `most` passages of one person, those of one subject side by side."""
    ordered = sorted(texts)
    works = [" ".join(ordered[run]) for run in runs(ordered, shortest)]
    works = _by_subject(evenly(works, round(most * length / shortest)))
    numbers, parts = zip(*((n, part) for n, work in enumerate(works) for part in cut(work, length)), strict=True)
    return evenly([Passage([*parts[run]], numbers[run.stop - 1]) for run in runs(parts, _FULL * length)], most)


def runs(texts: Sequence[Sized], size: float) -> list[slice]:
    """Parts the texts into runs whose lengths add up to `size` or more. What is left over joins the last run."""
    stops, filled = [], 0
    for stop, text in enumerate(texts, 1):
        if (filled := filled + len(text) + 1) >= size:
            stops.append(stop)
            filled = 0
    return [slice(*ends) for ends in pairwise([0, *stops[:-1], len(texts)])]


def _by_subject(texts: list[str]) -> list[str]:
    """Orders one person's texts so that those which share their rarer words stand together."""
    if len(texts) <= FOLDS:
        return texts
    counts = HashingVectorizer(n_features=1 << 16, binary=True, norm=None).transform(texts)
    vectors = TfidfTransformer().fit_transform(counts)
    distances = np.maximum(1 - (vectors @ vectors.T).toarray(), 0)[np.triu_indices(len(texts), 1)]
    return [texts[number] for number in hierarchy.leaves_list(hierarchy.ward(np.sqrt(distances)))]


def _numbered(people: Sequence[Sequence[Passage]]) -> tuple[list[list[str]], np.ndarray, np.ndarray, np.ndarray]:
    """Returns all passages' parts, and the numbers of the passages' authors, works and folds.

    A work stays within one fold, or its subject would give it away. An only work is held out in stretches.
    """
    numbers, first = [], 0
    for author, passages in enumerate(people):
        works = np.unique([passage.work for passage in passages], return_inverse=True)[1]
        places = works if works.any() else np.arange(len(works))
        numbers.append([np.full(len(works), author), first + works, places * FOLDS // (places[-1] + 1)])
        first += works[-1] + 1
    authors, works, folds = np.hstack(numbers)
    return [passage.parts for passages in people for passage in passages], authors, works, folds


def _share_in(scripts: set[str], text: str) -> float:
    """Returns the share of a text's letters that are of these scripts, or 1 if it has none."""
    letters = {letter: count for letter, count in Counter(text).items() if letter.isalpha()}
    return (
        sum(count for letter, count in letters.items() if _script(letter) in scripts) / sum(letters.values())
        if letters
        else 1
    )


def _script(character: str) -> str:
    """Returns a letter's script, which is the first word of its name in Unicode."""
    return unicodedata.name(character, "").partition(" ")[0]
