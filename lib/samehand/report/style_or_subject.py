"""Tells a habit of style, which goes with a writer to any subject, from a word that belongs to a subject."""

import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache

from samehand.features.word_lists import subject_free_words
from samehand.text.spelling import fold
from samehand.text.words import code_of, words

_STRETCHED = re.compile(r"([^\W\d_])\1\1|^(?:[^\W\d_]?[aeio][hj]){2}|^(?:[hj][aeio]){2}")
_VOWELS = "aeiouy"
_SHORTEST_MISSPELT = 5


class StyleTest:
    """`everyday` has the codes of the words that many accounts use. Without it, few misspellings are seen."""

    def __init__(self, everyday: Collection[int] = ()) -> None:
        self._everyday = frozenset(everyday)
        self._is_style_word = lru_cache(1 << 17)(self._test)

    def __call__(self, habit: str) -> bool:
        """Tells whether `habit` is punctuation, a spelling, or a turn of phrase in which no word names a subject."""
        return all(map(self._is_style_word, words(habit)))

    def _test(self, word: str) -> bool:
        return len(word) == 1 or fold(word) in _listed() or bool(_STRETCHED.search(word)) or self._is_misspelt(word)

    def _is_misspelt(self, word: str) -> bool:
        swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1))
        meant = set(map(code_of, _listed().intersection(swapped)))
        if (meant & self._everyday if self._everyday else meant) and code_of(word) not in self._everyday:
            return True
        if (
            len(word) < _SHORTEST_MISSPELT
            or not word.isalpha()
            or not self._everyday
            or code_of(word) in self._everyday
        ):
            return False
        return not self._everyday.isdisjoint(map(code_of, _respellings(word)))


@cache
def _listed() -> frozenset[str]:
    listed = subject_free_words()
    return listed | {word.replace("'", "") for word in listed}


def _respellings(word: str) -> Iterator[str]:
    """Yields the words that a usual slip turns into `word`. The last letter stays, or each plural would be a slip."""
    for at in range(1, len(word)):
        before, letter, after = word[:at], word[at], word[at + 1 :]
        yield before + letter + letter + after
        yield from (before + vowel + letter + after for vowel in _VOWELS + "h'")
        if after:
            yield before + after[0] + letter + after[1:]
            yield before + after
            yield from (before + vowel + after for vowel in _VOWELS if letter in _VOWELS)
