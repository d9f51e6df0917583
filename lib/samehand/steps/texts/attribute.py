"""The stored `attribute` stage."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from samehand.authorship.attribution import Attribution, attribute
from samehand.authorship.inputs.background import read_background
from samehand.authorship.inputs.collection import Collection, is_table, read_collection, read_files
from samehand.authorship.inputs.problems import is_usable
from samehand.authorship.kernels.representations import Representation, local_kernels
from samehand.authorship.passages.comparison import OTHER_KIND
from samehand.authorship.passages.validation import Validation
from samehand.authorship.settings import AttributeSettings
from samehand.errors import InputError
from samehand.report.attribution_page import attribution_page
from samehand.runtime.folder.stages import Stage
from samehand.runtime.spreadsheet import to_csv
from samehand.sources.rows.records import NoPostsError
from samehand.steps.run import Run
from samehand.steps.texts.left_out import NOT_TEXT, noted, too_short

OUTPUT, RANKING, PAGE = "attributions.csv", "ranking.csv", "attributions.html"


class AttributeFacts(TypedDict):
    authors: int
    known_texts: int
    unknown_texts: int
    attributed: int
    threshold: float | None
    batch_share: float
    profile_share: float
    calibrated: bool
    validation: Validation | None
    on_spark: bool
    left_out: dict[str, list[str]]


def attributed(
    run: Run, sources: Sequence[str], encoding: str | None, background: str | None = None
) -> Stage[AttributeFacts]:
    """Runs `attribute` on `sources`: the known and the unknown texts, or one table of both."""
    settings = run.settings.attribute
    run.outputs.protect(*map(run.place, filter(None, [*sources, background])))
    known, unknown, remarks = _read(run, sources, encoding)
    in_question = (entry.text for entry in known.entries + unknown.entries)
    others = read_background(run.place(background), encoding, in_question) if background else Collection()
    by_author, documents, people = known.by_author(), unknown.by_name(), others.by_person()
    on_spark = len(known.entries) + len(documents) >= settings.spark_from

    def on_workers(representation: Representation, rows: Sequence[str], more: Sequence[str]) -> np.ndarray:
        # Spark starts only here, so a problem that is refused never waits for Java.
        from samehand.authorship.kernels.distributed import spark_kernels

        return spark_kernels(run.engine.session(), representation, rows, more)

    def build(stage: Stage) -> AttributeFacts:
        result = attribute(by_author, documents, settings, on_workers if on_spark else local_kernels, background=people)
        table = result.table
        left_out = {
            NOT_TEXT: known.passed_over + unknown.passed_over + others.passed_over,
            "Known texts outside any author's folder, or without an author, were left out": [
                entry.name for entry in known.entries if not entry.author
            ],
            **too_short("Known texts", known),
            **too_short("Background texts", others),
            "Known authors were left out of the background": sorted(people.keys() & set(result.scores.columns)),
            "Unknown texts that are empty, too short or unlike anything known have no author and no score": list(
                table["document"][table["score"].isna()]
            ),
        }
        left_out = noted(stage, left_out)
        for note in (*remarks, *result.notes, *_advice(result, settings)):
            stage.note(note)
        stage.write_text(OUTPUT, to_csv(table.round(6)))
        stage.write_text(RANKING, to_csv(result.ranking.round(6)))
        stage.write_text(PAGE, attribution_page(result, settings, stage.notes))
        return {
            "authors": result.scores.shape[1],
            "known_texts": sum(is_usable(text) for texts in by_author.values() for text in texts),
            "unknown_texts": len(table),
            "attributed": int((table["author"] != "").sum()),
            "threshold": result.threshold,
            "batch_share": result.batch_share,
            "profile_share": result.profile_share,
            "calibrated": result.validation is not None and not result.notes,
            "validation": result.validation,
            "on_spark": on_spark,
            "left_out": left_out,
        }

    inputs = [settings, settings.sets_margin, remarks, *(given.digest() for given in (known, unknown, others))]
    return run.store.stage("attribute", 6, build, inputs=inputs)


def _read(run: Run, sources: Sequence[str], encoding: str | None) -> tuple[Collection, Collection, list[str]]:
    """Returns the known texts, the unknown ones, and notes on how they were read."""
    first = run.place(sources[0])
    known = read_collection(first, encoding)
    if not known.by_author():
        raise InputError(
            f"{first} names no authors. Give it a column named author."
            if is_table(first)
            else f"{first} has no authors' folders. Put each author's texts in a folder of their own."
        )
    if len(sources) > 1:
        try:
            return known, read_collection(run.place(sources[1]), encoding), []
        except NoPostsError:
            note = f"{sources[1]} has no column named text, so it was read as one text."
            return known, read_files(run.place(sources[1]), encoding), [note]
    if not is_table(first):
        raise InputError("Name the unknown texts too: samehand attribute KNOWN UNKNOWN.")
    unknown = [entry for entry in known.entries if not entry.author]
    if not unknown:
        raise InputError(
            f"Every row of {first} has an author. Leave it empty for the unknown texts, or name them as UNKNOWN."
        )
    return Collection([entry for entry in known.entries if entry.author]), Collection(unknown), []


def _advice(result: Attribution, settings: AttributeSettings) -> list[str]:
    notes = []
    if result.batch_share:
        notes.append(
            f"{result.batch_share:.0%} of the unknown texts' mean score was removed as a bias that they share. "
            "To judge each text alone, --set attribute.centre=known."
        )
    if result.profile_share:
        notes.append(
            "The style profile clearly did better on held-out known texts, "
            f"so it makes {result.profile_share:.0%} of the comparison."
        )
    if unlike := int((result.table["probability_other_kind"] > OTHER_KIND).sum()):
        notes.append(
            f"Texts that may be of another genre or subject than most known ones: {unlike:,}. "
            "Their probabilities are held down. Known texts of their kind, by every author, would tell more."
        )
    if not settings.open and (weak := int((result.table["log10_likelihood_ratio"] < 0).sum())):
        notes.append(
            f"Texts that fit a stranger better than the author named: {weak:,}. "
            'If the true author may be missing, allow "none of them" with --open.'
        )
    return notes
