"""The views: each kind of feature that a post has, and whether a writer can change it at will."""

from collections.abc import Callable
from dataclasses import dataclass

from samehand.linkage.encoding import choices, context_features, text_features
from samehand.linkage.encoding.features import Features, Texts

TYPING, HOURS = "typing", "hours"
"""The habits that anyone can change."""


@dataclass(frozen=True)
class View:
    name: str
    read: Callable[[Texts], Features]
    habit: str | None = None
    """The habit that it shows, if a writer can change that at will. Any other view lasts."""


CHARACTERS = View("characters", text_features.characters, TYPING)
SHAPES = View("shapes", text_features.shapes, TYPING)
TOKENS = View("tokens", text_features.tokens, TYPING)
CAPITALS = View("capitals", choices.capital_choices, TYPING)
PUNCTUATION = View("punctuation", choices.punctuation_choices, TYPING)
HABITS = View("habits", text_features.habits, TYPING)
"""Not compared: it tells how many accounts have a habit that the report shows."""
VOCABULARY = View("vocabulary", text_features.vocabulary)
"""Not compared: it tells whether an account writes a language that few others do."""
WORDS = View("words", text_features.words)
PHRASES = View("phrases", text_features.word_pairs)
GRAMMAR = View("grammar", text_features.grammar)
SYNONYMS = View("synonyms", text_features.synonyms)
NOTATION = View("notation", text_features.notation)
TIMES = View("hours", context_features.hours, HOURS)
RHYTHM = View("rhythm", context_features.rhythm)
THREADS = View("threads", context_features.threads)
ROOMS = View("rooms", context_features.rooms)
CONTACTS = View("contacts", context_features.contacts)
COMPANY = View("company", context_features.company)

VIEWS = [view for view in list(globals().values()) if isinstance(view, View)]
