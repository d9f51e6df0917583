"""`samehand neighbours`: every account's exact nearest neighbours under a string kernel."""

import argparse
from typing import get_args

from samehand.errors import InputError
from samehand.kernel.search import nearest_neighbours
from samehand.kernel.shape import Kernel
from samehand.posts import documents
from samehand.runtime.run import Run
from samehand.runtime.stages import Stage
from samehand.sources.arguments import add_input_arguments
from samehand.sources.stage import ingest

OUTPUT = "neighbours.parquet"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--kernel",
        dest="neighbours.kernel",
        choices=get_args(Kernel),
        help="compare which grams occur, or how often (default: presence)",
    )
    parser.add_argument("--k", dest="neighbours.k", metavar="K", type=int, help="neighbours an account (default: 10)")
    parser.add_argument("--p", dest="neighbours.p", metavar="P", type=int, help="characters in a gram (default: 5)")


def execute(run: Run, args: argparse.Namespace) -> None:
    settings = run.settings.neighbours
    ingested = ingest(run, args.inputs)
    accounts = ingested.facts["accounts"]
    if accounts < 2:
        raise InputError(
            "The input holds a single account, and neighbours need at least two. Check the account column."
        )

    def build(stage: Stage) -> None:
        texts = documents(ingested.table("posts.parquet"))
        found = nearest_neighbours(texts, kernel=settings.kernel, k=settings.k, p=settings.p, scratch=stage.scratch.uri)
        served = stage.write_table(OUTPUT, found).where("rank = 1").count()
        stage.facts |= {"accounts": accounts, "accounts_with_neighbours": served}
        if served < accounts:
            stage.note(
                f"{accounts - served:,} of {accounts:,} accounts have no neighbour: "
                f"they share no run of {settings.p} characters with another."
            )

    stage = run.stage("neighbours", 1, build, needs=[ingested], inputs=settings)
    run.publish(stage, OUTPUT)
    run.say(f"Neighbours of {stage.facts['accounts_with_neighbours']:,} accounts are in {run.folder / OUTPUT}")
