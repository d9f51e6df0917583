"""`samehand score`: turn pairs into links and groups."""

import argparse

from samehand.commands.link_arguments import add_stage_arguments
from samehand.runtime.progress import say
from samehand.steps.linking.link import scored_stage, summary
from samehand.steps.linking.score import OUTPUTS
from samehand.steps.run import Run

add_arguments = add_stage_arguments


def execute(run: Run, args: argparse.Namespace) -> None:
    scored = scored_stage(run, args.inputs)
    run.outputs.add(scored, *filter(scored.has, OUTPUTS))
    say(f"{summary(scored)}\nlinks.csv is in {run.folder}")
