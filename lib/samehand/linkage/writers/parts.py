"""The parts of the writer model: each is one comparison in one view."""

from dataclasses import dataclass

from samehand.linkage.encoding import views
from samehand.linkage.writers.comparisons import Comparison
from samehand.linkage.writers.comparisons import DirichletMultinomial as Choices
from samehand.linkage.writers.comparisons import GammaPoisson as Rates
from samehand.linkage.writers.comparisons import RareCosine as Rare
from samehand.linkage.writers.comparisons import WhitenedCosine as Cosine


@dataclass(frozen=True)
class Part:
    view: views.View
    comparison: type[Comparison]
    features: int
    """How many of the view's commonest features are compared; or for a `RareCosine`, left out."""
    evidence: str
    """The key of `EVIDENCE` that it counts toward."""
    words: str
    """What a reviewer reads."""
    share: float = 0
    """Its weight in the overall fit, by which candidates are found."""
    portable: bool = True
    """Whether it means anything for two accounts on different platforms. If not, it is missing there."""

    @property
    def name(self) -> str:
        return f"rare_{self.view.name}" if self.comparison is Rare and self.features else self.view.name


PARTS = (
    Part(views.CHARACTERS, Cosine, 10_000, "style", "runs of characters", 1),
    Part(views.SHAPES, Cosine, 5000, "style", "patterns of capitals, digits and punctuation", 1),
    Part(views.CAPITALS, Choices, 5000, "style", "capitals", 0.3, portable=False),
    Part(views.PUNCTUATION, Choices, 5000, "style", "apostrophes, commas and spaces", 0.4, portable=False),
    Part(views.TOKENS, Rates, 6000, "style", "words and signs as they are typed", 0.6),
    Part(views.WORDS, Cosine, 3000, "words", "everyday words", 0.5),
    Part(views.PHRASES, Rates, 20_000, "words", "turns of phrase", 0.5),
    Part(views.GRAMMAR, Rates, 20_000, "words", "grammar and word order", 0.3),
    Part(views.SYNONYMS, Choices, 1000, "words", "choices such as maybe or perhaps", 0.3),
    Part(views.NOTATION, Rates, 3000, "words", "signs within words, as in paths, options and numbers", 0.3),
    Part(views.WORDS, Rare, 2000, "subject", "rare words", 0.2),
    Part(views.CONTACTS, Rare, 0, "contacts", "the people whom they address", portable=False),
    Part(views.COMPANY, Rare, 0, "contacts", "the people who post just before or after them", 0.1, portable=False),
    Part(views.THREADS, Rare, 0, "places", "threads", portable=False),
    Part(views.ROOMS, Rare, 0, "places", "rooms", 0.1, portable=False),
    Part(views.TIMES, Choices, 1000, "timing", "hours of the day, and weekends", 0.3),
    Part(views.RHYTHM, Choices, 1000, "timing", "length of posts, and pauses between them", 0.2, portable=False),
)
