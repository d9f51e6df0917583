"""What of a post is its writer's own, with the parts that say nothing of style masked."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple
from unicodedata import normalize
from zlib import adler32, crc32

from samehand.text.forms import without_form
from samehand.text.machine_output import CODE
from samehand.text.mail import without_mail_parts
from samehand.text.markup import prose
from samehand.text.mentions import without_names
from samehand.text.words import half_words, is_unspaced, words

LINK = "\ue000"
"""Stands where a link stood."""
LONGEST = 2000
"""Characters kept of a post, so that one essay or log cannot outweigh the rest."""
PASTED_SHARE = 0.5
"""A post is nobody's own if this share of its shingles also stands in another account's posts."""

_LINK = re.compile(r"(?:https?://|www\.)[^\s<>\"\])]+", re.IGNORECASE)
_NUMBER = re.compile(r"\d\d*")  # Opened so, `re` skips ahead to a digit.
_TEMPLATE_CHARACTERS = 28
_SHINGLE_WORDS = 8
_SHINGLE_SAMPLING = 3
_SHIFTS = [slice(start, None) for start in range(_SHINGLE_WORDS)]


class OwnWords(NamedTuple):
    own_text: str
    words: int
    shingles: list[int]
    """Hashes of runs of words too long to be written twice by chance."""
    opening: int | None
    """With `ending`: hashes that a template keeps from post to post."""
    ending: int | None


def own_words(text: str, addressed: Collection[str]) -> OwnWords:
    """Reads one post, which addresses these accounts. Code is left out, and a quotation is cut down to its mark."""
    text = normalize("NFC", text[: 10 * LONGEST])
    typed = _without_blocks(without_form(prose(without_mail_parts(text))))
    own = _masked(typed, addressed)
    found = words(own.lower())
    unspaced = is_unspaced(own)
    count, runs = _unspaced_runs(found) if unspaced else (len(found), _runs(found))
    # A bot may set all that it says as a quotation or a log, so a post without own words is taken as it stands.
    whole = own if found or typed == text else _masked(text, addressed)
    opening, ending = _template(whole, unspaced if whole is own else is_unspaced(whole))
    return OwnWords(own, count, _shingles(runs) if runs else [], opening, ending)


def _without_blocks(text: str) -> str:
    """Drops the marks of code blocks, which would make two strangers alike who both paste tracebacks."""
    return "\n".join(filter(None, map(str.strip, text.split(CODE)))) if CODE in text else text


def _masked(text: str, addressed: Collection[str]) -> str:
    text = text[:LONGEST]
    if "://" in text or "w." in text or "W." in text:
        text = _LINK.sub(LINK, text)
    return without_names(text, addressed)


def _runs(found: list[str]) -> Iterable[Sequence[str]]:
    """Returns each run of `_SHINGLE_WORDS` words."""
    return zip(*map(found.__getitem__, _SHIFTS), strict=False) if len(found) >= _SHINGLE_WORDS else ()


def _unspaced_runs(found: list[str]) -> tuple[int, Iterable[Sequence[str]]]:
    """Returns the number of words and their `_runs`, where two characters of an unspaced script make a word."""
    reached = [0, *accumulate(half_words(found))]
    ends = (bisect_left(reached, start + 2 * _SHINGLE_WORDS) for start in reached)
    return (reached[-1] + 1) // 2, [found[start:end] for start, end in enumerate(ends) if end <= len(found)]


def _shingles(runs: Iterable[Sequence[str]]) -> list[int]:
    """Hashes runs of words, and thins them by value, so two copies of a passage keep the same ones."""
    spelt = map(str.encode, map(" ".join, runs))
    return sorted({code << 31 ^ adler32(run) for run in spelt if not (code := crc32(run)) % _SHINGLE_SAMPLING})


def _template(text: str, unspaced: bool) -> tuple[int, int] | tuple[None, None]:
    """Hashes how a post opens and ends, numbers aside; but not a post so short that people repeat it too."""
    shortest = _TEMPLATE_CHARACTERS // (3 if unspaced else 1)
    if len(text) < shortest or len(plain := _NUMBER.sub("0", text.strip())) < shortest:
        return None, None
    # At least a quarter of the post, or a person's signature would pass for a template.
    size = max(shortest, 1 << (len(plain) // 4).bit_length())
    return crc32(plain[:size].encode()), crc32(plain[-size:].encode())
