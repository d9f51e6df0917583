"""What of a post is its writer's own, with the parts that say nothing of style masked."""

import re
import zlib
from bisect import bisect_left
from collections.abc import Collection, Iterable
from itertools import accumulate
from typing import NamedTuple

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
_NUMBER = re.compile(r"\d+")
_TEMPLATE_CHARACTERS = 28
_SHINGLE_WORDS = 8
_SHINGLE_SAMPLING = 3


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
    text = text[: 10 * LONGEST]
    typed = _without_blocks(without_form(prose(without_mail_parts(text))))
    own = _masked(typed, addressed)
    found = words(own.lower())
    reached = [0, *accumulate(half_words(found))]
    # A bot may set all that it says as a quotation or a log, so a post without own words is taken as it stands.
    opening, ending = _template(own if found or typed == text else _masked(text, addressed))
    return OwnWords(own, (reached[-1] + 1) // 2, _shingles(found, reached), opening, ending)


def _without_blocks(text: str) -> str:
    """Even the mark of a block would make two strangers alike who both paste tracebacks."""
    return "\n".join(filter(None, map(str.strip, text.split(CODE)))) if CODE in text else text


def _masked(text: str, addressed: Collection[str]) -> str:
    return without_names(_LINK.sub(LINK, text[:LONGEST]), addressed)


def _shingles(found: list[str], reached: list[int]) -> list[int]:
    """They are thinned by their own value, so two copies of a passage keep the same ones wherever it starts."""
    ends: Iterable[int] = range(_SHINGLE_WORDS, len(found) + 1)
    if reached[-1] < 2 * len(found):
        ends = (bisect_left(reached, start + 2 * _SHINGLE_WORDS) for start in reached)
    runs = [" ".join(found[start:end]).encode() for start, end in enumerate(ends) if end <= len(found)]
    return sorted({code << 31 ^ zlib.adler32(run) for run in runs if not (code := zlib.crc32(run)) % _SHINGLE_SAMPLING})


def _template(text: str) -> tuple[int, int] | tuple[None, None]:
    """Hashes how a post opens and ends, numbers aside; but not a post so short that people repeat it too."""
    plain = _NUMBER.sub("0", text.strip())
    shortest = _TEMPLATE_CHARACTERS // (3 if is_unspaced(plain) else 1)
    if len(plain) < shortest:
        return None, None
    # At least a quarter of the post, or a person's signature would pass for a template.
    size = max(shortest, 1 << (len(plain) // 4).bit_length())
    return zlib.crc32(plain[:size].encode()), zlib.crc32(plain[-size:].encode())
