"""What `--known` adds to the log. A file that is given every night adds its rows once."""

from collections.abc import Callable, Hashable, Sequence

from samehand.record.decisions import DESK, OPEN, UNNAMED, WITHDRAWN, Decision, by_pair, standing, time_after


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
