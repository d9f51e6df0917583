"""`link` on a slice of a real corpus must stay as accurate as the release was."""

import zlib

import pandas as pd
import pytest

from samehand import link
from samehand.evaluation.ranking import score_links

# On this slice, release be54337 has an MRR of 0.895 and an average precision of 0.800.
MRR, AVERAGE_PRECISION = 0.885, 0.79


@pytest.fixture
def scored(samehand, data, tmp_path):
    """Scores a third of gitter-planted's people, with 30 posts an account, which leaves the method room to fail."""
    posts, truth = (
        pd.read_parquet(data / "gitter-planted/posts.parquet"),
        pd.read_csv(data / "gitter-planted/truth.csv"),
    )
    person = posts.account.map(truth.set_index("account_b").account_a).fillna(posts.account)
    posts = posts[person.map(lambda name: zlib.crc32(name.encode()) % 3 == 0)]
    posts.sort_values(["time", "post_id"]).groupby("account").head(30).to_parquet(tmp_path / "slice.parquet")

    def score(*options):
        if options:
            assert samehand("score", tmp_path / "slice.parquet", "--out", tmp_path / "out", *options).status == 0
            links = pd.read_parquet(tmp_path / "out/links.parquet")
        else:  # The same links, without the time that an index takes.
            links = link(pd.read_parquet(tmp_path / "slice.parquet"))
        return score_links(links, truth[truth.account_a.isin(posts.account)])

    return score


@pytest.mark.long
def test_link_finds_planted_pairs_as_well_as_the_release(scored):
    figures = scored()
    assert figures["mrr"] >= MRR
    assert figures["average_precision"] >= AVERAGE_PRECISION


def test_a_released_model_gives_way_to_one_that_scores_as_well(scored, released):
    assert scored("--model", released / "out/model.json")["mrr"] >= MRR - 0.01
