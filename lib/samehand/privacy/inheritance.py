"""Finds today's accounts behind the names that a release's readers gave, some of which stood for several people."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from samehand.privacy.identities import Identities, Settled
from samehand.privacy.pseudonyms import Key
from samehand.sources.cells.identifiers import digest
from samehand.sources.cells.user_names import Sighting

Heirs = dict[str, list[str]]
"""By a stored name that stood for several accounts, the others that have its posts now."""


def inherit(
    sightings: Iterable[Sighting], before: Identities, settled: Settled, key: Key | None, named: Iterable[str]
) -> tuple[Identities, Heirs]:
    """Returns the `settled` identities with an alias for each name that has one heir, and the heirs of the others.

    A name is passed on once, by the first exports that have it. Of the rest, only the `named` ones wait for later
    exports. So nothing that is said of the contact `Sam` after an upgrade ever reaches the stranger `~Sam`.
    """
    stored: Callable[[str], str] = key.pseudonym if key else str
    now, of_user = settled.identities, {(own.platform, own.user): own.account for own in before.known if own.user}

    def present(name: str) -> str:
        return now.aliases.get(name, name)

    heirs, met = defaultdict(set), set()
    for seen in sightings:
        account = present(stored(settled.renaming.of_user.get((seen.platform, seen.user or ""), seen.account)))
        former = seen.former or seen
        name = of_user.get((former.platform, stored(former.user or "")), stored(former.account))
        met.add(name)
        if before.is_inherited(name) and digest(account) not in settled.forgotten.accounts:
            heirs[present(name)].add(account)
    accounts = set().union(*heirs.values())
    respelt = {name: min(own) for name, own in heirs.items() if len(own) == 1 and name not in accounts}
    waiting = sorted(name for name in set(named) - met if before.is_inherited(name))
    split = {name: sorted(own - {name}) for name, own in heirs.items() if name not in respelt and own != {name}}
    return replace(now, respelt={**now.respelt, **respelt}, inherited=waiting), split
