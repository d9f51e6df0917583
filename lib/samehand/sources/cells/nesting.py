"""The limit on nesting. Parsers need memory or stack for each level, and some need its square."""

import numpy as np

from samehand.errors import InputError

DEEPEST = 100
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STEP = np.zeros(256, np.int8)
_STEP[list(b"[{")], _STEP[list(b"]}")] = 1, -1


def too_deep(name: str) -> InputError:
    return InputError(f"{name} is nested more than {DEEPEST} levels deep, which no export of posts is.")


class JsonDepth:
    """Follows the depth of a JSON text piece by piece, ahead of its parser."""

    def __init__(self, name: str) -> None:
        self._name, self._depth, self._in_string, self._escape = name, 0, 0, b""

    def checked(self, piece: bytes) -> bytes:
        """Returns the next piece of the text, unless it passes the limit."""
        plain = (self._escape + piece).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._escape = b"\\" * plain.endswith(b"\\")
        signs = np.frombuffer(plain.translate(None, _NOT_STRUCTURE), np.uint8)
        if len(signs):
            in_string = (np.cumsum(signs == ord('"'), dtype=np.uint8) + self._in_string) % 2
            depths = self._depth + np.cumsum(_STEP[signs] * (in_string == 0), dtype=np.int32)
            if depths.max() > DEEPEST:
                raise too_deep(self._name)
            self._depth, self._in_string = int(depths[-1]), int(in_string[-1])
        return piece


def shallow(text: str, name: str) -> str:
    """Returns a whole JSON text, unless it passes the limit."""
    if text.count("[") + text.count("{") > DEEPEST:
        JsonDepth(name).checked(text.encode(errors="replace"))
    return text
