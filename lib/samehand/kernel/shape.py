"""What both the compiled routine and the plan must know of a kernel. Light enough for the driver to import."""

from typing import Literal

Kernel = Literal["presence", "spectrum"]

LARGEST_K = 10_000
LARGEST_P = 100


def key_words(p: int) -> int:
    """Returns the 64-bit words in a p-gram's key: a code point takes 21 bits."""
    return (p + 2) // 3


def longest_document(p: int) -> int:
    """Returns the most characters that a document may have. One task reads it whole, and its keys grow with p."""
    return 100_000_000 // max(key_words(p), 2)
