from random import Random

import pytest


class Writer:
    """Draws from words that everyone uses, at rates of its own, and from a few that only it uses."""

    def __init__(self, name):
        self._random = Random(name)
        self._words = _words(Random("language"), 150) + _words(self._random, 25)
        self._rates = [self._random.lognormvariate(0, 0.6) / (1 + rank % 150 / 10) for rank in range(175)]

    def write(self, words=300):
        return " ".join(self._random.choices(self._words, self._rates, k=words)) + "."


def _words(random, count):
    syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
    return ["".join(random.choices(syllables, k=random.randint(1, 4))) for _ in range(count)]


@pytest.fixture
def writers():
    return {name: Writer(name) for name in "abcdef"}


@pytest.fixture
def known(writers):
    return {name: [writers[name].write() for _ in range(3)] for name in "abcd"}


@pytest.fixture
def unknown(writers):
    """Each document's name begins with its author's."""
    return {f"{name}{number}.txt": writers[name].write() for name in "abcd" for number in (1, 2)}


@pytest.fixture
def background():
    people = {name: Writer(name) for name in "pqrstu"}
    return {name: [writer.write(200), writer.write(200)] for name, writer in people.items()}


@pytest.fixture
def mix(writers):
    """From a string such as "aabba" to a paragraph by each of those writers."""
    return lambda order: [writers[name].write(90) for name in order]


@pytest.fixture
def folders(tmp_path, known, unknown):
    files = {f"known/{name}/{number}.txt": text for name in known for number, text in enumerate(known[name])}
    for name, text in (files | {f"unknown/{name}": text for name, text in unknown.items()}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path / "known", tmp_path / "unknown"
