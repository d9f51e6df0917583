"""What the record says of an account that a release made of several people."""

from samehand.linkage.tables import CONFIRMED, RULED_OUT
from samehand.privacy.inheritance import Heirs
from samehand.record.decisions import by_pair
from samehand.record.store import Record
from samehand.runtime.progress import note
from samehand.steps.decisions.entries import status

_UPGRADE = "the upgrade"


def named_accounts(record: Record) -> list[str]:
    """Returns the accounts that are watched, or on which there is a verdict or an alert."""
    pairs = [own.pair for own in record.decisions.all()] + [own.pair for own in record.alerts.all()]
    return [*record.watch.held(), *(name for pair in pairs for name in pair)]


def bequeath(record: Record, heirs: Heirs) -> None:
    """Watches each heir of a watched name, and rules out for each what was ruled out for all of them.

    That one of them is the same person as another account does not tell which one, so that verdict is not passed on.
    """
    for name, own in sorted(heirs.items()):
        histories, told = by_pair(record.decisions.all()), []
        if name in record.watch.accounts():
            record.watch.add(own, _UPGRADE)
            told.append("Each is watched: take those that were not meant off the list.")
        decided = {a if b == name else b: history for (a, b), history in histories.items() if name in (a, b)}
        for other, history in decided.items():
            pairs = ((min(heir, other), max(heir, other)) for heir in own if heir != other)
            for a, b in (pair for pair in pairs if status(history) == RULED_OUT and pair not in histories):
                record.decisions.append(decision._replace(account_a=a, account_b=b) for decision in history)
        if same := sorted(other for other, history in decided.items() if status(history) == CONFIRMED):
            told.append(f"It was confirmed with {', '.join(same)}: decide again which of them was meant.")
        if told:
            note(f"posts of the earlier account {name} are now those of {', '.join(own)}. {' '.join(told)}")
