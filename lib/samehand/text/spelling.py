"""The form in which the linkage paper's features count words and look them up."""

import unicodedata
from functools import lru_cache

import regex

ARABIC_VOWEL_MARKS = "".join(map(chr, (*range(0x064B, 0x0653), 0x0670)))
TATWEEL = "\u0640"
# Online Arabic swaps these letters freely, and mostly drops the vowel marks.
VARIANTS, USUAL, DROPPED = "أإآٱىة’", "اااايه'", ARABIC_VOWEL_MARKS + TATWEEL
_PLAIN = str.maketrans(VARIANTS, USUAL, DROPPED)
_ALONE = r"\p{Han}\p{Hiragana}\p{Katakana}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c]--[{_ALONE}]]"
_ENTRY_TOKEN = regex.compile(rf"(?V1)[{_ALONE}]|{_LETTER}+(?:['’.]{_LETTER}+)*")


def entry_tokens(entry: str) -> list[str]:
    """Cuts an entry of a word list where `sentences.tokenise` cuts a post, but without Spark."""
    return _ENTRY_TOKEN.findall(entry)


@lru_cache(maxsize=1 << 17)
def fold(token: str) -> str:
    """Returns a token in lower case and one spelling, or "" if it is no word, as numbers and emoji are not."""
    if not any(map(str.isalpha, token)):
        return ""
    return unicodedata.normalize("NFKC", token).lower().translate(_PLAIN).strip()
