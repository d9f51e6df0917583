"""`samehand score`: turn pairs into links and groups."""

import argparse

from samehand.linkage.arguments import add_link_arguments
from samehand.linkage.job import publish_links, scored_stage, summary
from samehand.runtime.run import Run
from samehand.sources.arguments import add_input_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, nargs="*")
    add_link_arguments(parser)


def execute(run: Run, args: argparse.Namespace) -> None:
    scored = scored_stage(run, args.inputs)
    publish_links(run, scored)
    run.say(f"{summary(scored)}\nlinks.csv is in {run.folder}")
