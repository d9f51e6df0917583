"""Which characters an account uses. Each mark counts together with its Arabic and full-width forms."""

from collections.abc import Callable
from functools import cache

import regex

from samehand.features.feature import Counted, ratio
from samehand.features.spelling import ARABIC_VOWEL_MARKS, TATWEEL
from samehand.features.tally import Tally

_CASED = r"[\p{Lu}\p{Ll}]"
_ARABIC = r"[\p{Arabic}&&\p{L}]"


def _counter(pattern: str) -> Callable[[Tally], int]:
    compiled = regex.compile(pattern, regex.VERSION1)
    belongs = cache(lambda character: compiled.match(character) is not None)
    return lambda tally: sum(map(tally.characters.__getitem__, filter(belongs, tally.characters)))


def _share(name: str, words: str, pattern: str, needs: str | None = None) -> Counted:
    """`needs` matches the letters without which the writer never had the choice."""
    count, possible = _counter(pattern), _counter(needs) if needs else None

    def measure(tally: Tally) -> float | None:
        return ratio(count(tally), tally.character_count) if possible is None or possible(tally) else None

    return Counted(name, "linguistic", "characters", f"{words} per character", measure)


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
