"""What users tell the linker: pairs that reviewers settled, which a folder remembers, and accounts to leave out."""

from samehand.runtime.privacy import VERDICTS
from samehand.runtime.run import Run
from samehand.runtime.stages import read_json, write_json
from samehand.sources.identifiers import digest
from samehand.sources.pseudonyms import stored_name
from samehand.sources.side_tables import read_accounts, read_pairs

Verdict = tuple[str, str, bool]
"""account_a < account_b, and whether they are one person."""


def verdicts(run: Run) -> list[Verdict]:
    """The folder's and those of `--known`, which win; its `open` withdraws one."""
    stored = read_json(run.folder / VERDICTS)["pairs"] if (run.folder / VERDICTS).exists() else []
    given, reopened = _read_known(run)
    latest = {(a, b): same for a, b, same in _as_stored(run, stored) if (a, b) not in reopened}
    latest |= {(a, b): same for a, b, same in given}
    return sorted((a, b, same) for (a, b), same in latest.items())


def given_verdicts(run: Run) -> list[Verdict]:
    return _read_known(run)[0]


def remember(run: Run, known: list[Verdict]) -> None:
    if known or (run.folder / VERDICTS).exists():
        write_json(run.folder / VERDICTS, {"pairs": known})


def excluded(run: Run) -> list[str]:
    if run.settings.link.exclude is None:
        return []
    listed = read_accounts(run.place(run.settings.link.exclude), run.settings.ingest)
    return sorted(map(stored_name(run.settings.ingest), listed))


def _read_known(run: Run) -> tuple[list[Verdict], set[tuple[str, str]]]:
    """The verdicts of `--known`, and the pairs that it reopens."""
    if run.settings.link.known is None:
        return [], set()
    table = read_pairs(run.place(run.settings.link.known), run.settings.ingest)
    given = _as_stored(run, table[["account_a", "account_b", "same"]].to_numpy().tolist())
    reopened = _as_stored(run, [(a, b, False) for a, b in table.attrs["reopened"]])
    return given, {(a, b) for a, b, _ in reopened}


def _as_stored(run: Run, pairs: list[Verdict]) -> list[Verdict]:
    name, forgotten = stored_name(run.settings.ingest), run.forgotten
    kept = (pair for pair in pairs if forgotten.isdisjoint(digest(n) for end in pair[:2] for n in (end, name(end))))
    return [(min(name(a), name(b)), max(name(a), name(b)), bool(same)) for a, b, same in kept]
