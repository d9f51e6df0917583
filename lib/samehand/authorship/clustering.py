"""Grouping a text's paragraphs by author."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samehand.authorship.paragraphs.readings import Reader
from samehand.authorship.paragraphs.spectral import neighbour_graph, spectral
from samehand.authorship.paragraphs.support import Reading, consensus
from samehand.authorship.settings import MOST_AUTHORS, ClusterSettings
from samehand.errors import InputError
from samehand.kernel.dense import kernel_matrix
from samehand.text.documents import normalise

FEWEST_PARAGRAPHS, MOST_PARAGRAPHS = 4, 2000
_PAPER_AUTHORS = 2
_PARAGRAPHS_PER_AUTHOR = 3
# The count of authors stops rising after this many steps without a gain.
_PATIENCE = 3


@dataclass(frozen=True)
class Clustering:
    clusters: np.ndarray
    """For each paragraph, from 1, which is the author with the most paragraphs."""
    likeness: np.ndarray | None = None
    """(paragraphs, paragraphs), if they had to be compared."""
    readings: Sequence[Reading] = ()
    """The chosen one, then the best of each other kind and number of authors."""
    notes: Sequence[str] = ()


def cluster(paragraphs: Sequence[str], settings: ClusterSettings | None = None, seed: int = 0) -> Clustering:
    settings = settings or ClusterSettings()
    _check(paragraphs, settings)
    count = len(paragraphs)
    if count == 1:
        return Clustering(np.ones(1, int), notes=["The text is one paragraph. Blank lines part paragraphs."])
    if settings.authors == 1:
        return Clustering(np.ones(count, int))
    if settings.authors == count:
        return Clustering(np.arange(count) + 1)
    if settings.method == "paper":
        return _as_the_paper(paragraphs, settings, seed)
    if count < FEWEST_PARAGRAPHS:
        raise InputError(
            f"The text has {count} paragraphs, and telling authors apart takes {FEWEST_PARAGRAPHS} or more. "
            "Blank lines part paragraphs."
        )
    reader = Reader(paragraphs, seed)
    readings = [replace(reading, labels=_by_size(reading.labels)) for reading in _readings(reader, count, settings)]
    chosen = consensus(readings)
    shown = {(chosen.kind, chosen.authors): chosen}
    for reading in sorted(readings, key=lambda reading: -reading.support):
        shown.setdefault((reading.kind, reading.authors), reading)
    return Clustering(chosen.labels + 1, reader.contrast, list(shown.values()))


def _as_the_paper(paragraphs: Sequence[str], settings: ClusterSettings, seed: int) -> Clustering:
    kernel = kernel_matrix([normalise(paragraph) for paragraph in paragraphs])
    labels = spectral(neighbour_graph(kernel, settings.k, settings.edges), settings.authors or _PAPER_AUTHORS, seed)
    notes = [] if settings.authors else ["The paper's method does not count authors: it makes two clusters."]
    if len(paragraphs) <= settings.k:
        notes.append(f"{len(paragraphs)} paragraphs cannot have {settings.k} neighbours each, so all were joined.")
    return Clustering(_by_size(labels) + 1, kernel, notes=notes)


def _readings(reader: Reader, count: int, settings: ClusterSettings) -> list[Reading]:
    readings = [] if settings.authors else [Reading("one author", np.zeros(count, int))]
    if settings.mode != "mixed" and settings.authors in (None, 2):
        readings += reader.intrusions()
    if settings.mode == "intrusion":
        return readings
    if settings.authors:
        return [*readings, *reader.mixtures(settings.authors)]
    mixtures = list(reader.mixtures(2))
    for authors in range(3, min(count // _PARAGRAPHS_PER_AUTHOR, MOST_AUTHORS) + 1):
        if authors > max(mixtures, key=lambda reading: reading.support).authors + _PATIENCE:
            break
        mixtures += reader.mixtures(authors)
    return [*readings, *filter(reader.beats_chance, mixtures)]


def _by_size(labels: np.ndarray) -> np.ndarray:
    """Renumbers the groups from 0: the largest group first, and of equal ones the first to appear."""
    _, first, inverse, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[inverse]


def _check(paragraphs: Sequence[str], settings: ClusterSettings) -> None:
    if not paragraphs:
        raise InputError("The text is empty or only white space, so it has no paragraphs to group.")
    if blank := [number for number, paragraph in enumerate(paragraphs, 1) if not paragraph.strip()]:
        raise InputError(f"Paragraph {blank[0]} is empty. Leave it out.")
    if len(paragraphs) > MOST_PARAGRAPHS:
        raise InputError(
            f"The text has {len(paragraphs):,} paragraphs, and the limit is {MOST_PARAGRAPHS:,}. Split it into parts."
        )
    if settings.authors and settings.authors > len(paragraphs):
        raise InputError(
            f"{settings.authors} authors need as many paragraphs, and the text has {len(paragraphs)}. "
            "Blank lines part paragraphs; or lower --authors."
        )
    if settings.mode == "intrusion" and settings.method == "paper":
        raise InputError("The paper's method ignores the order of paragraphs. Drop --mode intrusion or --method paper.")
    if settings.mode == "intrusion" and (settings.authors or 2) > 2:
        raise InputError(f"An intrusion has two authors, not {settings.authors}. Drop --mode intrusion or --authors.")
