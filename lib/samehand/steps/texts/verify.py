"""The stored `verify` stage."""

from collections.abc import Sequence
from typing import TypedDict

import pandas as pd

from samehand.authorship.inputs.background import read_background
from samehand.authorship.inputs.collection import Collection, is_table, read_collection
from samehand.authorship.passages.validation import Validation
from samehand.authorship.verification import verify
from samehand.errors import InputError
from samehand.report.attribution_page import verification_page
from samehand.runtime.folder.places import Place
from samehand.runtime.folder.stages import Stage
from samehand.runtime.spreadsheet import to_csv
from samehand.steps.run import Run
from samehand.steps.texts.left_out import NOT_TEXT, noted, too_short

TABLE, PAGE = "verification.csv", "verification.html"


class VerifyFacts(TypedDict):
    probability: float
    log10_likelihood_ratio: float
    calibrated: bool
    impostors: int
    validation: Validation | None
    left_out: dict[str, list[str]]


def verified(run: Run, sources: Sequence[str], encoding: str | None, background: str | None) -> Stage[VerifyFacts]:
    """Runs `verify` on two `sources`, each a file, a folder or a table of one person's texts."""
    settings = run.settings.verify
    run.outputs.protect(*map(run.place, filter(None, [*sources, background])))
    a, b = (_side(run.place(source), encoding) for source in sources)
    in_question = (entry.text for entry in a.entries + b.entries)
    others = read_background(run.place(background), encoding, in_question) if background else Collection()

    def build(stage: Stage) -> VerifyFacts:
        texts = ([entry.text for entry in side.entries] for side in (a, b))
        result = verify(next(texts), next(texts), others.by_person(), settings)
        passed_over = a.passed_over + b.passed_over + others.passed_over
        left_out = noted(stage, {NOT_TEXT: passed_over, **too_short("Texts", a, b, others)})
        for note in result.notes:
            stage.note(note)
        fields = ("probability", "log10_likelihood_ratio", "calibrated", "impostors", "impostors_ahead")
        row = {"a": sources[0], "b": sources[1], **{name: getattr(result, name) for name in fields}}
        stage.write_text(TABLE, to_csv(pd.DataFrame([row]).round(6)))
        stage.write_text(PAGE, verification_page(result, sources, settings.prior, stage.notes))
        return {
            "probability": result.probability,
            "log10_likelihood_ratio": result.log10_likelihood_ratio,
            "calibrated": result.calibrated,
            "impostors": result.impostors,
            "validation": result.validation,
            "left_out": left_out,
        }

    return run.store.stage("verify", 5, build, inputs=[settings, sources, a.digest(), b.digest(), others.digest()])


def _side(source: Place, encoding: str | None) -> Collection:
    texts = read_collection(source, encoding)
    if is_table(source) and len(authors := texts.by_author()) > 1:
        raise InputError(
            f"{source} has texts by {len(authors):,} authors, and a side of verify is one person's. "
            "To choose among several, use `samehand attribute`."
        )
    return texts
