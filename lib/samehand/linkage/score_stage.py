"""The stored `score` stage."""

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.linkage.changes import changes
from samehand.linkage.compare import ENDS
from samehand.linkage.examples import Examples
from samehand.linkage.groups import groups
from samehand.linkage.judging import pair_prior
from samehand.linkage.links import expected_false, judged, links, settled
from samehand.linkage.model import LinkModel
from samehand.linkage.roster import COMPARED
from samehand.linkage.second_opinion import check_second_opinion, with_second_opinion
from samehand.linkage.settings import SCORING
from samehand.linkage.verdicts import Verdict, given_verdicts, remember, verdicts
from samehand.linkage.worlds import REAL
from samehand.runtime.run import Run
from samehand.runtime.spreadsheet import to_csv
from samehand.runtime.stages import Stage, fingerprint

VERSION = 1
OUTPUTS = ("links.parquet", "links.csv", "groups.parquet", "accounts.parquet", "changes.parquet", "changes.csv")


def score(run: Run, paired: Stage, trained: Stage) -> Stage:
    """Holds OUTPUTS (the changes only after an earlier run), and all that the report and `explain` read."""
    if trained.facts["pairs"] != paired.fingerprint:
        raise InputError(f"The model in {run.folder} is older than its pairs. Run `samehand train` on it first.")
    settings, known = run.settings.link, verdicts(run)
    check_second_opinion(settings, split=paired.facts["split"])
    inputs = [settings.model_dump(include=SCORING), known]
    content = fingerprint("score", VERSION, [paired, trained], inputs)
    earlier = run.published("score")
    if earlier and earlier.facts["synthetic"] != paired.facts["synthetic"]:
        earlier = None
    # A rerun with the same results keeps the comparison that the last run made.
    rerun = earlier and earlier.facts["content"] == content
    since = earlier and (earlier.facts["since"] if rerun else earlier.fingerprint)

    def build(stage: Stage) -> None:
        for file in ("accounts.parquet", "samples.parquet"):
            (paired.place / file).copy_to(stage.place / file)
        compared = paired.facts["accounts"][COMPARED]
        model = LinkModel.read(trained.place / "model.json")
        real = paired.table("pairs.parquet").where(F.col("world") == REAL)
        scored = stage.write_table(f"{stage.scratch.name}/judged", judged(real, model, compared, settings))
        table = links(scored, _settled(run, known, paired, stage), settings.partners)
        if name := settings.second_opinion:
            examples = Examples.collect(paired.table("pairs.parquet"), paired.table("accounts.parquet"), known)
            table = with_second_opinion(table, real, examples, name, run.settings.seed)
        table = stage.write_table("links.parquet", _with_changes(table, earlier, stage, settings.csv_rows))
        stage.write_text("links.csv", to_csv(_likeliest(table, settings.csv_rows)))
        stage.write_table("groups.parquet", groups(table, settings.threshold))
        prior = pair_prior(settings.prior, compared)
        stage.facts |= {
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
            "self_check": trained.facts["self_check"],
            "expected_false_links": expected_false(table),
        }

    stage = run.stage("score", VERSION, build, needs=[paired, trained], inputs=[inputs, since])
    remember(run, known)
    return stage


def _settled(run: Run, known: list[Verdict], paired: Stage, stage: Stage) -> DataFrame | None:
    if not known:
        return None
    table = settled(known, paired.table("accounts.parquet"))
    usable = {(a, b) for a, b, _ in table.collect()}
    given = {(a, b) for a, b, _ in given_verdicts(run)}
    if given and given.isdisjoint(usable):
        a, b = min(given)
        raise InputError(
            f"No pair in {run.settings.link.known} is of two accounts that have posts here; its first is {a!r} and "
            f"{b!r}. Spell the names as links.csv does."
        )
    if absent := len(known) - len(usable):
        stage.note(f"{absent:,} of the {len(known):,} settled pairs name an account that has no posts here.")
    return table


def _with_changes(table: DataFrame, earlier: Stage | None, stage: Stage, csv_rows: int) -> DataFrame:
    if earlier is None:
        return table.withColumn("change", F.lit(None).cast("string"))
    table = stage.write_table(f"{stage.scratch.name}/links", table)
    followed = changes(table, earlier.table("links.parquet"))
    listed = stage.write_table("changes.parquet", followed.where(F.col("change") != "same"))
    first = listed.orderBy(F.desc(F.greatest("probability", "earlier_probability")), *ENDS).limit(csv_rows)
    stage.write_text("changes.csv", to_csv(first.toPandas().round(4)))
    counts = {row.change: row["count"] for row in listed.groupBy("change").count().collect()}
    stage.facts["changes"] = {change: counts.get(change, 0) for change in ("new", "changed", "gone")}
    return table.join(followed.select(*ENDS, "change"), ENDS, "left")


def _likeliest(table: DataFrame, rows: int) -> pd.DataFrame:
    return table.orderBy(F.desc("probability"), F.desc("log10_likelihood_ratio"), *ENDS).limit(rows).toPandas().round(4)
