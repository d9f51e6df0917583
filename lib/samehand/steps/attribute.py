"""The stored `attribute` stage."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TypedDict

from samehand.authorship.attribution import attribute, is_usable
from samehand.authorship.representations import SHORTEST_TEXT, Kernels, local_kernels
from samehand.authorship.texts import Texts, read_texts
from samehand.errors import InputError
from samehand.runtime.spreadsheet import to_csv
from samehand.runtime.stages import Stage
from samehand.steps.run import Run

OUTPUT = "attributions.csv"


class AttributeFacts(TypedDict):
    authors: int
    known_texts: int
    unknown_texts: int
    attributed: int
    threshold: float | None
    batch_share: float
    on_spark: bool
    left_out: dict[str, list[str]]


def attributed(run: Run, sources: Sequence[str], encoding: str | None) -> Stage[AttributeFacts]:
    """`sources` hold the known and the unknown texts. Without an `encoding`, each file's is detected."""
    settings = run.settings.attribute
    known, unknown = (read_texts(run.place(source), encoding) for source in sources)
    by_author = defaultdict(list)
    for name, text in known.by_name.items():
        if "/" in name:
            by_author[name.partition("/")[0]].append(text)
    if not by_author:
        raise InputError(f"{sources[0]} has no authors' folders. Put each author's texts in a folder of their own.")

    def build(stage: Stage) -> AttributeFacts:
        on_spark = len(known.by_name) + len(unknown.by_name) >= settings.spark_from
        result = attribute(by_author, unknown.by_name, settings, _spark_kernels(run) if on_spark else local_kernels)
        table = result.table
        stage.write_text(OUTPUT, to_csv(table.round(6)))
        left_out = {
            "Files that are not text by their extension were not read": known.passed_over + unknown.passed_over,
            "Known texts outside any author's folder were left out": [n for n in known.by_name if "/" not in n],
            f"Known texts that are empty or under {SHORTEST_TEXT} characters were left out": [
                name for name, text in known.by_name.items() if not is_usable(text)
            ],
            "Unknown texts that are empty, too short or unlike anything known have no author and no score": list(
                table["document"][table["score"].isna()]
            ),
        }
        for reason, names in left_out.items():
            if names:
                stage.note(f"{reason}: {_listed(names)}.")
        if result.batch_share:
            stage.note(
                f"{result.batch_share:.0%} of the unknown texts' mean score was removed as a bias that they share. "
                "To judge each text alone, --set attribute.centre=known."
            )
        return {
            "authors": result.scores.shape[1],
            "known_texts": sum(is_usable(text) for texts in by_author.values() for text in texts),
            "unknown_texts": len(table),
            "attributed": int((table["author"] != "").sum()),
            "threshold": result.threshold,
            "batch_share": result.batch_share,
            "on_spark": on_spark,
            "left_out": {reason: names for reason, names in left_out.items() if names},
        }

    return run.store.stage("attribute", 1, build, inputs=[settings, _digest(known), _digest(unknown)])


def _spark_kernels(run: Run) -> Kernels:
    from samehand.authorship.distributed import spark_kernels

    return partial(spark_kernels, run.engine.session())


def _digest(texts: Texts) -> list[object]:
    return [
        {name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.by_name.items()},
        texts.passed_over,
    ]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more (see run.json)" if len(names) > 5 else "")
