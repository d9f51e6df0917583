"""`samehand attribute`: names the author of each unknown text."""

import argparse
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import get_args

from samehand.authorship.attribution import attribute, is_usable
from samehand.authorship.representations import SHORTEST_TEXT, Kernels, local_kernels
from samehand.authorship.settings import AttributeMethod
from samehand.authorship.texts import Texts, read_texts
from samehand.errors import InputError
from samehand.runtime.run import Run
from samehand.runtime.spreadsheet import to_csv
from samehand.runtime.stages import Stage

OUTPUT = "attributions.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Both land in args.inputs, which run.json records.
    parser.add_argument("inputs", metavar="KNOWN_DIR", action="append", help="a folder of texts for each author")
    parser.add_argument("inputs", metavar="UNKNOWN_DIR", action="append", help="a folder of texts, or one file")
    parser.add_argument(
        "--open", dest="attribute.open", action="store_true", default=None, help='allow the answer "none of them"'
    )
    parser.add_argument("--method", dest="attribute.method", choices=get_args(AttributeMethod), help="the learner")
    parser.add_argument("--encoding", help="of every file (default: detected for each)")


def execute(run: Run, args: argparse.Namespace) -> None:
    settings = run.settings.attribute
    known, unknown = (read_texts(run.place(source), args.encoding) for source in args.inputs)
    by_author = defaultdict(list)
    for name, text in known.by_name.items():
        if "/" in name:
            by_author[name.partition("/")[0]].append(text)
    if not by_author:
        raise InputError(f"{args.inputs[0]} has no authors' folders. Put each author's texts in a folder of their own.")

    def build(stage: Stage) -> None:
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
        stage.facts |= {
            "authors": result.scores.shape[1],
            "known_texts": sum(is_usable(text) for texts in by_author.values() for text in texts),
            "unknown_texts": len(table),
            "attributed": int((table["author"] != "").sum()),
            "threshold": result.threshold,
            "batch_share": result.batch_share,
            "on_spark": on_spark,
            "left_out": {reason: names for reason, names in left_out.items() if names},
        }

    stage = run.stage("attribute", 1, build, inputs=[settings, _digest(known), _digest(unknown)])
    run.publish(stage, OUTPUT)
    facts = stage.facts
    run.say(f"Named an author for {facts['attributed']:,} of {facts['unknown_texts']:,} texts: {run.folder / OUTPUT}")


def _spark_kernels(run: Run) -> Kernels:
    from samehand.authorship.distributed import spark_kernels

    return partial(spark_kernels, run.spark)


def _digest(texts: Texts) -> list[object]:
    return [
        {name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.by_name.items()},
        texts.passed_over,
    ]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more (see run.json)" if len(names) > 5 else "")
