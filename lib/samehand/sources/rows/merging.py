"""Stops a run in which one account would hold the posts of several people."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz import fuzz, utils

from samehand.errors import InputError
from samehand.sources.rows.rules import ReadRow
from samehand.sources.settings import IngestSettings

MANY_NAMES = 5
NAMES_COMPARED = 200
_ALIKE = 88  # Of 100. A name scores 100 with any longer form of it.


class Bearers(NamedTuple):
    """What an account's usable rows say of their writers, each list sorted and without repeats."""

    account: str
    services: list[str]
    """Empty if the user named the account's platform."""
    user_ids: list[str]
    names: list[str]


def bearers_of(rows: Iterable[ReadRow]) -> list[Bearers]:
    """Returns the `Bearers` of each account, as `conform.bearers_of` does on Spark."""
    signs = defaultdict(set)
    for row in (row for row in rows if row.kind == "post" and not row.reason):
        signs[str(row.account)].add((None if row.platform else row.service, row.writer_id, row.writer_name))
    return [
        Bearers(account, *(sorted(set(filter(None, kind)))[:NAMES_COMPARED] for kind in zip(*own, strict=True)))
        for account, own in sorted(signs.items())
    ]


def unlike(names: Iterable[str], enough: int) -> list[str]:
    """Returns up to `enough` display names, of which no two are forms of one, as `B. Li` and `Dr Bo Li` may be."""
    found: list[str] = []
    for name in sorted(names, key=lambda name: (-len(name), name)):
        if all(fuzz.token_set_ratio(name, other, processor=utils.default_process) < _ALIKE for other in found):
            found.append(name)
        if len(found) == enough:
            break
    return found


def check_unmerged(accounts: Iterable[Bearers], settings: IngestSettings) -> None:
    """Refuses an account that has posts from two services, two user ids, or many unlike display names."""
    platforms = "give each input as --platform NAME=INPUT"
    for account, services, user_ids, names in () if settings.trust_names else accounts:
        if len(services) > 1:
            sign, advice = f"posts from {' and '.join(services)} inputs", platforms
        elif len(user_ids) > 1:
            sign = f"the user ids {' and '.join(user_ids[:2])}"
            advice = f"name the ids' column with --column account=NAME, or if they are of two sites, {platforms}"
        elif "account" not in settings.columns and len(shown := unlike(names, MANY_NAMES)) == MANY_NAMES:
            sign = f"many display names ({', '.join(name[:40] for name in shown)})"
            advice = "name a column that tells its writers apart with --column account=NAME"
        else:
            continue
        raise InputError(
            f"The account {account} has {sign}, and so may be several people. To keep them apart, {advice}. "
            "If one name is always one person here, say so with --set ingest.trust_names=true."
        )
