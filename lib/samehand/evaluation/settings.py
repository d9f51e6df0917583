"""The `evaluate` settings. The defaults are the paper's study."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from samehand.classifiers.settings import Classifier
from samehand.runtime.section import Section

MethodName = Literal[
    "activity",
    "linguistic",
    "network",
    "all",
    "similarities",
    "combined",
    "activity_text",
    "linguistic_text",
    "network_text",
    "all_text",
    "combined_text",
    "samehand",
]
FEWEST_USERS = 10  # Fewer do not make 9 false pairs for each true one.
PAPER_FALSE_PAIRS = 39_800


class EvaluateSettings(Section):
    min_posts: int = Field(10, ge=2, description="Accounts with fewer posts are neither sampled nor candidates.")
    users: list[Annotated[int, Field(ge=FEWEST_USERS, le=2000)]] = Field(
        [200, 300, 400, 500],
        min_length=1,
        description="Sample sizes of the first sweep. The table, the second sweep and strict training use the first.",
    )
    false_pairs: list[Annotated[int, Field(ge=100, le=500_000)]] = Field(
        [*range(1800, 39_600, 1800), PAPER_FALSE_PAIRS], description="Steps of the second sweep; [] leaves it out."
    )
    split: Literal["random", "interleaved"] = Field(
        "random", description="How the paper's protocol deals an account's posts to its two halves."
    )
    classifiers: list[Classifier] = Field(
        list(get_args(Classifier)), description="Columns of the table; [] leaves it out."
    )
    sweep_methods: list[MethodName] = Field(
        ["all_text", "samehand"], min_length=1, description="Methods that the forest runs in both sweeps."
    )
    folds: int = Field(10, ge=2, le=100, description="Folds of the cross-validation.")
    repeats: int = Field(5, ge=1, le=100, description="Times that it is repeated, each on other folds.")
    significance: float = Field(
        0.01, gt=0, le=1, description="A feature is kept if its Kolmogorov-Smirnov p-value is at most this."
    )
    queries: int = Field(
        200, ge=0, le=5000, description="Accounts asked about under the strict protocol; 0 leaves it out."
    )
    shipped_model: bool = Field(True, description="Also rank with the model of `link`, which takes a run of it.")
    edit_posts: int = Field(
        30, ge=1, le=1000, description="Edit distance is exact up to this many posts an account, then on a sample."
    )
    dimensions: int = Field(50, ge=2, le=300, description="Length of a Word2Vec vector.")
    network_words: int = Field(16, ge=1, le=256, description="Words of each account that the neural network reads.")
