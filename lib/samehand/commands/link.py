"""`samehand link`: rank the pairs of accounts most likely written by one person."""

import argparse

from samehand.linkage.arguments import add_link_arguments
from samehand.linkage.job import link
from samehand.runtime.run import Run
from samehand.sources.arguments import add_input_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_link_arguments(parser)


def execute(run: Run, args: argparse.Namespace) -> None:
    link(run, args.inputs)
