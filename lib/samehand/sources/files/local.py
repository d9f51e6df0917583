"""Reads a small input in this process, by the same readers and rules as `ingest`, and without Spark."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from samehand.errors import InputError
from samehand.sources.cells.user_names import STABLE_IDS, Sighting
from samehand.sources.files.batches import encodable, file_rows
from samehand.sources.files.exports import Export
from samehand.sources.files.formats import is_media
from samehand.sources.rows.merging import bearers_of, check_unmerged
from samehand.sources.rows.records import Reason
from samehand.sources.rows.row_counts import Group, RowCounts
from samehand.sources.rows.rules import ReadRow, Rules
from samehand.text.platforms import qualified

MOST_ROWS, MOST_CHARACTERS = 1_000_000, 500_000_000


def read_rows(
    exports: Iterable[tuple[Export, bool, str]], rules: Rules, label: str, *, discreet: bool
) -> tuple[list[ReadRow], RowCounts]:
    """Returns the profiles and posts of `exports`, usable or not, and their counts.

    With each export goes whether the user named it, and its platform. `label` names them all in a message, and
    `discreet` is as in `RowCounts`. A post's id is held against those of its own account alone.
    """
    exports = list(exports)
    read = (
        _on_platform(row, platform) for export, named, platform in exports for row in file_rows(export, rules, named)
    )
    rows = list(_without_repeats(_within_limits(read, label)))
    alike = defaultdict(list)
    for row in rows:
        alike[row.kind, row.reason, row.detail if row.kind == "remark" else None].append(row)
    counts = RowCounts(discreet, sum(export.size for export, *_ in exports if not is_media(export.name)))
    counts.add(Group(*key, len(own), _example(own), sum(row.size for row in own)) for key, own in alike.items())
    counts.check(label, rules.settings.max_rejected_share)
    check_unmerged(bearers_of(rows), rules.settings)
    return [row for row in rows if row.kind in ("post", "profile")], counts


def resolved_mentions(row: ReadRow, account_named: Callable[[str], str | None]) -> list[str]:
    """Returns whom a post addresses. `account_named` gives the account that a written name stands for, if any."""
    if not row.written_mentions:
        return list(row.mentions or ())
    named = [
        row.leading_nick and account_named(row.leading_nick),
        *(account_named(name) or name for name in row.mentions or ()),
    ]
    return list(dict.fromkeys(filter(None, named)))


def sightings(rows: Iterable[ReadRow]) -> list[Sighting]:
    """Returns each name under which each user posts, as `naming.sightings` does on Spark."""
    seconds = defaultdict(list)
    for row in (row for row in rows if row.kind == "post" and row.account):
        user = row.user_id if (row.user_id or "").startswith(STABLE_IDS) else None
        seconds[row.platform or "", user, str(row.account), row.user_name, row.former_name].append(
            row.time.timestamp() if row.time else 0
        )
    return [Sighting(*key[:4], min(own), max(own), key[4]) for key, own in seconds.items()]


def _on_platform(row: ReadRow, platform: str) -> ReadRow:
    """Puts the platform before a row's names. Ids are compared only within an account, and so stay."""
    if not platform:
        return row
    own = partial(qualified, platform=platform)
    return row._replace(
        platform=platform,
        account=row.account and own(row.account),
        leading_nick=row.leading_nick and own(row.leading_nick),
        mentions=row.mentions and list(map(own, row.mentions)),
    )


def _example(rows: list[ReadRow]) -> tuple[int, str, int, str | None, str | None]:
    row = max(rows, key=lambda row: row.size)
    return -row.size, row.source, 0, row.where, row.detail


def _within_limits(rows: Iterable[ReadRow], label: str) -> Iterator[ReadRow]:
    characters = 0
    for number, row in enumerate(rows, 1):
        characters += len(row.text or "")
        if number > MOST_ROWS or characters > MOST_CHARACTERS:
            raise InputError(
                f"{label} has over {MOST_ROWS:,} rows or {MOST_CHARACTERS:,} characters, which is more than one "
                "process reads. Give only the new accounts' posts, or give all to `samehand link --update --watch`."
            )
        yield ReadRow(*map(encodable, row))


def _without_repeats(rows: Iterable[ReadRow]) -> Iterator[ReadRow]:
    """Rejects all but the earliest of the rows that share an id. A whole copy wins over one that may be cut."""
    first: dict[tuple, ReadRow] = {}
    for row in sorted(rows, key=lambda row: (row.maybe_cut, row.time is None, row.time or 0, row.text or "")):
        has_id = row.kind == "post" and not row.reason and not row.derived_id
        kept = first.setdefault((row.account, row.post_id), row) if has_id else row
        yield (
            row
            if kept is row
            else row._replace(reason=Reason.DUPLICATE if kept.text == row.text else Reason.REPEATED_POST_ID)
        )
