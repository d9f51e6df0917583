"""Each platform has its own norm, and its own rivals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from samehand.linkage.encoding.arrays import to_bytes
from samehand.linkage.encoding.daily import APART, Counted
from samehand.linkage.encoding.history import History
from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.encoding.space import Space
from samehand.linkage.encoding.views import FeatureCounts
from samehand.linkage.index.blocks import Block
from samehand.linkage.index.pairs import normalised
from samehand.linkage.index.search import nearest
from samehand.linkage.index.stored import Fitted, StoredIndex, write_index
from samehand.linkage.matching.excerpts import Excerpt
from samehand.linkage.measures.families.writers import SPELLING, WORDING
from samehand.linkage.measures.registry import NEEDS, measure
from samehand.linkage.scoring.links import across_platforms
from samehand.linkage.scoring.matches import Newcomer, NewPost, matches
from samehand.linkage.settings import CheckSettings
from samehand.linkage.training.newcomers import fit_matcher
from samehand.runtime.folder.places import LocalPlace
from samehand.text.own_words import own_words

WRITERS = 24


@pytest.fixture(scope="module")
def histories():
    """Everyone writes on both platforms, and half of all words are the platform's own jargon."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list("abcdefghijklmnop"), 5)) for _ in range(240)])
    found = []
    for writer in range(WRITERS):
        habits = rng.dirichlet(np.ones(200))
        for platform, jargon in (("chat", words[200:220]), ("forum", words[220:])):
            texts = (" ".join([*rng.choice(words[:200], 5, p=habits), *rng.choice(jargon, 5)]) for _ in range(40))
            posts = [(day * 86_400 + int(rng.integers(86_400)), own_words(text, ())) for day, text in enumerate(texts)]
            found.append(History.alone(f"{platform}:{writer:02}", posts, platform))
    return found


def fitted(histories):
    space = Space.fit([FeatureCounts.of(history, NEEDS, APART) for history in histories], NEEDS)
    return Space.from_bytes(to_bytes(space))


@pytest.fixture(scope="module")
def space(histories):
    return fitted(histories)


def all_pairs(histories, space):
    return pd.DataFrame(measure(Signatures.of(histories, space, NEEDS), *np.triu_indices(len(histories), 1)))


def found_first(pairs, name):
    best = pairs.nlargest(WRITERS, name)
    return (best.account_a.str[-2:] == best.account_b.str[-2:]).mean()


def test_the_writer_shows_through_the_platform(histories, space):
    pairs, merged = all_pairs(histories, space), [replace(history, platform="") for history in histories]
    assert [found_first(pairs, name) for name in ("likeness", "spelling", "wording")] == [1, 1, 1]
    assert found_first(all_pairs(merged, fitted(merged)), "likeness") < 0.2
    assert pairs.rhythm.isna().equals(pairs.platform_a != pairs.platform_b)


@pytest.mark.parametrize("model", [SPELLING, WORDING], ids=lambda model: model.name)
def test_link_s_factors_give_what_check_writes_out(histories, space, model):
    comparison = space.writers[model.name].comparison
    some = [*histories[:4], replace(histories[4], platform="unseen")]
    table = Counted.of([(FeatureCounts.of(own, NEEDS).daily[model.view.name], 0) for own in some], comparison.codebook)
    (weights, offsets), (values, terms) = comparison.known(table), comparison.new(table)
    expected = values @ weights.T + terms @ offsets.T
    if model is SPELLING:  # There `check` leaves the new side's length as it is.
        expected /= np.diag(expected)[:, None]
    counts, found = table.counts.toarray(), np.empty_like(expected)
    columns = np.arange(counts.shape[1])
    factors = [comparison.factors(columns, *own) for own in zip(counts, table.characters, table.platforms, strict=True)]
    for a, b in np.ndindex(found.shape):
        found[a, b] = factors[a].values @ factors[b].weights + factors[a].terms @ factors[b].offsets
    np.testing.assert_allclose(found, expected, rtol=0.01, atol=0.002 * np.abs(expected).max())


def test_an_account_has_candidates_and_a_cohort_on_each_platform(histories, space):
    signatures = Signatures.of(histories, space, NEEDS)
    found = pd.DataFrame(nearest(signatures, None, 10)._asdict())
    assert set(found.groupby(["account", found.partner.str[:4]]).size()) == {10}
    assert len(found) == 20 * len(histories)
    within = nearest(signatures, None, 10, across=False)
    assert [name[:4] for name in within.account] == [name[:4] for name in within.partner]

    pairs = all_pairs(histories, space)
    across = pairs.platform_a != pairs.platform_b
    pd.testing.assert_frame_equal(normalised(pairs)[across], normalised(pairs[across]))


def test_check_finds_a_chat_account_on_the_forum(histories, tmp_path):
    new, earlier = histories[0], histories[1:]
    space, excerpts = fitted(earlier), [Excerpt.of(history) for history in earlier]
    fit = Fitted(space, *fit_matcher(excerpts, 0))
    block = Block.of([(history, True) for history in earlier], fit.space, fit.match_space)
    write_index(LocalPlace(tmp_path), fit, 1, [(0, block.contents())])
    index, posts = StoredIndex.open(LocalPlace(tmp_path)), [NewPost(text, None, ()) for text in new.texts()]
    found = matches(Newcomer.read(new.account, posts, index, "chat"), index, None, CheckSettings())
    assert found["candidate"][0].as_py() == "forum:00"
    near = index.nearest(index.signatures(["chat:01"]), 10)
    assert sorted(name[:4] for name in near.partner) == ["chat"] * 10 + ["foru"] * 10


def test_links_can_be_limited_to_pairs_across_platforms(spark):
    posts = spark.sql("select * from values ('a', 'chat'), ('b', 'chat'), ('c', null) as posts(account, platform)")
    pairs = spark.sql("select * from values ('a', 'b'), ('a', 'c') as pairs(account_a, account_b)")
    assert list(map(tuple, across_platforms(pairs, posts).collect())) == [("a", "c")]
