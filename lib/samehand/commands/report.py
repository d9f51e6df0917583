"""`samehand report`: write report.html."""

import argparse

from samehand.linkage.arguments import add_link_arguments
from samehand.linkage.job import scored_stage
from samehand.linkage.standing import standing
from samehand.report.stage import report
from samehand.runtime.run import Run
from samehand.sources.arguments import add_input_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, nargs="*")
    add_link_arguments(parser)


def execute(run: Run, args: argparse.Namespace) -> None:
    scored = scored_stage(run, args.inputs) if args.inputs else standing(run, "score")
    run.publish(report(run, scored), "report.html")
    run.say(f"report.html is in {run.folder}")
