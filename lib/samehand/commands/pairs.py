"""`samehand pairs`: find and compare candidate pairs."""

import argparse

from samehand.linkage.arguments import add_link_arguments
from samehand.linkage.stages import pairs
from samehand.linkage.standing import standing
from samehand.runtime.run import Run
from samehand.sources.arguments import add_input_arguments
from samehand.sources.stage import ingest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, nargs="*")
    add_link_arguments(parser)


def execute(run: Run, args: argparse.Namespace) -> None:
    ingested = ingest(run, args.inputs) if args.inputs else standing(run, "ingest")
    run.publish(pairs(run, ingested), "pairs.parquet")
    run.say(f"pairs.parquet is in {run.folder}")
