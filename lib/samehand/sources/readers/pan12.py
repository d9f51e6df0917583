"""The chat XML of PAN 2012: conversations/conversation[@id]/message[@line]/{author,time,text}."""

from collections.abc import Iterator

from samehand.sources.files.exports import Export
from samehand.sources.readers.markup import elements
from samehand.sources.rows.records import Parsed, Post, Reason


def read(export: Export) -> Iterator[Parsed]:
    """Yields the posts. The format's times have no date, so posts get none, and their ids carry the order."""
    for conversation in elements(export, "conversation"):
        thread = conversation.get("id", "").strip()
        for message in conversation.iter("message"):
            line = message.get("line", "").strip()
            text = "".join(part for element in message.findall("text") for part in element.itertext())
            placed = thread and line.isdecimal()
            yield Post(
                account=message.findtext("author"),
                text=text,
                post_id=f"{thread}:{line.zfill(6)}" if placed else None,
                thread=thread,
                where=f"conversation {thread}, line {line}",
                reason=Reason.MALFORMED if not placed else None if text.strip() else Reason.NOT_A_POST,
            )
