"""`samehand features`: measure each account's activity and language."""

import argparse

from samehand.features.stage import features
from samehand.runtime.run import Run
from samehand.sources.arguments import add_input_arguments
from samehand.sources.stage import ingest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, nargs="*")


def execute(run: Run, args: argparse.Namespace) -> None:
    ingested = ingest(run, args.inputs) if args.inputs else run.require("ingest")
    run.publish(features(run, ingested), "features.parquet")
    run.say(f"features.parquet is in {run.folder}")
