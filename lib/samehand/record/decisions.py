"""Reviewers' decisions on pairs, and the log that keeps them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from samehand.record.part import RecordPart, Rewriting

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


def rewritten(decision: Decision, rewriting: Rewriting) -> Decision | None:
    """Returns the decision as the record may hold it, or None if one of its accounts is forgotten."""
    a, b = map(rewriting.account, decision.pair)
    if not (a and b):
        return None
    return decision._replace(
        account_a=min(a, b), account_b=max(a, b), note=rewriting.text(decision.note, decision.pair)
    )


_COLUMNS = ", ".join(Decision._fields)
_MARKS = ", ".join("?" * len(Decision._fields))


class DecisionLog(RecordPart):
    """The log of all decisions. It only grows, but for forgotten accounts, and no id is used twice."""

    def all(self) -> list[Decision]:
        return list(self.numbered().values())

    def numbered(self, after: int = 0) -> dict[int, Decision]:
        """Returns the decisions whose id is above `after`, by id."""
        return self._where("id > ?", after)

    def history(self, pair: Pair) -> list[Decision]:
        return by_pair(self._where("account_a = ? AND account_b = ?", *pair).values()).get(pair, [])

    def of_alerts(self) -> dict[Pair, list[Decision]]:
        """Returns the history of each pair that has had an alert."""
        alerted = "SELECT min(account, candidate), max(account, candidate) FROM alerts"
        return by_pair(self._where(f"(account_a, account_b) IN ({alerted})").values())

    def append(self, decisions: Iterable[Decision]) -> None:
        self.put((None, decision) for decision in decisions)

    def put(self, numbered: Iterable[tuple[int | None, Decision]]) -> None:
        """Stores each decision under its id, or under the next one if it has none."""
        rows = [(number, *decision) for number, decision in numbered]
        self._db.change_many(f"REPLACE INTO decisions (id, {_COLUMNS}) VALUES (?, {_MARKS})", rows)

    def rewrite(self, rewriting: Rewriting) -> None:
        for number, old in self.numbered().items():
            if (new := rewritten(old, rewriting)) is None:
                self._db.change("DELETE FROM decisions WHERE id = ?", number)
            elif new != old:
                self.put([(number, new)])

    def _where(self, condition: str, *values: object) -> dict[int, Decision]:
        rows = self._db.rows(f"SELECT id, {_COLUMNS} FROM decisions WHERE {condition} ORDER BY id", *values)
        return {number: Decision(*fields) for number, *fields in rows}
