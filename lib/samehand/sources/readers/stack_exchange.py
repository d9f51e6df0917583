"""A Stack Exchange site's data dump: Posts.xml, Comments.xml and Users.xml. Accounts are user ids."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html.parser import HTMLParser

from samehand.errors import InputError
from samehand.sources.files.exports import Export
from samehand.sources.readers.markup import elements, root_tag
from samehand.sources.rows.records import NoPostsError, Parsed, Post, Profile, Reason, user_id

QUESTION, ANSWER = "1", "2"
DUMP_FILE = re.compile(r"(.*)/(?:Posts|Comments|Users)\.xml(?:\.\w+)?")


def read(export: Export) -> Iterator[Parsed]:
    record = {"posts": _post, "comments": _comment, "users": _profile}.get(root_tag(export.opening))
    if record is None:
        raise NoPostsError(f"{export.name} is neither PAN's chat XML nor Stack Exchange's posts, comments or users.")
    return (record(row.attrib) for row in elements(export, "row"))


def check_one_site(files: Iterable[str]) -> None:
    """Refuses the dumps of two sites together: each numbers its users from 1, so strangers would merge."""
    folders = sorted({found[1] for found in map(DUMP_FILE.fullmatch, files) if found})
    if len(folders) > 1:
        raise InputError(
            f"{folders[0]} and {folders[1]} each hold a Stack Exchange dump, and user ids differ from site to site. "
            "Give one site a run, or each as --platform NAME=INPUT; put dumps of the same site in one folder."
        )


def _post(row: Mapping[str, str]) -> Parsed:
    text = "\n\n".join(filter(None, [row.get("Title"), _prose(row.get("Body", ""))]))
    written = row.get("PostTypeId", QUESTION) in (QUESTION, ANSWER) and text  # The other types are wiki pages.
    return Post(
        account=row.get("OwnerUserId"),
        text=text,
        post_id=row.get("Id"),
        time=_utc(row),
        thread=row.get("ParentId") or row.get("Id"),
        reply_to=row.get("ParentId"),
        mentions=[],
        url=f"/q/{row.get('Id')}",
        user_id=user_id("stackexchange", row.get("OwnerUserId")),
        where=f"post {row.get('Id')}",
        reason=_objection(row.get("OwnerUserId")) if written else Reason.NOT_A_POST,
    )


def _comment(row: Mapping[str, str]) -> Parsed:
    """Returns a comment as a post. Its id gets a prefix, and its `@name`s are display names and so no mentions."""
    return Post(
        account=row.get("UserId"),
        text=row.get("Text"),
        post_id=f"c{row['Id']}" if "Id" in row else None,
        time=_utc(row),
        thread=row.get("PostId"),
        reply_to=row.get("PostId"),
        mentions=[],
        url=f"/posts/comments/{row.get('Id')}",
        user_id=user_id("stackexchange", row.get("UserId")),
        where=f"comment {row.get('Id')}",
        reason=_objection(row.get("UserId")),
    )


def _profile(row: Mapping[str, str]) -> Parsed:
    return Profile(
        account=row.get("Id"),
        name=row.get("DisplayName"),
        bio=_prose(row.get("AboutMe", "")),
        location=row.get("Location"),
        created=_utc(row),
        avatar=row.get("ProfileImageUrl") or row.get("EmailHash"),
    )


def _objection(user: str | None) -> Reason | None:
    """Returns why a user's posts are rejected: a deleted user has no id, and -1 is the site's Community account."""
    return Reason.DELETED if not user else Reason.NOT_A_POST if user == "-1" else None


def _utc(row: Mapping[str, str]) -> str | None:
    created = row.get("CreationDate")
    return created and created.removesuffix("Z") + "Z"


class _Prose(HTMLParser):
    """The text of a body, without the blocks of code and quotation, which the author seldom wrote."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.depth = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.depth += tag in ("pre", "blockquote")
        if tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        self.depth -= self.depth > 0 and tag in ("pre", "blockquote")
        if tag in ("p", "li"):
            self.handle_data("\n")

    def handle_data(self, data: str) -> None:
        if not self.depth and not (data.isspace() and self.parts and self.parts[-1].endswith("\n")):
            self.parts.append(data)


def _prose(html: str) -> str:
    parser = _Prose()
    parser.feed(html)
    parser.close()
    return "".join(parser.parts).strip()
