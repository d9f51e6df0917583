"""The presence kernel by brute force, for a sample of accounts."""

from pathlib import Path

import numpy as np
import pandas as pd
from peer import K, P, read_documents

SAMPLE = 100


def true_neighbours(documents: pd.Series) -> dict[str, list[tuple[str, float]]]:
    sampled = documents.sample(min(SAMPLE, len(documents)), random_state=0).map(_grams)
    vocabulary = {gram: number for number, gram in enumerate(set().union(*sampled))}
    holders = np.zeros((len(vocabulary), len(sampled)), np.int32)
    for column, grams in enumerate(sampled):
        holders[[vocabulary[gram] for gram in grams], column] = 1
    shared, sizes = np.zeros((len(documents), len(sampled)), np.int32), np.ones(len(documents))
    for row, grams in enumerate(map(_grams, documents)):
        shared[row] = holders[[vocabulary[gram] for gram in vocabulary.keys() & grams]].sum(axis=0)
        sizes[row] = max(len(grams), 1)
    found = {}
    for (account, grams), products in zip(sampled.items(), shared.T, strict=True):
        squared = products.astype(float) ** 2 / (sizes * max(len(grams), 1))
        squared[documents.index.get_loc(account)] = 0
        best = np.argsort(-squared, kind="stable")[:K]  # The documents are in order of account.
        found[account] = [(documents.index[row], np.sqrt(squared[row])) for row in best if squared[row]]
    return found


def wrong_rows(posts: Path, neighbours: Path) -> tuple[int, int]:
    """How many sampled accounts have any other neighbour, order or similarity than the true ones, of how many."""
    truth = true_neighbours(read_documents(posts))
    found = pd.read_parquet(neighbours, filters=[("account", "in", list(truth))]).sort_values("rank")
    lists = {name: list(zip(own.neighbour, own.similarity, strict=True)) for name, own in found.groupby("account")}
    return sum(lists.get(account, []) != true for account, true in truth.items()), len(truth)


def _grams(document: str) -> set[str]:
    return {document[at : at + P] for at in range(len(document) - P + 1)}
