"""The stored `train` stage."""

from collections.abc import Callable
from typing import Any, NotRequired, TypedDict

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.evaluation.self_check import self_check
from samehand.linkage.scoring.links import LIKELY, settled
from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.scoring.probability import judge
from samehand.linkage.tables import CORPUS, ENDS
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import trained
from samehand.linkage.training.suspects import without_suspects
from samehand.runtime.folder.stages import Stage
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import ACCOUNTS, PAIRS, PairsFacts, accounts_in_prior

MODEL = "model.json"
SELF_CHECKED = {"prior", "fewest_words"}
"""The settings on which the self-check depends."""


class TrainFacts(TypedDict):
    pairs: str
    """The fingerprint of the pairs that it learnt from."""
    examples: NotRequired[int]
    self_check: dict[str, Any] | None


def train(
    job: Linking, paired: Stage[PairsFacts], on_collected: Callable[[], None] = lambda: None
) -> Stage[TrainFacts]:
    """Holds MODEL: a copy of the saved one, or one fitted to the pairs. After `on_collected`, it needs no Spark."""
    settings = job.settings.link
    if job.saved is None and not paired.facts["split"]:
        raise InputError("The stored pairs were made for a saved model. Give --model, or run `pairs` again.")

    def build(stage: Stage) -> TrainFacts:
        if job.saved:
            stage.write_text(MODEL, job.saved.dump())
            stage.note("the model was saved from another run, so this one has no self-check.")
            return {"pairs": paired.fingerprint, "self_check": None}
        usable_verdicts(job, paired)
        found = examples(job, paired, on_collected)
        model = trained(found)
        stage.write_text(MODEL, model.dump())
        check = self_checked(job, paired, found, model) if stage.is_stored else None
        return {"pairs": paired.fingerprint, "examples": len(found.pairs), "self_check": check}

    inputs = job.saved or [job.known, settings.model_dump(include=SELF_CHECKED)]
    return job.store.stage("train", 2, build, needs=[paired], inputs=inputs)


def examples(job: Linking, paired: Stage[PairsFacts], on_collected: Callable[[], None] = lambda: None) -> Examples:
    found = Examples.collect(paired.table(PAIRS), paired.table(ACCOUNTS), job.known)
    found.check(job.settings.link.fewest_posts)
    on_collected()
    return without_suspects(found, accounts_in_prior(paired))


def real_pairs(paired: Stage[PairsFacts]) -> DataFrame:
    """Returns the measured pairs of the corpus as it is."""
    return paired.table(PAIRS).where(F.col("world") == CORPUS)


def self_checked(job: Linking, paired: Stage[PairsFacts], found: Examples, model: LinkModel) -> dict[str, Any]:
    """Returns the self-check on the examples `found`, leaving out the real pairs that `model` finds likely."""
    likely = judge(found.real, model, accounts_in_prior(paired), job.settings.link)["probability"] >= LIKELY
    return self_check(found, list(found.real.loc[likely, ENDS].itertuples(index=False, name=None)), job.settings.link)


def usable_verdicts(job: Linking, paired: Stage[PairsFacts]) -> DataFrame | None:
    """Returns the verdicts on accounts that have posts. A `--known` file without any such verdict is refused."""
    if not job.known:
        return None
    table, given = settled(job.known, paired.table(ACCOUNTS)), {(a, b) for a, b, _ in job.given}
    if given and given.isdisjoint((a, b) for a, b, _ in table.collect()):
        a, b = min(given)
        raise InputError(
            f"No pair in {job.settings.link.known} is of two accounts that have posts here; its first is {a!r} and "
            f"{b!r}. Spell the names as links.csv does."
        )
    return table
