"""The words, phrases and runs of punctuation in a post: what a moderator can check by eye."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from samehand.text.words import WORD

_TOKEN = regex.compile(
    rf"(?P<word>{WORD})"
    r"|[:;=]-?[DPpO3]\b"
    r"|(?:(?<=\w) (?=[?!,.;؟،]+(?:\s|$)))?[\p{P}\p{S}][\p{P}\p{S}\ufe0f\u200d]*",
    regex.VERSION1,
)
_LONGEST_TOKEN = 24


class Habit(NamedTuple):
    habit: str
    uses: int  # in how many posts
    occasions: int  # on how many days; without times, in how many threads or posts
    example: int  # the index of a post


def occurrences(text: str) -> Iterator[tuple[str, int, int, int]]:
    """Yields (habit, start, end, tokens) for each word, run of punctuation, and phrase of two or three words."""
    starts: list[int] = []  # of the last words, while nothing but a space has come between them
    reached = 0
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        written = token[0]
        if end - start > _LONGEST_TOKEN or written.isdigit():
            starts = []
        elif token.lastgroup is None:
            starts = []
            yield written, start, end, 1
        else:
            yield written.lower(), start, end, 1
            if text[reached:start] not in ("", " "):
                starts = []
            for length, earlier in enumerate(starts, 2):
                yield text[earlier:end].lower(), earlier, end, length
            starts = [start, *starts[:1]]
        reached = end


@lru_cache(maxsize=1 << 12)
def habits_in(text: str) -> frozenset[str]:
    return frozenset(habit for habit, *_ in occurrences(text))


def count_habits(texts: Sequence[str], days: Sequence[object]) -> list[Habit]:
    """Counts one account's habits. A phrase counts from its second post, since nearly every phrase is used once.

    `days` has each post's day, or else its thread. Posts of one day share a topic, so a habit tells more the more days
    it spans. The example is the first post that holds the habit.
    """
    uses: Counter[str] = Counter()
    by_day: dict[object, set[str]] = defaultdict(set)
    examples: dict[str, int] = {}
    single_tokens: set[str] = set()
    for index in reversed(range(len(texts))):
        lengths = {habit: length for habit, _, _, length in occurrences(texts[index])}
        uses.update(lengths.keys())
        by_day[days[index]].update(lengths)
        examples.update(dict.fromkeys(lengths, index))
        single_tokens.update(habit for habit, length in lengths.items() if length == 1)
    spread = Counter(habit for habits in by_day.values() for habit in habits)
    return [
        Habit(habit, count, spread[habit], examples[habit])
        for habit, count in uses.items()
        if count > 1 or habit in single_tokens
    ]
