"""Codebooks: the features that a fit knows, in which those of an account are looked up."""

import numpy as np

from samehand.runtime.compiler import cached


class Codebook:
    """Codes are hashes, and so spread evenly: the top bits of one tell within a step or two where it stands."""

    def __init__(self, codes: np.ndarray) -> None:
        """`codes` have 32 bits, and rise."""
        self.codes, bits = codes, len(codes).bit_length() + 1
        self._shift, self._ended = 32 - bits, np.append(codes.astype(np.int64), 2**32)
        self._starts = np.searchsorted(self._ended, np.arange(2**bits) << self._shift).astype(np.int32)

    def __len__(self) -> int:
        return len(self.codes)

    def find(self, codes: np.ndarray) -> np.ndarray:
        """Returns where each of `codes` stands; `len(self)` for one that is not there."""
        return _find(self._ended, self._starts, self._shift, codes)


@cached()
def _find(known: np.ndarray, starts: np.ndarray, shift: int, codes: np.ndarray) -> np.ndarray:
    places = np.empty(len(codes), np.int32)
    for number, code in enumerate(codes):
        at = starts[code >> shift]
        at += known[at] < code  # The usual step takes no branch, which no CPU could foresee.
        while known[at] < code:
            at += 1
        places[number] = at if known[at] == code else len(known) - 1
    return places
