"""What of an e-mail its sender did not write: the mail that it answers, a signature, and a list's footer."""

import re

_ANY_SIGN = re.compile(
    r"^(?:-- +\r?$|-{2,} ?\w|_{20}|Sent from |Get Outlook|\*?[^\W\d_]{2,8} ?:\*? .*@)|:\s*\n>|wrote:", re.M
)
# From such a line on, nothing is the sender's. The words are model-written.
_END = re.compile(
    r"-- +$|-{2,} ?(?i:original message|forwarded message|next part|ursprüngliche nachricht|message d'origine"
    r"|weitergeleitete nachricht|mensaje original|mensagem original|messaggio originale|oorspronkelijk bericht"
    r"|исходное сообщение) ?-{2,}|Begin forwarded message:|-----BEGIN PGP SIGNATURE-----"
    r"|Sent from my \w+( \w+)?\.?$|Get Outlook for \w+|You received this message because you are subscribed"
)
_RULE = re.compile(r"[_-]{20,} *$")
_FOOTER = re.compile(r"mailing list|unsubscribe|/listinfo/", re.IGNORECASE)
_HEADER = re.compile(r"\*?[^\W\d_]{1,12} ?[:：]\*? +\S")
_FROM = re.compile(r"\*?(From|Von|De|Da|Van|Från|Fra|Od|От|发件人|差出人) ?[:：]")
# In any language, the line above a quotation gives its date or its writer's address, and ends in a colon.
_ATTRIBUTION = re.compile(
    r"(?:\b(?:19|20)\d\d|\d[./-]\d\d?[./-]\d\d).{1,20}\d:\d\d|\w@\w|\b(?:wrote|writes|schrieb|a écrit|escribió) ?:$"
)
_DATED = re.compile(r"\b(?:19|20)\d\d\b|\d:\d\d")
_WROTE = re.compile(r"On .{6,200}\d.{0,200} wrote:$")
_ARMOUR = re.compile(r"\A\s*-----BEGIN PGP SIGNED MESSAGE-----\r?\n(?:Hash: .*\n)*")
_LONGEST_SIGNATURE = 10


def without_mail_parts(text: str) -> str:
    """Returns a post of any platform without the parts that only e-mail has. Its quoted lines stay."""
    if "\n" not in text or not _ANY_SIGN.search(text):
        return text
    lines = text.split("\n")
    kept = _own_lines(lines)
    return text if len(kept) == len(lines) else "\n".join(kept).rstrip()


def own_mail(body: str) -> str:
    """Returns what the sender of an e-mail wrote. Unlike in a chat, every line that opens with `>` is a quotation."""
    lines = [line for line in _own_lines(_ARMOUR.sub("", body).split("\n")) if not line.lstrip().startswith(">")]
    text = "\n".join(lines).strip()
    # Many programs drop the space after a signature's two dashes.
    above, dashes, signature = text.rpartition("\n--\n")
    text = above if dashes and signature.count("\n") < _LONGEST_SIGNATURE else text
    return re.sub(r"\n(?:[ \t]*\n){2,}", "\n\n", text).strip()


def _own_lines(lines: list[str]) -> list[str]:
    bare = [line.rstrip("\r") for line in lines]
    kept: list[str] = []
    for at, line in enumerate(bare):
        below = [other for other in bare[at + 1 : at + 7] if other.strip()]
        if _ends_own_words(line, below):
            break
        if line.startswith(">") or not line.rstrip().endswith((":", "：")):
            kept.append(lines[at])
            continue
        # A long attribution is wrapped, and then opens a paragraph.
        wrapped = len(kept) > 0 and len(kept[-1]) > 40 and bool(_DATED.search(kept[-1]))
        wrapped = wrapped and not kept[-1].startswith(">") and not "".join(kept[-2:-1]).strip()
        attribution = f"{kept[-1].strip()} {line.strip()}" if wrapped else line.strip()
        quoted = bool(below) and below[0].lstrip().startswith(">")
        if not (_ATTRIBUTION.search(attribution) if quoted else _WROTE.match(attribution)):
            kept.append(lines[at])
            continue
        del kept[len(kept) - wrapped :]
        if not quoted:  # The earlier mail follows without marks.
            break
    return kept


def _ends_own_words(line: str, below: list[str]) -> bool:
    if _RULE.match(line):
        return bool(below) and (any(map(_FOOTER.search, below[:3])) or _opens_mail(below[0], below[1:]))
    return bool(_END.match(line)) or _opens_mail(line, below)


def _opens_mail(line: str, below: list[str]) -> bool:
    """Outlook sets the earlier mail's headers above it, and marks none of its lines."""
    return bool(_FROM.match(line)) and sum(bool(_HEADER.match(other)) for other in below[:4]) >= 2
