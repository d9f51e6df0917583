"""How one person writes: favourite words, spellings and punctuation."""

import re
from dataclasses import dataclass, fields, replace
from random import Random
from typing import Any

from samehand.demo.language import Language

_A_BEFORE_VOWEL = re.compile(r" a (?=[aeio])")
_STOPS = ["", "", "", "", ".", ".", ".", "!", "...", "..", "!!", " !", "…", "~"]


@dataclass(frozen=True, slots=True)
class Voice:
    """Every habit is a tendency: a rate, or a choice that is kept only some of the time."""

    language: Language
    favourites: dict[str, int]  # list -> its favourite entry
    spellings: dict[str, str]
    loyalty: float
    misspelling: float
    capitals: float
    small_i: float
    no_apostrophes: float
    openers: float
    closers: float
    smileys: float
    rambling: float
    slips: float
    stop: str
    question: str
    comma: str
    address: str

    def drifted(self, random: Random, share: float) -> "Voice":
        """Returns this voice with about ``share`` of its habits drawn afresh."""
        other = new_voice(self.language, random)
        changed: dict[str, Any] = {f.name: getattr(other, f.name) for f in fields(self) if random.random() < share}
        changed["favourites"] = {
            name: other.favourites[name] if random.random() < share else entry
            for name, entry in self.favourites.items()
        }
        changed["spellings"] = {
            **{word: form for word, form in other.spellings.items() if random.random() < share},
            **{word: form for word, form in self.spellings.items() if random.random() >= share},
        }
        return replace(self, **changed)

    def write(self, act: str, topic: str, random: Random) -> str:
        """Returns one post for an `act`, such as `{question}`, `{answer}` or `{greeting}`."""
        chance, language = random.random, self.language
        text = self._say(act, topic, random)
        if act in ("{answer}", "{remark}", "{question}"):
            while chance() < self.rambling:
                text = self._say("{remark}", topic, random) + self._say("{joiner}", topic, random) + text
            if chance() < self.openers:
                text = f"{self._say('{opener}', topic, random)}{language.comma} {text}"
            if act != "{question}" and chance() < self.closers:
                text = f"{text}{language.comma} {self._say('{closer}', topic, random)}"
        if chance() < 0.7:
            text = text.replace(f"{language.comma} ", self.comma)
        if chance() < self.slips and len(text) > 8:
            at = 1 + int(chance() * (len(text) - 3))
            text = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
        if language.capitals:
            text = self._typed_in_english(text, random)
        if act == "{question}":
            text += self.question if chance() < 0.6 else language.question_mark
        elif chance() < 0.5:
            text += self.stop
        if chance() < self.smileys:
            text += " " + self._say("{smiley}", topic, random)
        return text

    def _typed_in_english(self, text: str, random: Random) -> str:
        text = _A_BEFORE_VOWEL.sub(" an ", text)
        if random.random() < self.no_apostrophes:
            text = text.replace("'", "")
        if random.random() < self.small_i:
            text = text.lower()
        return text[0].upper() + text[1:] if random.random() < self.capitals else text

    def _say(self, name: str, topic: str, random: Random) -> str:
        chance, lists = random.random, self.language.lists
        if name not in lists:
            name += topic
        entries = lists[name]
        favourite = self.favourites.get(name)
        if favourite is not None and chance() < self.loyalty:
            phrase = entries[favourite]
        else:
            phrase = entries[int(chance() ** 1.7 * len(entries))]  # Earlier entries are everyone's commoner words.
        if len(phrase) == 1:
            return phrase[0]
        parts = list(phrase)
        for at in range(1, len(parts), 2):
            choice = parts[at]
            if choice[0] == "{":
                parts[at] = self._say(choice, topic, random)
            elif choice in self.spellings and chance() < self.misspelling:
                parts[at] = self.spellings[choice]
        return "".join(parts)


# Lists of whole sentences have no favourite: people repeat their words, and only bots their sentences.
_WORD_LISTS = [
    f"{{{name}}}"
    for name in (
        *("opener", "closer", "joiner", "hedge", "very", "good", "bad", "past", "soon", "someone"),
        *("thanks", "agree", "laugh", "hello", "everyone", "bye", "smiley"),
    )
]


def new_voice(language: Language, random: Random) -> Voice:
    def mostly_or_seldom(share: float) -> float:
        return random.uniform(0.55, 0.95) if random.random() < share else random.uniform(0, 0.2)

    mark, comma = language.question_mark, language.comma
    quirks = random.sample(list(language.spellings), random.randint(2, 8))
    return Voice(
        language=language,
        favourites={name: random.randrange(len(language.lists[name])) for name in _WORD_LISTS},
        spellings={word: _one_of(language.spellings[word], random) for word in quirks},
        loyalty=random.uniform(0.3, 0.65),
        misspelling=random.uniform(0.45, 0.9),
        capitals=mostly_or_seldom(0.45),
        small_i=mostly_or_seldom(0.35),
        no_apostrophes=mostly_or_seldom(0.3),
        openers=random.uniform(0.05, 0.35),
        closers=random.uniform(0.03, 0.25),
        smileys=random.random() ** 2 * 0.35,
        rambling=random.uniform(0.05, 0.4),
        slips=random.random() ** 2 * 0.12,
        stop=random.choice(_STOPS),
        question=_one_of([mark, mark, "", mark * 2, f" {mark}", f"{mark}!", mark * 3], random),
        comma=_one_of([f"{comma} ", f"{comma} ", " ", " ", comma, f" {comma} "], random),
        address=_one_of(["@{name} {text}", "@{name} {text}", "@{name}: {text}", "{text} @{name}"], random),
    )


def _one_of(choices: list[str], random: Random) -> str:
    return choices[int(random.random() ** 1.5 * len(choices))]
