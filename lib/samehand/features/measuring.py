"""From one account's posts to its features. Nothing here needs Spark."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from samehand.errors import InputError
from samehand.features.catalogue import COUNTED
from samehand.features.lexicons import Lexicons
from samehand.features.settings import FeaturesSettings
from samehand.features.spelling import fold
from samehand.features.syntax.models import SUFFIX, read_models
from samehand.features.syntax.parser import load_parser
from samehand.features.tally import Post, Tally
from samehand.features.word_lists import load_lexicons

LONGEST_PARSED_SENTENCE = 600
"""In characters. Longer ones are mostly pasted logs and code."""


@dataclass(frozen=True)
class Recipe:
    """All that decides an account's features, apart from its posts. It travels to the executors whole."""

    lexicons: Lexicons
    models: dict[str, bytes]
    language: str | None
    syntax_words: int

    @classmethod
    def from_settings(cls, settings: FeaturesSettings) -> "Recipe":
        lexicons, models = load_lexicons(settings.word_lists), read_models(settings)
        language = settings.language and settings.language.lower()
        known = sorted({*lexicons.languages, *models})
        if language is not None and language not in known:
            raise InputError(
                f"features.language is '{language}', but there are word lists or parsers only for {', '.join(known)}. "
                "Add yours with features.word_lists or features.models."
            )
        return cls(lexicons, models, language, settings.syntax_words)

    def digest(self) -> str:
        """Follows the content of lists and models, not where they lie."""
        models = {language: hashlib.sha256(model).hexdigest() for language, model in self.models.items()}
        described = [self.lexicons.languages, models, self.language, self.syntax_words if models else 0]
        return hashlib.sha256(json.dumps(described, sort_keys=True, default=sorted).encode()).hexdigest()


def measure_account(
    posts: Iterable[tuple[Post, Sequence[str]]], recipe: Recipe
) -> tuple[str | None, dict[str, float | None]]:
    """The account's language and features. Each post comes with its sentences as written.

    The first posts are the ones parsed, so they should come in an order that has nothing to do with their style.
    """
    tally = Tally(recipe.lexicons.phrases)
    samples: dict[str | None, list[str]] = {}
    sampled: Counter[str | None] = Counter()
    for post, written in posts:
        tally.add(post)
        # Each language has its own sample, since the account's is known only at the end.
        if written and any(sampled[language] < recipe.syntax_words for language in recipe.models):
            words = Counter(filter(None, map(fold, " ".join(post.sentences).split())))
            language = recipe.language or recipe.lexicons.language_of(words)
            for sentence in written:
                if sampled[language] < recipe.syntax_words and _is_worth_parsing(sentence):
                    samples.setdefault(language, []).append(sentence)
                    sampled[language] += len(sentence.split())
    language = recipe.language or recipe.lexicons.language_of(tally.words)
    tally.lists = recipe.lexicons.languages.get(language or "", {})
    if language in recipe.models:
        parser = load_parser(recipe.models[language], f"{language}{SUFFIX}")
        for sentence in samples.get(language, ()):
            tally.trees.add(parser.parse(sentence))
    return language, {feature.name: feature.measure(tally) for feature in COUNTED}


def _is_worth_parsing(sentence: str) -> bool:
    return len(sentence) <= LONGEST_PARSED_SENTENCE and any(map(str.isalpha, sentence))
