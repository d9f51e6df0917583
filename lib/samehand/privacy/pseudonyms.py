"""Keyed hashes that stand for account names, and the key, which is never stored with them."""

import hmac
import os
import secrets
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from samehand.errors import InputError
from samehand.sources.cells.identifiers import digest
from samehand.sources.settings import IngestSettings
from samehand.text.names import PSEUDONYM
from samehand.text.platforms import qualified

VARIABLE = "SAMEHAND_KEY"
SHORTEST_KEY = 16


@dataclass(frozen=True)
class Key:
    secret: str = field(repr=False)

    @property
    def identity(self) -> str:
        """Tells keys apart without giving one away."""
        return self.hashed("identity")[:16]

    def hashed(self, text: str) -> str:
        return hmac.digest(self.secret.encode(errors="surrogateescape"), text.encode(), "sha256").hex()

    def pseudonym(self, name: str) -> str:
        """Returns a name's pseudonym. A pseudonym is its own."""
        return name if PSEUDONYM.fullmatch(name) else self.pseudonym_of_digest(digest(name))

    def name_behind(self, written: str, is_known: Callable[[str], bool], platforms: Iterable[str] = ()) -> str | None:
        """Returns `written` in the usual letter case, and on the platform, whose pseudonym `is_known`."""
        cases = [written, written.lower(), written.capitalize(), written.upper()]
        cases += [f"İ{written[1:].lower()}"] * written.startswith(("i", "I"))
        cases = [qualified(name, platform) for platform in (*platforms, "") for name in cases]
        return next((name for name in cases if is_known(self.pseudonym(name))), None)

    def pseudonym_of_digest(self, name_digest: str) -> str:
        """Returns the pseudonym for a name's digest, so that an account that was forgotten by name stays so."""
        return f"anon_{self.hashed(name_digest)[:16]}"


def stored_name(settings: IngestSettings) -> Callable[[str], str]:
    """Returns the function that turns a real name or a pseudonym into the name in the stored posts."""
    return required_key().pseudonym if settings.pseudonymise else str


def key_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "samehand" / "key"


def find_key() -> Key | None:
    """Returns the key from the environment, or else from the key file."""
    source, secret = VARIABLE, os.environ.get(VARIABLE)
    if secret is None:
        try:
            source, secret = str(key_file()), key_file().read_text(encoding="utf-8-sig", errors="surrogateescape")
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(f"Cannot read the key in {key_file()}: {error.strerror}.") from None
    if len(secret.strip()) < SHORTEST_KEY:
        raise InputError(
            f"The key in {source} has fewer than {SHORTEST_KEY} characters, so it could be guessed. "
            "`openssl rand -hex 32` prints a good one."
        )
    return Key(secret.strip())


def required_key() -> Key:
    if key := find_key():
        return key
    raise InputError(f"Pseudonyms need the key that made them: set {VARIABLE}, or put it in {key_file()}.")


def make_key() -> Key:
    """Writes a key file that only its owner can read. Of two runs that do so at once, both get the first one's."""
    try:
        key_file().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=key_file().parent) as draft, suppress(FileExistsError):
            print(secrets.token_hex(32), file=draft, flush=True)
            os.fsync(draft.fileno())
            key_file().hardlink_to(draft.name)
    except OSError as error:
        raise InputError(f"Cannot write a key to {key_file()}: {error.strerror}. Set {VARIABLE} instead.") from None
    return required_key()
