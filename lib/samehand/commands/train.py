"""`samehand train`: fit and calibrate the model."""

import argparse

from samehand.linkage.arguments import add_link_arguments
from samehand.linkage.job import paired_stage
from samehand.linkage.stages import train
from samehand.runtime.run import Run
from samehand.sources.arguments import add_input_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, nargs="*")
    add_link_arguments(parser)


def execute(run: Run, args: argparse.Namespace) -> None:
    run.publish(train(run, paired_stage(run, args.inputs)), "model.json")
    run.say(f"model.json is in {run.folder}")
