"""The screening report."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.report.page import render_page
from samehand.report.plots import svg
from samehand.screening.threshold import Point, PrecisionRecall

LINES_SHOWN, CASE_LINES_SHOWN, CHARACTERS_SHOWN = 5, 1, 400


def shown(flagged: DataFrame, cases: DataFrame, lines: DataFrame, count: int) -> list[pd.DataFrame]:
    """Returns the three tables that `page` takes, cut down to the first `count` of the flagged."""
    first = flagged.orderBy(F.desc("score"), "account").limit(count).toPandas()
    nearest = cases.where(F.col("account").isin(first["account"].tolist())).toPandas()
    named = F.col("account").isin([*first["account"], *set(nearest["neighbour"])])
    clipped = F.substring("text", 1, CHARACTERS_SHOWN + 1).alias("text")
    best = lines.where(named & (F.col("rank") <= LINES_SHOWN)).select("account", "rank", "score", clipped)
    return [first, nearest, best.toPandas()]


def page(
    facts: Mapping[str, Any],
    notes: list[str],
    curve: PrecisionRecall,
    flagged: pd.DataFrame,
    cases: pd.DataFrame,
    lines: pd.DataFrame,
) -> str:
    """Renders the page of `screen`. `lines` are the best lines of the `flagged` and of their nearest `cases`."""
    said, nearest = _by_account(lines), _by_account(cases)
    return render_page(
        "screen.html",
        facts=facts,
        notes=notes,
        plot=_plot(curve, curve.at(facts["threshold"])),
        choices={beta: curve.best(beta) for beta in (0.5, 1, 3)},
        flagged=flagged.to_dict("records"),
        said=said,
        nearest=nearest,
        case_lines=CASE_LINES_SHOWN,
        characters=CHARACTERS_SHOWN,
    )


def _by_account(table: pd.DataFrame) -> dict[Any, list[Any]]:
    return {account: own.to_dict("records") for account, own in table.sort_values("rank").groupby("account")}


def _plot(curve: PrecisionRecall, chosen: Point) -> Markup:
    figure = Figure(figsize=(5, 3.2))
    axes = figure.subplots()
    # Of the thresholds that share a recall, the highest is the curve's corner.
    corners = pd.Series(curve.precisions).groupby(curve.recalls).last()
    axes.step([0, *corners.index], [corners.iloc[0], *corners], where="pre", color="#1f5fbf", label="cross-validated")
    axes.axhline(curve.chance, color="#5a6575", linestyle=":", label="chance")
    axes.plot(chosen.recall, chosen.precision, "o", color="#b3261e", label="this run's threshold", clip_on=False)
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.03))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize="small")
    return svg(figure)
