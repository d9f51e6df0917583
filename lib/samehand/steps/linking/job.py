"""What the linker's stages work with, be it for a command or for the Python API."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from samehand.linkage.encoding.statuses import Lists
from samehand.linkage.model import Model
from samehand.linkage.tables import Verdict
from samehand.privacy.identities import Identities
from samehand.record.decisions import Decision, Pair
from samehand.runtime.folder.store import Store
from samehand.settings import Settings


@dataclass(frozen=True)
class GivenSignals:
    table: pd.DataFrame | None = None
    """As `hashed_signals` gives it."""
    key: str | None = None
    """Tells which key hashed it."""
    avatars: Mapping[str, str] = field(default_factory=dict)
    """By account, the digest of an avatar that is a file."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Linking:
    store: Store
    settings: Settings
    known: Sequence[Verdict] = ()
    """All settled pairs, in order."""
    given: Sequence[Verdict] = ()
    """Those of them that `--known` lists."""
    excluded: Sequence[str] = ()
    not_bots: Sequence[str] = ()
    watched: Sequence[str] = ()
    saved: Model | None = None
    """The model to use in place of training."""
    disputed: Sequence[Pair] = ()
    """The pairs on which reviewers disagree, in order."""
    unlogged: Sequence[Decision] = ()
    """What `--known` says and the decision log lacks."""
    identities: Identities = field(default_factory=Identities)
    signals: GivenSignals = field(default_factory=GivenSignals)

    @property
    def lists(self) -> Lists:
        return Lists(self.excluded, self.not_bots)
