"""Who may use a folder's review desk. Only a digest of each token is stored."""

import getpass
import hashlib
import secrets
from collections.abc import Iterable
from typing import NamedTuple

from samehand.errors import InputError
from samehand.record.database import Database, now

LONGEST_NAME = 100
REVIEWER, READER = "reviewer", "reader"
"""The roles. A reader may change nothing."""


class Reviewer(NamedTuple):
    name: str
    digest: str
    proxy: bool
    """Whether the token's holder may name the reviewer in a header."""
    since: str = ""
    role: str = REVIEWER


class Reviewers:
    def __init__(self, database: Database) -> None:
        self._db = database

    def listed(self) -> list[Reviewer]:
        rows = self._db.rows("SELECT name, digest, proxy, since, role FROM reviewers WHERE revoked IS NULL")
        return [Reviewer(name, digest, bool(proxy), *rest) for name, digest, proxy, *rest in rows]

    def add(self, name: str, *, proxy: bool = False, role: str = REVIEWER) -> str:
        """Lists a reviewer, and returns their token, which cannot be shown again."""
        name, token = checked_name(name), new_token()
        with self._db.writing():
            if self._named(name):
                raise InputError(f"{name!r} has a token already. To replace it, revoke it first.")
            self.put([Reviewer(name, token_digest(token), proxy, now()[:10], role)])
        return token

    def put(self, reviewers: Iterable[Reviewer]) -> None:
        self._db.change_many("INSERT OR IGNORE INTO reviewers VALUES (?, ?, ?, ?, ?, NULL)", reviewers)

    def revoke(self, name: str) -> None:
        with self._db.writing():
            if not (digests := self._named(name)):
                raise InputError(f"{name!r} has no token. `samehand reviewers DIR` lists who has.")
            self.revoke_tokens(digests)

    def revoked(self) -> list[str]:
        """Returns the digests of the tokens that were revoked."""
        return [digest for (digest,) in self._db.rows("SELECT digest FROM reviewers WHERE revoked NOTNULL")]

    def revoke_tokens(self, digests: Iterable[str]) -> None:
        """Revokes the tokens with these digests, also those that are not listed, since a backup may have them."""
        self._db.change_many(
            "INSERT INTO reviewers VALUES ('', ?1, 0, '', '', ?2) "
            "ON CONFLICT DO UPDATE SET revoked = coalesce(revoked, ?2)",
            [(digest, now()) for digest in digests],
        )

    def _named(self, name: str) -> list[str]:
        return [listed.digest for listed in self.listed() if listed.name.casefold() == name.strip().casefold()]


def new_token() -> str:
    return secrets.token_hex(24)


def token_digest(token: str) -> str:
    """Returns the stored form of a token, which is too long to guess and so needs neither a salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()


def checked_name(name: str) -> str:
    if not (name := name.strip()) or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"A reviewer's name must have from 1 to {LONGEST_NAME} printable characters.")
    return name


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "owner"
