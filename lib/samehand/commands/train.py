"""`samehand train`: fit and calibrate the model."""

import argparse

from samehand.commands.link_arguments import add_stage_arguments
from samehand.runtime.progress import say
from samehand.steps.linking.link import trained_stage
from samehand.steps.run import Run

add_arguments = add_stage_arguments


def execute(run: Run, args: argparse.Namespace) -> None:
    run.outputs.add(trained_stage(run, args.inputs), "model.json")
    say(f"model.json is in {run.folder}")
