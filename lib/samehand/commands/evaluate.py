"""`samehand evaluate`: the linkage paper's experiments, and stricter ones, on the user's own posts."""

import argparse

import pandas as pd

from samehand.linkage.tables import ENDS
from samehand.privacy.pseudonyms import stored_name
from samehand.runtime.progress import say
from samehand.sources.arguments import add_input_arguments
from samehand.sources.side_tables import read_key
from samehand.steps.ingest import ingest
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
    done = results(Study(run, ingest(run, args.inputs)), truth)
    run.outputs.add(done, *filter(done.has, OUTPUTS))
    say(f"The study is in {run.folder / 'report.html'}")


def _truth(run: Run, location: str) -> pd.DataFrame:
    """The known pairs, under the names that the stored posts have."""
    run.outputs.protect(run.place(location))
    pairs, name = read_key(run.place(location), run.settings.ingest), stored_name(run.settings.ingest)
    return pairs.assign(**{end: pairs[end].map(name) for end in ENDS})
