"""Finds names in running text, as whole words and in any letter case."""

import re
import unicodedata
from collections.abc import Callable, Iterable

import regex

from samehand.text.words import PIECE, words

# 64 bits: among ten million accounts, the chance that two share a pseudonym is 3 in a million.
PSEUDONYM = re.compile(r"anon_[0-9a-f]{16}")
# A name starts and ends where one of these does.
ATOM = regex.compile(rf"(?V1){PSEUDONYM.pattern}|{PIECE}")
# Outside an address, these are seldom meant as a name.
FEATURELESS = re.compile(r".|\d{1,5}|[\W_]+")
_BETWEEN_SPACES = re.compile(r"[^\s,:;!?()\"]++")
_DECORATION = re.compile(r"^@(?=.)|(?<=.)#\d{4}$")


def spellings(name: str) -> set[str]:
    """How a name is typed, in lower case: also without Discord's four digits, and with its accents apart."""
    forms = {name.strip().removeprefix("@") or name, _DECORATION.sub("", name.strip())}
    return {unicodedata.normalize(form, spelt).lower() for spelt in forms for form in ("NFC", "NFD")}


def possible_names(text: str) -> set[str]:
    """Returns all that could be a name without a space: the words, and what stands between spaces and punctuation."""
    return {*words(text), *(run.rstrip(".") for run in _BETWEEN_SPACES.findall(text))} - {""}


def lengths(spelling: str) -> set[int]:
    """Of the texts that give this spelling: Turkish İ is two characters in lower case."""
    return {len(spelling), len(spelling.replace("İ".lower(), "İ"))}


def replaced(text: str, candidates: Callable[[str], Iterable[int]], stand_in: Callable[[str], str | None]) -> str:
    """`candidates` gives the lengths of the names that open with an atom, and `stand_in` what takes the place of
    a stretch of text, or None if it is no name. The longest name wins."""
    atoms = list(ATOM.finditer(text))
    ends = {atom.end() for atom in atoms}
    pieces, done = [], 0
    for atom in atoms:
        if (start := atom.start()) < done:
            continue
        for length in sorted(candidates(atom[0]), reverse=True):
            if start + length in ends and (new := stand_in(text[start : start + length])) is not None:
                pieces += [text[done:start], new]
                done = start + length
                break
    return "".join([*pieces, text[done:]])
