"""`samehand cluster`: groups a text's paragraphs by author."""

import argparse
from typing import get_args

from samehand.authorship.settings import ClusterMethod, ClusterMode
from samehand.runtime.progress import say
from samehand.steps.run import Run
from samehand.steps.texts import cluster as step


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="TEXT_FILE", action="append", help="blank lines part its paragraphs")
    parser.add_argument("--authors", dest="cluster.authors", metavar="N", type=int, help="estimated unless given")
    parser.add_argument(
        "--mode", dest="cluster.mode", choices=get_args(ClusterMode), help="authors in any order, or one intruding run"
    )
    parser.add_argument("--method", dest="cluster.method", choices=get_args(ClusterMethod), help="ours or the paper's")
    parser.add_argument("--encoding", help="of the file (default: detected)")


def execute(run: Run, args: argparse.Namespace) -> None:
    stage = step.clustered(run, args.inputs[0], args.encoding)
    run.outputs.add(stage, step.TABLE, step.PICTURE, step.PAGE)
    sizes = ", ".join(f"{size:,}" for size in stage.facts["sizes"])
    say(f"Paragraphs in each author's cluster: {sizes}. See {run.folder / step.PAGE} and {step.TABLE} beside it.")
