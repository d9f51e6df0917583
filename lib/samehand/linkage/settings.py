"""The `link` and `check` settings."""

from pydantic import Field

from samehand.classifiers.settings import Classifier
from samehand.runtime.section import Section

# The settings that shape the `pairs` and the `score` stage.
PAIRING = {"fewest_posts", "most_posts", "candidates", "exact_up_to", "find_bots", "paper_features"}
SCORING = {"prior", "threshold", "fewest_words", "partners", "csv_rows", "second_opinion"}
SCORING |= {"signals", "use_names", "across_platforms"}
WORDS_FOR_A_POST = 20
"""A long post says as much as several chat lines."""


class LinkSettings(Section):
    known: str | None = Field(None, description="A table of pairs that reviewers settled, as `--known` gives it.")
    exclude: str | None = Field(None, description="A list of accounts to leave out, as `--exclude` gives it.")
    not_bots: str | None = Field(None, description="A list of accounts that are no bots, as `--not-bots` gives it.")
    model: str | None = Field(
        None, description="A saved model.json to use in place of training, as `--model` gives it."
    )
    watch: str | None = Field(None, description="A list of accounts to watch, as `--watch` gives it.")
    signals: str | None = Field(
        None, description="A table of IP addresses, e-mail addresses, devices and the like, as `--signals` gives it."
    )
    use_names: bool = Field(
        False, description="Weigh the likeness of user names and display names. They then no longer check a link."
    )
    update: bool = Field(False, description="Bring the last full run up to date, as `--update` asks.")
    prior: float | None = Field(
        None,
        gt=0,
        le=1,
        description="The share of accounts that you expect to have a second one. Unless set, it is estimated.",
    )
    across_platforms: bool = Field(
        False, description="List only pairs of accounts on different platforms, as `--across-platforms` asks."
    )
    threshold: float = Field(0.9, gt=0, lt=1, description="The probability from which a link ties a group together.")
    fewest_posts: int = Field(
        10,
        ge=2,
        description=f"An account is compared if it has this many posts, or {WORDS_FOR_A_POST} times as many words.",
    )
    fewest_words: int = Field(30, ge=0, description='With fewer words of its own, a link is "not enough evidence".')
    most_posts: int = Field(2000, ge=50, description="Posts read of one account; beyond it, a seeded sample of days.")
    candidates: int = Field(30, ge=10, le=200, description="Nearest accounts that each account is compared with.")
    partners: int = Field(10, ge=1, description="Best partners of each account that links.parquet keeps.")
    exact_up_to: int = Field(
        10_000,
        ge=0,
        description="Among more accounts, candidates come from a quicker search, which may miss a few.",
    )
    find_bots: bool = Field(True, description="Set bots and relays apart.")
    paper_features: bool = Field(
        False, description="Also weigh the linkage paper's features, but for the profile, and both string kernels."
    )
    second_opinion: Classifier | None = Field(
        None, description="One of the linkage paper's classifiers, whose score becomes a further column of the links."
    )
    csv_rows: int = Field(1000, ge=1, le=1_000_000, description="The likeliest links that links.csv lists.")


class CheckSettings(Section):
    prior: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="The share of new accounts that you expect to be one of the candidates. Unless set, it is 0.1, or "
        "0.02 where only watched accounts are candidates.",
    )
    candidates: int = Field(
        20, ge=10, le=10_000, description="Earlier accounts listed for each new one, without a watch list."
    )
    fewest_words: int = Field(
        10, ge=0, description="With fewer words of its own, an account has too little text to tell."
    )
    alert_probability: float = Field(
        0.5, gt=0, lt=1, description="The probability from which a match is in alerts.csv."
    )
    alert_days: int = Field(
        90, ge=1, description="Alerts are of accounts that first posted in this many last days of the data."
    )
