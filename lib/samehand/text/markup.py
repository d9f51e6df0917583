"""What a writer typed themselves, read out of HTML, Markdown, BBCode or plain text."""

import re
from functools import cache
from typing import TYPE_CHECKING

from samehand.text.html_text import BLOCK, QUOTATION, html_text, is_html
from samehand.text.machine_output import CODE, without_machine_output

if TYPE_CHECKING:
    import bbcode
    from markdown_it import MarkdownIt

# Most lines of chat need no closer look. A colon counts only as programs use it, since "ann: hello" is so common.
_ANY_SIGN = re.compile(r'[\n<>\[`&$#"“:!](?:(?<![:!])|\d| \*|(?<=[\d)A-Z].)|(?<=(?:ror|ion|ing):))')
_MARKUP_SIGN = re.compile(r"[\n<>\[`&]")

_ARROW = r"(?:>|&gt;)"
# Without a space after it, the arrow is as likely to open a face (>_<, >.>, >:D) or a comparison (>=3, >50%).
_QUOTED_LINE = (
    rf"[ \t]*+{_ARROW}(?:[ \t]*+{_ARROW})*+"
    rf"""(?:[ \t]++[^\s<]|[ \t]++<\w|[^\W\d_](?!<|&lt;)|["'“*\[@`])[^\r\n]*+"""
)
_EMPTY_QUOTED_LINE = rf"[ \t]*+(?:{_ARROW}[ \t]*+)++(?=\r?\n|\Z)"
_QUOTATION = re.compile(rf"^{_QUOTED_LINE}(?:\r?\n(?:{_QUOTED_LINE}|{_EMPTY_QUOTED_LINE}))*+", re.MULTILINE)
_SHARED_LINE = re.compile(r"[^\s`][ \t]*+```|```[ \t]*+[^\s`]++[ \t]++\S|```[ \t]++[^\s`]")
_CHAT_FENCE = re.compile(
    rf"(^{_QUOTED_LINE})|```(?s:.*?)```++|(?:^[ \t]*+```|```(?=\w*+[ \t\r]*+\n))(?s:.*)", re.MULTILINE
)
_CODE_SPAN = re.compile(r"(?<!`)`++[^`]*+`++")
# An upload is captioned with its file's name or size. A caption that the writer chose stays.
_UPLOAD = re.compile(
    r"(\[)?!\[(?:image|blob|[^\[\]\n]*?(?:\.(?:png|jpe?g|gif|webp)|\|\d++x\d++[^\[\]|]*+))\]\([^\s()]++\)"
    r"(?(1)\]\([^\s()]++\))|\[[^\[\]\n|]*+\|attachment\]\([^\s()]++\)(?: \([\d.]++ \w++\))?",
    re.IGNORECASE,
)

_BBCODE_MARKS = {
    "quote": QUOTATION,
    **dict.fromkeys(("code", "php", "html", "pre"), BLOCK),
    **dict.fromkeys(("img", "attach", "attachment", "media", "video", "youtube"), ""),
}
_BBCODE_STYLES = "b i u s url email color size font center left right indent list spoiler sub sup icode user"
_BBCODE_TAGS = (*_BBCODE_MARKS, *_BBCODE_STYLES.split())
_BBCODE_SIGN = re.compile(rf"\[/(?:{'|'.join(_BBCODE_TAGS)})\]|^\[(?:quote|code)(?:=|\]\S|\]\r?\n)", re.I | re.M)
_PENDING_MARK = re.compile(f"[{BLOCK}{QUOTATION}]")


def prose(text: str) -> str:
    """Returns what the writer of a post typed themselves, as a reader sees it.

    Code blocks and machine output are cut down to "```" and quotations to ">", since using them is a habit.
    In plain text and Markdown, all else stays exactly as typed.
    """
    if not _ANY_SIGN.search(text) and not text.endswith((";", "{", ")")):
        return text
    if not _MARKUP_SIGN.search(text):
        return without_machine_output(text)
    if is_html(text):
        text = html_text(text)
    elif "[" in text and _BBCODE_SIGN.search(_CODE_SPAN.sub("", text)):
        text = _bbcode_text(text)
    else:
        return _set_aside(text)
    return _set_aside(text).replace(BLOCK, CODE).replace(QUOTATION, ">")


def readable(text: str) -> str:
    """Returns a post as it is best shown: as it was typed, unless that is HTML."""
    return prose(text) if "<" in text and is_html(text) else text


def _set_aside(text: str) -> str:
    if CODE in text or "~~~" in text:
        text = _without_fences(text)
    if ">" in text or "&gt;" in text:
        # Line by line, unlike CommonMark, where the answer typed under a quotation is part of it.
        text = _QUOTATION.sub(">", text)
    if "](" in text:
        text = _UPLOAD.sub("", text)
    return without_machine_output(text)


def _without_fences(text: str) -> str:
    fences = [token for token in _markdown().parse(text.replace("\r", " ")) if token.type == "fence"]
    # Chat clients let a fence open or close amid a sentence. CommonMark would take the closing one for an opening.
    if _SHARED_LINE.search(text) or any("`" in fence.markup and fence.markup in fence.content for fence in fences):
        return _CHAT_FENCE.sub(lambda found: found[1] or CODE, text)
    lines = text.split("\n")
    for fence in reversed(fences):
        # A longer or empty row of tildes is a rule or an ornament.
        if fence.map and ("`" in fence.markup or (fence.markup == "~~~" and fence.content)):
            start, end = fence.map
            lines[start:end] = [CODE + "\r" * lines[end - 1].endswith("\r")]
    return "\n".join(lines)


def _bbcode_text(text: str) -> str:
    """Drops the tags that pair up. The rest, such as the index in x[i], are the writer's."""
    text = _PENDING_MARK.sub("", text)
    parser = _bbcode()
    parts: list[str] = []
    opened: dict[str, list[int]] = {name: [] for name in _BBCODE_TAGS}
    verbatim, at = "", 0
    # The tokeniser rewrites carriage returns, and never finds the end of [quote=O'Hara].
    for kind, name, _, token in parser.tokenize(re.sub("['\"\r]", "_", text)):
        parts.append(text[at : at + len(token)])
        at += len(token)
        if name is None or (verbatim and (name != verbatim or kind == parser.TOKEN_TAG_START)):
            continue
        if name == "*":
            parts[-1] = ""
        elif kind == parser.TOKEN_TAG_START:
            opened[name].append(len(parts) - 1)
            verbatim = name if _BBCODE_MARKS.get(name) == BLOCK else ""
        elif opened[name]:
            start, verbatim = opened[name].pop(), ""
            if name in _BBCODE_MARKS:
                parts[start:] = [_BBCODE_MARKS[name]]
                for starts in opened.values():
                    while starts and starts[-1] > start:
                        starts.pop()
            else:
                parts[start], parts[-1] = "@" * (name == "user" and parts[start + 1][:1] != "@"), ""
    # A block that is never closed was cut off, if it opens a line.
    for start, block in sorted((start, name) for name in ("quote", "code") for start in opened[name]):
        if start == 0 or parts[start - 1] == "\n":
            parts[start:] = [_BBCODE_MARKS[block]]
            break
    lines = re.sub(f"(?<=[^\n])(?={_PENDING_MARK.pattern})", "\n", "".join(parts))
    return re.sub(f"({_PENDING_MARK.pattern})[ \t]*+(?=[^\r\n])", "\\1\n", lines)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable("fence").disable(["inline", "text_join"])


@cache
def _bbcode() -> "bbcode.Parser":
    import bbcode

    parser = bbcode.Parser(install_defaults=False)
    for name in (*_BBCODE_TAGS, "*"):
        parser.add_simple_formatter(name, "")
    return parser
