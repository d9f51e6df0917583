"""`samehand demo`: run link on a generated community with known second accounts."""

import argparse

from samehand.commands.link_arguments import add_link_arguments
from samehand.steps import demo as step
from samehand.steps.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--accounts", type=int, default=300, metavar="N", help="the community's size (default: 300)")
    add_link_arguments(parser)


def execute(run: Run, args: argparse.Namespace) -> None:
    step.demo(run, args.accounts)
