"""Names and ids that are one platform's own, as in `forum:ana`."""

from collections.abc import Container


def qualified(name: str, platform: str | None) -> str:
    return f"{platform}:{name}" if platform else name


def platform_of(name: str, platforms: Container[str]) -> str:
    """Returns which of `platforms` a name is of, or "". A colon alone does not tell, as names may hold one."""
    platform, colon, _ = name.partition(":")
    return platform if colon and platform in platforms else ""


def unqualified(name: str, platforms: Container[str]) -> str:
    """Returns a name as it is typed on its platform."""
    return name.partition(":")[2] if platform_of(name, platforms) else name
