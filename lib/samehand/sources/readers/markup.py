"""XML, one record at a time."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, iterparse

from samehand.errors import InputError
from samehand.sources.cells.nesting import DEEPEST, too_deep
from samehand.sources.files.exports import HEAD, LONGEST_LINE, Export

ROOT = re.compile(r"<!--.*?-->|<([A-Za-z][\w.-]*)", re.DOTALL)
CONTROLS_OR_REFERENCES = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|(?:&#(?:x[0-9A-Fa-f]{1,8}|[0-9]{1,8});)+")
FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def root_tag(opening: str) -> str:
    return next((found[1].lower() for found in ROOT.finditer(opening) if found[1]), "")


def elements(export: Export, tag: str) -> Iterator[Element]:
    """Yields each `tag` element, and drops it once used, so that memory does not grow with the file."""
    with export.unpacked() as stream:
        try:
            text = _Mended(stream, export.encoding)
            parser = DefusedXMLParser(target=_ShallowTree(export.name), encoding=text.declared)
            events = iterparse(text, ("start", "end"), parser)
            _, root = next(events)
            for event, element in events:
                if event == "end" and element.tag == tag:
                    yield element
                    root.clear()
        except InputError:
            raise
        except DefusedXmlException:
            raise InputError(f"{export.name} declares XML entities, which can expand without limit.") from None
        except (ParseError, LookupError, ValueError) as error:
            raise InputError(f"{export.name} is not well-formed XML ({error}). Export it again.") from None


class _ShallowTree(TreeBuilder):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name, self._depth = name, 0

    def start(self, tag: Any, attributes: Any) -> Element:
        self._depth += 1
        if self._depth > DEEPEST:
            raise too_deep(self._name)
        return super().start(tag, attributes)

    def end(self, tag: str) -> Element:
        self._depth -= 1
        return super().end(tag)


class _Mended:
    """A document without the characters that XML forbids. Real dumps hold them, and one would stop the parser."""

    def __init__(self, stream: IO[bytes], encoding: str) -> None:
        # By default a document declares its own encoding, and Latin-1 hands its bytes on as they are.
        self.declared = None if encoding == "utf-8" else "utf-8"
        self._text = io.TextIOWrapper(stream, encoding if self.declared else "latin-1", newline="")

    def read(self, _size: int = -1) -> bytes:
        lines = self._text.read(HEAD) + self._text.readline(LONGEST_LINE)
        return CONTROLS_OR_REFERENCES.sub(_allowed, lines).encode(self.declared or "latin-1")


def _allowed(found: re.Match[str]) -> str:
    """Joins the halves of an emoji, which .NET writes apart, and drops control characters."""
    numbers = re.findall(r"#(x?)(\w+)", found[0])
    codes = [int(digits, 16 if hexadecimal else 10) for hexadecimal, digits in numbers] or [ord(found[0])]
    text = "".join(chr(code) for code in codes if code <= 0x10FFFF)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = FORBIDDEN.sub(lambda sign: " " * (sign[0] in "\v\f"), text)
    return found[0] if list(map(ord, text)) == codes else "".join(f"&#{ord(sign)};" for sign in text)
