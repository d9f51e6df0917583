from itertools import product

import pytest

from samehand.features.syntax.training import Effort, train


def toy_sentence(subject, verb, noun):
    words = [(subject, "PRON", 2, "nsubj"), (verb, "VERB", 0, "root"), ("the", "DET", 4, "det")]
    words += [(noun, "NOUN", 2, "obj"), (".", "PUNCT", 2, "punct")]
    return "\n".join(
        f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t{'SpaceAfter=No' if number == 4 else '_'}"
        for number, (form, tag, head, relation) in enumerate(words, 1)
    )


@pytest.fixture(scope="session")
def toy_treebank():
    """A hundred sentences of one shape: "We saw the dog."."""
    subjects, verbs = ("We", "I", "They", "You"), ("saw", "fed", "met", "found", "liked")
    return [toy_sentence(*words) for words in product(subjects, verbs, ("dog", "cat", "horse", "bird", "goat"))]


@pytest.fixture(scope="session")
def models(tmp_path_factory, toy_treebank):
    folder = tmp_path_factory.mktemp("models")
    (folder / "en.udpipe").write_bytes(train(toy_treebank, Effort(tokeniser=0, tagger=2, parser=3)))
    return folder
