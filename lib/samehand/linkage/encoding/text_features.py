"""The features of an account's own words. A post without any has none."""

import unicodedata

import numpy as np

from samehand.linkage.encoding.features import Features
from samehand.linkage.encoding.history import History
from samehand.text.grams import code_points
from samehand.text.token_codes import CharacterTable, token_codes
from samehand.text.words import is_letter

_START, _END = "\x02", "\x03"
_SHAPES = {"Lu": "A", "Lt": "A", "Nd": "0"}


def characters(history: History) -> Features:
    """Returns the 1- to 4-grams, with case kept and each post's start and end marked."""
    return Features.grams(*history.once(_code_points), 1, 4)


def shapes(history: History) -> Features:
    """Returns the 1- to 6-grams once each run of letters or digits is cut to its class: `Ok... 42!` is `Aa... 0!`."""
    points, posts = history.once(_code_points)
    classes = _shapes(points)
    in_run = ((classes == ord("a")) | (classes == ord("A")) | (classes == ord("0"))) & (classes == np.roll(classes, 1))
    return Features.grams(classes[~in_run], posts[~in_run], 1, 6)


def single_tokens(history: History) -> Features:
    """Returns the lower-cased words and the runs of symbols."""
    codes, posts, _ = history.once(_tokens)
    return Features.of(codes, posts)


def token_pairs(history: History) -> Features:
    codes, posts, _ = history.once(_tokens)
    return Features.grams(codes, posts, 2, 2)


def cased_tokens(history: History) -> Features:
    """Returns the words as they are written, and the runs of symbols."""
    return Features.of(*history.once(_cased_tokens)[:2])


def cased_token_pairs(history: History) -> Features:
    return Features.grams(*history.once(_cased_tokens)[:2], 2, 2)


def vocabulary(history: History) -> Features:
    """Returns the words alone, without numbers or symbols."""
    codes, posts, spelt = history.once(_tokens)
    return Features.of(codes[spelt], posts[spelt])


def _code_points(history: History) -> tuple[np.ndarray, np.ndarray]:
    return code_points([text and f"{_START}{text}{_END}" for text in history.once(History.texts)])


def _tokens(history: History) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return _hashed_tokens([text.lower() for text in history.once(History.texts)])


def _cased_tokens(history: History) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return _hashed_tokens(history.once(History.texts))


def _hashed_tokens(texts: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's code, its post, and whether it is a word."""
    return token_codes([text and f"{_START} {text} {_END}" for text in texts])


@CharacterTable
def _shapes(character: str) -> int:
    return ord(_SHAPES.get(unicodedata.category(character)) or ("a" if is_letter(character) else character))
