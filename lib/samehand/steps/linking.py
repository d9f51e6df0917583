"""What the linker's stages work with, be it for a command or for the Python API."""

from collections.abc import Sequence
from dataclasses import dataclass

from samehand.linkage.pairing.statuses import Lists
from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.tables import Verdict
from samehand.runtime.store import Store
from samehand.settings import Settings
from samehand.steps.decisions.entries import Decision, Pair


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
    saved: LinkModel | None = None
    """The model to use in place of training."""
    disputed: Sequence[Pair] = ()
    """The pairs on which reviewers disagree, in order."""
    unlogged: Sequence[Decision] = ()
    """What `--known` and verdicts.json say and the decision log lacks."""

    @property
    def lists(self) -> Lists:
        return Lists(self.excluded, self.not_bots)
