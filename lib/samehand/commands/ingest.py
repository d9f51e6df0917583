"""`samehand ingest`: read exports into posts."""

import argparse

from samehand.commands.link_arguments import add_link_arguments
from samehand.runtime.progress import say
from samehand.sources.arguments import add_input_arguments
from samehand.steps.ingesting.ingest import OUTPUTS, ingest
from samehand.steps.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_link_arguments(parser)


def execute(run: Run, args: argparse.Namespace) -> None:
    stage = ingest(run, args.inputs)
    run.outputs.add(stage, *filter(stage.has, OUTPUTS))
    say(f"{stage.facts['rows_kept']:,} posts by {stage.facts['accounts']:,} accounts are in {run.folder}")
