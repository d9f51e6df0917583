"""`samehand neighbours`: every account's exact nearest neighbours under a string kernel."""

import argparse
from typing import get_args

from samehand.kernel.shape import Kernel
from samehand.runtime.progress import say
from samehand.sources.arguments import add_input_arguments
from samehand.steps.run import Run

STARTS_SPARK_EARLY = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--kernel",
        dest="neighbours.kernel",
        choices=get_args(Kernel),
        help="compare which grams occur, or how often (default: presence)",
    )
    parser.add_argument("--k", dest="neighbours.k", metavar="K", type=int, help="neighbours an account (default: 10)")
    parser.add_argument("--p", dest="neighbours.p", metavar="P", type=int, help="characters in a gram (default: 5)")


def execute(run: Run, args: argparse.Namespace) -> None:
    # These take a second to load, in which Spark starts.
    from samehand.steps import neighbours as step
    from samehand.steps.ingesting.ingest import ingest

    stage = step.neighbours(run, ingest(run, args.inputs, texts_only=True))
    run.outputs.add(stage, step.OUTPUT)
    say(f"Neighbours of {stage.facts['accounts_with_neighbours']:,} accounts are in {run.folder / step.OUTPUT}")
