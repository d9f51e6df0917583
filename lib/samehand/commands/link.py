"""`samehand link`: rank the pairs of accounts most likely written by one person."""

import argparse

from samehand.commands.link_arguments import add_link_arguments
from samehand.sources.arguments import add_input_arguments
from samehand.steps.link import link
from samehand.steps.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_link_arguments(parser)
    parser.add_argument(
        "--update",
        dest="link.update",
        action="store_const",
        const=True,
        help="keep the last full run's model, and rescore only the accounts that have new posts",
    )


def execute(run: Run, args: argparse.Namespace) -> None:
    link(run, args.inputs)
