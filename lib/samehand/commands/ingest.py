"""`samehand ingest`: read exports into posts."""

import argparse

from samehand.linkage.arguments import add_link_arguments
from samehand.runtime.run import Run
from samehand.sources.arguments import add_input_arguments
from samehand.sources.stage import OUTPUTS, ingest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_link_arguments(parser)


def execute(run: Run, args: argparse.Namespace) -> None:
    stage = ingest(run, args.inputs)
    run.publish(stage, *filter(stage.has, OUTPUTS))
    run.say(f"{stage.facts['rows_kept']:,} posts by {stage.facts['accounts']:,} accounts are in {run.folder}")
