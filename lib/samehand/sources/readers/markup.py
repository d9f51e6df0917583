"""XML, one record at a time."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, iterparse

from samehand.errors import InputError
from samehand.sources.exports import Export

ROOT = re.compile(r"<!--.*?-->|<([A-Za-z][\w.-]*)", re.DOTALL)


def root_tag(opening: str) -> str:
    return next((found[1].lower() for found in ROOT.finditer(opening) if found[1]), "")


def elements(export: Export, tag: str) -> Iterator[Element]:
    """Each `tag` element, which is dropped once used, so that memory does not grow with the file."""
    # An XML file declares its own encoding; the setting only overrides that when it was changed.
    encoding = None if export.settings.encoding == "utf-8" else export.settings.encoding
    with export.unpacked() as stream:
        try:
            events = iterparse(stream, ("start", "end"), DefusedXMLParser(encoding=encoding))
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
