"""The features of a post's own words: as they were typed, and with the typing evened out."""

import unicodedata
from functools import cache

import numpy as np

from samehand.linkage.encoding.features import Features, Texts
from samehand.text.evening import evened, respelt
from samehand.text.grams import GOLDEN_RATIO, code_points
from samehand.text.token_codes import CharacterTable, token_codes, tokens_among
from samehand.text.words import code_of, is_letter

_START, _END = "\x02", "\x03"
_SHAPES = {"Lu": "A", "Lt": "A", "Nd": "0"}


def characters(texts: Texts) -> Features:
    """Returns the runs of 1 to 4 characters, with case kept and each post's start and end marked."""
    return Features.grams(*texts.once(_code_points), len(texts), 1, 4)


def shapes(texts: Texts) -> Features:
    """Returns the runs of 1 to 6 once letters and digits are cut to their classes: `Ok... 42!` is `Aa... 0!`."""
    points, posts = texts.once(_code_points)
    classes = _shapes(points)
    in_run = ((classes == ord("a")) | (classes == ord("A")) | (classes == ord("0"))) & (classes == np.roll(classes, 1))
    return Features.grams(classes[~in_run], posts[~in_run], len(texts), 1, 6)


def tokens(texts: Texts) -> Features:
    """Returns the words as they are written, and the runs of symbols."""
    return Features.of(*token_codes([text and f"{_START} {text} {_END}" for text in texts.own])[:2], len(texts))


def habits(texts: Texts) -> Features:
    """Returns the runs of 1 to 3 tokens in lower case, which a moderator can check by eye."""
    return Features.grams(*texts.once(_lowered_tokens)[:2], len(texts), 1, 3)


def habit_codes(written: list[str]) -> np.ndarray:
    """Returns the code that `habits` gives to each of these runs of tokens."""
    codes, owners, _ = token_codes([habit.lower() for habit in written])
    keys, later = np.zeros(len(written), np.uint64), np.searchsorted(owners, owners, "right") - np.arange(len(owners))
    np.add.at(keys, owners, codes * GOLDEN_RATIO ** later.astype(np.uint64))
    return (keys >> np.uint64(32)).astype(np.uint32)


def vocabulary(texts: Texts) -> Features:
    """Returns the words in lower case, without numbers or symbols."""
    codes, posts, spelt = texts.once(_lowered_tokens)
    return Features.of(codes[spelt], posts[spelt], len(texts))


def words(texts: Texts) -> Features:
    """Returns the evened words."""
    return Features.of(*texts.once(_words), len(texts))


def word_pairs(texts: Texts) -> Features:
    return Features.grams(*texts.once(_words), len(texts), 2, 2)


def grammar(texts: Texts) -> Features:
    """Returns the runs of 2 to 4 evened words, in which all but the function words are blanked."""
    codes, posts = texts.once(_words)
    listed = _function_words()
    skeleton = np.where(listed[np.searchsorted(listed[:-1], codes)] == codes, codes, 1)
    kept = (skeleton != 1) | (np.roll(skeleton, 1) != 1)
    return Features.grams(skeleton[kept], posts[kept], len(texts), 2, 4)


def _code_points(texts: Texts) -> tuple[np.ndarray, np.ndarray]:
    return code_points([text and f"{_START}{text}{_END}" for text in texts.own])


def _lowered_tokens(texts: Texts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return token_codes([text.lower() for text in texts.own])


def _words(texts: Texts) -> tuple[np.ndarray, np.ndarray]:
    """Returns each evened word's code and post. A mark stands before each post's first word, and after its last."""
    codes, posts, _ = tokens_among(*evened(texts.own))
    written = np.unique(posts)
    places = np.column_stack([np.searchsorted(posts, written, side) for side in ("left", "right")]).ravel()
    marks = np.tile([code_of(_START), code_of(_END)], len(written))
    return np.insert(respelt(codes), places, marks), np.insert(posts, places, np.repeat(written, 2))


@cache
def _function_words() -> np.ndarray:
    from samehand.features.word_lists import subject_free_words

    return np.unique(np.append(tokens_among(*evened(sorted(subject_free_words())))[0], [*map(code_of, _START + _END)]))


@CharacterTable
def _shapes(character: str) -> int:
    return ord(_SHAPES.get(unicodedata.category(character)) or ("a" if is_letter(character) else character))
