"""Which alerts the webhook has taken. `link` and the desk both send, so each claims an alert first."""

import time

from samehand.record.part import RecordPart, Rewriting

_CLAIM_SECONDS = 300
"""After so long, a sender that never reported back is taken to have been killed."""
PAUSE_SECONDS = 60
"""An alert that could not be delivered waits so long for its next turn."""


class Deliveries(RecordPart):
    def not_due(self) -> set[int]:
        """Returns the ids of the alerts that were delivered, are on their way, or wait for their next turn."""
        return {row[0] for row in self._db.rows("SELECT alert FROM deliveries WHERE sent OR due > ?", time.time())}

    def claim(self, alert: int) -> bool:
        """Returns whether the caller is the one to send this alert now."""
        claim = (
            "INSERT INTO deliveries VALUES (?, 0, ?, NULL) "
            "ON CONFLICT DO UPDATE SET due = excluded.due WHERE NOT sent AND due <= ? RETURNING alert"
        )
        return bool(self._db.change(claim, alert, time.time() + _CLAIM_SECONDS, time.time()))

    def report(self, alert: int, failure: str | None) -> None:
        update = "UPDATE deliveries SET sent = ?, due = ?, failure = ? WHERE alert = ?"
        self._db.change(update, failure is None, time.time() + PAUSE_SECONDS, failure, alert)

    def failures(self) -> dict[int, str]:
        """Returns, by an alert's id, why it has not been delivered."""
        return dict(self._db.rows("SELECT alert, failure FROM deliveries WHERE failure NOT NULL"))

    def rewrite(self, rewriting: Rewriting) -> None:
        """Does nothing, since a delivery names nobody."""
