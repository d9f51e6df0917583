"""The paper's protocol on a key's real pairs, the only ones whose two accounts both have a profile."""

import pandas as pd
from pyspark.sql import functions as F

from samehand.evaluation.design import FALSE_PER_TRUE
from samehand.evaluation.folds import Trial
from samehand.evaluation.methods import WITH_PROFILES
from samehand.evaluation.pair_features import PROFILE, Accounts, of_kinds
from samehand.evaluation.profile_features import profile_features
from samehand.features.profile import PROFILE as PAPER_PROFILE
from samehand.linkage.tables import ENDS
from samehand.runtime.folder.stages import Stage
from samehand.steps.ingesting.facts import PROFILES
from samehand.steps.linking.identity import account_profiles
from samehand.steps.study.experiments import Study, folds_on_spark

FOLDS = "folds.parquet"


def profile_trials(study: Study, truth: pd.DataFrame) -> Stage:
    """Returns the stage that holds FOLDS, or else a note that the key or the profiles give too little."""
    settings, names, table = study.settings, study.run.settings.link.use_names, study.truth_pairs(truth)

    def build(stage: Stage) -> None:
        asked = table.table("asked.parquet")
        ends = {"account_a": F.least(*ENDS), "account_b": F.greatest(*ENDS)}
        # A pair of two queries was asked from both ends, and must not stand in two folds.
        asked = asked.withColumns(ends).dropDuplicates(ENDS)
        true = asked.where("linked").toPandas()
        order = F.xxhash64(*ENDS, F.lit(study.seed))
        false = asked.where("NOT linked").orderBy(order, *ENDS).limit(FALSE_PER_TRUE * len(true)).toPandas()
        pairs = pd.concat([true, false]).sort_values(ENDS, ignore_index=True)
        described = pd.concat(
            [
                Accounts.of(table.frame("accounts.parquet")).describe(pairs),
                profile_features(pairs, _profiles(study, names=names), names=names),
            ],
            axis=1,
        )
        described = described.loc[:, described.max() > described.min()].assign(linked=pairs["linked"])
        if len(true) < settings.folds or not of_kinds(described, PROFILE):
            stage.note(f"profile features were left out: they need {settings.folds} known pairs, and filled profiles.")
            return
        folds = []
        for classifier in study.classifiers:
            sizes = len(true), len(false), settings.folds, settings.repeats
            trial = Trial(classifier, tuple(WITH_PROFILES), *sizes, settings.significance, study.seed)
            found = pd.DataFrame(folds_on_spark(study.run.engine.session(), described, trial))
            folds.append(found.assign(classifier=classifier, users=len(true), false_pairs=len(false)))
        stage.write_frame(FOLDS, pd.concat(folds, ignore_index=True))

    inputs = [study.classifiers, settings.folds, settings.repeats, settings.significance, names, study.seed]
    return study.run.store.stage("truth-profiles", 1, build, [table], inputs)


def _profiles(study: Study, *, names: bool) -> pd.DataFrame:
    wanted = [feature for feature in PAPER_PROFILE if names or not feature.name.startswith("name")]
    paper = {f"{PROFILE}:{feature.name}": F.expr(feature.sql).cast("double") for feature in wanted}
    accounts = study.ingested.table("posts.parquet").groupBy("account").agg(F.max("time").alias("last"))
    return account_profiles(
        accounts, study.ingested.table(PROFILES).withColumns(paper), study.run.privacy.identities.platforms
    )
