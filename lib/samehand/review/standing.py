"""What the record says at one moment. Pages lay it over the run, so that they follow a verdict at once."""

from collections import defaultdict
from collections.abc import Sequence

from samehand.linkage.tables import DECIDED, LEAD
from samehand.record.alerts import Alert
from samehand.record.decisions import Decision, Pair, by_pair, standing
from samehand.record.store import Record
from samehand.report.pair_view import NOT_SCORED, models_probability
from samehand.report.wording import Row
from samehand.steps.decisions.entries import status


class Standing:
    def __init__(self, record: Record, prior: float) -> None:
        self._prior = prior
        self.histories = by_pair(record.decisions.all())
        self.decided = {pair: found for pair, history in self.histories.items() if (found := status(history))}
        self.alerts: dict[Pair, Alert] = {alert.pair: alert for alert in record.alerts.all()}
        """The decided and the dismissed ones too."""
        self.watched = record.watch.accounts()
        self._partners: dict[str, dict[str, str | None]] = defaultdict(dict)
        for a, b in (*self.alerts, *self.histories):
            self._partners[a][b] = self._partners[b][a] = self.decided.get((a, b))

    def accounts(self) -> list[str]:
        """Returns all that have an alert or a decision, or are watched."""
        return sorted({*self._partners, *self.watched})

    def partners(self, account: str) -> dict[str, str | None]:
        """Returns each account with which this one has an alert or a decision, and the status that verdicts give."""
        return self._partners.get(account, {})

    def undecided(self, link: Row) -> Row:
        """Returns a link as the model sees it, without the verdict that its run took in."""
        if link["status"] not in DECIDED:
            return link
        probability = models_probability(link, self._prior)
        return {**link, "status": NOT_SCORED if probability is None else LEAD, "probability": probability}

    def now(self, link: Row) -> Row:
        """Returns a link with the status that the verdicts give it now."""
        decided = self.decided.get((link["account_a"], link["account_b"]))
        return {**self.undecided(link), **({"status": decided} if decided else {})}


def told(history: Sequence[Decision]) -> list[Row]:
    """Returns a history as a page tells it. A note that was added to a verdict is no second verdict."""
    held, rows = standing(history), list[Row]()
    for decision in history:
        row = decision._asdict() | {"stands": decision in held}
        if rows and all(rows[-1][key] == row[key] for key in ("reviewer", "verdict", "source")):
            *earlier, last = rows.pop()["note"].split("\n")
            outgrown = decision.note.startswith(last)  # It was saved while it was being typed.
            row["note"] = "\n".join([*earlier, *[last] * (not outgrown), decision.note]).strip()
        rows.append(row)
    return rows
