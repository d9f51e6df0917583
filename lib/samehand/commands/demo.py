"""`samehand demo`: run link on a generated community with known second accounts."""

import argparse

from samehand.commands.link_arguments import add_link_arguments
from samehand.steps.run import Run

STARTS_SPARK_EARLY = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--accounts", type=int, default=300, metavar="N", help="the community's size (default: 300)")
    add_link_arguments(parser)


def execute(run: Run, args: argparse.Namespace) -> None:
    from samehand.steps.demo import demo  # It takes seconds to load, in which Spark starts.

    demo(run, args.accounts)
