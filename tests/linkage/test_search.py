"""Packed writers against plain ones, and the search by sketches against the exact search."""

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from samehand.errors import InputError
from samehand.linkage.comparing import search, shortlists
from samehand.linkage.comparing.pairs import both_ways
from samehand.linkage.comparing.shortlists import Shard, Shortlists
from samehand.linkage.comparing.sketches import DIMENSIONS, Projection, Sketches
from samehand.linkage.encoding import usage
from samehand.linkage.encoding.shards import in_shard
from samehand.linkage.writers.arrays import as_row, compressed, file_of, rows_in, tree_of
from samehand.linkage.writers.packing import Asking, Packed, WriterBlocks
from samehand.linkage.writers.parts import PARTS
from samehand.linkage.writers.writers import Writers


@pytest.fixture(scope="module")
def writers(histories, space):
    return Writers.of(histories, space)


@pytest.fixture(scope="module")
def packed(writers):
    return Packed.from_writers(writers)


def all_pairs(writers):
    return [own.ravel() for own in np.indices((len(writers), len(writers)))]


def test_packing_keeps_each_number_within_a_step_and_each_fit_within_a_sliver_of_a_deviation(writers, packed):
    for part in PARTS:
        plain, found = writers.factors(part), packed.factors(part)
        for one, other in ((plain, found), (plain.as_writers(), found.as_writers())):
            held = np.union1d(one.values.indices, other.values.indices)
            expected = one.values[:, held].toarray()
            errors, tops = (
                abs(other.values[:, held].toarray() - expected),
                abs(expected).max(1, keepdims=True, initial=0),
            )
            assert (errors <= 0.016 * abs(expected) + 0.001 * tops).all()
            assert np.array_equal(one.terms, other.terms)
    expected, found = (both_ways(own, own, *np.triu_indices(len(writers), 1))["overall"] for own in (writers, packed))
    assert found == pytest.approx(expected, abs=0.03)
    assert packed.rows.nbytes < 0.4 * writers.rows.nbytes


def test_packed_writers_are_scored_as_if_they_were_unpacked(writers, packed):
    known = WriterBlocks([Packed(packed.rows[start:end]) for start, end in ((0, 9), (9, 9), (9, None))])
    a, b = all_pairs(writers)
    found = Asking(writers).fits(known, a, b)
    for part, own in zip(PARTS, found.T, strict=True):
        expected = writers.factors(part).fits(packed.factors(part), a, b)[0]
        np.testing.assert_allclose(own, expected, atol=1e-4 * np.abs(expected).max())


def test_the_nearest_among_all_pairs_are_those_of_the_exact_search(packed, space):
    (a, b), own = all_pairs(packed), np.arange(len(packed))
    expected = search.nearest_of_all(packed, own, [(0, search.postings(packed, space), packed["platform"])], 5)
    found = search.nearest_among(packed, a[a != b], b[a != b], WriterBlocks([packed]), 5)
    assert found.totals == pytest.approx(expected.totals, abs=0.01)
    assert (found.numbers == expected.numbers).mean() > 0.99


def test_sketches_of_the_accounts_that_were_fitted_give_their_totals_in_any_shards(packed, monkeypatch):
    monkeypatch.setattr(shortlists, "_LIMITS", 0 * shortlists._LIMITS)
    projection, count = Projection(**tree_of(as_row(Projection.fit(packed)))), len(packed)
    sketches, numbers = projection.of_writers(packed), np.arange(count)
    shards = [Shard.of(0, True, [(np.where(numbers % 3 == own, numbers, -1), sketches)]) for own in range(3)]
    totals, found = (own[:, :, 0] for own in Shortlists(projection, shards).of(packed, count))
    fits = Asking(packed).fits(WriterBlocks([packed]), *all_pairs(packed)).reshape(count, count, -1)
    scores = fits[..., [*map(PARTS.index, search.SEARCHED)]] * search.scales(packed)[1]
    for kind, counted in enumerate((1, np.array([not part.view.habit for part in search.SEARCHED]))):
        errors = totals[:, kind] - np.take_along_axis((scores * counted).sum(-1), found[:, kind], 1)
        assert np.median(errors.std(1)) < 0.03 * np.median(totals[:, kind].std(1))


@pytest.mark.parametrize("limit", [0, 300])
def test_a_shard_finds_by_a_vector_or_by_rare_features_within_its_budgets(monkeypatch, limit):
    monkeypatch.setattr(shortlists, "_LIMITS", np.full_like(shortlists._LIMITS, limit))
    monkeypatch.setattr(shortlists, "_VECTORS_READ", 1200)
    rng, count, asked = np.random.default_rng(0), 2400, 60
    vectors = rng.standard_normal((count, DIMENSIONS), np.float32)
    rare = sparse.random_array((count, 5000), density=0.002, dtype=np.float32, rng=rng).tocsc() * 20

    def sketches(own, table):
        return Sketches(
            own, np.repeat(np.arange(5000, dtype=np.int32), np.diff(table.indptr)), table.indices, table.data
        )

    shard, again = (Shard.of(0, True, [(np.arange(count), sketches(vectors, rare))]) for _ in range(2))
    assert (len(shard.faiss) > 0, as_row(shard).equals(as_row(again))) == (True, True)
    # By the parts that last, each account has its vector. Overall it has another's, and only its rare features tell.
    posts = np.stack([vectors[asked : 2 * asked] / 5, vectors[:asked]], 1)
    totals, found = (own[:, :, 0].copy() for own in search.Nearest.of_nobody(asked, 1, 10))
    shard.search(sketches(posts, rare[:asked]), 1, totals, found)
    totals, found = (np.take_along_axis(own, np.argsort(-totals), -1) for own in (totals, found))
    expected = posts[:, 0] @ vectors.T + (rare[:asked] @ rare.T).toarray().clip(max=limit or np.inf)
    assert (found[:, 0, 0] == expected.argmax(1)).all()
    assert totals[:, 0] == pytest.approx(np.take_along_axis(expected, found[:, 0], 1), rel=0.02, abs=1)
    assert (found[:, 1, 0] == np.arange(asked)).mean() > 0.9


@pytest.mark.parametrize("shards", [1, 3])
def test_shards_count_the_accounts_of_all_blocks(histories, shards):
    view, blocks = usage.COUNTED[0], [histories.only(histories.accounts[start::2]) for start in range(2)]
    tables = [usage.usage_table(block, view) for block in blocks]
    summed = [usage.shared_usage([in_shard(own, shard, shards) for own in tables]) for shard in range(shards)]
    codes, expected = np.unique(histories.counts(view).codes, return_counts=True)
    assert usage.accounts_with(codes[::-1], summed).tolist() == expected[::-1].tolist()


@pytest.mark.parametrize(("start", "end"), [(0, 1), (511, 513), (512, 1024), (100, 5000)])
def test_some_rows_of_a_compressed_file_are_read_alone(start, end):
    rows = pa.record_batch({"number": np.arange(5000), "text": [*map(str, range(5000))]})
    assert rows_in(compressed(rows), start, end).equals(rows[start:end])
    assert rows_in(compressed(rows), columns=["text"]).equals(rows.select(["text"]))


def test_a_damaged_offset_in_the_index_gets_a_message(histories, space):
    rows = Packed.from_writers(Writers.of(histories.only(histories.accounts[:3]), space)).rows
    content = bytearray(file_of(rows))
    content[content.index(rows["runs"].flatten().buffers()[1].to_pybytes()[:40]) + 23] = 0x40
    with pytest.raises(InputError, match="damaged"):
        Packed(rows_in(pa.py_buffer(content))).factors(PARTS[0])
