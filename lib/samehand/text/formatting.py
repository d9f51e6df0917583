"""The control codes by which IRC clients and terminals colour text."""

import re

FORMATTING = (
    r"\x03(?:[0-9]{1,2}(?:,[0-9]{1,2})?)?"  # mIRC's colours
    r"|\x04(?:[0-9A-Fa-f]{6}(?:,[0-9A-Fa-f]{6})?|[a-i]|[/-?]{2})?"  # hexadecimal ones, and irssi's own
    r"|\x1b\[[0-9;]*m"
    r"|[\x02\x0f\x11\x16\x1d\x1e\x1f]"
)
_FORMATTING = re.compile(FORMATTING)


def unformatted(text: str) -> str:
    return _FORMATTING.sub("", text)
