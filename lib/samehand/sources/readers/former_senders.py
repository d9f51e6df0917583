"""The account that earlier releases made of a mail's sender, under which their folders know the writer."""

import re
from contextlib import suppress
from email.errors import MessageError
from email.header import decode_header
from email.utils import getaddresses

from samehand.sources.readers.mail_senders import Headers, Mailbox

_HIDDEN_ADDRESS = re.compile(r"(?<![^\s<])([^\s<>()@]+) (?:at|en) ([\w-]+(?:\.[\w-]+)+)")


def former_account(headers: Headers) -> str:
    """Returns the sender's address by the standard's parser, or else the name. Stored folders fix these rules."""
    name, address = next(iter(_people(headers, "From")), (_decoded(headers.read("From", "replace")), ""))
    writer, via, _ = name.rpartition(" via ")
    if not via:
        return address or name
    writer, lists = writer.strip("'\""), {address, *(other for _, other in _people(headers, "To"))}
    copied = [person for person in _people(headers, "Reply-To", "Cc") if person.name == writer]
    found = [*_people(headers, "X-Original-From", "X-Original-Sender"), *copied, *_people(headers, "Reply-To")]
    return next((other for _, other in found if other not in lists), writer)


def _people(headers: Headers, *names: str) -> list[Mailbox]:
    read = (headers.read(name, "replace") for name in names)
    values = (value if "@" in value else _HIDDEN_ADDRESS.sub(r"\1@\2", value) for value in read)
    found = (person for value in values for person in getaddresses([value[:2000]]))
    return [Mailbox(_decoded(name), address.lower()) for name, address in found if "@" in address]


def _decoded(header: str) -> str:
    with suppress(MessageError, LookupError, UnicodeError):
        return "".join(
            part if isinstance(part, str) else part.decode(charset or "raw-unicode-escape", "replace")
            for part, charset in decode_header(header)
        )
    return header
