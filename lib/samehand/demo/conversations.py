"""What the generated people say to each other, and when."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from samehand.demo.people import Account, Person, Room

BOT = "demo_helper_bot"

_BOT_ANSWERS = {
    "!rules": "House rules: be kind, stay on topic, and no advertising. Type !help for other commands.",
    "!help": "I know these commands: !rules, !help, !meetup. I am a bot; ask a moderator for anything else.",
    "!meetup": "The next meetup is on the first Saturday of the month. Add your name to the pinned list.",
}
# Model-written. Many people paste the same text, which must not make them look alike.
_PASTES = (
    "Your parcel could not be delivered because nobody was at the address. It will be held at the depot for "
    "seven working days, after which it will be returned to the sender.",
    "WARRANTY: This product is guaranteed against defects in materials and workmanship for twelve (12) months from "
    "the date of purchase. Normal wear, misuse and unauthorised repairs are not covered.",
    '```\nTraceback (most recent call last):\n  File "club/rota.py", line 41, in next_turn\n'
    "    return members[week]\nIndexError: list index out of range\n```",
    "Reminder from the organisers: the hall opens at half past six, tables must be cleared by ten, and the side "
    "door has to stay shut. Please bring your own mug.",
)


class ChatLine(NamedTuple):
    second: int  # since the community began
    account: str
    text: str
    thread: str
    replies_back: int  # to the post this many places earlier, or 0
    mention: str | None


def conversations(community: list[Person], random: Random) -> Iterator[ChatLine]:
    """Yields every post, one whole conversation after another."""
    for person in community:
        for account in person.accounts:
            for _ in range(account.conversations):
                day, room = random.choice(account.days), random.choice(account.rooms)
                hour = random.gauss(person.hour, 2.2) % 24
                guests = _guests(person, room, day, hour, random)
                start = day * 86_400 + int(min(hour, 23.5) * 3600)
                yield from _conversation([account, *guests], room, start, random)


def _guests(host: Person, room: Room, day: int, hour: float, random: Random) -> list[Account]:
    """Returns the friends and regulars who join a conversation. Nobody turns up under two names at once."""
    present, guests, wanted = [host], [], random.randint(1, 3)
    for _ in range(8):
        person = random.choice(host.friends) if random.random() < 0.5 else room.regular(random)
        hours_off = abs((hour - person.hour + 12) % 24 - 12)
        if person in present or hours_off > abs(random.gauss(0, 4)):
            continue
        account = person.account_on(day, random)
        if account is not None:
            present.append(person)
            guests.append(account)
            if len(guests) == wanted:
                break
    return guests


def _conversation(speakers: list[Account], room: Room, second: int, random: Random) -> list[ChatLine]:
    chance, thread = random.random, f"{room.name}/day-{second // 86_400 + 1:03}"
    posts: list[ChatLine] = []
    speaker, act = speakers[0], random.choice(("{question}", "{question}", "{remark}", "{greeting}"))
    turns = 2 + int(random.expovariate(1 / 6)) if len(speakers) > 1 else random.randint(1, 2)
    for turn in range(turns):
        voice, last = speaker.voice, posts[-1] if posts else None
        text, replies_back, mention = voice.write(act, room.topic, random), 0, None
        if last is not None and last.account not in (speaker.name, BOT) and chance() < 0.6:
            replies_back = 1
            if chance() < 0.55:
                mention = last.account
                text = voice.address.format(name=mention, text=text)
            elif chance() < 0.06 and "\n" not in last.text and last.mention is None:
                text = f"> {last.text}\n{text}"
        elif (oddity := chance()) < 0.03:
            text += f" https://example.org/{random.randrange(16**6):06x}"
        elif oddity < 0.042 and voice.language.capitals:
            text += "\n" + random.choice(_PASTES)
        posts.append(ChatLine(second, speaker.name, text, thread, replies_back, mention))

        if chance() < 0.012 and voice.language.capitals:
            command = random.choice(list(_BOT_ANSWERS))
            second += 20
            posts.append(ChatLine(second, speaker.name, command, thread, 0, None))
            posts.append(ChatLine(second + 1, BOT, f"@{speaker.name} {_BOT_ANSWERS[command]}", thread, 1, speaker.name))

        second += 5 + int(random.expovariate(1 / 70))
        following = speakers[(turn + 1) % len(speakers)] if chance() < 0.7 else random.choice(speakers)
        act = _next_act(act, following is speaker, turn == turns - 2, random)
        speaker = following
    return posts


def _next_act(act: str, same_speaker: bool, closing: bool, random: Random) -> str:
    if closing and random.random() < 0.2:
        return "{farewell}"
    if same_speaker:
        return "{answer}" if act == "{answer}" else "{remark}"
    return random.choice(_FOLLOWS[act])


_FOLLOWS = {
    "{greeting}": ("{greeting}", "{question}", "{remark}"),
    "{question}": ("{answer}",),
    "{answer}": ("{reaction}", "{reaction}", "{answer}", "{question}", "{remark}"),
    "{remark}": ("{reaction}", "{remark}", "{answer}", "{question}"),
    "{reaction}": ("{remark}", "{remark}", "{question}"),
    "{farewell}": ("{farewell}",),
}


def announcements(community: list[Person]) -> Iterator[ChatLine]:
    """Yields the bot's greeting on each account's first day, so that a community of any size has a bot."""
    for person in community:
        for account in person.accounts:
            day = account.days[0]
            text = f"Welcome, @{account.name}! Please read the pinned rules, and type !help if you get stuck."
            yield ChatLine(day * 86_400, BOT, text, f"{account.rooms[0].name}/day-{day + 1:03}", 0, account.name)
