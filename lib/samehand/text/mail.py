"""What of an e-mail its sender did not write: the mail that it answers, a signature, and what a list adds.

All words in the patterns are model-written.
"""

import re

from samehand.text.words import words

_VERB = (
    r"\b(?:wrote|writes|schrieb|a écrit|escribi[óo]|ha scritto|escreveu|va escriure|schreef|skrev|kirjoitti"
    r"|napisał|napísal|napsal|pisze|írta|a scris|yazdı|menulis|đã viết|написал|написав|пишет|έγραψε|כתב|كتب)"
    r"|写道|寫道|書きました|작성"
)
_ANY_SIGN = re.compile(
    r"\n[ \t]*+(?:--|[_=.~*+-]{20}|Sent from |Get Outlook|\[\[|\*?[^\W\d_]{2,8} ?:\*? .*@|To unsub)|[:：]\r?\n"
)

# A quotation's mark. A bar also opens a table's row, and a colon a face.
_GROUPWISE = r">>> .{1,200}\d.{0,20} >>>\s*$"
_MARK = re.compile(
    rf"[ \t]*+(?:(?!{_GROUPWISE})(?P<arrow>>)|(?P<bar>\|)(?:\s*+$|(?!.*\|\s*+$))|(?P<colon>:)(?:[\s>]|:\s|$)"
    r"|(?P<name>[^\W\d_][\w.'-]{0,19}(?: [A-Z][\w.'-]{0,19})?)>(?:[\s>]|$))"
)
_SNIP = re.compile(
    r"\s*+(?:[\[<({]++\s*+(?:\.{2,}|…|(?i:.{0,20}\b(?:snip|cut|trim|delet|omit|skip).{0,20}))\s*[\]>)}]+"
    r"|\.{3,}|…|\W*+(?i:snip)\W*+)\s*$"
)

# In any language, the credit above a quotation gives its date or its writer's address.
_SAYS = re.compile(_VERB)
_DATE = re.compile(
    r"\b\d\d?(?:\b|st|nd|rd|th).{1,24}\b(?:19|20)\d\d\b|\b\d{1,4}[./-]\d\d?[./-]\d{2,4}\b"
    r"|\b(?:19|20)\d\d(?:[年년]|[./-] ?\w+[./-] ?\d)"
)
_FULL_DATE = re.compile(r"(?:(?:19|20)\d\d|\d[./-]\d\d?[./-]\d\d).{1,20}\d[:.]\d\d")
_TIME_NAME_VERB = re.compile(r"\d:\d\d(?: ?[APap][Mm])?,? (?:[A-ZÀ-Þ]\S* ){1,3}(?:[a-zß-ÿ]\w+ ?){1,2}:$")
_ADDRESS = re.compile(r"<\s*[^<>\s]+(?:@| at | using )[^<>]+>")
_BANNER = re.compile(
    r"\s*(?:-{2,} ?(?i:(?:original|forwarded|reply) message|original|ursprüngliche nachricht|original-nachricht"
    r"|weitergeleitete nachricht|message (?:d.origine|original|transféré)|mensaje (?:original|reenviado)"
    r"|mensagem (?:original|encaminhada)|messaggio (?:originale|inoltrato)|(?:oorspronkelijk|doorgestuurd) bericht"
    r"|ursprungligt meddelande|oprindelig meddelelse|opprinnelig melding|alkuperäinen viesti|původní (?:zpráva|e-mail)"
    r"|(?:исходное|пересылаемое) сообщение|forwarded by .*|原始邮件|邮件原件) ?-{2,}|Begin forwarded message:"
    rf"|{_GROUPWISE})"
)
_HEADER = re.compile(r"\s*\*?[^\W\d_][\w -]{0,14}[:：]\*? *\S")
_FROM = re.compile(
    r"\s*\*?(From|Von|De|Da|Van|Från|Fra|Od|От|Lähettäjä|Feladó|Kimden|Από|发件人|寄件者|差出人|보낸 사람)\s?[:：]"
)

# From such a line on, nothing is the sender's.
_END = re.compile(
    r"-- +$|-{2,} ?next part ?-{2,}|-----BEGIN PGP SIGNATURE-----|You received this message because you are subscribed"
    r"|To unsubscribe(?: from (?:this|the) |,? (?:send|e-?mail)|:)"
)
_RULE = re.compile(r"\s*[-_=.~*+]{20,}\s*$|-=-=-=-")
_FOOTER = re.compile(r"mailing list|unsubscribe|/listinfo/|groups\.io|Yahoo! Groups", re.IGNORECASE)
_NOTICE = re.compile(
    r"\s*(?:\[\[(?:alternat\w+ \w+ version deleted|elided \w+ spam)\]\]|\[(?:Non-text portions|demime |cid:|image:).*\]"
    r"|An? (?:HTML|non-text|embedded.*) (?:attachment|text|message) was scrubbed\.*"
    r"|(?:Sent from my|Envoyé de mon|Enviado d[eo]\w* m(?:i|eu)|Inviato da|Verstuurd vanaf mijn) \w+(?: \w+)?\.?"
    r"|Von meinem \w+ gesendet|Get Outlook for \w+(?: ?<\S+>)?)\s*$"
)
_ARMOUR = re.compile(r"\A\s*-----BEGIN PGP SIGNED MESSAGE-----\r?\n(?:Hash: .*\n)*")
_LONGEST_SIGNATURE = 10
_LONGEST_CREDIT = 300
_LINES_BEFORE_QUOTATION = 4
_MOST_SMALL_WORDS = 9
_QUOTED_WORDS, _MOST_COMPARED = 6, 1000
_LOOKAHEAD = 24


def without_mail_parts(text: str) -> str:
    """Returns a post of any platform without the parts that only e-mail has. Lines quoted by `>` stay."""
    if "\n" not in text or not _ANY_SIGN.search(text):
        return text
    lines = text.split("\n")
    kept, _ = _own_lines(lines, set())
    return text if len(kept) == len(lines) else "\n".join(kept).rstrip()


def own_mail(body: str, answered: str | None = None) -> str:
    """Returns what the sender of an e-mail wrote. `answered` is the body of the mail that it answers, if known."""
    kept, unmarked = _own_lines(_ARMOUR.sub("", body).split("\n"), {"arrow", "bar", "colon", "name"})
    earlier = " ".join(words(answered or ""))
    if unmarked and not "".join(kept).strip():
        kept = _answer_within(_own_lines(unmarked, {"arrow"})[0], earlier)
    elif earlier and len(kept) < _MOST_COMPARED:  # This finds a quotation with any mark, or none.
        own = [line for line in kept if len(run := words(line)) < _QUOTED_WORDS or " ".join(run) not in earlier]
        kept = own if "".join(own).strip() else kept
    text = "\n".join(kept).strip()
    # Many programs drop the space after a signature's two dashes.
    above, dashes, signature = text.rpartition("\n--\n")
    text = above if dashes and signature.count("\n") < _LONGEST_SIGNATURE else text
    return re.sub(r"\n(?:[ \t]*\n){2,}", "\n\n", text).strip()


def _answer_within(lines: list[str], earlier: str) -> list[str]:
    """Returns the sender's lines where nothing stands above a credit, and no mark sets the earlier mail apart."""
    first = next((line for line in lines if line.strip()), "")
    if earlier:
        return [line for line in lines[:_MOST_COMPARED] if not line.strip() or " ".join(words(line)) not in earlier]
    return [line for line in lines if not line[:1].isspace()] if first[:1].isspace() else []


def _own_lines(lines: list[str], quoting: set[str]) -> tuple[list[str], list[str]]:
    """Returns the sender's lines, and those that follow a credit without marks.

    `quoting` has the kinds of mark whose lines are dropped. A credit adds the kind that follows it.
    """
    kept: list[str] = []
    at, after_quotation = 0, False
    while at < len(lines):
        line = lines[at].rstrip("\r")
        mark = _mark(line)
        if mark in quoting or _NOTICE.match(line) or (after_quotation and _SNIP.match(line)):
            at, after_quotation = at + 1, after_quotation or mark in quoting
            continue
        if not line.strip() or mark == "arrow":
            kept.append(lines[at])
            at += 1
            continue
        if _END.match(line) or (_RULE.match(line) and any(map(_FOOTER.search, _filled(lines, at + 1)[:3]))):
            break
        length, sure = _opening(lines, at)
        below = _filled(lines, at + length) if length else []
        # With no more than a greeting above the credit, the sender's words must be below it.
        answers_below = sure and "".join(kept[:_LOOKAHEAD]).strip()[-1:] in ("", ",")
        kind = _quoted_with(below, _LOOKAHEAD if answers_below else _LINES_BEFORE_QUOTATION * sure)
        if kind or (sure and below and _SNIP.match(below[0])):
            quoting |= {kind} - {"arrow", ""}
            at, after_quotation = at + length, True
        elif sure:
            return kept, lines[at + length :]
        else:
            kept.append(lines[at])
            at, after_quotation = at + 1, False
    return kept, []


def _mark(line: str) -> str:
    return str(found.lastgroup) if (found := _MARK.match(line)) else ""


def _filled(lines: list[str], start: int) -> list[str]:
    return [line.rstrip() for line in lines[start : start + _LOOKAHEAD] if line.strip()]


def _quoted_with(below: list[str], most_between: int) -> str:
    """Returns the kind of mark of the quotation under a credit. One under a second credit is the earlier mail's own."""
    for at, line in enumerate(below[: most_between + 1]):
        if kind := _mark(line):
            return kind
        if _opening(below, at)[0]:
            break
    return ""


def _opening(lines: list[str], at: int) -> tuple[int, bool]:
    """Returns how many lines from `at` introduce an earlier mail, and whether that is sure even if none is quoted."""
    line = lines[at]
    banner = bool(_BANNER.match(line))
    start = at + (banner or bool(_RULE.match(line)))
    start += start > at and start < len(lines) and not lines[start].strip()
    # Outlook sets the earlier mail's headers above it.
    if banner or (start < len(lines) and _FROM.match(lines[start])):
        block = _paragraph(lines, start)
        headers = [place for place, other in enumerate(block, 1) if _HEADER.match(other) and not _mark(other)]
        if banner or sum(map(bool, map(_HEADER.match, _filled(lines, start)[:5]))) >= 3:
            return start - at + (headers[-1] if headers[:1] == [1] else 0), True
    # A long credit is wrapped, and then opens a paragraph.
    opens = len(line) > 30 and not line.rstrip().endswith((".", "?", "!")) and _DATE.search(line[:_LONGEST_CREDIT])
    credit = ""
    for length, part in enumerate(_paragraph(lines, at)[:3] if opens else [line], 1):
        credit = f"{credit} {part.strip()}".strip()
        if len(credit) > _LONGEST_CREDIT or (length > 1 and _mark(part) and part.strip() != ">:"):
            break
        if credit.endswith((":", "：")):
            dated, says, addressed = (bool(sign.search(credit)) for sign in (_DATE, _SAYS, _ADDRESS))
            says = says or bool(_TIME_NAME_VERB.search(credit))
            is_sentence = sum(word.isalpha() and word.islower() for word in credit.split()) > _MOST_SMALL_WORDS
            sure = dated + says + addressed >= 2 and not is_sentence
            likely = sure or _FULL_DATE.search(credit) or re.search(rf"\w@\w|(?:{_VERB})\S* ?:$", credit)
            return (length if likely and not is_sentence else 0), sure
    # Gmail's was once a date and an address alone.
    return int(line.rstrip().endswith(">") and bool(opens and _ADDRESS.search(line[:_LONGEST_CREDIT]))), False


def _paragraph(lines: list[str], start: int) -> list[str]:
    block = lines[start : start + _LOOKAHEAD]
    return block[: next((at for at, line in enumerate(block) if not line.strip()), len(block))]
