"""The form in which words are counted and looked up."""

import unicodedata
from functools import lru_cache

ARABIC_VOWEL_MARKS = "".join(map(chr, (*range(0x064B, 0x0653), 0x0670)))
TATWEEL = "\u0640"
# Online Arabic swaps these letters freely, and mostly drops the vowel marks.
VARIANTS, USUAL, DROPPED = "أإآٱىة’", "اااايه'", ARABIC_VOWEL_MARKS + TATWEEL
_PLAIN = str.maketrans(VARIANTS, USUAL, DROPPED)


@lru_cache(maxsize=1 << 17)
def fold(token: str) -> str:
    """Lower case, in one spelling. Empty if the token is not a word, as numbers and emoji are not."""
    if not any(map(str.isalpha, token)):
        return ""
    return unicodedata.normalize("NFKC", token).lower().translate(_PLAIN).strip()
