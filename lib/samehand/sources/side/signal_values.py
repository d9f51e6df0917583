"""The kinds of value that accounts can share, and the one form in which each is compared."""

import ipaddress
import re
import unicodedata
from functools import lru_cache

IP, NETWORK, EMAIL = "ip", "network", "email"

_KINDS = {
    **dict.fromkeys(("ip", "ipv4", "ipv6", "ipaddress", "ipaddr", "remoteaddr"), IP),
    **dict.fromkeys(("email", "mail", "emailaddress"), EMAIL),
    **dict.fromkeys(("device", "deviceid", "fingerprint"), "device"),
    **dict.fromkeys(("cookie", "cookieid"), "cookie"),
    **dict.fromkeys(("phone", "telephone"), "phone"),
}
_SUFFIXES = {"address", "addresses", "addr", "id", "ids", "hash", "number", "normalized"}
_NO_VALUE = {"", "-", "?", "0", "na", "n/a", "nan", "none", "null", "nil", "unknown", "undefined", "true", "false"}
_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")
_GMAIL = ("gmail.com", "googlemail.com")


@lru_cache(maxsize=1024)
def signal_kind(name: str) -> str | None:
    """Returns the kind that a column such as `Last IP address` holds. One such as `ip_country` holds none."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if kind := _KINDS.get("".join(words)):
        return kind
    while words and words[-1] in _SUFFIXES:
        words.pop()
    return (_KINDS.get(words[-1]) or _KINDS.get(words[-1].removesuffix("s"))) if words else None


def compared_forms(kind: str, cell: object) -> list[tuple[str, str]]:
    """Returns the (kind, value) that a cell holds: none for a placeholder, and for an address also its network."""
    if isinstance(cell, list):
        return [form for item in cell for form in compared_forms(kind, item)]
    text = unicodedata.normalize("NFKC", "" if cell is None else str(cell)).strip()
    listed = re.split(r"[\s,;|]+", text) if kind == IP else re.findall(r"[^\s,;|<>]+", text) if kind == EMAIL else []
    if kind == EMAIL:  # As in `Ana Lee <ana@example.org>`.
        listed = [part for part in listed if "@" in part]
    values = [value for value in listed or [text] if value.lower() not in _NO_VALUE]
    if kind == IP:
        return [form for value in values for form in _address(value)] if _has_address(values) else _as_text(kind, text)
    return [(kind, _mailbox(value) if kind == EMAIL else value.casefold()) for value in values]


def _as_text(kind: str, text: str) -> list[tuple[str, str]]:
    """Returns a value that is no IP address as plain text, since a platform may hand out its own hash of one."""
    return [] if text.lower() in _NO_VALUE else [(kind, text.casefold())]


def _has_address(values: list[str]) -> bool:
    return any(_parsed(value) is not None for value in values)


@lru_cache(maxsize=4096)
def _parsed(value: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    if with_port := _PORT.fullmatch(value):
        value = with_port[1] or with_port[2]
    try:
        address = ipaddress.ip_address(re.sub(r"(?<![^.])0+(?=\d)", "", re.sub(r"/(32|128)$", "", value)))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _address(value: str) -> list[tuple[str, str]]:
    """Returns an IP address and its network. Of IPv6 only 64 bits count, as the rest change daily (RFC 8981)."""
    address = _parsed(value)
    if address is None or address.is_loopback or address.is_unspecified:
        return []
    own, network = (4, 3) if address.version == 4 else (8, 6)
    return [(IP, address.packed[:own].hex()), (NETWORK, address.packed[:network].hex())]


def _mailbox(value: str) -> str:
    local, at, domain = value.casefold().removeprefix("mailto:").rpartition("@")
    local = local.partition("+")[0] or local
    return f"{local.replace('.', '')}@{_GMAIL[0]}" if domain in _GMAIL else f"{local}{at}{domain}"
