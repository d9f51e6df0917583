"""What the steps of `link` usually cost, for the estimate of the time left."""

GATHERING, MEASURING = "gathering", "measuring"
"""The first two parts of `pairs`. The index is its third."""

_POSTS_PER_COMPARED = 90
_SECONDS = {
    # On two cores: at any size, for a million posts, and for a thousand accounts.
    GATHERING: (5, 50, 0),
    MEASURING: (8, 40, 2),
    "pairs": (3, 40, 0),
    "train": (3, 0, 0.2),
    "score": (8, 0, 0.8),
    "report": (4, 0, 0),
    "features": (0, 100, 0),
}


def link_costs(posts: int, accounts: int) -> dict[str, float]:
    return {step: fixed + a * posts / 1e6 + b * accounts / 1e3 for step, (fixed, a, b) in _SECONDS.items()}
