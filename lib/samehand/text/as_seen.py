"""A text as a reader would see it, with where each character stood in the original."""

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

import regex

from samehand.text.formatting import FORMATTING

_BYTE = r"%(?:25)*+"  # An address within an address is escaped again.
_NEXT = rf"{_BYTE}[89ABab]\p{{AHex}}"
# The parts of a text that do not stand for themselves.
_CODED = regex.compile(
    rf"(?P<unseen>{FORMATTING}|[\p{{DI}}\u0332-\u0338]|(?<![\p{{L}}\p{{M}}\p{{N}}])\p{{M}}++|(?<=[iI])\u0307"
    r"|\\(?=[!-/:-@\[-`{-~]))"
    r"|(?P<space>\s{2,}+|[^\S ])|(?P<maybe_space>\+|\\[nrt])"
    rf"|(?P<percent>{_BYTE}(?:[0-7]\p{{AHex}}|[CDcd]\p{{AHex}}{_NEXT}|[Ee]\p{{AHex}}(?:{_NEXT}){{2}}|[Ff][0-4](?:{_NEXT}){{3}}))"
    r"|(?P<entity>&(?:#[0-9]{1,7}|#[Xx]\p{AHex}{1,6}|[A-Za-z]{2,8});)|\\u(?P<code>(?![Dd][89A-Fa-f])\p{AHex}{4})"
    r"|(?P<compatible>[\p{L}\p{N}](?:(?![\p{DI}\u0307\u0332-\u0338])\p{M}){1,8}|\p{NFKC_QC=N}|[\u1100-\u11ff]{2,3})"
)
_PLAIN_ASCII = re.compile(r"[ !-$'-*,-\[\]-~]*")


class SeenText(NamedTuple):
    text: str
    starts: Sequence[int]
    """Where each character starts in the original text."""
    ends: Sequence[int]


def as_seen(text: str) -> list[SeenText]:
    """Returns the text as it stands, and then without escapes, colour codes and unusual forms of letters or spaces.

    What cannot be seen may lie within a word or between two, so it is left out of one form and is a space in another.
    """
    found = [SeenText(text, range(len(text)), range(1, len(text) + 1))]
    if _PLAIN_ASCII.fullmatch(text) and "  " not in text:
        return found
    coded = list(_CODED.finditer(text))
    for gap in ("", " ") if coded else ():
        seen = _decoded(text, coded, gap)
        found += [seen] * all(seen.text != other.text for other in found)
    return found


def _decoded(text: str, coded: list[regex.Match[str]], gap: str) -> SeenText:
    pieces, starts, ends, done, spaced = [], list[int](), list[int](), 0, False
    for part in coded:
        start, end = part.span()
        if start > done:
            spaced = text[start - 1] == " "
        seen = _seen(part, gap)
        if seen == " " and (spaced or text.startswith(" ", end)):
            seen = ""
        spaced = seen == " " or (spaced and not seen)
        pieces += [text[done:start], seen]
        starts += [*range(done, start), *[start] * len(seen)]
        ends += [*range(done + 1, start + 1), *[end] * len(seen)]
        done = end
    rest = range(done, len(text))
    return SeenText("".join([*pieces, text[done:]]), [*starts, *rest], [*ends, *(at + 1 for at in rest)])


def _seen(part: regex.Match[str], gap: str) -> str:
    match part.lastgroup:
        case "unseen":
            return gap
        case "space":
            return " "
        case "maybe_space":
            return gap or part[0]
        case "percent":
            seen = unquote(re.sub(r"%(25)+(?=[0-9A-Fa-f]{2})", "%", part[0]))
        case "entity":
            seen = html.unescape(part[0])
        case "code":
            seen = chr(int(part["code"], 16))
        case _:
            return unicodedata.normalize("NFKC", part[0])
    inner = _CODED.fullmatch(seen) if len(seen) == 1 else None
    return _seen(inner, gap) if inner else seen
