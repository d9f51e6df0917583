"""Every per-account feature, in the order of its table's columns."""

from samehand.features.activity import ACTIVITY
from samehand.features.characters import CHARACTERS
from samehand.features.feature import CountedFeature, Feature
from samehand.features.lexicons import LEXICONS
from samehand.features.profile import PROFILE
from samehand.features.syntax.features import SYNTAX
from samehand.features.words import SENTENCES, WORDS

COUNTED: tuple[CountedFeature, ...] = (*ACTIVITY, *CHARACTERS, *WORDS, *SENTENCES, *LEXICONS, *SYNTAX)
FEATURES: tuple[Feature, ...] = (*COUNTED, *PROFILE)
"""The columns of features.parquet."""

NETWORK: tuple[Feature, ...] = (
    Feature("pagerank", "network", "network", "PageRank"),
    Feature("hub", "network", "network", "how much it addresses much-addressed accounts"),
    Feature("authority", "network", "network", "how much it is addressed by talkative accounts"),
    Feature("eigenvector", "network", "network", "how central the accounts that address it are"),
    Feature("triangles", "network", "network", "pairs of its contacts who are also in contact"),
    Feature("clustering", "network", "network", "share of the pairs of its contacts who are also in contact"),
)
"""The numeric columns of graph.parquet."""
