"""`samehand graph`: measure the conversation graph."""

import argparse

from samehand.graph.stage import graph
from samehand.runtime.run import Run
from samehand.sources.arguments import add_input_arguments
from samehand.sources.stage import ingest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, nargs="*")


def execute(run: Run, args: argparse.Namespace) -> None:
    ingested = ingest(run, args.inputs) if args.inputs else run.require("ingest")
    run.publish(graph(run, ingested), "graph.parquet")
    run.say(f"graph.parquet is in {run.folder}")
