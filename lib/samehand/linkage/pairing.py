"""From posts to measured pairs, in the corpus as it is and in its split copies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.linkage.candidates import candidate_pairs, exact_nearest, nearest_in_cells, recall
from samehand.linkage.compare import measured
from samehand.linkage.context import with_context
from samehand.linkage.gather import gathered
from samehand.linkage.paper_measures import paper_profiles, with_paper_measures, world_posts
from samehand.linkage.paper_network import network_features, world_edges
from samehand.linkage.prepare import prepared, without_pasted
from samehand.linkage.roster import COMPARED, roster
from samehand.linkage.settings import LinkSettings
from samehand.linkage.signing import fit_spaces, signatures
from samehand.linkage.splitting import sitting_gap
from samehand.linkage.worlds import REAL, World, worlds
from samehand.runtime.settings import Settings

FEWEST_ACCOUNTS = 20
"""With fewer, nothing tells a writer's habit from the community's."""

Keep = Callable[[str, DataFrame], DataFrame]
"""Computes a table that is read more than once, under a name, and gives it back."""


@dataclass(frozen=True)
class Pairing:
    posts: DataFrame
    """Prepared, of all accounts."""
    accounts: DataFrame
    """The roster."""
    pairs: DataFrame
    """Of all worlds, with their measures and context."""
    statuses: dict[str, int]
    """How many accounts have each."""
    search_recall: dict[str, float] | None
    """None where the search was exhaustive."""


def pair_up(posts: DataFrame, excluded: Sequence[str], chosen: Settings, keep: Keep, *, training: bool) -> Pairing:
    """Without `training`, no account is split."""
    settings, seed = chosen.link, chosen.seed
    ready = keep("own", without_pasted(keep("prepared", prepared(posts))))
    accounts = keep("accounts", roster(ready, excluded, settings))
    span = F.coalesce(F.unix_seconds(F.max("last")) - F.unix_seconds(F.min("first")), F.lit(0))
    kinds = {
        row.status: row
        for row in accounts.groupBy("status").agg(F.count("*").alias("size"), span.alias("span")).collect()
    }
    statuses = {status: kinds[status].size for status in sorted(kinds)}
    _check_enough(statuses, settings)
    writings = keep("writings", gathered(ready, accounts.where(F.col("status") == COMPARED), settings, seed))
    among = worlds(
        statuses[COMPARED], settings.fewest_posts, seed, training=training, gap=sitting_gap(kinds[COMPARED].span)
    )
    spaces = fit_spaces(writings, among)
    signed = keep("signatures", signatures(writings, among, spaces))
    candidates, search_recall = _candidates(signed, among, settings, keep)
    pairs = with_context(keep("measured", measured(candidates, signed, among, spaces)), statuses[COMPARED])
    if settings.paper_features:
        in_worlds = keep("worlds", world_posts(posts, writings, among))
        arcs = keep("edges", world_edges(in_worlds, ready.select("post_id", "contacts")))
        network = network_features(arcs, among, chosen.graph)
        profiles = keep("paper", paper_profiles(posts, in_worlds, network, chosen.features, seed))
        pairs = with_paper_measures(keep("placed", pairs), profiles)
    return Pairing(ready, accounts, keep("pairs", pairs), statuses, search_recall)


def _check_enough(statuses: dict[str, int], settings: LinkSettings) -> None:
    if sum(statuses.values()) == 1:
        raise InputError("All posts are by a single account, so there is no pair to compare. Check the account column.")
    if statuses.get(COMPARED, 0) < FEWEST_ACCOUNTS:
        apart = "".join(f"; {status}: {count:,}" for status, count in statuses.items() if status != COMPARED)
        raise InputError(
            f"Too few accounts: linking needs {FEWEST_ACCOUNTS} with {settings.fewest_posts} or more posts "
            f"(found: {statuses.get(COMPARED, 0)}{apart}). Give more posts, or lower link.fewest_posts."
        )


def _candidates(
    signed: DataFrame, among: Sequence[World], settings: LinkSettings, keep: Keep
) -> tuple[DataFrame, dict[str, float] | None]:
    real, *pretend = among
    if real.accounts <= settings.exact_up_to:
        return keep("candidates", candidate_pairs([exact_nearest(signed, among, settings.candidates)])), None
    found = [nearest_in_cells(signed, real, settings.candidates)]
    if pretend:
        found.append(exact_nearest(signed.where(F.col("world") != REAL), pretend, settings.candidates))
    candidates = keep("candidates", candidate_pairs(found))
    return candidates, recall(signed, candidates, real, settings.candidates)
