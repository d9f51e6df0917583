"""A mailing list's archive in the mbox format (RFC 4155), also as Mailman's Pipermail writes it."""

import email
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime

from samehand.sources.files.exports import LONGEST_LINE, Export
from samehand.sources.rows.records import NoPostsError, Post, Profile, Reason, Record, unusable, user_id
from samehand.text.html_text import BLOCK, QUOTATION, html_text
from samehand.text.mail import own_mail

# Pipermail does not escape a line of text that opens with "From ", so a date or an address is needed too.
FROM_LINE = re.compile(
    rb"From (?:\S.{0,300}? (\w{3},? +(?:\w{3} +\d\d? +\d\d?:\d\d|\d\d? \w{3} \d{4}).{0,30})|[^\s@]+@\S+ ?)\r?\n"
)
HEADER = re.compile(rb"[!-9;-~]+:")
ESCAPED_FROM = re.compile(rb">+From ")
LARGEST_MAIL = 1 << 25  # What follows is attachments.
HIDDEN_ADDRESS = re.compile(r"(?<![^\s<])([^\s<>()@]+) (?:at|en) ([\w-]+(?:\.[\w-]+)+)")
MESSAGE_ID = re.compile(r"<([^<>\s]+)>")
FLOWED_LINE_END = re.compile(r"^(?!>|-- $)(.* )\n(?!>|-- $)", re.MULTILINE)


def recognises(head: bytes) -> bool:
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    return bool((found := FROM_LINE.match(head)) and HEADER.match(head, found.end()))


def read(export: Export) -> Iterator[Record]:
    if not recognises(export.head):
        raise NoPostsError(f"{export.name} does not open with a `From ` line, as an mbox file does. Check --format.")
    threads: dict[str, str] = {}
    for line, received, content in _mails(export):
        where = export.where(line)
        try:
            yield from _records(email.message_from_bytes(content), received, threads, export.settings.encoding, where)
        except (MessageError, RecursionError, ValueError):
            yield unusable(Reason.MALFORMED, content[:10_000].decode(errors="replace"), where)


def _mails(export: Export) -> Iterator[tuple[int, str, bytes]]:
    """Yields each mail after its line's number and its time of arrival. `mailbox` could open only a plain file."""
    start, received, size, lines = 0, "", 0, list[bytes]()
    with export.unpacked() as stream:
        for number, raw in enumerate(iter(lambda: stream.readline(LONGEST_LINE), b""), 1):
            line = raw.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
            if lines and HEADER.match(line) and (found := FROM_LINE.match(lines[-1])):
                if start:
                    yield start, received, b"".join(lines[:-1])
                start, received, size, lines = number - 1, (found[1] or b"").decode(errors="replace"), 0, []
            size += len(line)
            if size < LARGEST_MAIL or FROM_LINE.match(line):
                lines.append(line[1:] if ESCAPED_FROM.match(line) and not FROM_LINE.match(line[1:]) else line)
    yield start, received, b"".join(lines)


def _records(mail: Message, received: str, threads: dict[str, str], encoding: str, where: str) -> list[Record]:
    headers = _Headers(mail, encoding)
    name, address = _sender(headers)
    own_id = next(iter(headers.ids("Message-ID")), headers["Message-ID"] or None)
    references = headers.ids("References")
    parent = next(iter(headers.ids("In-Reply-To") or references[-1:]), None)
    root = next(iter(references), parent or own_id)
    thread = threads.get(root or "", root)
    if own_id and thread and thread != own_id:  # Some programs name only the parent.
        threads[own_id] = thread
    post = Post(address or name, None, own_id, _time(headers["Date"], received), thread, parent, where=where)
    post.mentions, post.url, post.user_id = [], headers["Archived-At"].strip("<> "), user_id("mail", address)
    try:
        post.text = own_mail("\n".join(_texts(mail, encoding)))
    except UnicodeError:
        post.reason = Reason.BAD_ENCODING
        return [post]
    automatic = headers["Auto-Submitted"].lower() not in ("", "no") or address.startswith("mailer-daemon")
    if automatic or not post.text or re.match(r"\S+ Digest, Vol \d", headers["Subject"]):
        post.reason = Reason.NOT_A_POST
    return [post, Profile(post.account, name=name, seen=post.time)]


class _Headers:
    def __init__(self, mail: Message, encoding: str) -> None:
        self._encoding = encoding
        self._values = {name.lower(): value for name, value in reversed(list(mail.raw_items()))}

    def __getitem__(self, name: str) -> str:
        raw = self._values.get(name.lower(), "")[:100_000].encode("ascii", "surrogateescape")
        return " ".join(raw.decode(self._encoding, "replace").split())

    def ids(self, name: str) -> list[str]:
        return MESSAGE_ID.findall(self[name])

    def people(self, *names: str) -> list[tuple[str, str]]:
        """Returns (name, address) of everyone in these headers."""
        values = (self[name] if "@" in self[name] else HIDDEN_ADDRESS.sub(r"\1@\2", self[name]) for name in names)
        found = (person for value in values for person in getaddresses([value[:2000]]))
        return [(_decoded_words(name), address.lower()) for name, address in found if "@" in address]


def _sender(headers: _Headers) -> tuple[str, str]:
    """For DMARC's sake a list sends some mail as `Ana via List <list@...>`, which would make its writers one."""
    name, address = next(iter(headers.people("From")), (_decoded_words(headers["From"]), ""))
    writer, via, _ = name.rpartition(" via ")
    if not via:
        return name, address
    writer, lists = writer.strip("'\""), {address, *(other for _, other in headers.people("To"))}
    copied = [person for person in headers.people("Reply-To", "Cc") if person[0] == writer]
    found = [*headers.people("X-Original-From", "X-Original-Sender"), *copied, *headers.people("Reply-To")]
    return writer, next((other for _, other in found if other not in lists), "")


def _decoded_words(header: str) -> str:
    """Returns a header without the encoding of RFC 2047."""
    with suppress(MessageError, LookupError):
        parts = decode_header(header)
        return "".join(
            part if isinstance(part, str) else part.decode(charset or "raw-unicode-escape", "replace")
            for part, charset in parts
        )
    return header


def _time(*spellings: str) -> datetime | str:
    """The sender's own, or else the time of arrival."""
    for spelt in spellings:
        with suppress(ValueError, OverflowError):
            moment = parsedate_to_datetime(spelt)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return spellings[0]


def _texts(part: Message, encoding: str) -> list[str]:
    """Returns the text of each part that the sender typed: no attachment, and no mail that was passed on."""
    if part.get_content_disposition() == "attachment" or part.get_content_maintype() == "message":
        return []
    if part.is_multipart():
        inner = [one for one in part.get_payload() if isinstance(one, Message)]
        if part.get_content_subtype() != "alternative":
            return [text for one in inner for text in _texts(one, encoding)]
        plain_first = sorted(inner, key=lambda one: one.get_content_type() != "text/plain")
        return next((texts for one in plain_first if "".join(texts := _texts(one, encoding)).strip()), [])
    if part.get_content_type() not in ("text/plain", "text/html") or part.get_filename():
        return []
    text = _decoded(part, encoding).replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        return [html_text(text).replace(QUOTATION, ">").replace(BLOCK, "```")]
    if str(part.get_param("format")).lower() == "flowed":  # RFC 3676: a space ends a line that the program wrapped.
        cut = str(part.get_param("delsp")).lower() == "yes"
        text = FLOWED_LINE_END.sub(lambda found: found[1][:-1] if cut else found[1], text)
    return [text]


def _decoded(part: Message, encoding: str) -> str:
    content, charset = part.get_payload(decode=True), part.get_content_charset("us-ascii")
    assert isinstance(content, bytes)
    if charset != "us-ascii":
        with suppress(LookupError):
            return content.decode(charset, "replace")
    return content.decode(encoding)
