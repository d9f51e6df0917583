"""The stored `score` stage."""

from typing import Any, NotRequired, TypedDict

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.linkage.scoring.changes import changes
from samehand.linkage.scoring.groups import groups
from samehand.linkage.scoring.links import expected_false, judged, links
from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.scoring.probability import pair_prior
from samehand.linkage.settings import SCORING
from samehand.linkage.tables import COMPARED, ENDS
from samehand.linkage.training.second_opinion import check_second_opinion, with_second_opinion
from samehand.runtime.spreadsheet import to_csv
from samehand.runtime.stages import Stage, fingerprint
from samehand.steps.linking import Linking
from samehand.steps.pairs import ACCOUNTS, SAMPLES, PairsFacts
from samehand.steps.train import MODEL, SELF_CHECKED, TrainFacts, examples, real_pairs, self_checked, usable_verdicts

VERSION = 2
LINKS = "links.parquet"
OUTPUTS = (LINKS, "links.csv", "groups.parquet", ACCOUNTS, "changes.parquet", "changes.csv")


class ScoreFacts(TypedDict):
    content: str
    """The fingerprint of the links, whatever run they were compared with."""
    since: str | None
    """The fingerprint of that run's score stage."""
    changes: NotRequired[dict[str, int]]
    synthetic: bool
    earlier_notes: list[str]
    prior: float
    """Of any one pair."""
    prior_words: str
    accounts_compared: int
    pairs: int
    threshold: float
    self_check: dict[str, Any] | None
    expected_false_links: list[dict[str, Any]]


def score(job: Linking, paired: Stage[PairsFacts], trained: Stage[TrainFacts]) -> Stage[ScoreFacts]:
    """Holds LINKS; and where it is stored, all OUTPUTS and what the report and `explain` read."""
    if trained.facts["pairs"] != paired.fingerprint:
        raise InputError("The folder's model is older than its pairs. Run `samehand train` on it first.")
    settings, compared = job.settings.link, paired.facts["accounts"][COMPARED]
    check_second_opinion(settings, split=paired.facts["split"])
    inputs = [settings.model_dump(include=SCORING), job.known]
    content = fingerprint("score", VERSION, [paired, trained], inputs)
    earlier: Stage[ScoreFacts] | None = job.store.published("score")
    if earlier and earlier.facts["synthetic"] != paired.facts["synthetic"]:
        earlier = None
    since = None
    if earlier:  # A rerun with the same results keeps the comparison that the last run made.
        since = earlier.facts["since"] if earlier.facts["content"] == content else earlier.fingerprint

    def build(stage: Stage) -> ScoreFacts:
        model, verdicts = LinkModel.model_validate_json(trained.read_bytes(MODEL)), usable_verdicts(job, paired)
        if verdicts is not None and (absent := len(job.known) - verdicts.count()):
            stage.note(f"{absent:,} of the {len(job.known):,} settled pairs name an account that has no posts here.")
        scored = stage.keep("judged", judged(real_pairs(paired), model, compared, settings))
        table = links(scored, verdicts, settings.partners)
        if name := settings.second_opinion:
            table = with_second_opinion(table, real_pairs(paired), examples(job, paired), name, job.settings.seed)
        table, counts = _with_changes(table, earlier, stage, settings.csv_rows)
        table, prior = stage.write_table(LINKS, table), pair_prior(settings.prior, compared)
        if stage.is_stored:
            for file in (ACCOUNTS, SAMPLES):
                (paired.place / file).copy_to(stage.place / file)
            likeliest = table.orderBy(F.desc("probability"), F.desc("log10_likelihood_ratio"), *ENDS)
            stage.write_text("links.csv", to_csv(likeliest.limit(settings.csv_rows).toPandas().round(4)))
            stage.write_table("groups.parquet", groups(table, settings.threshold))
        facts: ScoreFacts = {
            "content": content,
            "since": since,
            "synthetic": paired.facts["synthetic"],
            "earlier_notes": [*paired.notes, *trained.notes],
            "prior": prior,
            "prior_words": (
                f"The probabilities assume that {settings.prior * 100:g}% of the accounts have a second account here, "
                f"which makes 1 pair in {1 / prior:,.0f}. Set your own share with --prior."
            ),
            "accounts_compared": compared,
            "pairs": scored.count(),
            "threshold": settings.threshold,
            "self_check": _self_check(job, paired, trained, model),
            "expected_false_links": expected_false(table),
        }
        return {**facts, "changes": counts} if counts else facts

    return job.store.stage("score", VERSION, build, needs=[paired, trained], inputs=[inputs, since])


def _self_check(
    job: Linking, paired: Stage[PairsFacts], trained: Stage[TrainFacts], model: LinkModel
) -> dict[str, Any] | None:
    """Training's own, unless that was made under another prior."""
    check, now = trained.facts["self_check"], job.settings.link.model_dump(include=SELF_CHECKED)
    if check is None or now.items() <= trained.asked()["link"].items():
        return check
    return self_checked(job, paired, examples(job, paired), model)


def _with_changes(
    table: DataFrame, earlier: Stage | None, stage: Stage, csv_rows: int
) -> tuple[DataFrame, dict[str, int]]:
    if earlier is None:
        return table.withColumn("change", F.lit(None).cast("string")), {}
    table = stage.keep("links", table)
    followed = changes(table, earlier.table(LINKS))
    listed = stage.write_table("changes.parquet", followed.where(F.col("change") != "same"))
    first = listed.orderBy(F.desc(F.greatest("probability", "earlier_probability")), *ENDS).limit(csv_rows)
    stage.write_text("changes.csv", to_csv(first.toPandas().round(4)))
    counts = {row.change: row["count"] for row in listed.groupBy("change").count().collect()}
    with_column = table.join(followed.select(*ENDS, "change"), ENDS, "left")
    return with_column, {change: counts.get(change, 0) for change in ("new", "changed", "gone")}
