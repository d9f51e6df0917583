"""What a pair's decisions add up to."""

from collections.abc import Iterable

from samehand.linkage.tables import CONFIRMED, DISPUTED, RULED_OUT, Verdict
from samehand.record.decisions import SAME, Decision, Pair, by_pair, standing


def status(history: Iterable[Decision]) -> str | None:
    """Returns the status that one pair's history gives its link, or None if no verdict stands."""
    said = {decision.verdict for decision in standing(history)}
    return DISPUTED if len(said) > 1 else CONFIRMED if SAME in said else RULED_OUT if said else None


def settled(decisions: Iterable[Decision]) -> tuple[list[Verdict], list[Pair]]:
    """Returns the pairs on which all standing verdicts agree, and those that are disputed, each in order."""
    statuses = sorted((pair, found) for pair, history in by_pair(decisions).items() if (found := status(history)))
    agreed = [(*pair, found == CONFIRMED) for pair, found in statuses if found != DISPUTED]
    return agreed, [pair for pair, found in statuses if found == DISPUTED]
