"""Which characters an account uses. Each mark counts together with its Arabic and full-width forms."""

from collections.abc import Callable
from functools import cache

import regex

from samehand.features.counts import AccountCounts
from samehand.features.feature import CountedFeature, ratio
from samehand.text.spelling import ARABIC_VOWEL_MARKS, TATWEEL

_CASED = r"[\p{Lu}\p{Ll}]"
_ARABIC = r"[\p{Arabic}&&\p{L}]"


def _counter(pattern: str) -> Callable[[AccountCounts], int]:
    compiled = regex.compile(pattern, regex.VERSION1)
    belongs = cache(lambda character: compiled.match(character) is not None)
    return lambda counts: sum(map(counts.characters.__getitem__, filter(belongs, counts.characters)))


def _share(name: str, words: str, pattern: str, needs: str | None = None) -> CountedFeature:
    """Declares the share of characters that match `pattern`. It is missing for a writer without a letter of `needs`."""
    count, possible = _counter(pattern), _counter(needs) if needs else None

    def measure(counts: AccountCounts) -> float | None:
        return ratio(count(counts), counts.character_count) if possible is None or possible(counts) else None

    return CountedFeature(name, "linguistic", "characters", f"{words} per character", measure)


CHARACTERS = (
    _share("upper_case", "capital letters", r"\p{Lu}", needs=_CASED),
    _share("periods", "full stops", "[.۔。．।]"),
    _share("commas", "commas", "[,،，、]"),
    _share("parentheses", "parentheses", "[()（）﴾﴿]"),
    _share("exclamations", "exclamation marks", "[!！¡]"),
    _share("questions", "question marks", "[?؟？¿]"),
    _share("colons", "colons", "[:：]"),
    _share("semicolons", "semicolons", "[;؛；]"),
    _share("hyphens", "hyphens and dashes", r"\p{Pd}"),
    _share("quotation_marks", "quotation marks", '["“”„«»「」＂]'),
    _share("apostrophes", "apostrophes and single quotes", "['‘’]"),
    _share("digits", "digits", r"\p{Nd}"),
    _share("emoji", "emoji", r"[\p{Extended_Pictographic}\p{Regional_Indicator}]"),
    _share("arabic_digits", "Arabic-Indic digits", "[٠-٩۰-۹]", needs=_ARABIC),
    _share("arabic_vowel_marks", "Arabic vowel marks", f"[{ARABIC_VOWEL_MARKS}]", needs=_ARABIC),
    _share("tatweel", "Arabic stretching strokes", TATWEEL, needs=_ARABIC),
)
