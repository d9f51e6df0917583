"""Within one export, one user id is one account, and two ids are two. `privacy.identities` does so across them."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from samehand.sources.cells.times import EPOCH, TimeReader
from samehand.sources.rows.records import Parsed, Post, Profile, Remark
from samehand.text.platforms import qualified, unqualified

STABLE_IDS = ("discord:", "slack:", "telegram:", "twitter:")
"""The user ids that are the same in every export, and outlive a change of name."""


class Named(NamedTuple):
    """A mention that gives a user's id. The name counts only if that user has no post in the export."""

    user_id: str | None
    name: str | None


class Sighting(NamedTuple):
    """One name under which someone posts, from the `first` second to the `last`."""

    platform: str
    user: str | None
    """One of the `STABLE_IDS`."""
    account: str
    """As the reader gave it, with its platform."""
    user_name: str | None
    first: float
    last: float
    former_name: str | None = None
    """The account that earlier releases gave these posts, without its platform, if that was another."""

    @property
    def former(self) -> "Sighting | None":
        """What earlier releases saw in its place. They took all who sign a channel's posts for the channel."""
        if not self.former_name:
            return None
        user = self.user and self.user.partition("/")[0]
        return Sighting(self.platform, user, qualified(self.former_name, self.platform), None, self.first, self.last)

    @property
    def typed(self) -> str:
        """The name as the export has it."""
        return self.user_name or unqualified(self.account, [self.platform])


class Renaming(NamedTuple):
    """From what the readers give to the accounts, under real names."""

    of_user: dict[tuple[str, str], str]
    """By platform and user id."""
    of_name: dict[str, str]
    """By any other name that means one user."""
    shared: set[str]
    """The names that several users bear or bore."""

    @property
    def changes_any(self) -> bool:
        return bool(self.of_name or self.shared)


def with_id(name: str, user: str) -> str:
    """Returns the account of a user who shares a name, as in `Alex (4711)`."""
    return f"{name} ({user.partition(':')[2]})"


def under_one_name(records: Callable[[], Iterator[Parsed]]) -> Iterator[Parsed]:
    """Yields the records with each user under their latest name; users who share a name get their id beside it.

    `records` is read twice. A profile in it follows a post of its account.
    """
    names, earlier = _names(records())
    account = None
    for record in records():
        if isinstance(record, Post):
            account = names.get(record.user_id or "", record.account)
            if account != record.account and not record.reason:
                # As a display name that any other outranks, the name that is given up is still pseudonymised.
                yield Profile(account, name=record.account)
            record.account, record.user_name = account, record.account if account != record.account else None
            if record.mentions:
                named = (one if isinstance(one, Named) else Named(None, one) for one in record.mentions)
                record.mentions = [names.get(user or "") or earlier.get(str(name), name) for user, name in named]
        elif isinstance(record, Profile):
            record.account = account
        yield record
    if earlier:
        yield Remark("some users changed their name within an export, and are listed under the latest one")


def _names(records: Iterator[Parsed]) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the account of each user id, and that of each name that one user gave up and nobody took."""
    read_time = TimeReader()
    latest: dict[str, tuple[datetime, str]] = {}
    used: set[tuple[str, str]] = set()
    for post in records:
        if isinstance(post, Post) and post.user_id and isinstance(post.account, str):
            try:
                time = read_time(post.time) or EPOCH
            except ValueError:
                time = EPOCH
            if post.user_id not in latest or time >= latest[post.user_id][0]:
                latest[post.user_id] = time, post.account
            used.add((post.account, post.user_id))
    bearers, users = Counter(name for _, name in latest.values()), Counter(name for name, _ in used)
    names = {user: name if bearers[name] == 1 else with_id(name, user) for user, (_, name) in latest.items()}
    return names, {name: names[user] for name, user in used if name not in bearers and users[name] == 1}
