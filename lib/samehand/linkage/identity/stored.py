"""An `Identity` as the `score` stage keeps it."""

import io
import json
from typing import NamedTuple

import pandas as pd

from samehand.errors import InputError
from samehand.linkage.identity.evidence import Identity

FORMAT = 1
FILES = ("identity.json", "signals.parquet", "identity-profiles.parquet")


class Stored(NamedTuple):
    identity: Identity
    key: str | None
    """Tells which key hashed the signals, without giving it away."""

    def contents(self) -> list[bytes]:
        """Returns what FILES hold."""
        identity = self.identity
        told = {"format": FORMAT, "key": self.key, "accounts": identity.accounts, "learnt": identity.learnt}
        return [json.dumps(told, indent=1).encode(), identity.signals.to_parquet(), identity.profiles.to_parquet()]

    @classmethod
    def of(cls, contents: list[bytes]) -> "Stored":
        told, (signals, profiles) = json.loads(contents[0]), (pd.read_parquet(io.BytesIO(own)) for own in contents[1:])
        if told["format"] > FORMAT:
            raise InputError(f"{FILES[0]} has format {told['format']}; this samehand reads up to {FORMAT}. Upgrade it.")
        return cls(Identity(signals, profiles, told["accounts"], told["learnt"]), told["key"])
