"""The features of a post's own words: as they were typed, and with the typing evened out."""

import unicodedata
from functools import cache

import numpy as np

from samehand.linkage.encoding.choices import context_codes
from samehand.linkage.encoding.features import Features, Texts
from samehand.text.alternatives import ALTERNATIVES
from samehand.text.evening import evened, respelt
from samehand.text.grams import GOLDEN_RATIO, code_points, places_among
from samehand.text.token_codes import CharacterTable, token_codes, tokens_among
from samehand.text.words import code_of, is_letter

_START, _END = "\x02", "\x03"
_SENTENCE_MARKS = '.,!?;:()"“”„«»…¿¡،؛؟。，、！？'
_SHAPES = {"Lu": "A", "Lt": "A", "Nd": "0"}


def characters(texts: Texts) -> Features:
    """Returns the runs of 1 to 4 characters, with case kept and each post's start and end marked."""
    return Features.grams(*texts.once(_code_points), len(texts), 1, 4)


def shapes(texts: Texts) -> Features:
    """Returns the runs of 1 to 6 once letters and digits are cut to their classes: `Ok... 42!` is `Aa... 0!`."""
    points, posts = texts.once(_code_points)
    return Features.grams(*_single(_shapes(points), posts, "aA0"), len(texts), 1, 6)


def notation(texts: Texts) -> Features:
    """Returns the `shapes` that are left without capitals, emoji and the punctuation of sentences: `a/a-0 -a`."""
    points, posts = texts.once(_code_points)
    classes, places = _plain_shapes(points), np.arange(len(points))
    is_mark = np.isin(classes, [ord("."), ord("'")])
    # A run of marks is punctuation where a space or an end of the post touches it.
    before = np.maximum.accumulate(np.where(is_mark, 0, places))
    after = np.minimum.accumulate(np.where(is_mark, len(points), places)[::-1])[::-1]
    is_inner = (classes[before] > ord(" ")) & (classes[after] > ord(" "))
    kept = ~is_mark | (is_inner & (classes != ord("'")))
    classes, posts = _single(np.where(is_mark, points, classes)[kept], posts[kept], "a0 ")
    at_an_end = (classes == ord(" ")) & ((np.roll(classes, 1) == ord(_START)) | (np.roll(classes, -1) == ord(_END)))
    return Features.grams(classes[~at_an_end], posts[~at_an_end], len(texts), 1, 6)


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
    skeleton = np.where(places_among(_function_words(), codes) >= 0, codes, 1)
    kept = (skeleton != 1) | (np.roll(skeleton, 1) != 1)
    return Features.grams(skeleton[kept], posts[kept], len(texts), 2, 4)


def synonyms(texts: Texts) -> Features:
    """Returns the choices among `ALTERNATIVES`, however they are spelt. "Thank you" counts whole, and as no "you"."""
    (codes, posts), (keys, choices) = texts.once(_words), _alternatives()
    single, double = (
        places_among(keys, own) for own in (codes.astype(np.uint64), _two_words(codes, np.roll(codes, -1)))
    )
    chosen = np.where(np.roll(double, 1) >= 0, -1, np.where(double >= 0, double, single))
    return Features.of(choices[chosen[chosen >= 0]], posts[chosen >= 0], len(texts))


def _single(classes: np.ndarray, posts: np.ndarray, shapes: str) -> tuple[np.ndarray, np.ndarray]:
    """Returns the `classes` and their `posts`, with each run of one of the `shapes` cut to its first."""
    repeated = np.isin(classes, [*map(ord, shapes)]) & (classes == np.roll(classes, 1))
    return classes[~repeated], posts[~repeated]


def _two_words(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.astype(np.uint64) << np.uint64(32) | second


@cache
def _alternatives() -> tuple[np.ndarray, np.ndarray]:
    """Returns the rising keys of all alternatives, and the code of each as a choice within its set."""
    found: dict[int, int] = {}
    for context, listed in zip(context_codes(len(ALTERNATIVES)).tolist(), ALTERNATIVES, strict=True):
        for variant, choice in enumerate(listed, 1):
            codes = respelt(tokens_among(*evened([choice]))[0])
            found.setdefault(int(codes[0] if len(codes) == 1 else _two_words(*codes)), context | variant)
    keys, choices = np.array(sorted(found.items()), np.uint64).T
    return keys.copy(), choices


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


def _shape(character: str) -> str:
    return _SHAPES.get(unicodedata.category(character)) or ("a" if is_letter(character) else character)


@CharacterTable
def _shapes(character: str) -> int:
    return ord(_shape(character))


@CharacterTable
def _plain_shapes(character: str) -> int:
    """Returns a character's shape, with `.` for any mark of a sentence and `'` for what is always left out."""
    if character in "'’´" or unicodedata.category(character) == "So":
        return ord("'")
    return ord("." if character in _SENTENCE_MARKS else " " if character.isspace() else _shape(character).lower()[0])
