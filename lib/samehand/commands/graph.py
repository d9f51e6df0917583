"""`samehand graph`: measure the conversation graph."""

import argparse

from samehand.commands.link_arguments import add_stage_arguments
from samehand.runtime.progress import say
from samehand.steps.graph import graph
from samehand.steps.resuming import ingested_stage
from samehand.steps.run import Run

add_arguments = add_stage_arguments


def execute(run: Run, args: argparse.Namespace) -> None:
    ingested = ingested_stage(run, args.inputs)
    run.outputs.add(graph(run, ingested), "graph.parquet")
    say(f"graph.parquet is in {run.folder}")
