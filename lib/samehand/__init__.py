"""samehand: which accounts are written by the same hand, and why. docs/architecture.md lists the public API."""

from typing import TYPE_CHECKING, Any

from samehand.errors import InputError

if TYPE_CHECKING:
    from samehand.api import groups, link, session
    from samehand.review.index import Index

__version__ = "0.1.0"
__all__ = ["Index", "InputError", "__version__", "groups", "link", "session"]


def __getattr__(name: str) -> Any:
    # On first use, so that `samehand explain` and `--help` never import Spark.
    if name in ("groups", "link", "session"):
        from samehand import api

        return getattr(api, name)
    if name == "Index":
        from samehand.review.index import Index

        return Index
    raise AttributeError(f"module 'samehand' has no attribute {name!r}")
