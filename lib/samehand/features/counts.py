"""Everything that is counted over one account's posts, in one pass."""

from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from samehand.features.syntax.trees import Trees
from samehand.text.spelling import fold

Phrases = Mapping[str, Sequence[list[str]]]
"""Entries of several words, by their first word."""
_TOTALS = ("posts", "mentions", "hashtags", "links", "replies", "reposts")
_COUNTERS = ("characters", "tokens", "phrases")


class CountedPost(NamedTuple):
    prose: str
    """The text without links and names."""
    sentences: Sequence[str]
    """Each is its tokens, joined by spaces."""
    time: int | None = None
    """Microseconds since 1970."""
    mentions: int = 0
    hashtags: int = 0
    links: int = 0
    is_reply: bool = False
    is_repost: bool = False


class AccountCounts:
    """Grows with the account's vocabulary, and by eight bytes a post. Add every post before reading it."""

    def __init__(self, phrases: Phrases) -> None:
        self.posts = self.mentions = self.hashtags = self.links = self.replies = self.reposts = 0
        self.times = array("q")
        self.characters: Counter[str] = Counter()
        self.tokens: Counter[str] = Counter()
        self.phrases: Counter[str] = Counter()
        self.sentence_lengths: Counter[int] = Counter()
        self.lists: Mapping[str, frozenset[str]] = {}
        """The word lists of the account's language, once that is known."""
        self.trees = Trees()
        self._sought = phrases

    def add(self, post: CountedPost) -> None:
        self.posts += 1
        self.mentions += post.mentions
        self.hashtags += post.hashtags
        self.links += post.links
        self.replies += post.is_reply
        self.reposts += post.is_repost
        if post.time is not None:
            self.times.append(post.time)
        self.characters.update(post.prose)
        for sentence in post.sentences:
            self._add_sentence(sentence.split())

    def state(self) -> dict[str, Any]:
        """Returns all that `add` counted, as JSON can hold it."""
        counts = {name: getattr(self, name) for name in (*_TOTALS, *_COUNTERS)}
        return counts | {"times": self.times.tolist(), "sentence_lengths": list(self.sentence_lengths.items())}

    def resume(self, state: dict[str, Any]) -> None:
        """Adds the counts of a stored `state`, as if its posts were added again."""
        for name in _TOTALS:
            setattr(self, name, getattr(self, name) + state[name])
        for name in _COUNTERS:
            getattr(self, name).update(state[name])
        self.times.extend(state["times"])
        self.sentence_lengths.update(dict(state["sentence_lengths"]))

    @cached_property
    def words(self) -> Counter[str]:
        words: Counter[str] = Counter()
        for token, times in self.tokens.items():
            if word := fold(token):
                words[word] += times
        return words

    @cached_property
    def word_count(self) -> int:
        return self.words.total()

    @cached_property
    def word_lengths(self) -> Counter[int]:
        lengths: Counter[int] = Counter()
        for word, times in self.words.items():
            lengths[len(word)] += times
        return lengths

    @cached_property
    def character_count(self) -> int:
        return self.characters.total()

    @cached_property
    def gaps(self) -> Counter[int]:
        """Microseconds between consecutive posts."""
        return Counter(later - earlier for earlier, later in pairwise(sorted(self.times)))

    def _add_sentence(self, tokens: list[str]) -> None:
        self.tokens.update(tokens)
        words = list(filter(None, map(fold, tokens)))
        if words:
            self.sentence_lengths[len(words)] += 1
        for start, word in enumerate(words):
            if word in self._sought:
                for phrase in self._sought[word]:
                    if words[start : start + len(phrase)] == phrase:
                        self.phrases[" ".join(phrase)] += 1
