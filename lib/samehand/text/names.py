"""Finds names in running text, as whole words, in any letter case and however they are escaped."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

import regex

from samehand.text.as_seen import SeenText, as_seen
from samehand.text.mentions import handles
from samehand.text.words import PIECE, words

# 64 bits: among ten million accounts, the chance that two share a pseudonym is 3 in a million.
PSEUDONYM = re.compile(r"anon_[0-9a-f]{16}")
# A name starts and ends where one of these does.
ATOM = regex.compile(rf"(?V1){PSEUDONYM.pattern}|{PIECE}")
# Outside an address, these are seldom meant as a name.
FEATURELESS = re.compile(r".|\d{1,5}|[\W_]+")
_BETWEEN_SPACES = re.compile(r"[^\s,:;!?()\"]++")
_DECORATION = re.compile(r"^@(?=.)|(?<=.)#\d{4}$")
_ADDRESS = re.compile(r"[^\s@]+@[\w-]+\.[\w.-]+")
_LATIN_ACCENTS = re.compile(r"(?<=[A-Za-z])[\u0300-\u036f]+")
_SHORTEST_WITHOUT_ACCENTS = 4  # `Thé` must not take "the".


def folded(name: str) -> str:
    """Returns a name in lower case and of the same length. Turkish has two small i's, and Greek two sigmas."""
    return name.lower() if name.isascii() else name.replace("İ", "i").lower().replace("ı", "i").replace("ς", "σ")


def spellings(name: str) -> set[str]:
    """Returns how a name may be typed, `folded`: also without Discord's digits, and with accents apart or gone."""
    forms = {name.strip().removeprefix("@") or name, _DECORATION.sub("", name.strip())}
    forms |= {form.replace("@", " at ") for form in forms if _ADDRESS.fullmatch(form)}  # As list archives hide it.
    forms |= {seen.text.strip() for form in forms for seen in as_seen(form)[1:2]} - {""}
    if not name.isascii():
        forms = {unicodedata.normalize(form, spelt) for spelt in forms for form in ("NFC", "NFD")}
        bare = {_LATIN_ACCENTS.sub("", form) for form in forms}
        forms |= {form.casefold() for form in forms} | {form for form in bare if len(form) >= _SHORTEST_WITHOUT_ACCENTS}
    return set(map(folded, forms))


def possible_names(text: str) -> set[str]:
    """Returns all that could be a name without a space: the words, and what stands between spaces and punctuation."""
    forms = "\n".join(seen.text for seen in as_seen(text))
    return {*words(forms), *(run.rstrip(".") for run in _BETWEEN_SPACES.findall(forms))} - {""}


def called(text: str) -> set[str]:
    """Returns the name of each `@name` in a text, also where it is escaped."""
    return {name for seen in as_seen(text) for name in handles(seen.text)}


def replaced(text: str, candidates: Callable[[str], Iterable[int]], stand_in: Callable[[str], str | None]) -> str:
    """Returns the text with its names replaced. Where two overlap, the first and then the longest wins.

    `candidates` gives the lengths of the names that open with an atom. `stand_in` gives what takes the place of a
    stretch of text: None if that is no name, and the stretch itself if it is to stay.
    """
    found = [name for seen in as_seen(text) for name in _names(seen, candidates, stand_in)]
    pieces, done = [], 0
    for start, end, new in sorted(found, key=lambda name: (name[0], -name[1])):
        if start >= done:
            pieces += [text[done:start], text[start:end] if new is None else new]
            done = end
    return "".join([*pieces, text[done:]])


def _names(
    seen: SeenText, candidates: Callable[[str], Iterable[int]], stand_in: Callable[[str], str | None]
) -> Iterator[tuple[int, int, str | None]]:
    """Yields where each name stands in the original text, and what replaces it, if anything."""
    atoms = list(ATOM.finditer(seen.text))
    ends, done = {atom.end() for atom in atoms}, 0
    for atom in atoms:
        if (start := atom.start()) < done:
            continue
        for length in sorted(candidates(atom[0]), reverse=True):
            if start + length in ends and (new := stand_in(name := seen.text[start : start + length])) is not None:
                done = start + length
                yield seen.starts[start], seen.ends[done - 1], None if new == name else new
                break
