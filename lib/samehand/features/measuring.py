"""From one account's posts to its features. Nothing here needs Spark."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from samehand.errors import InputError
from samehand.features.catalogue import COUNTED
from samehand.features.counts import AccountCounts, CountedPost
from samehand.features.lexicons import Lexicons
from samehand.features.settings import FeaturesSettings
from samehand.features.syntax.models import SUFFIX, read_models
from samehand.features.syntax.parser import load_parser
from samehand.features.syntax.sample import SentenceSample
from samehand.features.word_lists import load_lexicons
from samehand.text.spelling import fold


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
        """Returns a digest of the recipe, which follows the content of lists and models and not where they lie."""
        models = {language: hashlib.sha256(model).hexdigest() for language, model in self.models.items()}
        described = [self.lexicons.languages, models, self.language, self.syntax_words if models else 0]
        return hashlib.sha256(json.dumps(described, sort_keys=True, default=sorted).encode()).hexdigest()


class Measurement:
    """One account's posts, added in any order and then measured. Its `state` lets a later run add only new posts."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._counts = AccountCounts(recipe.lexicons.phrases)
        self._sample = SentenceSample(recipe.syntax_words)

    def add(self, post: CountedPost, written: Sequence[str] | None) -> None:
        """Counts one post. `written` holds its sentences as they were written, for the parser."""
        self._counts.add(post)
        if written:  # Each language has its own sample, since the account's is known only at the end.
            language = self._language(Counter(filter(None, map(fold, " ".join(post.sentences).split()))))
            if language in self._recipe.models:
                self._sample.add(language, written)

    def state(self) -> str:
        return json.dumps([self._counts.state(), self._sample.state()], ensure_ascii=False, separators=(",", ":"))

    def resume(self, state: str) -> None:
        counted, sentences = json.loads(state)
        self._counts.resume(counted)
        self._sample.resume(sentences)

    def finish(self) -> tuple[str | None, dict[str, float | None]]:
        """Returns the account's language and features."""
        counts, recipe = self._counts, self._recipe
        language = self._language(counts.words)
        counts.lists = recipe.lexicons.languages.get(language or "", {})
        if language in recipe.models:
            parser = load_parser(recipe.models[language], f"{language}{SUFFIX}")
            for tree in self._sample.parsed(language, parser.parse):
                counts.trees.add(tree)
        return language, {feature.name: feature.measure(counts) for feature in COUNTED}

    def _language(self, words: Counter[str]) -> str | None:
        return self._recipe.language or self._recipe.lexicons.language_of(words)


def measure_account(
    posts: Iterable[tuple[CountedPost, Sequence[str]]], recipe: Recipe
) -> tuple[str | None, dict[str, float | None]]:
    """Returns the language and features of one account, from each post with its sentences as written."""
    measurement = Measurement(recipe)
    for post, written in posts:
        measurement.add(post, written)
    return measurement.finish()
