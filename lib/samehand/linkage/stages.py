"""The stored `pairs` and `train` stages."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.features.measuring import Recipe
from samehand.linkage.examples import Examples
from samehand.linkage.links import LIKELY, judged
from samehand.linkage.model import LinkModel
from samehand.linkage.pairing import pair_up
from samehand.linkage.paper_measures import PAPER_MEASURES
from samehand.linkage.roster import COMPARED
from samehand.linkage.self_check import self_check
from samehand.linkage.settings import PAIRING
from samehand.linkage.training import trained
from samehand.linkage.verdicts import excluded, verdicts
from samehand.linkage.worlds import REAL
from samehand.report.samples import samples
from samehand.runtime.run import Run
from samehand.runtime.stages import Stage

_STORED = {"accounts", "pairs"}
_NEEDS_COLUMN = {"time": "when accounts are active", "thread": "rooms and threads"}


def pairs(run: Run, ingested: Stage) -> Stage:
    """Holds pairs.parquet, accounts.parquet and samples.parquet."""
    settings, seed, left_out = run.settings.link, run.settings.seed, excluded(run)
    training = settings.model is None

    def build(stage: Stage) -> None:
        def keep(name: str, table: DataFrame) -> DataFrame:
            return stage.write_table(f"{name}.parquet" if name in _STORED else f"{stage.scratch.name}/{name}", table)

        pairing = pair_up(ingested.table("posts.parquet"), left_out, run.settings, keep, training=training)
        compared = pairing.accounts.where(F.col("status") == COMPARED)
        stage.write_table("samples.parquet", samples(pairing.posts.join(compared, "account", "left_semi"), seed))
        stage.facts |= {"accounts": pairing.statuses, "search_recall": pairing.search_recall, "split": training}
        stage.facts["synthetic"] = ingested.facts["synthetic"]
        if bots := pairing.statuses.get("bot"):
            stage.note(f"accounts set apart as bots or relays: {bots:,}. accounts.parquet says why.")
        if unknown := len(left_out) - pairing.statuses.get("excluded", 0):
            stage.note(f"of the accounts to exclude, {unknown:,} have no posts here. Check their spelling.")
        if found := pairing.search_recall:
            stage.note(
                f"above {settings.exact_up_to:,} accounts the search for candidates is not exhaustive. On a sample of "
                f"{found['sampled']}, it found the nearest account for {found['nearest']:.1%}, and {found['all']:.1%} "
                f"of the {settings.candidates} nearest."
            )
        for column in sorted(_NEEDS_COLUMN.keys() - ingested.facts["columns"]):
            stage.note(f"evidence from {_NEEDS_COLUMN[column]} was left out: the posts have no {column}.")

    paper = (
        [Recipe.from_settings(run.settings.features).digest(), run.settings.graph] if settings.paper_features else None
    )
    inputs = [settings.model_dump(include=PAIRING), seed, left_out, training, paper]
    return run.stage("pairs", 1, build, needs=[ingested], inputs=inputs)


def saved_model(run: Run) -> LinkModel | None:
    if run.settings.link.model is None:
        return None
    model = LinkModel.read(run.place(run.settings.link.model))
    if model.curves.keys() & PAPER_MEASURES and not run.settings.link.paper_features:
        raise InputError(f"{run.settings.link.model} needs the paper's features. Add --set link.paper_features=true.")
    return model


def train(run: Run, paired: Stage) -> Stage:
    """Holds model.json: a copy of `--model`, or one fitted to the pairs."""
    settings = run.settings.link
    saved = saved_model(run)
    if saved is None and not paired.facts["split"]:
        raise InputError(f"The pairs in {run.folder} were made for a saved model. Give --model, or run `pairs` again.")
    known = [] if saved else verdicts(run)

    def build(stage: Stage) -> None:
        stage.facts |= {"pairs": paired.fingerprint, "self_check": None}
        if saved:
            stage.write_text("model.json", saved.dump())
            stage.note("the model was saved from another run, so this one has no self-check.")
            return
        examples = Examples.collect(paired.table("pairs.parquet"), paired.table("accounts.parquet"), known)
        examples.check(settings.fewest_posts)
        model = trained(examples)
        stage.write_text("model.json", model.dump())
        real = paired.table("pairs.parquet").where(F.col("world") == REAL)
        likely = judged(real, model, paired.facts["accounts"][COMPARED], settings).where(F.col("probability") >= LIKELY)
        suspects = examples.among_owners(likely)
        stage.facts |= {"examples": len(examples.pairs), "self_check": self_check(examples, suspects, settings)}

    inputs = saved or [known, settings.prior, settings.fewest_words]
    return run.stage("train", 1, build, needs=[paired], inputs=inputs)
