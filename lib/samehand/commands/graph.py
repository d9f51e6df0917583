"""`samehand graph`: measure the conversation graph."""

import argparse

from samehand.graph.stage import graph
from samehand.linkage.arguments import add_link_arguments
from samehand.linkage.standing import standing
from samehand.runtime.run import Run
from samehand.sources.arguments import add_input_arguments
from samehand.sources.stage import ingest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, nargs="*")
    add_link_arguments(parser)


def execute(run: Run, args: argparse.Namespace) -> None:
    ingested = ingest(run, args.inputs) if args.inputs else standing(run, "ingest")
    run.publish(graph(run, ingested), "graph.parquet")
    run.say(f"graph.parquet is in {run.folder}")
