"""`samehand evaluate`: the linkage paper's experiments, and stricter ones, on the user's own posts."""

import argparse

import pandas as pd

from samehand.linkage.tables import ENDS
from samehand.runtime.progress import say
from samehand.sources.arguments import add_input_arguments
from samehand.sources.side.side_tables import read_key
from samehand.steps.ingesting.ingest import ingest
from samehand.steps.run import Run
from samehand.steps.study.experiments import Study
from samehand.steps.study.results import OUTPUTS, results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--truth",
        metavar="KEY.csv",
        help="known pairs (account_a, account_b) or people (account, person) to score against",
    )


def execute(run: Run, args: argparse.Namespace) -> None:
    truth = _truth(run, args.truth) if args.truth else None
    ingested = ingest(run, args.inputs)
    if truth is not None:
        truth = truth.assign(**{end: truth[end].map(run.privacy.stored_name) for end in ENDS})
    done = results(Study(run, ingested), truth)
    run.outputs.add(done, *filter(done.has, OUTPUTS))
    say(f"The study is in {run.folder / 'report.html'}")


def _truth(run: Run, location: str) -> pd.DataFrame:
    run.outputs.protect(run.place(location))
    return read_key(run.place(location), run.settings.ingest)
