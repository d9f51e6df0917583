"""A generated community of any size in which every account has just enough posts to be compared."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

import pandas as pd

from samehand.demo.people import Account, Person, people

_ACTS = ("{question}", "{answer}", "{answer}", "{remark}", "{remark}", "{reaction}")
_POSTS_PER_FILE = 100_000
_FIRST_SECOND = 1_704_067_200


def write_crowd(folder: Path, accounts: int, seed: int = 0) -> Path:
    """The demo's people, of whom nine in ten write 10 posts, and the others 30, so that they can be split."""
    random = Random(seed)
    community = people(accounts, random)
    posts = (post for person in community for own in person.accounts for post in _posts(person, own, random))
    folder.mkdir(parents=True)
    for number, some in enumerate(iter(lambda: list(islice(posts, _POSTS_PER_FILE)), [])):
        table = pd.DataFrame(some, columns=["post_id", "account", "text", "time", "thread", "mentions"])
        table["time"] = pd.to_datetime(table["time"], unit="s", utc=True).dt.as_unit("us")
        table.to_parquet(folder / f"{number}.parquet", index=False)
    return folder


def _posts(person: Person, account: Account, random: Random) -> Iterator[tuple[object, ...]]:
    for number in range(30 if random.random() < 0.1 else 10):
        if number == 0 or random.random() < 0.35:
            day, room = random.choice(account.days), random.choice(account.rooms)
            second = _FIRST_SECOND + day * 86_400 + int(min(random.gauss(person.hour, 2.2) % 24, 23) * 3600)
        second += 5 + int(random.expovariate(1 / 70))
        text, mentions = account.voice.write(random.choice(_ACTS), room.topic, random), []
        if random.random() < 0.25:
            mentions = [random.choice(person.friends).accounts[0].name]
            text = account.voice.address.format(name=mentions[0], text=text)
        yield f"{account.name}-{number}", account.name, text, second, f"{room.name}/day-{day + 1:03}", mentions
