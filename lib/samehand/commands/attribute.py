"""`samehand attribute`: names the author of each unknown text."""

import argparse
from typing import get_args

from samehand.authorship.settings import AttributeMethod
from samehand.runtime.progress import say
from samehand.steps import attribute as step
from samehand.steps.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Both land in args.inputs, which run.json records.
    parser.add_argument("inputs", metavar="KNOWN_DIR", action="append", help="a folder of texts for each author")
    parser.add_argument("inputs", metavar="UNKNOWN_DIR", action="append", help="a folder of texts, or one file")
    parser.add_argument(
        "--open", dest="attribute.open", action="store_true", default=None, help='allow the answer "none of them"'
    )
    parser.add_argument("--method", dest="attribute.method", choices=get_args(AttributeMethod), help="the learner")
    parser.add_argument("--encoding", help="of every file (default: detected for each)")


def execute(run: Run, args: argparse.Namespace) -> None:
    stage = step.attributed(run, args.inputs, args.encoding)
    run.outputs.add(stage, step.OUTPUT)
    facts = stage.facts
    say(f"Named an author for {facts['attributed']:,} of {facts['unknown_texts']:,} texts: {run.folder / step.OUTPUT}")
