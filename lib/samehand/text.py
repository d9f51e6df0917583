"""The folding that the string kernels apply to text."""


def normalise(text: str) -> str:
    """Lower case, with each run of white space made one space and the ends trimmed."""
    return " ".join(text.lower().split())
