"""`samehand evaluate`: the linkage paper's experiments, and stricter ones, on the user's own posts."""

import argparse

import pandas as pd

from samehand.evaluation.ranking import ENDS
from samehand.evaluation.results import OUTPUTS, results
from samehand.evaluation.study import Study
from samehand.runtime.run import Run
from samehand.sources.arguments import add_input_arguments
from samehand.sources.pseudonyms import stored_name
from samehand.sources.side_tables import read_pairs
from samehand.sources.stage import ingest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--truth", metavar="PAIRS.csv", help="known pairs (account_a, account_b) to score against")


def execute(run: Run, args: argparse.Namespace) -> None:
    truth = _truth(run, args.truth) if args.truth else None
    done = results(Study(run, ingest(run, args.inputs)), truth)
    run.publish(done, *filter(done.has, OUTPUTS))
    run.say(f"The study is in {run.folder / 'report.html'}")


def _truth(run: Run, location: str) -> pd.DataFrame:
    """The known pairs, under the names that the stored posts have."""
    run.protect(run.place(location))
    pairs, name = read_pairs(run.place(location), run.settings.ingest), stored_name(run.settings.ingest)
    return pairs.assign(**{end: pairs[end].map(name) for end in ENDS})
