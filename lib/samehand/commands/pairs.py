"""`samehand pairs`: find and compare candidate pairs."""

import argparse

from samehand.commands.link_arguments import add_stage_arguments
from samehand.runtime.progress import say
from samehand.steps.linking.link import paired_stage
from samehand.steps.run import Run

add_arguments = add_stage_arguments


def execute(run: Run, args: argparse.Namespace) -> None:
    run.outputs.add(paired_stage(run, args.inputs), "pairs.parquet")
    say(f"pairs.parquet is in {run.folder}")
