"""Finds each account's nearest others among blocks of signatures."""

import numpy as np
import pandas as pd

from samehand.linkage.signatures import Signatures
from samehand.linkage.space import unit
from samehand.linkage.views import RARE_VIEWS, STYLE_VIEWS

# Style leads. The rest is kept small, or everyone in the same conversation would crowd the true partner out.
_COMMON_WEIGHTS = dict.fromkeys(STYLE_VIEWS, 0.25) | {"hours": 0.02}
_RARE_WEIGHTS = {"company": 0.08, "rooms": 0.08}
_FOLDED_WIDTH = 256
_LENGTH = 2**11
"""Of a search vector. Its entries are whole, so float32 sums their products exactly, in any order."""


def search_vectors(signed: Signatures) -> np.ndarray:
    parts = [unit(signed.common[view].astype(np.float32)) * weight**0.5 for view, weight in _COMMON_WEIGHTS.items()]
    parts += [_folded(signed, view) * weight**0.5 for view, weight in _RARE_WEIGHTS.items()]
    return np.hstack([np.rint(part * _LENGTH, dtype=np.float32) for part in parts])


def nearest(one: Signatures, other: Signatures | None, count: int) -> pd.DataFrame:
    """(account, partner, closeness): the `count` nearest in the other block, both ways; or within the one block."""
    vectors = search_vectors(one)
    if other is None:
        products = vectors @ vectors.T
        np.fill_diagonal(products, -np.inf)
        return _best(products, one.accounts, one.accounts, min(count, len(products) - 1))
    products = vectors @ search_vectors(other).T
    ways = _best(products, one.accounts, other.accounts, count), _best(products.T, other.accounts, one.accounts, count)
    return pd.concat(ways, ignore_index=True)


def _folded(signed: Signatures, view: str) -> np.ndarray:
    """A count sketch of one view's rare marks, which keeps their cosines on average."""
    at = np.flatnonzero(signed.keys >> 32 == RARE_VIEWS.index(view))
    rows, keys = np.searchsorted(signed.rare_starts, at, "right") - 1, signed.keys[at]
    folded = np.zeros((len(signed.accounts), _FOLDED_WIDTH), np.float32)
    np.add.at(folded, (rows, (keys >> 1) % _FOLDED_WIDTH), signed.weights[at] * (1 - 2 * (keys & 1)))
    return unit(folded)


def _best(products: np.ndarray, accounts: pd.Index, partners: pd.Index, count: int) -> pd.DataFrame:
    """Ties go to the partner whose name comes first."""
    count = min(count, len(partners))
    order = np.argsort(partners.to_numpy())
    rows, columns = [], []
    for row, own in enumerate(products[:, order] if count else ()):
        reaching = np.flatnonzero(own >= np.partition(own, -count)[-count])
        columns.append(order[reaching[np.argsort(-own[reaching], kind="stable")[:count]]])
        rows.append(np.full(count, row))
    at = tuple(np.array(found, int).ravel() for found in (rows, columns))
    return pd.DataFrame({"account": accounts[at[0]], "partner": partners[at[1]], "closeness": products[at] / _LENGTH**2})
