"""Who may use a folder's review desk. Only a digest of each token is stored."""

import fcntl
import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from samehand.errors import InputError
from samehand.privacy.terms import REVIEWERS
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import STAGES, read_json, write_json

LONGEST_NAME = 100


class Reviewer(NamedTuple):
    name: str
    digest: str
    proxy: bool
    """Whether the token's holder may name the reviewer in a header."""
    since: str = ""


class Reviewers:
    """The file is read on each call, so a running desk heeds a change at once."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._file = folder, LocalPlace(folder / REVIEWERS)

    def listed(self) -> list[Reviewer]:
        return [Reviewer(**entry) for entry in read_json(self._file)["reviewers"]] if self._file.exists() else []

    def add(self, name: str, *, proxy: bool = False) -> str:
        """Returns the new token, which cannot be shown again."""
        name, token = checked_name(name), new_token()
        with self._changing() as listed:
            if any(reviewer.name.casefold() == name.casefold() for reviewer in listed):
                raise InputError(f"{name!r} has a token already. To replace it, revoke it first.")
            listed.append(Reviewer(name, token_digest(token), proxy, datetime.now(UTC).date().isoformat()))
        return token

    def revoke(self, name: str) -> None:
        with self._changing() as listed:
            kept = [reviewer for reviewer in listed if reviewer.name.casefold() != name.strip().casefold()]
            if kept == listed:
                raise InputError(f"{name!r} has no token. `samehand reviewers {self._folder}` lists who has.")
            listed[:] = kept

    @contextmanager
    def _changing(self) -> Iterator[list[Reviewer]]:
        """Without the lock, adding one reviewer could bring back another who was revoked at the same moment."""
        try:
            with (self._folder / STAGES / ".reviewers.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield (listed := self.listed())
                write_json(self._file, {"reviewers": [reviewer._asdict() for reviewer in listed]})
        except OSError as error:
            raise InputError(f"Cannot write {self._file}: {error.strerror}.") from None


def new_token() -> str:
    return secrets.token_hex(24)


def token_digest(token: str) -> str:
    """A token is too long to guess, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()


def checked_name(name: str) -> str:
    if not (name := name.strip()) or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"A reviewer's name must have from 1 to {LONGEST_NAME} printable characters.")
    return name
