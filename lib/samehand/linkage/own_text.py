"""What of a post is its writer's own, with the parts that say nothing of style masked."""

import re
import zlib
from collections.abc import Iterable

LINK, NAME = "\ue000", "\ue001"
LONGEST = 2000
"""Characters kept of a post, so that one essay or log cannot outweigh the rest."""

_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_QUOTE = re.compile(r"^([ \t]*(?:>|&gt;))[ \t>]*[\w\ue000\ue001\"'*\[].*$", re.MULTILINE)
_LINK = re.compile(r"(?:https?://|www\.)[^\s<>\"\])]+", re.IGNORECASE)
_HANDLE = re.compile(r"(?<![\w@])@\w[\w-]*")
_NICK = re.compile(r"[\w\[\]\\`^{|}-]+")
_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+")
_TEMPLATE_BYTES = 28
_SHINGLE_WORDS = 8
_SHINGLE_SAMPLING = 3


def masked(text: str, mentions: Iterable[str]) -> str:
    """Code is cut down to its mark, since how one marks it is a habit."""
    text = _CODE.sub("```", text[: 10 * LONGEST])[:LONGEST]
    text = _HANDLE.sub(f"@{NAME}", _LINK.sub(LINK, text))
    if names := {name.lower() for name in mentions}:
        text = _NICK.sub(lambda word: NAME if word[0].lower() in names else word[0], text)
    return text


def unquoted(text: str) -> str:
    """A quotation, too, is cut down to its mark."""
    return _QUOTE.sub(r"\1", text)


def shingles(text: str) -> list[int]:
    """Hashes of runs of words too long to be written twice by chance.

    They are thinned by their own value, so two copies of a passage keep the same ones wherever it starts.
    """
    words = _WORD.findall(text.lower())
    runs = (" ".join(words[at : at + _SHINGLE_WORDS]).encode() for at in range(len(words) - _SHINGLE_WORDS + 1))
    hashed = ((zlib.crc32(run), run) for run in runs)
    return sorted({code << 31 ^ zlib.adler32(run) for code, run in hashed if code % _SHINGLE_SAMPLING == 0})


def template(text: str) -> tuple[int, int] | tuple[None, None]:
    """Hashes of how a post opens and ends, numbers aside; none for a post so short that people repeat it too."""
    plain = _NUMBER.sub("0", text.strip()).encode()
    if len(plain) < _TEMPLATE_BYTES:
        return None, None
    # At least a quarter of the post, or a person's signature would pass for a template.
    size = max(_TEMPLATE_BYTES, 1 << (len(plain) // 4).bit_length())
    return zlib.crc32(plain[:size]), zlib.crc32(plain[-size:])
