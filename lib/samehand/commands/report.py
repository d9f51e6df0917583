"""`samehand report`: write report.html."""

import argparse

from samehand.commands.link_arguments import add_stage_arguments
from samehand.runtime.progress import say
from samehand.steps.linking.link import scored_stage
from samehand.steps.linking.report import report
from samehand.steps.resuming import earlier_stage
from samehand.steps.run import Run

add_arguments = add_stage_arguments


def execute(run: Run, args: argparse.Namespace) -> None:
    scored = scored_stage(run, args.inputs) if args.inputs else earlier_stage(run, "score")
    run.outputs.add(report(run, scored), "report.html")
    say(f"report.html is in {run.folder}")
