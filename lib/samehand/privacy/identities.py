"""Who each account is, across exports and runs: its user id, its platform and the names that it has had.

A name that stood for one user in a folder never stands for another, or a verdict would pass to a stranger.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from samehand.privacy.forgotten import Forgotten
from samehand.privacy.pseudonyms import Key
from samehand.sources.cells.identifiers import digest
from samehand.sources.cells.user_names import Renaming, Sighting, with_id
from samehand.text.platforms import qualified

User = tuple[str, str]
"""A platform, and a user id."""


class KnownAccount(NamedTuple):
    """One account with all its names.

    In a pseudonymised folder, all but the platform and the service are pseudonyms.
    """

    account: str
    platform: str
    user: str | None
    names: Sequence[str]
    """The others that stand for it."""
    typed: Sequence[str]
    """Its names as the exports have them: without the platform, and perhaps shared."""
    service: str = ""
    """Whose user id it has, such as `discord`."""

    @property
    def mark(self) -> str:
        """The value that tells the account from a namesake."""
        return self.user or self.account

    def under(self, stored: Callable[[str], str]) -> KnownAccount:
        names, typed = (sorted(set(map(stored, own))) for own in (self.names, self.typed))
        return self._replace(
            account=stored(self.account), user=self.user and stored(self.user), names=names, typed=typed
        )

    def is_forgotten(self, forgotten: Forgotten) -> bool:
        """Returns whether the account is forgotten. In doubt a namesake is too, unless known to be someone else."""
        if any(digest(name) in forgotten.accounts for name in (self.account, *self.names)):
            return True
        if self.user and digest(self.user) in forgotten.traces:
            return True
        typed = {own for own in map(digest, self.typed) if not (self.user and own in forgotten.identified)}
        by_name = any(own in forgotten.accounts or own in forgotten.traces for own in typed)
        return by_name and digest(self.mark) not in forgotten.spared


@dataclass(frozen=True)
class Identities:
    """What a folder knows of the accounts that have a user id or a platform."""

    known: Sequence[KnownAccount] = ()
    platforms: Sequence[str] = ()
    barred: frozenset[str] = frozenset()
    """Digests of the names and ids under which the forgotten are in the exports."""
    respelt: Mapping[str, str] = field(default_factory=dict)
    """By a name that a release's readers gave, the one that its account has had since."""
    inherited: Sequence[str] | None = ()
    """A release's names that no export has had since the upgrade. None stands for all, until one is read."""

    @classmethod
    def from_json(cls, content: dict[str, Any], key: Key | None) -> Identities:
        known = [KnownAccount(*own) for own in content["known"]]
        respelt, inherited = content.get("respelt", {}), content.get("inherited", [])
        if key and not content["key"]:
            hidden = key.pseudonym
            known, respelt = [own.under(hidden) for own in known], {hidden(a): hidden(b) for a, b in respelt.items()}
            return cls(known, content["platforms"], frozenset(), respelt, inherited and sorted(map(hidden, inherited)))
        return cls(known, content["platforms"], frozenset(content["barred"]), respelt, inherited)

    def to_json(self, key: Key | None) -> dict[str, Any]:
        listed = {"platforms": self.platforms, "barred": sorted(self.barred), "known": self.known}
        return {"key": key and key.identity, **listed, "respelt": self.respelt, "inherited": self.inherited}

    @cached_property
    def aliases(self) -> dict[str, str]:
        """By each earlier name, the account that it stands for."""
        renamed = {name: own.account for own in self.known for name in own.names if name != own.account}
        respelt = {old: renamed.get(new, new) for old, new in self.respelt.items()}
        return {name: respelt.get(account, account) for name, account in renamed.items()} | respelt

    def is_inherited(self, name: str) -> bool:
        """Tells whether the folder may still know a name as a release's readers meant it."""
        return self.inherited is None or name in self.inherited

    def without(self, forgotten: Forgotten) -> Identities:
        return replace(
            self,
            known=[own for own in self.known if not own.is_forgotten(forgotten)],
            respelt={old: new for old, new in self.respelt.items() if digest(old) not in forgotten.accounts},
            inherited=self.inherited and [name for name in self.inherited if digest(name) not in forgotten.accounts],
        )

    def forgetting(self, account: str, forgotten: Forgotten) -> Forgotten:
        """Returns `forgotten` with all by which `account` could come back. Its namesakes are spared."""
        for own in (own for own in self.known if own.account == account):
            others = (one for one in self.known if one is not own and not set(own.typed).isdisjoint(one.typed))
            for name in own.names:
                forgotten = forgotten.adding(name)
            forgotten = forgotten.tracing(own.typed, own.user, spared=[one.mark for one in others])
            forgotten = forgotten.identifying([account, *own.names, *own.typed] if own.user else ())
        for name in (old for old in self.respelt if self.aliases[old] == account):
            forgotten = forgotten.adding(name)
        return forgotten.adding(account)


class Settled(NamedTuple):
    identities: Identities
    renaming: Renaming
    shown_as: list[tuple[str, str]]
    """(name as typed, account), under real names."""
    forgotten: Forgotten
    """With the names that the forgotten have in these exports."""
    users_forgotten: list[str]


def settle(sightings: Iterable[Sighting], before: Identities, key: Key | None, forgotten: Forgotten) -> Settled:
    """Makes one account of each user id, under its latest name. `before` is what the folder knew."""
    stored: Callable[[str], str] = key.pseudonym if key else str
    users: dict[User, list[Sighting]] = defaultdict(list)
    without_id, as_inherited, kept_out = {}, forgotten.as_inherited(), set()
    for seen in sorted(sightings, key=lambda seen: (seen.first, seen.typed, seen.account)):
        if (old := seen.former) and _sighted(old).under(stored).is_forgotten(as_inherited):
            kept_out.add((seen.platform, stored(seen.user or seen.account)))
        if seen.user:
            users[seen.platform, seen.user].append(seen)
        else:
            without_id[seen.account] = seen
    earlier = {(own.platform, own.user): own for own in before.known if own.user}
    owners = {(own.service, name): user for user, own in earlier.items() for name in (own.account, *own.names)}

    def is_free(name: str, user: User) -> bool:
        own, listed = (user[0], stored(user[1])), digest(stored(name))
        is_another = digest(own[1]) in forgotten.spared or listed in forgotten.identified
        was_another_s = listed in forgotten.accounts and is_another and digest(own[1]) not in forgotten.traces
        return owners.get((_service(user), stored(name)), own) == own and not was_another_s

    accounts = _accounts(users, is_free)
    borne = {user: _names(own) for user, own in users.items()}
    bearers, held = Counter(name for names in borne.values() for name in names), set(accounts.values())
    found, of_name = [], dict[str, str]()
    for user, account in accounts.items():
        sole = [name for name in borne[user] if bearers[name] == 1 and name not in without_id]
        of_name |= {name: account for name in sole if name != account}
        owned = [name for name in sole if is_free(name, user) and (name == account or name not in held)]
        # A pseudonym is that of the first name, so that a rename leaves it alone.
        first = owned[0] if key and owned else account
        own = KnownAccount(first, *user, [*owned, account], [seen.typed for seen in users[user]], _service(user)).under(
            stored
        )
        found.append(_joined(own, earlier.pop((user[0], stored(user[1])), None), keeps_account=bool(key)))
    found += [_sighted(seen).under(stored) for seen in without_id.values()]

    known, barred, gone = [], set[str](), []
    for own in found:
        if own.is_forgotten(forgotten) or (own.platform, own.mark) in kept_out:
            gone.append(own)
        elif own.user or own.platform:
            known.append(own)
    for own in gone:
        barred.update(map(digest, (own.account, *own.names)))
        forgotten = Identities([own]).forgetting(own.account, forgotten)
    platforms = sorted({own.platform for own in found}.union(before.platforms) - {""})
    taken = {*map(stored, without_id), *(own.account for own in known)}  # These are accounts in their own right.
    known = [own._replace(names=sorted(set(own.names) - taken)) for own in (*known, *earlier.values())]
    respelt = {old: new for old, new in before.respelt.items() if old not in taken}
    identities = Identities(sorted(known, key=str), platforms, frozenset(barred), respelt, before.inherited)
    if not key:
        of_name |= {old: new for old, new in identities.aliases.items() if old not in bearers}
    shown_as = sorted({(seen.typed, accounts[user]) for user, own in users.items() for seen in own})
    renaming = Renaming(
        accounts,
        of_name,
        {name for user, own in borne.items() for name in own if bearers[name] > 1 and name != accounts[user]},
    )
    return Settled(identities, renaming, shown_as, forgotten, [own.user for own in gone if own.user])


def _sighted(seen: Sighting) -> KnownAccount:
    """Returns the account of one sighting, without any other names."""
    return KnownAccount(seen.account, seen.platform, seen.user, [], [seen.typed])


def _accounts(users: dict[User, list[Sighting]], is_free: Callable[[str, User], bool]) -> dict[User, str]:
    """Returns each user's latest name, with the id beside it if that name is not theirs alone.

    The ids of two services say nothing of each other, so only a platform keeps those users apart.
    """
    latest = {
        user: qualified(max(own, key=lambda seen: (not _is_an_id(seen), seen.last, seen.typed)).typed, user[0])
        for user, own in users.items()
    }
    bearers = Counter((_service(user), name) for user, name in latest.items())
    return {
        user: name if bearers[_service(user), name] == 1 and is_free(name, user) else with_id(name, user[1])
        for user, name in latest.items()
    }


def _service(user: User) -> str:
    return user[1].partition(":")[0]


def _names(own: list[Sighting]) -> list[str]:
    """Returns the names that a user has had, the earliest first."""
    names = [*(qualified(seen.typed, seen.platform) for seen in sorted(own, key=_is_an_id)), *(s.account for s in own)]
    return list(dict.fromkeys(names))


def _is_an_id(seen: Sighting) -> bool:
    """Returns whether a name is only the user's id, which a reader gives where an export lacks the name."""
    return seen.typed.removeprefix("user") == str(seen.user).partition(":")[2]


def _joined(now: KnownAccount, earlier: KnownAccount | None, *, keeps_account: bool) -> KnownAccount:
    if earlier is None:
        return now
    names, typed = sorted({*now.names, *earlier.names, earlier.account}), sorted({*now.typed, *earlier.typed})
    return now._replace(account=earlier.account if keeps_account else now.account, names=names, typed=typed)
