"""Sketches: writers and posts in a form in which their fit can be estimated without comparing them.

The features that many accounts have become a short vector. No such vector holds the rare ones, from which much of two
accounts' closeness comes, so those are listed as they are.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samehand.linkage.comparing.search import SEARCHED, scales
from samehand.linkage.writers.factors import Spread
from samehand.linkage.writers.writers import Writers

DIMENSIONS = 128
FITTED_WRITERS = 2500
_COMMON_SHARE = 0.04
_FEATURE_BITS = 24


class Sketches(NamedTuple):
    vectors: np.ndarray
    features: np.ndarray
    """The rare ones, each with its part's number in the upper bits. They rise, and stand once for each of `rows`."""
    rows: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Projection:
    """From accounts to their sketches. Each field but the last is by the name of the part."""

    common: dict[str, np.ndarray]
    posts: dict[str, np.ndarray]
    """(common features and terms, DIMENSIONS), as are the `writers`."""
    writers: dict[str, np.ndarray]
    centre: np.ndarray

    @classmethod
    def fit(cls, sample: Writers) -> Projection:
        """Finds the vectors whose products best give the fits of the sample's accounts to each other.

        That is a singular value decomposition of those fits: by all parts, and below them by the parts that last.
        """
        from sklearn.utils.extmath import randomized_svd  # Slow to import, and `check` fits nothing.

        common, fits = {}, np.zeros((2, len(sample), len(sample)), np.float32)
        for part in SEARCHED:
            having = np.bincount(sample.factors(part).values.indices)
            common[part.name] = np.flatnonzero(having > max(_COMMON_SHARE * len(sample), 2))

        def tables(number: int) -> tuple[np.ndarray, np.ndarray]:
            factors, frequent = sample.factors(SEARCHED[number]), common[SEARCHED[number].name]
            posts, writers = (Spread.of(own, frequent).dense for own in (factors, factors.as_writers()))
            return posts * own_scales[:, number, None], writers

        own_scales = scales(sample)[1][np.arange(len(sample)), sample["platform"]]
        for number, part in enumerate(SEARCHED):
            posts, writers = tables(number)
            fits[int(not part.view.habit)] += posts @ (writers - writers.mean(0)).T
        fits[0] += fits[1]
        left, sizes, right = randomized_svd(fits.reshape(-1, len(sample)), DIMENSIONS, n_iter=2, random_state=0)
        # A random turn gives each dimension an even share, so that all can be rounded alike.
        turn = np.linalg.qr(np.random.default_rng(0).standard_normal((DIMENSIONS, DIMENSIONS), np.float32))[0]
        turn = turn[: len(sizes)] * (sizes > 1e-4 * sizes[0])[:, None] / np.sqrt(sizes + 1e-12)[:, None]
        (overall, lasting), right = np.split(left @ turn, 2), right.T @ turn
        of_posts, of_writers, centre = {}, {}, np.zeros(DIMENSIONS, np.float32)
        for number, part in enumerate(SEARCHED):
            posts, writers = tables(number)
            of_posts[part.name] = (writers - writers.mean(0)).T @ right
            of_writers[part.name] = posts.T @ (overall if part.view.habit else overall + lasting)
            centre += writers.mean(0) @ of_writers[part.name]
        return cls(common, of_posts, of_writers, centre)

    def of_writers(self, known: Writers) -> Sketches:
        """Returns the sketches, with vectors of the shape (accounts, DIMENSIONS)."""
        vectors, rare = np.zeros((len(known), DIMENSIONS), np.float32) - self.centre, []
        for number, part in enumerate(SEARCHED):
            dense, features, rows, weights = Spread.of(known.factors(part).as_writers(), self.common[part.name])
            vectors += dense @ self.writers[part.name]
            rare.append((number << _FEATURE_BITS | features, rows, weights))
        return Sketches(vectors, *map(np.concatenate, zip(*rare, strict=True)))

    def of_posts(self, asked: Writers) -> list[Sketches]:
        """Returns the sketches for the writers of each platform. The vectors are (accounts, 2, DIMENSIONS).

        The first of the two is by all parts, and the second by those that last.
        """
        by_platform = scales(asked)[1].transpose(1, 0, 2)
        vectors, rare = np.zeros((len(by_platform), len(asked), 2, DIMENSIONS), np.float32), []
        for number, part in enumerate(SEARCHED):
            dense, features, rows, values = Spread.of(asked.factors(part), self.common[part.name])
            own = by_platform[:, :, number, None] * (dense @ self.posts[part.name])
            vectors[:, :, : 1 if part.view.habit else 2] += own[:, :, None]
            rare.append((number << _FEATURE_BITS | features, rows, values * by_platform[:, rows, number]))
        features, rows, values = (np.concatenate(own, -1) for own in zip(*rare, strict=True))
        return [Sketches(own, features, rows, scaled) for own, scaled in zip(vectors, values, strict=True)]


def part_of(features: np.ndarray) -> np.ndarray:
    """Returns where the part of each of a sketch's `features` stands among the SEARCHED."""
    return features >> _FEATURE_BITS
