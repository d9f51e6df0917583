"""`samehand report`: write report.html."""

import argparse

from samehand.commands.link_arguments import add_stage_arguments
from samehand.runtime.progress import say
from samehand.steps.linking.link import reported_stage
from samehand.steps.run import Run

add_arguments = add_stage_arguments


def execute(run: Run, args: argparse.Namespace) -> None:
    run.outputs.add(reported_stage(run, args.inputs), "report.html")
    say(f"report.html is in {run.folder}")
