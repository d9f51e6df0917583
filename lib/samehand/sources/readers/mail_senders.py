"""Who sent a mail, where an archive hid the address or a list put its own in the place of the writer's."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses
from typing import NamedTuple

import webencodings

from samehand.sources.rows.merging import unlike

ADDRESS = re.compile(r"[^\s@<>()\"]+@[\w-]+(?:\.[\w-]+)*")
# Pipermail writes "at" in the list's language.
HIDDEN_ADDRESS = re.compile(r"(?<![^\s<\"'])([^\s<>()@\"]+) (?:[^\W\d_]{1,5}|@) ([\w-]+(?:\.[\w-]+)+)(?![^\s>,\"'])")
# Other archives leave out a part, or all, so that many people have one address.
MASKED_ADDRESS = re.compile(r"\.\.\.|…|\*\*|@x{3,}|^x{3,}@|^\[.*\]$|(?:address|email)\W?(?:hidden|removed|protected)")
NO_REPLY = re.compile(r"no-?reply|do-?not-?reply|^notifications?@")
# groups.io writes ana=example.org@groups.io, and others ana@example.org.invalid.
WRAPPED_ADDRESS = re.compile(r"(.+)=([\w.-]+)@groups\.io|(.+)@(.+\.\w+)\.invalid")
# `Ana via List`, Sympa's `Ana (ana via List)`, and Yahoo's `Ana ana@example.org [list]`.
RELAYED = re.compile(r" ?\((?:\S+ )?via [^()]*\)$|(?:---)? (?:via|vía|über|przez|через) .*|^.* (?i:on behalf of) ")
TAG = re.compile(r" \[[^\[\]]+\]$")
LIST_HEADERS = ("To", "List-Post", "X-BeenThere", "X-Mailing-List")
ORIGINAL_HEADERS = ("X-Original-From", "X-Original-Sender", "X-MailFrom")


class Mailbox(NamedTuple):
    name: str
    address: str


class Headers:
    """A mail's headers by name, as text on one line. `encoding` is that of bytes which name none."""

    def __init__(self, mail: Message, encoding: str) -> None:
        self._encoding = encoding
        self._values = {name.lower(): value for name, value in reversed(list(mail.raw_items()))}

    def __getitem__(self, name: str) -> str:
        return self.read(name, "backslashreplace")  # Two unreadable names stay two.

    def read(self, name: str, errors: str) -> str:
        raw = self._values.get(name.lower(), "")[:100_000].encode("ascii", "surrogateescape")
        return " ".join(raw.decode(self._encoding, errors).split())

    def people(self, *names: str) -> list[Mailbox]:
        """Returns everyone in these headers who has a whole address."""
        values = (_unhidden(self[name][:2000].replace("mailto:", "")) for name in names if self[name])
        found = (Mailbox(_name(name), _address(address)) for value in values for name, address in getaddresses([value]))
        return [person for person in found if is_whole(person.address)]


class Sender(NamedTuple):
    name: str
    address: str
    """Empty if only the name is left."""
    shared: bool
    """Whether others may send from this address too."""

    @property
    def account(self) -> str | None:
        if not self.shared or not self.address:
            return self.address or self.name
        if self.name:
            return f"{self.name} <{self.address}>"
        return None if MASKED_ADDRESS.search(self.address) else self.address


def is_whole(address: str) -> bool:
    return bool(ADDRESS.fullmatch(address)) and not MASKED_ADDRESS.search(address)


def sender_of(headers: Headers) -> Sender:
    """Returns a mail's writer. For DMARC's sake, a list sends some mail under its own address."""
    name, address = _mailbox(headers["From"][:2000])
    writer = _name(TAG.sub("", RELAYED.sub("", name)))
    lists = {person.address for person in headers.people(*LIST_HEADERS)}
    is_relayed = bool(RELAYED.search(name)) and not re.search(r"\w=[\w.-]+@groups\.io", headers["From"])
    is_others = is_relayed or address in lists or NO_REPLY.search(address) or _holds_other(name, address)
    if is_whole(address) and not is_others:
        return Sender(writer, address, shared=False)
    replies = [person for person in headers.people("Reply-To") if "+" not in person.address]  # Or it is a ticket's.
    found = [
        *headers.people(*ORIGINAL_HEADERS),
        *(Mailbox("", _address(own)) for own in ADDRESS.findall(_unhidden(writer)) if writer != name),
        *(person for person in [*replies, *headers.people("Cc")] if writer and person.name == writer),
        *(person for person in replies if writer != name and not person.name),
    ]
    others = (own for _, own in found if own not in {address, *lists} and is_whole(own) and "." in own)
    if original := next(others, None):
        return Sender(_name(ADDRESS.sub("", writer)), original, shared=False)
    return Sender("" if writer.lower() == address else writer, "" if is_relayed else address, shared=True)


def shared_addresses(senders: Iterable[Sender]) -> set[str]:
    """Returns the addresses from which several people write, by their names, as from a gateway or a bug tracker."""
    names = defaultdict(set)
    for sender in (sender for sender in senders if sender.name and "@" not in _unhidden(sender.name)):
        names[sender.address].add(sender.name)
    return {address for address, own in names.items() if len(unlike(own, 3)) > (2 if _is_named(address, own) else 1)}


def _is_named(address: str, names: Iterable[str]) -> bool:
    """Tells whether an address is made of one of these names, and so is likely one person's."""
    return any(word in address.partition("@")[0] for name in names for word in re.findall(r"\w{2,}", name.lower()))


def _holds_other(name: str, address: str) -> bool:
    return bool(TAG.search(name)) and any(_address(other) != address for other in ADDRESS.findall(_unhidden(name)))


def _mailbox(header: str) -> Mailbox:
    """Splits a From header by its brackets, since the standard's parser cuts a scrambled address down to its domain."""
    if found := re.fullmatch(r"(.*)<([^<>]*)>(?: ?\((.*)\))?", header):
        name, address = found[1].strip() or found[3] or "", found[2]
    elif found := re.fullmatch(r"([^()]*?) ?\((.*)\)", header):
        address, name = found.groups()
    else:
        name, address = "", header
    if not name and not re.search(r"[@\[]", _unhidden(address)):
        return Mailbox(_name(address), "")
    return Mailbox(_name(name), _address(_unhidden(address.strip())))


def _unhidden(text: str) -> str:
    return HIDDEN_ADDRESS.sub(r"\1@\2", text)


def _address(spelt: str) -> str:
    wrapped = WRAPPED_ADDRESS.fullmatch(spelt := spelt.lower())
    return "@".join(filter(None, wrapped.groups())) if wrapped else spelt


def _name(spelt: str) -> str:
    """Returns a display name without its quotes and the encoding of RFC 2047."""
    with suppress(MessageError, LookupError, UnicodeError):
        spelt = "".join(
            part if isinstance(part, str) else decoded(part, charset or "raw-unicode-escape")
            for part, charset in decode_header(spelt)
        )
    return re.sub(r'\\(.)|"', r"\1", spelt).strip("' ") if '"' in spelt else spelt.strip("' ")


def decoded(content: bytes, label: str) -> str:
    """Decodes text as browsers read its label (WHATWG), which is how mail programs mean it."""
    known = webencodings.lookup(label)
    # Browsers refuse a few encodings that only mail has, such as UTF-7 and ISO-2022-KR.
    return content.decode(known.codec_info.name if known and known.name != "replacement" else label, "replace")
