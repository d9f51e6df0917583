"""The stored `score` stage. Its tables grow with the accounts alone, so only a large corpus needs Spark for it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any, NotRequired, TypedDict

import numpy as np
import pandas as pd

from samehand import __version__
from samehand.errors import InputError
from samehand.evaluation.self_check import self_check
from samehand.linkage.identity.evidence import Identity
from samehand.linkage.scoring.chains import chains, with_chains
from samehand.linkage.scoring.changes import changes, with_reasons
from samehand.linkage.scoring.groups import groups
from samehand.linkage.scoring.identity import with_identity
from samehand.linkage.scoring.links import expected_false, lacking, links, pairs_in, settled, with_verdicts
from samehand.linkage.scoring.probability import judge, pair_prior, with_probability
from samehand.linkage.scoring.unlisted import judged_from_index
from samehand.linkage.settings import SCORING
from samehand.linkage.tables import COMPARED, ENDS
from samehand.linkage.training.second_opinion import check_second_opinion, second_opinion
from samehand.report.wording import counted
from samehand.runtime.folder.stages import Stage, fingerprint
from samehand.runtime.spreadsheet import to_csv
from samehand.steps.ingesting.facts import Ingested
from samehand.steps.linking.identity import fitted_identity, further_pairs, identity_inputs
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import (
    ACCOUNTS,
    ACTIVE,
    PairsFacts,
    accounts_in_prior,
    opened_index,
    pair_tables,
    real_pairs,
)
from samehand.steps.linking.train import (
    MODEL,
    SELF_CHECKED,
    TrainFacts,
    examples,
    refuse_verdicts_on_nobody,
    stored_model,
)
from samehand.text.platforms import platform_of

ONE_PLATFORM = "--across-platforms needs posts of two platforms. Give each as --platform NAME=INPUT."
VERSION = 4
LINKS, GROUPS = "links.parquet", "groups.parquet"
OUTPUTS = (LINKS, "links.csv", GROUPS, ACCOUNTS, "changes.parquet", "changes.csv")


class Basis(TypedDict):
    """What the probabilities rest on, so that a later run can tell what moved one."""

    pairs: str
    encoded: str
    model: str
    settings: dict[str, Any]
    identity: NotRequired[str]


class Prior(TypedDict):
    share: float
    """Of the accounts, those that have a second one."""
    source: str
    """It was "given" or "estimated"."""
    estimate: float


class ScoreFacts(TypedDict):
    content: str
    """The fingerprint of the links, whatever run they were compared with."""
    since: str | None
    """The fingerprint of that run's score stage."""
    changes: NotRequired[dict[str, int]]
    version: str
    time: str
    """By which samehand the links were made, and when."""
    synthetic: bool
    earlier_notes: list[str]
    prior: float
    """Of any one pair."""
    prior_used: Prior
    prior_words: str
    accounts_compared: int
    accounts_in_prior: int
    accounts_indexed: int
    basis: Basis
    pairs: int
    threshold: float
    self_check: dict[str, Any] | None
    expected_false_links: list[dict[str, Any]]


def score(job: Linking, ingested: Ingested, paired: Stage[PairsFacts], trained: Stage[TrainFacts]) -> Stage[ScoreFacts]:
    """Returns the `score` stage, which holds the OUTPUTS and a copy of the model."""
    if trained.facts["full_run"] != paired.facts["full_run"]["fingerprint"]:
        raise InputError("The folder's model is older than its pairs. Run `samehand train` on it first.")
    settings = job.settings.link
    if settings.across_platforms and not job.identities.platforms:
        raise InputError(ONE_PLATFORM)
    check_second_opinion(settings, split=paired.facts["split"])
    inputs = [
        settings.model_dump(include=SCORING - {"signals"}),
        job.known,
        job.disputed,
        identity_inputs(job, ingested),
    ]
    content, earlier = fingerprint("score", VERSION, [paired, trained], inputs), job.store.published("score")
    if earlier and earlier.facts["synthetic"] != paired.facts["synthetic"]:
        earlier = None
    # A rerun with the same results keeps the comparison that the last run made.
    since = None
    if earlier:
        since = earlier.facts["since"] if earlier.facts["content"] == content else earlier.fingerprint
    build = partial(_build, job, ingested, paired, trained, earlier, content, since)
    return job.store.stage("score", VERSION, build, needs=[paired, trained], inputs=[inputs, since])


def _build(
    job: Linking,
    ingested: Ingested,
    paired: Stage[PairsFacts],
    trained: Stage[TrainFacts],
    earlier: Stage[ScoreFacts] | None,
    content: str,
    since: str | None,
    stage: Stage,
) -> ScoreFacts:
    refuse_verdicts_on_nobody(job, paired)
    settings, compared, accounts = job.settings.link, accounts_in_prior(paired), paired.frame(ACCOUNTS)
    model, estimate, asked = (
        stored_model(trained),
        trained.facts["estimated_prior"],
        settings.model_dump(include=SELF_CHECKED),
    )
    used = Prior(share=settings.prior or estimate, source="given" if settings.prior else "estimated", estimate=estimate)
    index, prior = opened_index(job.store, paired.fingerprint, model), pair_prior(used["share"], compared)
    judged = real_pairs(paired, stage).map(partial(judge, model=model, accounts=compared, settings=settings))
    chained = chains(judged, compared, [*job.known, *((a, b, False) for a, b in job.disputed)])
    if unmeasured := lacking({*pairs_in(chained)}, judged):
        judged = judged.extended([judged_from_index(index, unmeasured, compared, settings)])
    if identity := fitted_identity(job, ingested, paired, stage):
        judged = judged.extended(further_pairs(job, judged, identity, index, paired, stage))
    verdicts, across = _verdicts(job, accounts, stage), job.identities.platforms if settings.across_platforms else ()
    judged = judged.map(partial(_finished, chained, compared, prior, identity, across, verdicts))
    table = links(judged, accounts["account"], verdicts, settings.partners)
    if name := settings.second_opinion:
        opinions = second_opinion(pair_tables(paired), examples(job, paired, stage), name, job.settings.seed)
        table = table.merge(opinions, "left")
    fitted = fingerprint("model", 1, (), [trained.facts["full_run"], model])
    basis = Basis(pairs=paired.fingerprint, encoded=paired.facts["encoded"], model=fitted, settings=asked)
    if identity:
        basis["identity"] = fingerprint("identity", 1, (), [identity_inputs(job, ingested), identity.learnt])
    table["change"], counts = _changes(job, table, earlier, paired, basis, stage) if earlier else (None, {})
    for file, frame in {LINKS: table, GROUPS: groups(table, settings.threshold), ACCOUNTS: accounts}.items():
        stage.write_frame(file, frame)
    stage.write_text("links.csv", to_csv(table.head(settings.csv_rows).round(4)))
    stage.write_bytes(MODEL, trained.read_bytes(MODEL))
    check = trained.facts["self_check"]
    if check and asked != trained.facts["settings"]:
        check = self_check(examples(job, paired, stage), model, settings, used["share"])
    facts: ScoreFacts = {
        "content": content,
        "since": since,
        "version": __version__,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "synthetic": paired.facts["synthetic"],
        "earlier_notes": [*paired.notes, *trained.notes],
        "prior": prior,
        "prior_used": used,
        "prior_words": _prior_words(used),
        "accounts_compared": paired.facts["accounts"][COMPARED],
        "accounts_in_prior": compared,
        "accounts_indexed": paired.facts["accounts_indexed"],
        "basis": basis,
        "pairs": sum(map(len, judged.read(["probability"]))),
        "threshold": settings.threshold,
        "self_check": check,
        "expected_false_links": expected_false(table),
    }
    return {**facts, "changes": counts} if counts else facts


def _finished(
    chained: pd.DataFrame,
    accounts: int,
    prior: float,
    identity: Identity | None,
    across: Sequence[str],
    verdicts: pd.DataFrame,
    judged: pd.DataFrame,
) -> pd.DataFrame:
    """Returns `judged` pairs with their final probability. Given platforms, it keeps only the pairs `across` them."""
    if across:
        platforms = judged[ENDS].map(cache(partial(platform_of, platforms=across)))
        judged = judged[platforms["account_a"] != platforms["account_b"]]
    judged = with_probability(with_chains(judged, chained, accounts), prior)
    return with_verdicts(with_identity(judged, identity, prior) if identity else judged, verdicts)


def _verdicts(job: Linking, accounts: pd.DataFrame, stage: Stage) -> pd.DataFrame:
    if absent := len(job.known) - len(settled(job.known, accounts["account"])):
        stage.note(f"{absent:,} of the {len(job.known):,} settled pairs name an account that has no posts here.")
    if job.disputed:
        stage.note(f"disputed, since reviewers disagree: {counted(len(job.disputed), 'pair')}. None trains.")
    return settled([*job.known, *((a, b, None) for a, b in job.disputed)], accounts["account"])


def _prior_words(prior: Prior) -> str:
    used, estimate = (f"{prior[key] * 100:g} second accounts for every 100" for key in ("share", "estimate"))
    if prior["source"] == "given":
        return f"The probabilities assume {used} accounts, as you set. The posts suggest {estimate}."
    return f"The probabilities assume {used} accounts, which was estimated from the posts."


def _changes(
    job: Linking, table: pd.DataFrame, earlier: Stage, paired: Stage[PairsFacts], basis: Basis, stage: Stage
) -> tuple[np.ndarray, dict[str, int]]:
    """Stores what changed since the `earlier` run, and returns the `change` of each link and the count of each kind."""
    before, accounts = earlier.facts.get("basis", {}), paired.frame(ACCOUNTS)
    posted = "encoded" in before and before["pairs"] != basis["pairs"] and paired.facts["accounts_with_new_posts"]
    causes = {"model": "a new model", "settings": "other settings", "identity": "other signals or profiles"}
    general = [words for key, words in causes.items() if before.get(key) != basis.get(key)]
    followed = changes(table, earlier.frame(LINKS, [*ENDS, "probability", "status"]))
    active = set(paired.frame(ACTIVE)["account"] if posted else ())
    compared = set(accounts["account"][accounts["status"] == COMPARED])
    listed = with_reasons(followed[followed["change"] != "same"], compared, active, general)
    listed = listed.iloc[(-listed[["probability", "earlier_probability"]].max(axis=1)).argsort(kind="stable")]
    stage.write_frame("changes.parquet", listed)
    stage.write_text("changes.csv", to_csv(listed.head(job.settings.link.csv_rows).round(4)))
    counts = {change: int((listed["change"] == change).sum()) for change in ("new", "changed", "gone")}
    return table[ENDS].merge(followed[[*ENDS, "change"]], "left")["change"].to_numpy(), counts
