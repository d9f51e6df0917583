"""The stored `train` stage."""

from typing import Any, TypedDict

import pandas as pd

from samehand.errors import InputError
from samehand.evaluation.self_check import self_check
from samehand.linkage.model import Model
from samehand.linkage.scoring.links import settled
from samehand.linkage.scoring.prior import with_prior
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import FEWEST_SPLIT, can_teach, trained, without_likely_pairs
from samehand.runtime.folder.stages import Stage
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import ACCOUNTS, MATCHES, PairsFacts, accounts_in_prior, pair_tables, real_pairs

MODEL = "model.json"
SELF_CHECKED = {"prior", "fewest_words"}
"""The settings on which the self-check depends."""


class TrainFacts(TypedDict):
    full_run: str
    """The fingerprint of the pairs that it learnt from."""
    estimated_prior: float
    settings: dict[str, Any]
    self_check: dict[str, Any] | None


def train(job: Linking, paired: Stage[PairsFacts]) -> Stage[TrainFacts]:
    """Returns the `train` stage, which holds MODEL: a copy of the saved one, or one fitted to the pairs."""
    settings, accounts = job.settings.link, accounts_in_prior(paired)
    if job.saved is None and not paired.facts["split"]:
        raise InputError("The stored pairs were made for a saved model. Give --model, or run `pairs` again.")

    def build(stage: Stage) -> TrainFacts:
        refuse_verdicts_on_nobody(job, paired)
        found = None if job.saved else examples(job, paired, stage)
        model = job.saved or trained(found)  # type: ignore[arg-type]
        model, share = with_prior(model, real_pairs(paired, stage), accounts, settings, saved=bool(job.saved))
        stage.write_text(MODEL, model.dump())
        check = None
        if found is None:
            stage.note("the model was saved from another run, so this one has no self-check.")
        elif not can_teach(found.pairs):
            stage.note(
                f"fewer than {FEWEST_SPLIT} accounts have enough posts to learn from, so the probabilities rest on "
                "built-in weights, which are cautious."
            )
        elif stage.is_stored:
            check = self_check(found, model, settings, settings.prior or share)
        return {
            "full_run": paired.facts["full_run"]["fingerprint"],
            "estimated_prior": share,
            "settings": asked,
            "self_check": check,
        }

    asked = settings.model_dump(include=SELF_CHECKED)
    return job.store.stage("train", 3, build, needs=[paired], inputs=[job.saved or job.known, asked])


def stored_model(stage: Stage) -> Model:
    return Model.model_validate_json(stage.read_bytes(MODEL))


def examples(job: Linking, paired: Stage[PairsFacts], stage: Stage) -> Examples:
    none = next(pair_tables(paired))[:0]  # The copies of a tiny corpus may have no pair.
    copies = pd.concat([none, *pair_tables(paired, real=False)], ignore_index=True)
    found = Examples.of(copies, paired.frame(MATCHES), real_pairs(paired, stage), job.known)
    return without_likely_pairs(found, accounts_in_prior(paired))


def refuse_verdicts_on_nobody(job: Linking, paired: Stage[PairsFacts]) -> None:
    """Refuses a `--known` file in which no pair is of two accounts that have posts."""
    if job.given and settled(job.given, paired.frame(ACCOUNTS)["account"]).empty:
        a, b, _ = min(job.given)
        raise InputError(
            f"No pair in {job.settings.link.known} is of two accounts that have posts here; its first is {a!r} and "
            f"{b!r}. Spell the names as links.csv does."
        )
