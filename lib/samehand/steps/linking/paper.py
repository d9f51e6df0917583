"""The part of the `pairs` stage that adds the linkage paper's features, under `link.paper_features`."""

from collections.abc import Iterator

import pandas as pd

from samehand.linkage.pairing.paper_features import paper_profiles, posts_in_copies, with_paper_measures
from samehand.linkage.pairing.paper_network import edges_in_copies, network_features
from samehand.linkage.pairing.pipeline import Pairing
from samehand.linkage.pairing.preparation import in_context
from samehand.linkage.tables import ENDS
from samehand.runtime.folder.stages import Stage
from samehand.steps.ingesting.facts import Ingested
from samehand.steps.ingesting.watching import all_posts
from samehand.steps.linking.job import Linking


def with_paper_features(
    job: Linking, ingested: Ingested, pairing: Pairing, tables: Iterator[pd.DataFrame], stage: Stage
) -> Iterator[pd.DataFrame]:
    """Yields the pairs of `tables` with the paper's measures, one copy after another."""
    posts, settings, pairs = all_posts(ingested), job.settings, pd.concat(tables, ignore_index=True)
    in_copies = stage.keep("copies", posts_in_copies(posts, pairing.tasks, pairing.copies))
    arcs = stage.keep("edges", edges_in_copies(in_copies, in_context(posts).select("post_id", "contacts")))
    network = network_features(arcs, pairing.copies, settings.graph)
    profiles = stage.keep("paper", paper_profiles(posts, in_copies, network, settings.features, settings.seed))
    found = with_paper_measures(
        posts.sparkSession.createDataFrame(pairs[["training_copy", *ENDS]]), profiles
    ).toPandas()
    return (own for _, own in pairs.merge(found, "left", ["training_copy", *ENDS]).groupby("training_copy"))
