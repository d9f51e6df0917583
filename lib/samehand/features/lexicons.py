"""How often an account uses the words of a list, and which language's lists apply."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from samehand.features.counts import AccountCounts, Phrases
from samehand.features.feature import CountedFeature, ratio

WordLists = Mapping[str, frozenset[str]]
LEAST_COVERAGE = 0.15
"""Below this share of its words on a language's lists, an account is not taken to write that language."""


class Lexicons:
    """Every language's word lists, already folded. `stop_words` are also of languages that have no lists."""

    def __init__(self, languages: Mapping[str, WordLists], stop_words: WordLists) -> None:
        self.languages = dict(sorted(languages.items()))
        self._known = {language: frozenset().union(*lists.values()) for language, lists in self.languages.items()}
        phrases = defaultdict(list)
        for entry in sorted(frozenset().union(*self._known.values())):
            if " " in entry:
                phrases[entry.split()[0]].append(entry.split())
        self.phrases: Phrases = dict(phrases)
        self._spoken: dict[str, list[str]] = {}
        for language, common in stop_words.items():
            for word in common | self._known.get(language, frozenset()):
                self._spoken.setdefault(word, []).append(language)

    def language_of(self, words: Counter[str]) -> str | None:
        """Returns the language whose lists hold most of these words, or None if one without lists fits better."""
        held = {language: _occurrences(words, known) for language, known in self._known.items()}
        best = max(held, key=held.__getitem__)
        if not held[best] or held[best] < LEAST_COVERAGE * words.total():
            return None
        votes: Counter[str] = Counter()
        for word in words.keys() & self._spoken.keys():
            for language in self._spoken[word]:
                votes[language] += words[word]
        rival = max((count for language, count in votes.items() if language not in held), default=0)
        return best if max(held[best], votes[best]) >= rival else None


def _occurrences(counts: Counter[str], entries: frozenset[str]) -> int:
    return sum(map(counts.__getitem__, entries.intersection(counts)))


def _share(name: str, words: str) -> CountedFeature:
    def measure(counts: AccountCounts) -> float | None:
        if name not in counts.lists:
            return None
        entries = counts.lists[name]
        return ratio(_occurrences(counts.words, entries) + _occurrences(counts.phrases, entries), counts.word_count)

    return CountedFeature(name, "linguistic", "lexicons", f"{words} per word", measure)


LEXICONS = (
    _share("stop_words", "stop words"),
    _share("first_person", "first-person pronouns"),
    _share("acronyms", "acronyms"),
    _share("discourse_markers", "discourse markers"),
    _share("interjections", "interjections"),
    _share("abbreviations", "abbreviations"),
    _share("curse_words", "curse words"),
    _share("positive_words", "positive words"),
    _share("negative_words", "negative words"),
)
