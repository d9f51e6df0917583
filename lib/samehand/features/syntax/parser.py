"""A UDPipe model, as a function from a sentence to its tree."""

import tempfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from ufal import udpipe

from samehand.errors import InputError
from samehand.features.syntax.trees import Node


class Parser:
    def __init__(self, model: bytes, source: str) -> None:
        with tempfile.TemporaryDirectory() as folder:  # UDPipe loads only from a path.
            file = Path(folder) / "model.udpipe"
            file.write_bytes(model)
            self._model = udpipe.Model.load(str(file))
        self._source = source
        self._tokeniser = self._model and self._model.newTokenizer(udpipe.Model.TOKENIZER_PRESEGMENTED)
        if self._tokeniser is None:
            raise InputError(
                f"{source} is not a UDPipe 1 model with a tokeniser. Replace it, or run `samehand models`."
            )

    def parse(self, text: str) -> list[Node]:
        """Returns a sentence's tree, over words that the model cuts as its treebank does: "don't" is two."""
        return [node for sentence in self.tokenise(text) for node in self.annotate(sentence)]

    def tokenise(self, text: str) -> Iterator[udpipe.Sentence]:
        """Yields the text as one sentence cut into words, or nothing if it is blank."""
        self._tokeniser.setText(" ".join(text.replace("\0", " ").split()))
        sentence = udpipe.Sentence()
        while self._tokeniser.nextSentence(sentence):
            yield sentence
            sentence = udpipe.Sentence()

    def annotate(self, sentence: udpipe.Sentence) -> list[Node]:
        """Tags and parses words that are already cut, in place."""
        error = udpipe.ProcessingError()
        for step in (self._model.tag, self._model.parse):
            if not step(sentence, udpipe.Model.DEFAULT, error):
                raise InputError(f"{self._source} cannot tag and parse ({error.message}). Use a model that does both.")
        return nodes_of(sentence)


def nodes_of(sentence: udpipe.Sentence) -> list[Node]:
    words = sentence.words
    return [
        Node(word.upostag, word.head, word.deprel, "Voice=Pass" in word.feats)
        for word in map(words.__getitem__, range(1, len(words)))
    ]


@lru_cache(maxsize=8)
def load_parser(model: bytes, source: str) -> Parser:
    """Loads a model once per worker process, and not once per task."""
    return Parser(model, source)
