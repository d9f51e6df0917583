"""The stored `score` stage."""

from datetime import UTC, datetime
from typing import Any, NotRequired, TypedDict

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand import __version__
from samehand.errors import InputError
from samehand.linkage.scoring.changes import changes, with_reasons
from samehand.linkage.scoring.groups import groups
from samehand.linkage.scoring.links import across_platforms, expected_false, judged, links, settled
from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.scoring.prior import estimated_shares
from samehand.linkage.scoring.probability import pair_prior
from samehand.linkage.settings import SCORING
from samehand.linkage.tables import COMPARED, ENDS
from samehand.linkage.training.second_opinion import check_second_opinion, with_second_opinion
from samehand.report.wording import counted
from samehand.runtime.folder.stages import Stage, fingerprint
from samehand.runtime.spark.concurrency import together
from samehand.runtime.spreadsheet import to_csv
from samehand.steps.ingesting.ingest import Ingested
from samehand.steps.ingesting.watching import all_posts
from samehand.steps.linking.identity import fitted_identity, further_pairs, identity_inputs, weighed
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import ACCOUNTS, ACTIVE, PAIRS, SAMPLES, PairsFacts, accounts_in_prior
from samehand.steps.linking.train import (
    MODEL,
    SELF_CHECKED,
    TrainFacts,
    examples,
    real_pairs,
    self_checked,
    usable_verdicts,
)

ONE_PLATFORM = "--across-platforms needs posts of two platforms. Give each as --platform NAME=INPUT."
VERSION = 3
LINKS = "links.parquet"
OUTPUTS = (LINKS, "links.csv", "groups.parquet", ACCOUNTS, "changes.parquet", "changes.csv")


class Basis(TypedDict):
    """What the probabilities rest on, so that a later run can tell what moved one."""

    pairs: str
    model: str
    settings: dict[str, Any]
    identity: NotRequired[str]


class ScoreFacts(TypedDict):
    content: str
    """The fingerprint of the links, whatever run they were compared with."""
    since: str | None
    """The fingerprint of that run's score stage."""
    changes: NotRequired[dict[str, int]]
    version: NotRequired[str]
    time: NotRequired[str]
    """By which samehand the links were made, and when."""
    synthetic: bool
    earlier_notes: list[str]
    prior: float
    """Of any one pair."""
    prior_words: str
    estimated_prior: list[float]
    """The low and the high share of accounts with a second one that the links themselves suggest."""
    accounts_compared: int
    accounts_in_prior: int
    accounts_indexed: int | None
    basis: Basis
    pairs: int
    threshold: float
    self_check: dict[str, Any] | None
    expected_false_links: list[dict[str, Any]]


def score(job: Linking, ingested: Ingested, paired: Stage[PairsFacts], trained: Stage[TrainFacts]) -> Stage[ScoreFacts]:
    """Holds LINKS; and where it is stored, all OUTPUTS and all that the report and `explain` read but the index."""
    if trained.facts["pairs"] != paired.fingerprint:
        raise InputError("The folder's model is older than its pairs. Run `samehand train` on it first.")
    settings, compared = job.settings.link, accounts_in_prior(paired)
    if settings.across_platforms and not job.identities.platforms:
        raise InputError(ONE_PLATFORM)
    check_second_opinion(settings, split=paired.facts["split"])
    inputs = [settings.model_dump(include=SCORING), job.known, *([job.disputed] if job.disputed else [])]
    inputs += ["across platforms"] * settings.across_platforms
    inputs += (beyond_writing := identity_inputs(job, ingested))
    content = fingerprint("score", VERSION, [paired, trained], inputs)
    earlier: Stage[ScoreFacts] | None = job.store.published("score")
    if earlier and earlier.facts["synthetic"] != paired.facts["synthetic"]:
        earlier = None
    since = None
    if earlier:  # A rerun with the same results keeps the comparison that the last run made.
        since = earlier.facts["since"] if earlier.facts["content"] == content else earlier.fingerprint

    def build(stage: Stage) -> ScoreFacts:
        model, verdicts = LinkModel.model_validate_json(trained.read_bytes(MODEL)), usable_verdicts(job, paired)
        if lacking := model.curves.keys() - set(paired.table(PAIRS).columns):
            raise InputError(
                f"The model weighs {', '.join(sorted(lacking))}, which the folder's pairs lack. "
                "Run `samehand link` on the posts again."
            )
        if verdicts is not None and (absent := len(job.known) - verdicts.count()):
            stage.note(f"{absent:,} of the {len(job.known):,} settled pairs name an account that has no posts here.")
        if job.disputed:
            stage.note(f"disputed, since reviewers disagree: {counted(len(job.disputed), 'pair')}. None trains.")
            verdicts = settled([*job.known, *((a, b, None) for a, b in job.disputed)], paired.table(ACCOUNTS))
        scored = candidates = stage.keep("judged", judged(real_pairs(paired), model, compared, settings))
        if identity := fitted_identity(job, ingested, paired, stage):
            further = further_pairs(job, candidates, identity, model, paired, stage)
            scored = stage.keep("weighed", weighed(job, candidates.unionByName(further), identity, paired))
        if settings.across_platforms:
            scored = across_platforms(scored, all_posts(ingested))
        table = links(scored, verdicts, settings.partners)
        if name := settings.second_opinion:
            table = with_second_opinion(table, real_pairs(paired), examples(job, paired), name, job.settings.seed)
        space = paired.facts["full_run"]["fingerprint"] if "full_run" in paired.facts else paired.fingerprint
        fitted = fingerprint("model", 1, (), [space, model])
        basis = Basis(pairs=paired.fingerprint, model=fitted, settings=settings.model_dump(include=SELF_CHECKED))
        if identity:
            basis["identity"] = fingerprint("identity", 1, (), [beyond_writing, identity.learnt])
        counts: dict[str, int] = {}
        if earlier:
            table, counts = _with_changes(table, earlier, paired, basis, stage, settings.csv_rows)
        else:
            table = table.withColumn("change", F.lit(None).cast("string"))
        table, prior = stage.write_table(LINKS, table), pair_prior(settings.prior, compared)
        count, shares, false_links, _ = together(
            scored.count,
            lambda: estimated_shares(candidates, compared),
            lambda: expected_false(table),
            lambda: _write_rest(job, paired, trained, stage),
        )
        facts: ScoreFacts = {
            "content": content,
            "since": since,
            "version": __version__,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "synthetic": paired.facts["synthetic"],
            "earlier_notes": [*paired.notes, *trained.notes],
            "prior": prior,
            "prior_words": (
                f"The probabilities assume that {settings.prior * 100:g}% of the accounts have a second account here, "
                f"which makes 1 pair in {1 / prior:,.0f}. "
                f"The links themselves suggest {shares[0]:.0%} to {shares[1]:.0%}. "
                "Set your own share with --prior."
            ),
            "estimated_prior": shares,
            "accounts_compared": paired.facts["accounts"][COMPARED],
            "accounts_in_prior": compared,
            "accounts_indexed": paired.facts.get("accounts_indexed"),
            "basis": basis,
            "pairs": count,
            "threshold": settings.threshold,
            "self_check": _self_check(job, paired, trained, model),
            "expected_false_links": false_links,
        }
        return {**facts, "changes": counts} if counts else facts

    return job.store.stage("score", VERSION, build, needs=[paired, trained], inputs=[inputs, since])


def _write_rest(job: Linking, paired: Stage[PairsFacts], trained: Stage, stage: Stage) -> None:
    if not stage.is_stored:
        return
    stage.write_bytes(MODEL, trained.read_bytes(MODEL))
    for file in (ACCOUNTS, SAMPLES):
        (paired.place / file).copy_to(stage.place / file)
    table, settings = stage.table(LINKS), job.settings.link
    likeliest = table.orderBy(F.desc("probability"), F.desc("log10_likelihood_ratio"), *ENDS).limit(settings.csv_rows)
    stage.write_text("links.csv", to_csv(likeliest.toPandas().round(4)))
    stage.write_table("groups.parquet", groups(table, settings.threshold))


def _self_check(
    job: Linking, paired: Stage[PairsFacts], trained: Stage[TrainFacts], model: LinkModel
) -> dict[str, Any] | None:
    """Training's own, unless that was made under another prior."""
    check, now = trained.facts["self_check"], job.settings.link.model_dump(include=SELF_CHECKED)
    if check is None or now.items() <= trained.asked()["link"].items():
        return check
    return self_checked(job, paired, examples(job, paired), model)


def _with_changes(
    table: DataFrame, earlier: Stage, paired: Stage[PairsFacts], basis: Basis, stage: Stage, csv_rows: int
) -> tuple[DataFrame, dict[str, int]]:
    before = earlier.facts.get("basis", {})
    posted = before.get("pairs") != basis["pairs"] and paired.facts.get("accounts_with_new_posts")
    general = ["a new model"] * (before.get("model") != basis["model"])
    general += ["other settings"] * (before.get("settings", basis["settings"]) != basis["settings"])
    general += ["other signals or profiles"] * (before.get("identity") != basis.get("identity"))
    table = stage.keep("links", table)
    followed = changes(table, earlier.table(LINKS))
    listed = stage.write_table(
        "changes.parquet",
        with_reasons(
            followed.where(F.col("change") != "same"),
            paired.table(ACCOUNTS),
            paired.table(ACTIVE) if posted and before else None,
            general,
        ),
    )
    first = listed.orderBy(F.desc(F.greatest("probability", "earlier_probability")), *ENDS).limit(csv_rows)
    stage.write_text("changes.csv", to_csv(first.toPandas().round(4)))
    counts = {row.change: row["count"] for row in listed.groupBy("change").count().collect()}
    with_column = table.join(followed.select(*ENDS, "change"), ENDS, "left")
    return with_column, {change: counts.get(change, 0) for change in ("new", "changed", "gone")}
