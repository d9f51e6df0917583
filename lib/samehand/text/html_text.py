"""The text of a post that a platform stored as HTML."""

import re
from collections.abc import Mapping

BLOCK, QUOTATION = "\ufdd0", "\ufdd1"
"""Noncharacters that stand in for the marks until the end, so that a mark is not read again as Markdown."""

_OPENING = re.compile(
    r"\s*+<(p|div|aside|blockquote|pre|[ou]l|h[1-6r]|table|details|figure|video)\b(?:\s[^<>]*+)?>", re.I
)
_CUT_TAG = re.compile(r"<(?:/?[a-z][^<>]*+|/)?\Z", re.I)
# Some platforms leave the first paragraph bare. These are what they generate and people do not type.
_GENERATED = re.compile(
    r"""<a\s(?>[^<>]*?href=["']https?://)[^<>]*+>[^<]++</a>|<blockquote>[\n<\w]|<pre><code>[^<]++</code>"""
    r"|(?:[\w.!?:]|</\w++>)(?:(?:<br ?/?>\n?)++|<p>)[\w&<]|[a-z]&#(?:x27|0?39);[a-z]"
)
_TYPED = re.compile(r"<(?!p>|/?(?:a|b|i|u|s|w?br|em|strong|span|img|code|pre|blockquote|[ou]l|li)[\s/>])|`")
_LINE_TAG = re.compile(r"<(?:p|br|div)\b", re.I)
_SOURCE_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n[ \t\n]*+")
_FILE_SIZE = re.compile(r'(<a class="attachment"[^<>]*+>[^<]*+</a>) \([\d.]++ \w++\)')
_UNSAFE = re.compile(f"[\0\ud800-\udfff{BLOCK}{QUOTATION}]")

_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "ul", "ol", "dl", "table"}
_LINES = {"div", "li", "dt", "dd", "tr", "aside", "details", "summary", "figure", "figcaption", "section", "article"}
_UNSEEN = {"head", "script", "style", "template", "svg", "iframe", "video", "audio", "object", "noscript"}
_QUOTE_CLASSES = {"quote", "bbcode_quote", "gmail_quote"}
# Link previews, captions and counters, as Discourse names them.
_GENERATED_CLASSES = {"lightbox-wrapper", "lightbox", "attachment", "poll-info", "lazyYT", "lazy-video-container"}


def is_html(text: str) -> bool:
    """Says whether a post is stored as HTML, as opposed to talking about it."""
    if "<" not in text and "&#" not in text:
        return False
    if opening := _OPENING.match(text):
        tag, rest = opening[1].lower(), text[opening.end() :]
        _, closed, tail = rest.lower().rpartition(f"</{tag}>")
        if closed:
            # Words outside every element are a remark on a pasted snippet, unless that is a quotation or code.
            if "<" in tail or not tail.strip() or tag in ("blockquote", "pre") or "quote" in opening[0]:
                return True
        # It is either cut off or a sentence about the tag, where a space would follow.
        elif rest[:1].strip(" ") and ("<" in rest or tag in ("p", "pre", "blockquote")):
            return True
    return bool(_GENERATED.search(text)) and not _TYPED.search(_CUT_TAG.sub("", text))


def html_text(html: str) -> str:
    """Returns the text that a reader sees, less what the platform added, with stand-ins for code and quotations."""
    from lxml import etree

    # Events, not a tree: there is no limit on depth, and no recursion.
    parser = etree.HTMLParser(target=_Reader(wrapped=bool(_LINE_TAG.search(html))), huge_tree=True)
    html = _FILE_SIZE.sub(r"\1", _CUT_TAG.sub("", html))
    parser.feed("<body>" + _UNSAFE.sub("\ufffd", html))
    return parser.close()


class _Reader:
    """Collects text from the events of lxml's parser. If `wrapped`, a newline in the source is only a space."""

    def __init__(self, wrapped: bool) -> None:
        self.wrapped = wrapped
        self.lines: list[list[str]] = [[]]
        self.breaks = 0
        self.skipped_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self.skipped_depth:
            self.skipped_depth += 1
            return
        classes = set(attributes.get("class", "").split())
        if tag == "a" and classes & {"onebox", "inline-onebox"} and attributes.get("href"):
            # The writer typed the address, and the platform put the page's title in its place.
            self.data(attributes["href"])
            self.skipped_depth = 1
        elif tag in _UNSEEN or classes & _GENERATED_CLASSES or "inline-onebox" in classes:
            self.skipped_depth = 1
        elif tag != "a" and "onebox" in classes:
            self._skip_block(attributes.get("data-onebox-src", ""))
        elif tag == "blockquote" or classes & _QUOTE_CLASSES:
            self._skip_block(QUOTATION)
        elif tag == "pre":
            self._skip_block(BLOCK)
        elif tag == "img" and classes & {"emoji", "smilie", "smilies", "emoticon"}:
            self.data(attributes.get("alt") or attributes.get("title", ""))
        elif tag == "br":
            self.breaks += 1
        else:
            self.end(tag)

    def end(self, tag: str) -> None:
        if self.skipped_depth:
            self.skipped_depth -= 1
        elif tag in _PARAGRAPHS or tag in _LINES:
            self.breaks = max(self.breaks, 2 if tag in _PARAGRAPHS else 1)
        elif tag in ("td", "th") and self.lines[-1][-1:] != [" "]:
            self.data(" ")

    def data(self, text: str) -> None:
        if self.skipped_depth:
            return
        if self.wrapped:
            text = _SOURCE_BREAK.sub(" ", text)
        if self.breaks and (text := text.lstrip(" \t\r\n")):
            self.lines += [[] for _ in range(self.breaks)]
            self.breaks = 0
        self.lines[-1].append(text)

    def close(self) -> str:
        return "\n".join("".join(line).rstrip(" \t\r\n") for line in self.lines).strip()

    def _skip_block(self, mark: str) -> None:
        self.breaks = max(self.breaks, 1)
        self.data(mark)
        self.breaks = max(self.breaks, 1)
        self.skipped_depth = 1
