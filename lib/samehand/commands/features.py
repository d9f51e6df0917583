"""`samehand features`: measure each account's activity and language."""

import argparse

from samehand.commands.link_arguments import add_stage_arguments
from samehand.runtime.progress import say
from samehand.steps.features import features
from samehand.steps.resuming import ingested_stage
from samehand.steps.run import Run

add_arguments = add_stage_arguments


def execute(run: Run, args: argparse.Namespace) -> None:
    ingested = ingested_stage(run, args.inputs)
    run.outputs.add(features(run, ingested), "features.parquet")
    say(f"features.parquet is in {run.folder}")
