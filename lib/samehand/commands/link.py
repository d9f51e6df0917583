"""`samehand link`: rank the pairs of accounts most likely written by one person."""

import argparse

from samehand.commands.link_arguments import add_link_arguments
from samehand.sources.arguments import add_input_arguments
from samehand.steps.run import Run

STARTS_SPARK_EARLY = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, nargs="*")
    add_link_arguments(parser)
    parser.add_argument(
        "--update",
        dest="link.update",
        action="store_const",
        const=True,
        help="keep the last full run's model, and rescore only the accounts that have new posts",
    )


def execute(run: Run, args: argparse.Namespace) -> None:
    from samehand.steps.linking.link import link  # It takes seconds to load, in which Spark starts.

    link(run, args.inputs)
