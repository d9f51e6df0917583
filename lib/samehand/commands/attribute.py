"""`samehand attribute`: names the author of each unknown text."""

import argparse
from typing import get_args

from samehand.authorship.settings import AttributeMethod
from samehand.errors import InputError
from samehand.runtime.progress import say
from samehand.steps.run import Run
from samehand.steps.texts import attribute as step


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        metavar="TEXTS",
        nargs="+",
        help="KNOWN UNKNOWN: a folder of texts for each author, then a folder or one file. Either may be a table. "
        "Or one table with the columns author and text, where an unknown text has no author",
    )
    parser.add_argument(
        "--open", dest="attribute.open", action="store_true", default=None, help='allow the answer "none of them"'
    )
    parser.add_argument(
        "--background",
        metavar="DIR",
        help="texts by other people: a file or folder each, a table, or a folder of link",
    )
    parser.add_argument(
        "--prior",
        dest="attribute.prior",
        metavar="SHARE",
        type=float,
        help="with --open: the share of texts expected to be by a known author (default: 0.5)",
    )
    parser.add_argument(
        "--confidence",
        dest="attribute.confidence",
        metavar="P",
        type=float,
        help="with --open: the probability that a name must exceed (default: 0.5)",
    )
    parser.add_argument("--method", dest="attribute.method", choices=get_args(AttributeMethod), help="the learner")
    parser.add_argument("--encoding", help="of every file (default: detected for a text, UTF-8 for a table)")


def execute(run: Run, args: argparse.Namespace) -> None:
    if len(args.inputs) > 2:
        raise InputError(
            f"attribute takes KNOWN and UNKNOWN, not {len(args.inputs)} paths. Put the unknown texts in one folder."
        )
    stage = step.attributed(run, args.inputs, args.encoding, args.background)
    run.outputs.add(stage, step.OUTPUT, step.RANKING, step.PAGE)
    facts = stage.facts
    say(
        f"Named an author for {facts['attributed']:,} of {facts['unknown_texts']:,} texts: {run.folder / step.OUTPUT}. "
        f"The reasons are in {step.PAGE} beside it."
    )
