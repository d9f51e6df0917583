"""Who is in the generated community: their accounts, rooms, hours and friends."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate
from random import Random

from samehand.demo.language import language
from samehand.demo.voice import Voice, new_voice

DAYS = 180
KINDS = ("successor", "alternating-days", "side-by-side")

_ANIMALS = (
    *("otter", "heron", "lynx", "newt", "finch", "badger", "gecko", "moth", "ibis", "vole", "tapir", "wren"),
    *("koala", "squid", "yak", "puffin", "marten", "okapi", "crane", "bison", "lemur", "stoat", "egret", "dingo"),
)
_PEOPLE_PER_ROOM = 40


@dataclass(eq=False)
class Room:
    name: str
    topic: str
    regulars: list["Person"] = field(default_factory=list)
    running_activity: list[float] = field(default_factory=list)

    def regular(self, random: Random) -> "Person":
        return random.choices(self.regulars, cum_weights=self.running_activity)[0]


@dataclass(eq=False)
class Account:
    name: str
    voice: Voice
    days: range
    rooms: list[Room]
    conversations: int  # how many it starts


@dataclass(eq=False)
class Person:
    accounts: list[Account]
    kind: str | None
    hour: float  # UTC, when they are most often about
    friends: list["Person"] = field(default_factory=list)

    def account_on(self, day: int, random: Random) -> Account | None:
        in_use = [account for account in self.accounts if day in account.days]
        return random.choice(in_use) if in_use else None


def people(accounts: int, random: Random) -> list[Person]:
    """Returns people who hold ``accounts`` accounts between them. About one in ten holds two or three."""
    names = iter(_handles(accounts, random))
    holdings = _holdings(accounts)
    arabic_writers = max(3, len(holdings) // 30) if len(holdings) >= 20 else 0
    # Every thirtieth place, so that the Arabic writers get their share of second accounts.
    writes_arabic = {4 + place * (len(holdings) - 4) // arabic_writers for place in range(arabic_writers)}
    rooms = {"english": _rooms("english", len(holdings)), "arabic": _rooms("arabic", arabic_writers)}
    # People who share a dialect resemble each other without being one person.
    dialects = {name: [new_voice(language(name), random) for _ in range(2 * len(rooms[name]))] for name in rooms}

    community = []
    for place, held in enumerate(holdings):
        tongue = "arabic" if place in writes_arabic else "english"
        voice = random.choice(dialects[tongue]).drifted(random, random.uniform(0.45, 0.9))
        haunts = random.choices(rooms[tongue], k=3)
        kind = KINDS[place % len(KINDS)] if held > 1 else None
        person = Person([], kind, hour=random.gauss(random.choice((13, 19, 19, 25)), 2.5) % 24)
        for days in _days_in_use(kind, held, random):
            conversations = min(int(random.lognormvariate(1.75, 1.15)) + 1, 400)
            person.accounts.append(Account(next(names), voice, days, haunts, conversations + (5 if kind else 0)))
            if kind:  # Under another name people write a little differently, and try another room.
                voice = voice.drifted(random, random.uniform(0.1, 0.4))
                haunts = [*random.sample(haunts, 2), random.choice(rooms[tongue])]
        community.append(person)
    _befriend(community, random)
    return community


def _handles(count: int, random: Random) -> list[str]:
    numbers = random.sample(range(1, count + 1), count)
    return [f"demo_{random.choice(_ANIMALS)}_{number:0{len(str(count))}}" for number in numbers]


def _holdings(accounts: int) -> list[int]:
    """Returns how many accounts each person holds, the largest holdings first."""
    threes = (accounts + 60) // 110
    twos = min(max(3, accounts // 13), accounts // 3)
    return [3] * threes + [2] * twos + [1] * (accounts - 3 * threes - 2 * twos)


def _rooms(tongue: str, speakers: int) -> list[Room]:
    topics = language(tongue).topics
    count = max(min(len(topics), speakers // 10), speakers // _PEOPLE_PER_ROOM, 1)
    rounds_and_topics = (divmod(number, len(topics)) for number in range(count))
    return [Room(topics[at] + (f"-{lap + 1}" if lap else ""), topics[at]) for lap, at in rounds_and_topics]


def _days_in_use(kind: str | None, held: int, random: Random) -> list[range]:
    first, last = max(0, random.randint(-90, 60)), min(DAYS, random.randint(DAYS - 60, DAYS + 90))
    if kind == "successor":
        share = (last - first) // held
        starts = [first] + [first + share * n + random.randint(-share // 4, share // 4) for n in range(1, held)]
        ends = [start - random.randint(0, share // 4) for start in starts[1:]] + [last]
        return [range(start, end) for start, end in zip(starts, ends, strict=True)]
    if kind == "alternating-days":
        return [range(first + n, last, held) for n in range(held)]
    if kind is None and random.random() < 0.35:  # Others come and go too, so that leaving proves nothing.
        cut = random.randint(first + 20, last - 20)
        return [random.choice([range(first, cut), range(cut, last)])]
    return [range(first, last)] * held


def _befriend(community: list[Person], random: Random) -> None:
    activity: dict[Room, list[float]] = defaultdict(list)
    for person in community:
        for account in person.accounts:
            for room in account.rooms:
                room.regulars.append(person)
                activity[room].append(account.conversations)
    for room, weights in activity.items():
        room.running_activity = list(accumulate(weights))
    for person in community:
        person.friends = [random.choice(person.accounts[0].rooms).regular(random) for _ in range(4)]
