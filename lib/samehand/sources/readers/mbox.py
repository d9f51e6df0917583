"""A mailing list's archive in the mbox format (RFC 4155), also as Mailman's Pipermail writes it."""

import email
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import MessageError
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import islice
from typing import Any

from samehand.sources.cells.nesting import DEEPEST
from samehand.sources.files.exports import Export
from samehand.sources.readers.former_senders import former_account
from samehand.sources.readers.mail_senders import Headers, Sender, decoded, sender_of, shared_addresses
from samehand.sources.rows.records import NoPostsError, Parsed, Post, Profile, Reason, unusable, user_id
from samehand.text.boilerplate import Boilerplate
from samehand.text.html_text import BLOCK, QUOTATION, html_text
from samehand.text.mail import own_mail

# Programs differ in what follows "From ": a date in some form, one word, or nothing. Pipermail does not escape a
# line of text that opens so, which is why a mail's headers must follow too.
SEPARATOR = re.compile(r"From(?: .{0,400}?\d[:/.-]\d\d.{0,60}| +\S*[^\s:])?[ \t]*\n|\x01{4}\n")
HEADER = re.compile(r"[!-9;-~]+:|>From ")
MAIL_HEADER = re.compile(r"^(?:from|date|message-id|received|return-path):", re.IGNORECASE | re.MULTILINE)
ARRIVAL = re.compile(r"\w{3},? +(?:\w{3} +\d\d?|\d\d? \w{3}) +\d.{6,30}$")
ESCAPED_FROM = re.compile(r">+From ")
LARGEST_MAIL = 1 << 25  # What follows is attachments.
MAILS_AT_ONCE = 5000
LONGEST_ANSWERED = 20_000
MESSAGE_ID = re.compile(r"<([^<>\s]+)>")
FLOWED_LINE_END = re.compile(r"^(?!>|-- $)(.* )\n(?!>|-- $)", re.MULTILINE)


def recognises(opening: str) -> bool:
    first, *rest = opening.lstrip().splitlines()[:200] or [""]
    return bool(SEPARATOR.fullmatch(first + "\n")) and _opens_mail([line + "\n" for line in rest])


def read(export: Export) -> Iterator[Parsed]:
    """Yields the records a batch at a time, since other mails tell what is boilerplate and which address is shared."""
    if not recognises(export.opening):
        raise NoPostsError(f"{export.name} does not open with a `From ` line, as an mbox file does. Check --format.")
    mails, boilerplate, shared = _Archive(export).mails(), Boilerplate(), set[str]()
    while batch := list(islice(mails, MAILS_AT_ONCE)):
        shared |= shared_addresses(sender for _, sender in batch if sender)
        for post, sender in batch:
            if sender:
                post.account = sender._replace(shared=sender.shared or sender.address in shared).account
                post.user_id, post.writer_name = user_id("mail", post.account), sender.name
        boilerplate.learn((post.account, post.text) for post, _ in batch if not post.reason)
        for post, sender in batch:
            if not post.reason:  # What many send as a whole is kept, since it may be one person's campaign.
                post.text = boilerplate.without(post.text) or post.text
            yield post
            if sender:
                yield Profile(post.account, name=sender.name, seen=post.time)


def _opens_mail(lines: list[str]) -> bool:
    """Tells whether these lines open with a mail's headers."""
    head = "".join(lines[:1000]).partition("\n\n")[0]
    return bool(HEADER.match(head) and MAIL_HEADER.search(head))


def _pieces(export: Export) -> Iterator[tuple[int, list[str]]]:
    """Cuts the file above each line that may be a separator, and yields each piece after its first line's number."""
    start, size, lines = 1, 0, list[str]()
    for number, raw in enumerate(export.lines("surrogateescape"), 1):
        line = raw.rstrip("\r\n") + "\n"
        if line.startswith(("From", "\x01")) and SEPARATOR.fullmatch(line):
            yield start, lines
            start, size, lines = number, 0, []
        if (size := size + len(line)) < LARGEST_MAIL:
            lines.append(line)
    yield start, lines


def _split(export: Export) -> Iterator[tuple[int, list[str]]]:
    """Yields each mail's lines, its separator first, after that line's number. `mailbox` opens only plain files."""
    start, mail = 0, list[str]()
    for number, lines in _pieces(export):
        if lines and SEPARATOR.fullmatch(lines[0]) and _opens_mail(lines[1:1000]):
            if mail:
                yield start, mail
            start, mail = number, lines
        elif mail:
            mail += lines[lines[0].startswith("\x01") :]
    if mail:
        yield start, mail


class _ShallowMessage(Message):
    """A mail of limited depth, since the parser compares each line with the boundary of every part around it."""

    depth = 0

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > DEEPEST:
            raise MessageError
        super().attach(payload)


class _Archive:
    def __init__(self, export: Export) -> None:
        self._export = export
        # The `email` package takes bytes in which ASCII stands for itself.
        self._encoding = "utf-8" if export.encoding.startswith("utf") else export.encoding
        self._threads: dict[str, str] = {}
        self._bodies: dict[str, str] = {}

    def mails(self) -> Iterator[tuple[Post, Sender | None]]:
        """Yields each mail as a post that still lacks its account, with its sender."""
        for line, (separator, *lines) in _split(self._export):
            content = "".join(line[1:] if line[0] == ">" and ESCAPED_FROM.match(line) else line for line in lines)
            try:
                mail = email.message_from_bytes(content.encode(self._encoding, "surrogateescape"), _ShallowMessage)
                post, sender = self._post(mail, separator)
            except (MessageError, RecursionError, ValueError):
                post, sender = unusable(Reason.MALFORMED, content[:10_000]), None
            post.where = self._export.where(line)
            yield post, sender

    def _post(self, mail: Message, separator: str) -> tuple[Post, Sender | None]:
        headers = Headers(mail, self._encoding)
        sender = sender_of(headers)
        own_id = next(iter(MESSAGE_ID.findall(headers["Message-ID"])), headers["Message-ID"] or None)
        references = MESSAGE_ID.findall(headers["References"])
        parent = next(iter(MESSAGE_ID.findall(headers["In-Reply-To"]) or references[-1:]), None)
        root = next(iter(references), parent or own_id)
        thread = self._threads.get(root or "", root)
        if own_id and thread and thread != own_id:  # Some programs name only the parent.
            self._threads[own_id] = thread
        time = _time(headers["Date"], *ARRIVAL.findall(separator))
        post = Post(None, None, own_id, time, thread, parent, mentions=[], url=headers["Archived-At"].strip("<> "))
        post.former_name = former_account(headers)
        try:
            body = "\n".join(_texts(mail, self._encoding))
        except UnicodeError:
            post.reason = Reason.BAD_ENCODING
            return post, sender
        post.text = own_mail(body, self._bodies.get(parent or ""))
        if own_id and len(body) <= LONGEST_ANSWERED:
            self._bodies[own_id] = body
            if len(self._bodies) > MAILS_AT_ONCE:
                del self._bodies[next(iter(self._bodies))]
        automatic = headers["Auto-Submitted"].lower() not in ("", "no") or sender.address.startswith("mailer-daemon")
        if automatic or not post.text or re.match(r"\S+ Digest, Vol \d", headers["Subject"]):
            post.reason = Reason.NOT_A_POST
        return post, sender


def _time(*spellings: str) -> datetime | str:
    """Returns the first of these times that can be read: the sender's own, or else that of arrival."""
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
    content, charset = part.get_payload(decode=True), part.get_content_charset()
    assert isinstance(content, bytes)
    if charset:
        with suppress(LookupError):
            return decoded(content, charset)
    return content.decode(encoding)
