"""A clustering as a picture."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from samehand.authorship.clustering import Clustering

# Okabe and Ito's colours, which colour-blind readers can tell apart. They repeat, so a number always goes with them.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555")
_MOST_NUMBERED = 50


def draw(clustering: Clustering) -> Figure:
    """Draws a lane per author along the text and, below it, the likeness of every two paragraphs, by author."""
    clusters, likeness = clustering.clusters, clustering.likeness
    heights = [0.7 + 0.22 * clusters.max(), *([] if likeness is None else [5.4])]
    figure = Figure(figsize=(5.6, sum(heights)), layout="constrained")
    panels = figure.subplots(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    _lanes(panels[0], clusters)
    if likeness is not None:
        _matrix(panels[1], clusters, likeness)
    return figure


def colour(cluster: int) -> str:
    return _COLOURS[(cluster - 1) % len(_COLOURS)]


def _lanes(axes: Axes, clusters: np.ndarray) -> None:
    numbers = range(1, clusters.max() + 1)
    for number in numbers:
        cells = [(place + 0.55, 0.9) for place in np.flatnonzero(clusters == number)]
        axes.broken_barh(cells, (number - 0.4, 0.8), color=colour(number))
    axes.set(xlabel="paragraph", xlim=(0.5, len(clusters) + 0.5), ylim=(len(numbers) + 0.5, 0.5))
    axes.set_yticks(numbers, [f"author {number}" for number in numbers])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.spines[["top", "right", "left"]].set_visible(False)


def _matrix(axes: Axes, clusters: np.ndarray, likeness: np.ndarray) -> None:
    order = np.argsort(clusters, kind="stable")
    cells = np.ma.masked_array(likeness[np.ix_(order, order)], np.eye(len(order), dtype=bool))
    low, high = np.quantile(cells.compressed(), [0.05, 0.98])
    axes.imshow(cells, cmap="Greys", vmin=low, vmax=high)
    sizes = np.bincount(clusters)[1:]
    for number, (start, size) in enumerate(zip(np.cumsum(sizes) - sizes - 0.5, sizes, strict=True), 1):
        axes.add_patch(Rectangle((start, start), size, size, fill=False, lw=2.5, ec=colour(number), clip_on=False))
    numbered = order + 1 if len(order) <= _MOST_NUMBERED else order[:0]
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(range(len(numbered)), [str(number) for number in numbered], fontsize=6)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title("Paragraphs sorted by author: the darker, the more alike", fontsize=10, pad=12)
