"""What the steps of `link` usually cost, for the estimate of the time left."""

GATHERING, MEASURING = "gathering", "measuring"
"""The first two parts of `pairs`. The index is its third."""

_SECONDS = {
    # On two cores: at any size, for a million posts, and for a thousand compared accounts.
    GATHERING: (9, 90, 0),
    MEASURING: (12, 60, 5),
    "pairs": (6, 70, 1),
    "train": (5, 0, 0.5),
    "score": (8, 0, 1.8),
    "report": (4, 0, 0),
    "features": (0, 50, 0),
}
_EXACT_SEARCH, _REDUCED_SEARCH = 0.2, 0.014
"""Seconds for the square of a thousand accounts."""


def link_costs(posts: int, compared: int, exact_up_to: int) -> dict[str, float]:
    thousands = compared / 1e3
    costs = {step: fixed + a * posts / 1e6 + b * thousands for step, (fixed, a, b) in _SECONDS.items()}
    costs[MEASURING] += (_EXACT_SEARCH if compared <= exact_up_to else _REDUCED_SEARCH) * thousands**2
    return costs
