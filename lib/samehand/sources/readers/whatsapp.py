"""A WhatsApp chat as Android and iOS export it, as text or in a zip."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from samehand.sources.cells.identifiers import LogIds
from samehand.sources.files.exports import HEAD, UNDECODED, Export
from samehand.sources.readers import archives
from samehand.sources.readers.whatsapp_clock import DIRECTION_MARKS, STAMP, Numbers, date_order, moment, numbers
from samehand.sources.rows.records import NoPostsError, Post, Reason, Record, Remark, unusable

SENDER = re.compile(r"([^\n]{1,100}?):(?: |\n|$)")
QUOTES = re.compile(r'["“”„«»「」]')
APP_TEXT = "\u200e"  # iOS sets this before the words that are its own.
# Android's stand-ins for media, and its mark of an edit, are in angle brackets in every language.
BRACKETED = r"<(?=[^<>]*[ \x80-\U0010ffff])[^\W\d_][^<>=/\n]{2,60}>"
EDITED = re.compile(rf" \u200e?{BRACKETED}\Z")
FILE = re.compile(
    r"\A(?:(?:\u200e|(?=(?:IMG|VID|PTT|AUD|STK|DOC)-\d{8}-WA))[^\n]+\.\w{2,5} \([^()\n]+\)|[^\n]+ \(file attached\))"
    rf"(?:\n|\Z)|\A\u200e?{BRACKETED}(?:\n|\Z)"
)
DOCUMENT = re.compile(r"\A[^\n]+\.\w{2,5}\Z")
# The rest of what Android says in a sender's name. The lists are model-written.
DELETED = re.compile(
    r"(This message was deleted( by admin.*)?|You deleted this message|Diese Nachricht wurde gelöscht"
    r"|Du hast diese Nachricht gelöscht|Se eliminó este mensaje|Este mensaje fue eliminado|Eliminaste este mensaje"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada|Es[ts]a mensagem foi apagada"
    r"|Você apagou es[ts]a mensagem|Questo messaggio è stato eliminato|Hai eliminato questo messaggio"
    r"|Dit bericht is verwijderd|Данное сообщение удалено|Вы удалили данное сообщение|Bu mesaj silindi"
    r"|Pesan ini (telah )?dihapus|تم حذف هذه الرسالة)\.?"
)
NOTICE = re.compile(
    r"null|Missed (group )?(voice|video) call|Waiting for this message.*|(?i:live location shared)|POLL:\n(?s:.*)"
    r"|\w+: https://maps\.google\.com/\?q=\S+|Messages and calls are end-to-end encrypted\..*"
    r"|(image|video|audio|sticker|GIF|document|Contact card) omitted"
)
MENTION = re.compile(r"@\u2068([^\u2069\n]{1,100})\u2069|(?<!\w)@\+?(\d{7,15})\b")
PHONE = re.compile(r"\+[\d ()-]+")
_PLAIN = str.maketrans({**dict.fromkeys(DIRECTION_MARKS), "\xa0": " ", "\u202f": " ", "\u2011": "-"})


def recognises(opening: str) -> bool:
    stamps = [STAMP.match(line) for line in opening.splitlines()[:200] if line.strip()]
    return any(stamps[:3]) and any(SENDER.match(stamp.string, stamp.end()) for stamp in stamps if stamp)


def chats_in(archive: archives.Archive, export: Export) -> Iterator[PurePosixPath]:
    for path, member in archive.members.items():
        if path.suffix.lower() == ".txt":
            with archive.zip.open(member) as stream:
                if recognises(stream.read(HEAD).decode(export.encoding, "replace")):
                    yield path


def read(export: Export) -> Iterator[Record]:
    if not export.head.startswith(archives.MAGIC):
        yield from _chat(export)
        return
    with archives.opened(export) as archive:
        for path in chats_in(archive, export):
            yield from _chat(replace(export, name=f"{export.name}/{path}", content=archive.read(path)))


def _chat(export: Export) -> Iterator[Record]:
    days: list[Numbers] = []
    senders, separator = set(), ""
    for _, stamp, body in _messages(export):
        if stamp:
            separator = stamp["separator"]
            days += [] if days[-1:] == [day := numbers(stamp)] else [day]
            senders.add(_sender(body)[0])
    if not days:
        raise NoPostsError(f"{export.name} has no line that opens as a WhatsApp message does. Check --format.")
    order, guessed = date_order(days, separator, export.settings.time_format)
    by_number = {re.sub(r"\D", "", name): name for name in senders if PHONE.fullmatch(name)}
    ids, thread = LogIds(), _chat_name(export.name)
    for number, stamp, body in _messages(export):
        where, (sender, text) = export.where(number), _sender(body)
        if not stamp or not sender:
            yield unusable(Reason.NOT_A_POST, body, where)
        elif UNDECODED.search(body):
            yield unusable(Reason.MALFORMED, body, where)
        elif not (time := moment(stamp, order)):
            yield Post(sender, text, where=where, reason=Reason.BAD_TIME)
        elif DELETED.fullmatch(text.lstrip(APP_TEXT)):
            yield Post(sender, text, time=time, where=where, reason=Reason.DELETED)
        elif not (typed := _typed(text, stamp)).strip():
            yield Post(sender, text, time=time, where=where, reason=Reason.NOT_A_POST)
        else:
            named = [_name(name) or by_number.get(digits, digits) for name, digits in MENTION.findall(typed)]
            # Without the chat's name, which differs from one export to the next.
            yield Post(sender, typed, ids.next(time, sender, typed), time, thread, mentions=named or None, where=where)
    if guessed:
        yield Remark(
            f"the dates of a WhatsApp chat can be read in two orders, and were taken as {order}; if that is wrong, "
            "give --set ingest.time_format=day-first, =month-first or =year-first"
        )


def _messages(export: Export) -> Iterator[tuple[int, re.Match[str] | None, str]]:
    """Yields each message's first line's number, its stamp, and the rest. A title above them all has no stamp."""
    start, stamp, lines = 1, None, list[str]()
    for number, raw in enumerate(export.lines_maybe_cut(), 1):
        line = raw.rstrip("\r\n")
        found = STAMP.match(line)
        # A stamp of another form was pasted into a message.
        if found and (not stamp or found.group("ios", "separator") == stamp.group("ios", "separator")):
            if stamp or any(lines):
                yield start, stamp, "\n".join(lines).rstrip()
            start, stamp, lines = number, found, [line[found.end() :]]
        else:
            lines.append(line)
    if stamp or any(lines):
        yield start, stamp, "\n".join(lines).rstrip()


def _sender(body: str) -> tuple[str, str]:
    """Returns the sender and the text. A notice has no sender, though it may quote a group's name with a colon."""
    found = SENDER.match(body)
    return (_name(found[1]), body[found.end() :]) if found and not len(QUOTES.findall(found[1])) % 2 else ("", body)


def _name(shown: str) -> str:
    """A tilde marks someone who is not among the phone's contacts."""
    return shown.translate(_PLAIN).strip().removeprefix("~").strip()


def _typed(text: str, stamp: re.Match[str]) -> str:
    """Returns a message without what the app put in it."""
    if stamp["ios"]:
        if text.startswith(APP_TEXT) or (APP_TEXT in stamp["lead"] and " • " + APP_TEXT in text):
            return ""
        if APP_TEXT in stamp["lead"] and APP_TEXT in text:  # A caption stands before the attachment.
            text = DOCUMENT.sub("", text.rpartition(APP_TEXT)[0].rstrip())
    text = FILE.sub("", EDITED.sub("", text))
    return "" if NOTICE.fullmatch(text) else text


def _chat_name(name: str) -> str:
    """iOS calls every chat `_chat.txt`, and names the zip after it."""
    path = PurePosixPath(name)
    return (path.parent.name.removesuffix(".zip") if path.name.startswith("_chat") else path.stem) or path.stem
