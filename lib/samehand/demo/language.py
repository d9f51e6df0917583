"""The phrase books that generated posts are built from."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

# Even places hold plain text. Odd places hold a choice: the name of a list, or a word with several spellings.
Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Language:
    capitals: bool
    question_mark: str
    comma: str
    topics: tuple[str, ...]
    lists: dict[str, list[Phrase]]  # "{good}", or "{thing}baking" for a topic's own
    spellings: dict[str, list[str]]


@cache
def language(name: str) -> Language:
    book = tomllib.loads(files("samehand.demo").joinpath(f"{name}.toml").read_text(encoding="utf-8"))
    words = "|".join(map(re.escape, sorted(book["spellings"], key=len, reverse=True)))
    choice = re.compile(rf"(\{{\w+\}}|(?<![\w'])(?:{words})(?![\w']))")
    lists = {
        f"{{{slot}}}{topic}": [tuple(choice.split(entry)) for entry in entries]
        for topic, slots in [("", book["phrases"]), *book["topics"].items()]
        for slot, entries in slots.items()
    }
    return Language(
        book["capitals"], book["question_mark"], book["comma"], tuple(book["topics"]), lists, book["spellings"]
    )
