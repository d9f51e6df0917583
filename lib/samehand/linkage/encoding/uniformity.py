"""How uniformly an account types. Whoever types by a rule, or through a writing aid, slips less than others do."""

import unicodedata

import numpy as np

from samehand.linkage.encoding.histories import Histories
from samehand.text.grams import code_points
from samehand.text.token_codes import CharacterTable

_POSTS, _WORDS_FOR_A_MARK = 20, 8
_SPACE, _SYMBOL, _MARK, _APOSTROPHE, _DIGIT, _UNCASED, _SMALL, _CAPITAL = range(8)
_KINDS = {"Ll": _SMALL, "Lu": _CAPITAL, "L": _UNCASED, "N": _DIGIT, "P": _MARK}


def uniformity(histories: Histories) -> np.ndarray:
    """Returns from 0 upward how far each account's latest posts lack all marks, all capitals, or all untidiness."""
    latest = [own.rows[histories.posts.lengths[own.rows] > 0][-_POSTS:] for own in histories.accounts]
    rows, writers = np.concatenate([np.zeros(0, int), *latest]), np.repeat(np.arange(len(latest)), [*map(len, latest)])
    points, posts = code_points([f"{text} " for text in histories.posts.rows["own_text"].take(rows).to_pylist()])
    kinds = _kinds(points)

    def count(holds: np.ndarray) -> np.ndarray:
        return np.bincount(posts[holds], minlength=len(rows))

    def total(by_post: np.ndarray) -> np.ndarray:
        return np.bincount(writers, by_post, len(latest)) + 0.5

    before, after, letters = np.roll(kinds, 1), np.roll(kinds, -1), np.flatnonzero(kinds >= _UNCASED)
    marks = (before >= _DIGIT) & (((kinds == _MARK) & (after < _DIGIT)) | (kinds == _APOSTROPHE))
    firsts = letters[np.diff(posts[letters], prepend=-1) > 0]
    unended = kinds[np.searchsorted(posts, np.arange(len(rows)), "right") - 2] >= _DIGIT
    rarities = [
        total(histories.posts.words[rows]) / _WORDS_FOR_A_MARK / total(count(marks)),
        total(count(kinds == _SMALL) > 0) / total(count(kinds == _CAPITAL) > 0),
        total(np.ones(len(rows))) / total(unended | (count(firsts[kinds[firsts] == _SMALL]) > 0)),
    ]
    # Natural typing lies within a factor of e of what is expected.
    return (np.log(rarities) - 1).clip(0).sum(0).astype(np.float32)


@CharacterTable
def _kinds(character: str) -> int:
    category = unicodedata.category(character)
    other = _SPACE if character.isspace() else _KINDS.get(category[0], _SYMBOL)
    return _APOSTROPHE if character in "'’" else _KINDS.get(category, other)
