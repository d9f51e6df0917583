"""Lines that many accounts post alike, such as a list's footer or an app's notice, found without a word list."""

import re
from collections import defaultdict
from collections.abc import Iterable

from samehand.text.words import is_unspaced

FEWEST_ACCOUNTS = 4
# People also write the same short courtesies, but no one of them is used by a tenth of a large community.
SHARE_OF_ACCOUNTS = 0.1
SHORTEST, SURELY_COPIED = 20, 60
EDGE_LINES = 20
_VARIABLE = re.compile(r"(?<![!-~])[!-~]*?[\d@/][!-~]*")  # Numbers, addresses and links differ from reader to reader.


class Boilerplate:
    """Learns from the first and last lines of posts which of them their writers did not type."""

    def __init__(self) -> None:
        self._writers: dict[str, set[str]] = defaultdict(set)
        self._accounts: set[str] = set()

    def learn(self, posts: Iterable[tuple[str, str]]) -> None:
        """Takes in (account, text) pairs. A line that only one account has posted so far is then forgotten."""
        for account, text in posts:
            self._accounts.add(account)
            lines = text.split("\n")
            for line in {*lines[:EDGE_LINES], *lines[-EDGE_LINES:]}:
                self._writers[_form(line)].add(account)
        self._writers = defaultdict(set, {form: own for form, own in self._writers.items() if len(own) > 1})

    def without(self, text: str) -> str:
        """Returns a post without the boilerplate at its top and its bottom."""
        lines = text.split("\n")
        top, bottom = self._edge(lines), self._edge(lines[::-1])
        return "\n".join(lines[top : len(lines) - bottom]).strip() if top or bottom else text

    def _edge(self, lines: list[str]) -> int:
        """Returns how many of the first lines are boilerplate. A short line counts only outside a long one."""
        length = 0
        for at, form in enumerate(map(_form, lines[:EDGE_LINES]), 1):
            writers, size = len(self._writers.get(form, ())), len(form) * (3 if is_unspaced(form) else 1)
            if form and writers < FEWEST_ACCOUNTS:
                break
            common = size >= SURELY_COPIED or (size >= SHORTEST and writers >= SHARE_OF_ACCOUNTS * len(self._accounts))
            is_rule = length and form and not any(map(str.isalnum, form))
            length = at if common or is_rule else length
        return length


def _form(line: str) -> str:
    return " ".join(_VARIABLE.sub("0", line[:1000]).split())
