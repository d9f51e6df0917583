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
    reopened = {(a, b) for a, b, _ in _as_stored(run, [(a, b, False) for a, b in _reopened(run)])}
    latest = {(a, b): same for a, b, same in _as_stored(run, stored) if (a, b) not in reopened}
    latest |= {(a, b): same for a, b, same in given_verdicts(run)}
    return sorted((a, b, same) for (a, b), same in latest.items())


def given_verdicts(run: Run) -> list[Verdict]:
    if run.settings.link.known is None:
        return []
    table = read_pairs(run.place(run.settings.link.known), run.settings.ingest)
    return _as_stored(run, table[["account_a", "account_b", "same"]].to_numpy().tolist())


def remember(run: Run, known: list[Verdict]) -> None:
    if known or (run.folder / VERDICTS).exists():
        write_json(run.folder / VERDICTS, {"pairs": known})


def excluded(run: Run) -> list[str]:
    if run.settings.link.exclude is None:
        return []
    listed = read_accounts(run.place(run.settings.link.exclude), run.settings.ingest)
    return sorted(map(stored_name(run.settings.ingest), listed))


def _reopened(run: Run) -> list[tuple[str, str]]:
    known = run.settings.link.known
    return read_pairs(run.place(known), run.settings.ingest).attrs["reopened"] if known else []


def _as_stored(run: Run, pairs: list[Verdict]) -> list[Verdict]:
    name, forgotten = stored_name(run.settings.ingest), run.forgotten
    kept = (pair for pair in pairs if forgotten.isdisjoint(digest(n) for end in pair[:2] for n in (end, name(end))))
    return [(min(name(a), name(b)), max(name(a), name(b)), bool(same)) for a, b, same in kept]
