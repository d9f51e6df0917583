"""Alerts: new accounts that may be a watched one. Each stays open until somebody decides or dismisses it."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from samehand.errors import InputError
from samehand.record.database import Database, now
from samehand.record.decisions import DecisionLog, Pair, standing
from samehand.record.part import RecordPart, Rewriting
from samehand.runtime.spreadsheet import guard

ALERTS = "alerts.csv"
COLUMNS = "alert columns"
"""The fact that lists the columns of ALERTS. A folder has that file once it has this fact, or an alert."""
_NAMES = ("account", "candidate")


class Alert(NamedTuple):
    id: int
    account: str
    candidate: str
    raised: str
    match: dict[str, Any]
    """The other columns of its latest row of `matches`."""
    dismissed: str | None
    dismissed_by: str | None

    @property
    def pair(self) -> Pair:
        return min(self.account, self.candidate), max(self.account, self.candidate)

    @property
    def row(self) -> dict[str, Any]:
        return {"account": self.account, "candidate": self.candidate, **self.match, "raised": self.raised}


class Alerts(RecordPart):
    def __init__(self, database: Database, decisions: DecisionLog) -> None:
        super().__init__(database)
        self._decisions = decisions

    def all(self) -> list[Alert]:
        rows = self._db.rows("SELECT * FROM alerts ORDER BY id")
        return [Alert._make((*row[:4], json.loads(row[4]), *row[5:])) for row in rows]

    def open(self) -> list[Alert]:
        """Returns the alerts that are not dismissed and on whose pair no verdict stands, the likeliest first."""
        waiting = [alert for alert in self.all() if not alert.dismissed]
        histories = self._decisions.of_alerts() if waiting else {}
        undecided = (alert for alert in waiting if not standing(histories.get(alert.pair, ())))
        return sorted(undecided, key=lambda alert: (-alert.match["probability"], alert.account, alert.candidate))

    def add(self, matches: Iterable[Mapping[str, Any]], raised: str | None = None) -> list[Alert]:
        """Raises an alert for each row of `matches`, or renews its earlier one. Returns the new open ones."""
        with self._db.writing():
            known = {(alert.account, alert.candidate): alert for alert in self.all()}
            for row in matches:
                names, match = (row["account"], row["candidate"]), {key: row[key] for key in row if key not in _NAMES}
                if names in known:
                    self._renew(known[names], match)
                else:
                    insert = "INSERT OR IGNORE INTO alerts VALUES (NULL, ?, ?, ?, ?, NULL, NULL)"
                    self._db.change(insert, *names, raised or now(), json.dumps(match))
            return [alert for alert in self.open() if (alert.account, alert.candidate) not in known]

    def dismiss(self, number: int, reviewer: str) -> None:
        self._mark(number, now(), reviewer)

    def reopen(self, number: int) -> None:
        self._mark(number, None, None)

    def as_csv(self, columns: Sequence[str]) -> bytes:
        """Returns the content of ALERTS, which has at least these `columns` of `matches`."""
        rows, content = [alert.row for alert in self.open()], io.StringIO()
        names = dict.fromkeys(name for listed in (_NAMES, columns, *rows) for name in listed if name != "raised")
        writer = csv.DictWriter(content, [*names, "raised"])
        writer.writeheader()
        writer.writerows({name: _cell(cell) for name, cell in row.items()} for row in rows)
        return content.getvalue().encode()

    def rewrite(self, rewriting: Rewriting) -> None:
        for column in _NAMES:
            self._rename("alerts", column, rewriting)
        for alert in self.all():
            texts = {key: rewriting.text(cell) for key, cell in alert.match.items() if isinstance(cell, str)}
            self._renew(alert, alert.match | texts)

    def _renew(self, alert: Alert, match: dict[str, Any]) -> None:
        if match != alert.match:
            self._db.change("UPDATE alerts SET match = ? WHERE id = ?", json.dumps(match), alert.id)

    def _mark(self, number: int, dismissed: str | None, reviewer: str | None) -> None:
        update = "UPDATE alerts SET dismissed = ?, dismissed_by = ? WHERE id = ? RETURNING id"
        if not 0 < number < 2**63 or not self._db.change(update, dismissed, reviewer, number):
            raise InputError(f"There is no alert {number}.")


def _cell(cell: object) -> object:
    return guard(cell) if isinstance(cell, str) else round(cell, 4) if isinstance(cell, float) else cell
