"""What a reviewer can do to pairs beyond one verdict: decide several at once, add a note, and undo."""

from collections.abc import Iterable

from samehand.errors import InputError
from samehand.record.checks import UNNAMED, Check
from samehand.record.decisions import WITHDRAWN, Decision, Pair, standing, time_after
from samehand.review.desk.open_run import OpenRun


def decide(desk: OpenRun, decisions: Iterable[Decision], check: Check | None = None) -> list[Pair]:
    """Logs all `decisions` or none, keeps the checks that they rest on, and returns the pairs that changed."""
    changed = []
    with desk.decisions.writing():
        for decision in decisions:
            if UNNAMED in (pair := decision.pair):
                raise InputError("A verdict needs the new account's user name. Check the posts under that name first.")
            before = desk.decisions.history(pair)
            desk.decisions.decide(decision)
            if desk.decisions.history(pair) != before:
                changed.append(pair)
            if shown := desk.pairs.check_of(pair, check):
                desk.record.checks.keep(shown.id)
    return changed


def add_note(desk: OpenRun, pair: Pair, reviewer: str, note: str) -> list[Pair]:
    """Logs the reviewer's standing verdict again, with the note."""
    with desk.decisions.writing():
        own = [held for held in standing(desk.decisions.history(pair)) if held.reviewer == reviewer]
        if not own:
            raise InputError("A note goes with a verdict, and you have none on this pair.")
        return decide(desk, [Decision(*pair, own[-1].verdict, reviewer, note, run=own[-1].run)])


def undo(desk: OpenRun, pairs: Iterable[Pair], reviewer: str) -> None:
    """Puts back the verdicts that stood before the reviewer's last decision on each pair. The log only grows."""
    with desk.decisions.writing():
        for pair in pairs:
            history = desk.decisions.history(pair)
            if not history or history[-1].reviewer != reviewer:
                raise InputError("Someone else has decided since, so nothing was undone.")
            ended = [held for held in standing(history[:-1]) if held not in standing(history)]
            back = [held._replace(note=f"{held.note} (put back by {reviewer})".strip()) for held in ended]
            if history[-1] in standing(history):
                back.insert(0, Decision(*pair, WITHDRAWN, reviewer, run=history[-1].run))
            time = time_after(history)
            desk.record.decisions.append([decision._replace(time=time) for decision in back])
