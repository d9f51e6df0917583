import math
import random
from collections import Counter
from fractions import Fraction
from functools import cache

import pyarrow as pa
import pytest

from samehand.kernel.block import RowBlock
from samehand.kernel.plan import Blocks
from samehand.kernel.tasks import bands_of, merged, shortlists_by_band


@pytest.fixture(scope="session")
def brute_force():
    """The definition, in exact arithmetic: sorted (account, neighbour, rank, similarity)."""

    def neighbours(documents, kernel, k, p, among=None, rows=None):
        return worked_out(tuple(documents.items()), kernel, k, p, among and frozenset(among), rows and tuple(rows))

    @cache  # Each answer serves several ways to cut the blocks.
    def worked_out(documents, kernel, k, p, among, rows):
        vectors = {}
        for account, text in documents:
            grams = [text[at : at + p] for at in range(len(text) - p + 1)]
            vectors[account] = Counter(grams if kernel == "spectrum" else set(grams))
        squares = {account: sum(count**2 for count in vector.values()) for account, vector in vectors.items()}
        found = []
        for account in sorted(vectors if rows is None else rows):
            mine, scored = vectors[account], []
            for other, theirs in vectors.items():
                if other != account and (among is None or other in among):
                    product = sum(mine[gram] * theirs[gram] for gram in mine.keys() & theirs.keys())
                    if product:
                        scored.append((-Fraction(product**2, squares[account] * squares[other]), other))
            for rank, (score, other) in enumerate(sorted(scored)[:k], 1):
                found.append((account, other, rank, pytest.approx(math.sqrt(-score), rel=1e-14)))
        return found

    return neighbours


@pytest.fixture(scope="session")
def chatter():
    """Documents with common and rare words, duplicates, texts shorter than a gram, and ids in several scripts."""

    def make(accounts, seed=0, longest=40):
        chance = random.Random(seed)
        letters = "aeiotnsré字ж🙂"
        words = ["".join(chance.choices(letters, k=chance.randint(1, 6))) for _ in range(300)]
        weights = [1 / rank for rank in range(1, len(words) + 1)]
        texts = [" ".join(chance.choices(words, weights, k=int(longest ** chance.random()))) for _ in range(accounts)]
        texts[: accounts // 5] = chance.choices(["", "hi", "hello there", "hello again", texts[-1]], k=accounts // 5)
        names = [f"{chance.choice(['', 'a', 'Z', 'é', '～', '🙂'])}{number}" for number in range(accounts)]
        chance.shuffle(names)
        return dict(zip(names, texts, strict=True))

    return make


@pytest.fixture(scope="session", params=["both ways", "symmetric"])
def in_blocks(request):
    """The block routine without Spark: sorted (account, neighbour, rank, similarity)."""

    def neighbours(documents, kernel, k, p, *, rows_at_once=10**6, columns=32_768, band_bytes=10**9, rows=None):
        blocks = Blocks(10**9, 10**9, 10**9, band_bytes, columns)
        bands = list(bands_of(documents.items(), kernel, p, blocks))
        accounts, whole, halves = list(documents), [], []
        for first in range(0, len(accounts), rows_at_once):
            own = accounts[first : first + rows_at_once]
            block = RowBlock(pa.array(own), [documents[account] for account in own], kernel=kernel, k=k, p=p)
            if request.param == "symmetric":
                halves += shortlists_by_band(block, iter(bands))
            else:
                for band in bands:
                    block.meet(*band)
                whole.append(block.found)
        whole += merged(lists for _, _, lists in sorted(halves, key=lambda half: (half[0], not half[1])))
        found = (row for lists in whole for row in zip(*lists.neighbours().to_pydict().values(), strict=True))
        return sorted((row for row in found if rows is None or row[0] in rows), key=lambda row: (row[0], row[2]))

    return neighbours
