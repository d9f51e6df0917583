"""How a post addresses someone, and how that name is taken out of the writer's own words."""

import re
from collections.abc import Collection
from functools import lru_cache

import regex

from samehand.text.words import LETTER

# Not after a letter or a slash, which leaves out e-mail addresses and links.
HANDLE = r"[@＠](?<![A-Za-z0-9_@/].)(\w(?:[\w.-]{0,62}\w)?)"
NAME = "\ue001"
"""Stands where a name stood."""

_HANDLE = regex.compile(HANDLE)
_LEADING_NICK = re.compile(r"\s*@?([^\s:,@]{1,64}) ?[:,،，：](?!//)")
_IN_NAME = regex.compile(rf"{LETTER}|_", regex.VERSION1)
_ONLY_LETTERS = regex.compile(rf"[{LETTER}--\p{{N}}]+", regex.VERSION1)
_NO_MORE_LETTERS = regex.compile(r"\P{L}*$")


def handles(text: str) -> list[str]:
    """Returns the name of each `@name` in a text."""
    return _HANDLE.findall(text) if "@" in text or "＠" in text else []


def leading_nick(text: str) -> str | None:
    """Returns the `nick` of a text that opens with `nick:` or `nick,`, be there such an account or not."""
    lead = _LEADING_NICK.match(text)
    return lead[1] if lead and not lead[1].isdigit() else None


def without_names(text: str, addressed: Collection[str]) -> str:
    """Puts `NAME` in the place of every `@name`, and of the accounts that the post is known to address.

    A name of letters alone may also be a word, as `Will` is. It goes only where it is most surely meant: after an @ or
    as the leading nick; failing that, where it is spelt as the account spells it; failing that, as the last word.
    """
    pieces = _HANDLE.split(text) if "@" in text or "＠" in text else [text]
    masked = f"@{NAME}".join(pieces[::2])
    # In most posts, nobody is named but by a handle.
    if not addressed or (text.isascii() and all(_only_in(name, pieces[1::2], masked) for name in addressed)):
        return masked
    for name in sorted({name.removeprefix("@") for name in addressed} - {""}, key=lambda name: (-len(name), name)):
        found = [match for match in _pattern(name).finditer(text) if _stands_alone(match)]
        if found and _ONLY_LETTERS.fullmatch(name):
            lead = _LEADING_NICK.match(text)
            called = [
                m for m in found if text.endswith(("@", "＠"), 0, m.start()) or (lead and lead.span(1) == m.span())
            ]
            exact = [match for match in found if match[0] == name]
            found = called or exact or [last for last in found[-1:] if _NO_MORE_LETTERS.match(text, last.end())]
        for match in reversed(found):
            text = text[: match.start()] + NAME + text[match.end() :]
    return _HANDLE.sub(f"@{NAME}", text) if "@" in text or "＠" in text else text


def _only_in(name: str, called: list[str], rest: str) -> bool:
    return name in called and name.lower() not in rest.lower()


@lru_cache(maxsize=1 << 14)
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(re.escape(name), re.IGNORECASE)


def _stands_alone(match: re.Match[str]) -> bool:
    """Tells whether a match neither starts nor ends in the middle of a word or of a longer handle."""
    text, (start, end) = match.string, match.span()
    handle = _HANDLE.match(text, start - 1) if start else None
    within = (0 < at < len(text) and _IN_NAME.match(text, at - 1) and _IN_NAME.match(text, at) for at in (start, end))
    return not any(within) and not (handle and handle.end() > end and text[end] in ".-")
