"""The pages of `attribute` and `verify`: the answer, what speaks for and against it, and how often the method errs."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from samehand.authorship.attribution import Attribution
from samehand.authorship.passages.comparison import OTHER_KIND
from samehand.authorship.passages.evidence import Explainer, TraitUse, pair_evidence, trait_spans
from samehand.authorship.settings import AttributeSettings
from samehand.authorship.verification import Verification
from samehand.report.page import render_page
from samehand.report.wording import factor, weight_of_evidence

_LISTED, _EXPLAINED, _RANKED = 1000, 50, 6
_SHOWN_CHARACTERS = 1800


def attribution_page(result: Attribution, settings: AttributeSettings, notes: Sequence[str]) -> str:
    table = result.table.assign(number=result.table["score"].notna().cumsum() - 1)
    rows = _records(table.sort_values(["probability", "score"], ascending=False, kind="stable")[:_LISTED])
    explained = [row for row in rows if row["score"] is not None][:_EXPLAINED]
    explainer = Explainer(result.comparison) if result.comparison else None
    rankings = result.ranking.groupby("document")
    for row in explained:
        ranking = rankings.get_group(row["document"])
        row["ranking"] = _records(ranking[(ranking["rank"] <= _RANKED) | (ranking["candidate"] == "")])
        if explainer and row["candidate"]:
            row["evidence"] = explainer.explain(row["number"], result.scores.columns.get_loc(row["candidate"]))
    return render_page(
        "attribute.html",
        notes=notes,
        settings=settings,
        threshold=result.threshold,
        validation=result.validation,
        authors=result.scores.shape[1],
        texts=len(table),
        named=int((table["author"] != "").sum()),
        rows=rows,
        explained=explained,
        other_kind=OTHER_KIND,
        factor=factor,
        marked=_marked,
    )


def verification_page(result: Verification, sources: Sequence[str], prior: float, notes: Sequence[str]) -> str:
    evidence = Explainer(result.comparison).explain(0, 0) if result.comparison else pair_evidence(*result.passages)
    return render_page(
        "verify.html",
        notes=notes,
        result=result,
        sources=sources,
        prior=prior,
        weight=weight_of_evidence({"log10_likelihood_ratio": result.log10_likelihood_ratio}),
        evidence=evidence,
        factor=factor,
        marked=_marked,
    )


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _marked(passage: str, habits: Iterable[TraitUse]) -> list[tuple[str, bool]]:
    """Returns the start of a passage in stretches, and for each whether it is one of the habits."""
    shown, wanted = passage[:_SHOWN_CHARACTERS], {habit.trait for habit in habits}
    is_marked = np.zeros(len(shown), bool)
    for start, stop in trait_spans(shown):
        is_marked[start:stop] |= shown[start:stop] in wanted
    runs = groupby(zip(shown, is_marked.tolist(), strict=True), key=lambda pair: pair[1])
    stretches = [("".join(character for character, _ in run), mark) for mark, run in runs]
    return [*stretches, ("…", False)] if len(passage) > len(shown) else stretches
