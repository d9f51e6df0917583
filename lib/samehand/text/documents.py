"""The string-kernel paper's reading of a text, which knows no words."""


def spaced(text: str) -> str:
    """Makes each run of white space one space, and trims the ends."""
    return " ".join(text.split())


def normalise(text: str) -> str:
    """Folds a text as the paper does: `spaced`, and in lower case."""
    return spaced(text.lower())
