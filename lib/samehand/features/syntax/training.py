"""Trains a UDPipe tokeniser, tagger and parser on Universal Dependencies sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from ufal import udpipe

from samehand.errors import InputError

_TOKENISER = "dimension=16;batch_size=50;learning_rate=0.005"
# UDPipe's default tagger looks two tags back through some 70 templates, mostly for morphology that is not counted here.
_TAGGER_CUES = (
    *("Tag -1", "Form 0", "Form -1", "Form 1", "Form 2", "Form 0,Form -1", "Form 0,Form 1", "Form 0,Tag -1"),
    *("Prefix1 0", "Prefix2 0", "Prefix3 0", "Suffix1 0", "Suffix2 0", "Suffix3 0", "Suffix4 0"),
    *("Num 0", "Cap 0", "Dash 0"),
)
_TAGGER = (
    "order=2;use_lemma=0;provide_lemma=0;use_xpostag=0;provide_xpostag=0;guesser_suffix_rules=8;"
    "guesser_enrich_dictionary=3;templates=Tag 0\n" + "".join(f"Tag 0,{cue}\n" for cue in _TAGGER_CUES)
)


@dataclass(frozen=True)
class Effort:
    """Passes for each part of the model. With none for the tokeniser, words are cut by UDPipe's generic rules."""

    tokeniser: int
    tagger: int
    parser: int

    @classmethod
    def for_words(cls, words: int) -> "Effort":
        """Returns the passes for a treebank of so many words. A small one needs more, and can afford them."""
        return cls(tokeniser=3, tagger=6, parser=8) if words > 100_000 else cls(tokeniser=30, tagger=10, parser=15)


def train(conllu: Sequence[str], effort: Effort | None = None) -> bytes:
    """Trains a model on sentences in CoNLL-U, and returns its file's bytes.

    The networks are about a sixth of UDPipe's default size, since parsing is the dearest step of a run.
    """
    sentences = udpipe.Sentences()
    for block in conllu:
        sentences.push_back(_keep_only_what_features_use(read_sentence(block)))
    effort = effort or Effort.for_words(sum(len(sentence.words) - 1 for sentence in sentences))
    error = udpipe.ProcessingError()
    model = udpipe.Trainer.train(
        "morphodita_parsito",
        sentences,
        udpipe.Sentences(),
        f"epochs={effort.tokeniser};{_TOKENISER}" if effort.tokeniser else "model=generic",
        f"iterations={effort.tagger};{_TAGGER}",
        f"iterations={effort.parser};hidden_layer=80;embedding_form=32;embedding_upostag=16;embedding_feats=0;"
        "embedding_deprel=8;structured_interval=0",
        error,
    )
    if error.occurred():
        raise InputError(f"UDPipe cannot learn from this treebank: {error.message}")
    return bytes(model)


def read_sentence(block: str) -> udpipe.Sentence:
    reader, sentence, error = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentence(), udpipe.ProcessingError()
    reader.setText(block + "\n\n")
    if not reader.nextSentence(sentence, error):
        raise InputError(f"The treebank is not valid CoNLL-U: {error.message or 'a sentence has no words'}")
    return sentence


def _keep_only_what_features_use(sentence: udpipe.Sentence) -> udpipe.Sentence:
    """Drops all morphology but the passive voice, since each feature multiplies the tag set and the time."""
    for index in range(1, len(sentence.words)):
        word = sentence.words[index]
        word.feats = "Voice=Pass" if "Voice=Pass" in word.feats else ""
    return sentence
