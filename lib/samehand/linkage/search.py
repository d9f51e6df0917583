"""Finds each account's nearest others among blocks of search vectors."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from samehand.linkage.space import unit
from samehand.linkage.views import STYLE_VIEWS

# Style leads. The rest is kept small, or everyone in the same conversation would crowd the true partner out.
_COMMON_WEIGHTS = dict.fromkeys(STYLE_VIEWS, 0.25) | {"hours": 0.02}
_RARE_WEIGHTS = {"company": 0.08, "rooms": 0.08}
_FOLDED_WIDTH = 256
_LENGTH = 2**10
"""Of a search vector. Its entries are whole, so float32 sums their products exactly, in any order."""
_CENTRE_ACCOUNTS = 12


def search_vector(common: Mapping[str, np.ndarray], rare: Mapping[str, np.ndarray]) -> np.ndarray:
    parts = [common[view] * weight**0.5 for view, weight in _COMMON_WEIGHTS.items()]
    parts += [_folded(rare[view]) * weight**0.5 for view, weight in _RARE_WEIGHTS.items()]
    return np.rint(np.concatenate(parts) * _LENGTH).astype("<i2")


def vectors_of(cells: Iterable[bytes]) -> np.ndarray:
    return np.array([np.frombuffer(cell, "<i2") for cell in cells], np.float32)


def nearest(one: pd.DataFrame, other: pd.DataFrame | None, count: int, *, both_ways: bool = True) -> pd.DataFrame:
    """(account, partner, closeness): the `count` nearest in the other block, or else within the one block.

    A block is (account, search). No account is its own partner.
    """
    vectors, names = vectors_of(one["search"]), pd.Index(one["account"])
    others = names if other is None else pd.Index(other["account"])
    products = vectors @ (vectors if other is None else vectors_of(other["search"])).T
    itself = others.get_indexer(names)
    products[itself >= 0, itself[itself >= 0]] = -np.inf
    ways = [_best(products, names, others, count)]
    if both_ways and other is not None:
        ways.append(_best(products.T, others, names, count))
    found = pd.concat(ways, ignore_index=True)
    return found[np.isfinite(found["closeness"])]


def centres(sample: np.ndarray, count: int) -> np.ndarray:
    """Of cells: the first `count` vectors, each averaged with its nearest, which cancels much of its own noise."""
    products = sample[:count] @ sample.T
    around = np.argsort(-products, axis=1, kind="stable")[:, :_CENTRE_ACCOUNTS]
    return np.rint(unit(np.array([sample[rows].sum(0) for rows in around])) * _LENGTH).astype(np.int16)


def cells_of(vectors: np.ndarray, centres: np.ndarray, count: int) -> np.ndarray:
    """(vectors, count): the nearest centres."""
    return np.argsort(-(vectors @ centres.T), axis=1, kind="stable")[:, :count]


def _folded(marks: np.ndarray) -> np.ndarray:
    """A count sketch of one view's rare marks, which keeps their cosines on average."""
    signs = np.where(marks["code"] & 1, -1.0, 1.0)
    return unit(np.bincount((marks["code"] >> 1) % _FOLDED_WIDTH, marks["weight"] * signs, _FOLDED_WIDTH))


def _best(products: np.ndarray, accounts: pd.Index, partners: pd.Index, count: int) -> pd.DataFrame:
    """Ties go to the partner whose name comes first."""
    count = min(count, len(partners))
    order = np.argsort(partners.to_numpy())
    columns = np.empty((len(accounts), count), int)
    for row, own in enumerate(products[:, order]):
        reaching = np.flatnonzero(own >= np.partition(own, -count)[-count])
        columns[row] = order[reaching[np.argsort(-own[reaching], kind="stable")[:count]]]
    at = np.repeat(np.arange(len(accounts)), count), columns.ravel()
    closeness = products[at] / _LENGTH**2
    return pd.DataFrame({"account": accounts[at[0]], "partner": partners[at[1]], "closeness": closeness})
