"""samehand: which accounts are written by the same hand, and why."""

from samehand.errors import InputError

__version__ = "0.1.0"
__all__ = ["InputError", "__version__"]
