"""The study's figures: distributions of single features, the two sweeps, and the ablation."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from samehand.evaluation.methods import METHODS, WORDS

BLUE, GREY = "#1f5fbf", "#8a94a3"
PANELS_A_ROW = 3


def distributions(pairs: pd.DataFrame, tests: pd.DataFrame) -> Figure:
    """Plots the ECDFs of true and false pairs for each feature of `tests`, trimmed at the 99th percentile."""
    rows = max(1, -(-len(tests) // PANELS_A_ROW))
    figure = Figure(figsize=(10.5, 2.5 * rows), layout="constrained")
    for place, (feature, statistic) in enumerate(tests["statistic"].items()):
        axes = _plain(figure.add_subplot(rows, PANELS_A_ROW, place + 1))
        for linked, label, colour in ((True, "true pairs", BLUE), (False, "false pairs", GREY)):
            values = pairs.loc[pairs["linked"] == linked, feature].dropna()
            if len(values):
                axes.ecdf(values, label=label, color=colour)
        low, high = pairs[feature].min(), pairs[feature].quantile(0.99)
        if high > low:
            axes.set_xlim(low - (high - low) / 50, high)
        axes.locator_params(axis="x", nbins=4)
        axes.set_title(f"{feature}  (D = {statistic:.2f})", fontsize=9)
        if place == 0:
            axes.legend(frameon=False, fontsize=9)
    return figure


def sweep(steps: pd.DataFrame, varied: str) -> Figure:
    """Plots one sweep, whose `steps` has a row for each method and value of the column `varied`."""
    panels = {"auc": "AUC, %", "precision": "Weighted precision, %", "linked_recall": "Recall of true pairs, %"}
    figure = Figure(figsize=(10.5, 3.1), layout="constrained")
    for axes, (column, title) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for method, rows in steps.sort_values(varied).groupby("method"):
            _plain(axes).plot(rows[varied], 100 * rows[column], marker=".", label=METHODS[method].words)
        axes.set_title(title, fontsize=10)
        axes.set_xlabel(varied.replace("_", " "))
        axes.ticklabel_format(useOffset=False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure


def ablation(ranking: pd.DataFrame) -> Figure:
    """Plots AUC beside the ranking figures, for each method of the strict protocol."""
    panels = {"auc": "AUC", "mrr": "Mean reciprocal rank", "average_precision": "Average precision"}
    figure = Figure(figsize=(10.5, 0.8 + 0.28 * len(ranking)), layout="constrained")
    labels = [WORDS[method] for method in ranking["method"]]
    for axes, (column, title) in zip(figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True):
        axes.bar_label(_plain(axes).barh(labels, ranking[column], color=BLUE), fmt="%.2f", padding=2, fontsize=8)
        axes.set(xlim=(0, 1.15), ylim=(len(labels) - 0.5, -0.5))
        axes.set_title(title, fontsize=10)
    return figure


def _plain(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9)
    return axes
