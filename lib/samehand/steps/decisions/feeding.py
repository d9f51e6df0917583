"""What `--known` and verdicts.json add to the log. A file that is given every night adds its rows once."""

from collections.abc import Callable, Hashable, Sequence

from samehand.linkage.tables import Verdict
from samehand.privacy.terms import VERDICTS, Privacy
from samehand.runtime.folder.places import Place
from samehand.runtime.folder.stages import read_json
from samehand.steps.decisions.entries import (
    DESK,
    DIFFERENT,
    OPEN,
    REMEMBERED,
    SAME,
    UNNAMED,
    WITHDRAWN,
    Decision,
    Pair,
    by_pair,
    settled,
    standing,
    time_after,
)


def read_remembered(folder: Place, privacy: Privacy) -> list[Verdict] | None:
    """Returns the verdicts of verdicts.json under the folder's present terms, or None if there is no such file."""
    if not (folder / VERDICTS).exists():
        return None
    stored = ((privacy.stored_names([a, b]), same) for a, b, same in read_json(folder / VERDICTS)["pairs"])
    return [(names[0], names[1], bool(same)) for names, same in stored if len(names) == 2]


def filed(decisions: Sequence[Decision]) -> tuple[list[Verdict], list[Pair]]:
    """Returns the pairs that files alone have settled, which verdicts.json lists, and those that they dispute."""
    return settled(decision for decision in decisions if decision.source != DESK)


def from_remembered(logged: Sequence[Decision], remembered: Sequence[Verdict] | None) -> list[Decision]:
    """Returns how verdicts.json departs from the log: it is older than the log, was edited, or is gone (None)."""
    agreed, disputed = filed(logged)
    expected, found = ({(a, b): same for a, b, same in pairs} for pairs in (agreed, remembered or ()))
    changed = sorted(pair for pair in expected.keys() | found.keys() if expected.get(pair) != found.get(pair))
    changed += disputed if remembered is None else []
    said, time = {True: SAME, False: DIFFERENT, None: WITHDRAWN}, time_after(logged)
    return [Decision(*pair, said[found.get(pair)], source=REMEMBERED, time=time) for pair in changed]


def from_known(logged: Sequence[Decision], rows: Sequence[Decision], *, notes_are_cleared: bool) -> list[Decision]:
    """Returns the `rows` that are news. One that a file gave before does not undo what was decided at the desk since.

    Where logged notes are cleared of names, they cannot be held against those of the file.
    """
    histories, time = by_pair(decision for decision in logged if decision.source != DESK), time_after(logged)
    note: Callable[[str], Hashable] = bool if notes_are_cleared else str

    def gist(decision: Decision) -> Hashable:
        return decision.reviewer, decision.verdict, note(decision.note)

    news = []
    for pair, own in by_pair(row._replace(time=time) for row in dict.fromkeys(rows)).items():
        history = histories.get(pair, [])
        before, after = ({gist(held) for held in standing(upto)} for upto in (history, [*history, *own]))
        told = before | {gist(decision) for decision in history if decision.verdict in (WITHDRAWN, OPEN)}
        if before != after or not told.issuperset(map(gist, own)):
            # A row without a name replaces all that files said before, so the others must be said again beside it.
            whole = any(row.reviewer == UNNAMED for row in own) or len({row.reviewer for row in own}) < len(own)
            news += [row for row in own if whole or gist(row) not in before] or own
    return news
