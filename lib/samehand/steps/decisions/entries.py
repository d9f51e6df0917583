"""One decision, and what a pair's decisions add up to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from samehand.linkage.tables import CONFIRMED, DISPUTED, RULED_OUT, Verdict

SAME, DIFFERENT = "same", "different"
WITHDRAWN, OPEN = "withdrawn", "open"
"""The first takes back the reviewer's own verdict, and the second everyone's."""
DESK, KNOWN, REMEMBERED = "desk", "--known", "verdicts.json"
"""Where a decision came from."""
UNNAMED = ""

Pair = tuple[str, str]


class Decision(NamedTuple):
    account_a: str
    account_b: str
    verdict: str
    reviewer: str = UNNAMED
    note: str = ""
    source: str = DESK
    time: str = ""
    """In UTC. The rows of one file share it."""
    run: str | None = None
    """The fingerprint of the score stage that was published at that time."""

    @property
    def pair(self) -> Pair:
        return self.account_a, self.account_b


def by_pair(decisions: Iterable[Decision]) -> dict[Pair, list[Decision]]:
    """Returns each pair's history, oldest first."""
    histories = defaultdict(list)
    for decision in sorted(decisions, key=lambda decision: decision.time):
        histories[decision.pair].append(decision)
    return dict(histories)


def standing(history: Iterable[Decision]) -> list[Decision]:
    """Returns the verdicts of one pair's history that were neither replaced nor withdrawn."""
    held: list[Decision] = []
    for decision in history:
        held = [earlier for earlier in held if not _ends(decision, earlier)]
        if decision.verdict in (SAME, DIFFERENT):
            held.append(decision)
    return held


def status(history: Iterable[Decision]) -> str | None:
    """Returns the status that one pair's history gives its link, or None if no verdict stands."""
    said = {decision.verdict for decision in standing(history)}
    return DISPUTED if len(said) > 1 else CONFIRMED if SAME in said else RULED_OUT if said else None


def settled(decisions: Iterable[Decision]) -> tuple[list[Verdict], list[Pair]]:
    """Returns the pairs on which all standing verdicts agree, and those that are disputed, each in order."""
    statuses = sorted((pair, found) for pair, history in by_pair(decisions).items() if (found := status(history)))
    agreed = [(*pair, found == CONFIRMED) for pair, found in statuses if found != DISPUTED]
    return agreed, [pair for pair, found in statuses if found == DISPUTED]


def time_after(earlier: Sequence[Decision]) -> str:
    """Returns the present, or if the clock was set back, the moment after all `earlier` decisions."""
    moments = (datetime.fromisoformat(decision.time) + timedelta(microseconds=1) for decision in earlier)
    return max([datetime.now(UTC), *moments]).isoformat(timespec="microseconds")


def _ends(later: Decision, earlier: Decision) -> bool:
    if later.source == REMEMBERED:  # That file holds only what files gave.
        return earlier.source != DESK
    if DESK not in (later.source, earlier.source):
        if later.time == earlier.time:  # Within one file, no row comes later than another.
            return False
        if UNNAMED in (later.reviewer, earlier.reviewer):
            return True
    return later.verdict == OPEN or later.reviewer == earlier.reviewer
