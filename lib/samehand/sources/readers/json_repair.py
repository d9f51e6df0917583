"""Mends what exporters write and JSON forbids, so that a fault costs one message at most.

Telegram Desktop writes escapes such as `\\x08`, leaves some values unquoted, and has left quotes unescaped.
Python writes NaN for a missing number.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from samehand.sources.files.exports import UNDECODED
from samehand.sources.rows.records import Parsed, Reason, taken_apart, unusable

LOST = "\ufdd2"
"""A noncharacter that stands where a byte could not be decoded."""

# Not half of an emoji, as where a platform cut a text short, since the parser stops at that.
_SOUND_ESCAPE = r'\\(?:["\\/bfnrt]|u(?i:(?!d[89a-f])[0-9a-f]{4}|d[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}))'
_STRING = rf'"(?:[^"\\\x00-\x1f]++|{_SOUND_ESCAPE})*+"'
_SCALAR = r"(?:-?\d++(?:\.\d++)?(?:[eE][+-]?\d++)?|true|false|null)(?=\s*+(?:[,\]}]|$))"
_TOKENS = rf"(?:[ \t\r{{}}\[\],:]++|{_STRING}|{_SCALAR})*+$"
_SOUND_LINE = re.compile(_TOKENS)
_FAULTY_LINE = re.compile(rf"^(?!{_TOKENS}).+", re.MULTILINE)
_ESCAPE = re.compile(rf"({_SOUND_ESCAPE})|\\x([0-9a-fA-F]{{2}})|\\u[dD][0-9a-fA-F]{{3}}|[\\\x00-\x08\x0b\x0c\x0e-\x1f]")
_BARE_VALUE = re.compile(
    rf'"(?:[^"\\]++|\\.)*+"?(?:(\s*+:\s*+)(?!["\[{{]|{_SCALAR})([^"]{{1,500}}?)(?=,?\s*+$|,\s*+"|\}}))?'
)
_ONE_STRING = re.compile(rf'(\s*+(?:{_STRING}\s*:\s*)?)"(.*)"(,?\s*)')
# Telegram Desktop escapes a line separator's first byte, and then writes its other two as well.
_SEPARATOR_REST = re.compile(r"(?<=\\u202[89])\udc80[\udca8\udca9]")


def repaired(blocks: Iterable[str]) -> Iterator[str]:
    """Yields the blocks of a JSON text with each faulty line mended, as far as that can be done."""
    opens_line, held = True, ""
    for block in blocks:
        if held:
            yield held
            opens_line = False
        if not block.isascii() and UNDECODED.search(block):
            block = UNDECODED.sub(LOST, _SEPARATOR_REST.sub("", block))
        # A line that spans blocks is passed on as it is.
        start = 0 if opens_line else block.find("\n") + 1 or len(block)
        end = max(start, block.rfind("\n") + 1)
        yield block[:start] + _FAULTY_LINE.sub(_mended, block[start:end])
        opens_line, held = opens_line or "\n" in block, block[end:]
    yield _FAULTY_LINE.sub(_mended, held)


def _mended(found: re.Match[str]) -> str:
    line = _ESCAPE.sub(_escape, found[0])
    if whole := _ONE_STRING.fullmatch(line):
        inner = re.sub(r'(\\.)|["\t]', lambda sign: sign[1] or json.dumps(sign[0])[1:-1], whole[2])
        # A line with several pairs also opens and ends as a string does.
        if not _SOUND_LINE.match(line) and not re.search(r'"\s*:\s*["\[{]', whole[2]):
            return f'{whole[1]}"{inner}"{whole[3]}'
    return _BARE_VALUE.sub(_quoted, line)


def _escape(found: re.Match[str]) -> str:
    meant = chr(int(found[2], 16)) if found[2] else found[0] if len(found[0]) == 1 else "\ufffd"
    return found[1] or json.dumps(meant)[1:-1]


def _quoted(pair: re.Match[str]) -> str:
    if not (bare := pair[2]):
        return pair[0]
    value = None if bare in ("NaN", "Infinity", "-Infinity") else bare
    return pair[0].removesuffix(bare) + json.dumps(value, ensure_ascii=False)


def unless_damaged(records: Callable[[Any], Iterable[Parsed]], message: Any, where: str) -> list[Parsed]:
    """Returns the records of a `repaired` message, or one rejected row if it lost a byte, which may be of a name."""
    if LOST in (spelt := json.dumps(message, default=str, ensure_ascii=False)):
        return [unusable(Reason.BAD_ENCODING, spelt.replace(LOST, "\ufffd"), where)]
    return taken_apart(records, message, where)
