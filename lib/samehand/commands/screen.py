"""`samehand screen`: ranks unlabelled participants by likeness to a rare labelled class."""

import argparse
from typing import get_args

from samehand.errors import InputError
from samehand.runtime.progress import say
from samehand.screening.participants import check_classes
from samehand.screening.settings import ScreenMethod
from samehand.sources.arguments import add_input_arguments
from samehand.sources.cells.identifiers import digest
from samehand.sources.files.discovery import discover
from samehand.sources.side.side_tables import read_labels
from samehand.steps import screen
from samehand.steps.ingesting.ingest import ingest
from samehand.steps.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--labels", metavar="FILE", required=True, help="account and label (0 or 1), or a bare list of the positives"
    )
    parser.add_argument(
        "--training",
        metavar="INPUT",
        action="append",
        default=[],
        help="more posts, whose writers are negatives unless labelled or in INPUT; repeatable",
    )
    parser.add_argument(
        "--method",
        dest="screen.method",
        choices=get_args(ScreenMethod),
        help="ours, the paper's forest, or its k-NN vote",
    )
    rule = parser.add_argument_group("threshold (one of)")
    rule.add_argument("--beta", dest="screen.beta", metavar="B", type=float, help="the best F-beta (default: 1)")
    rule.add_argument("--budget", dest="screen.budget", metavar="N", type=int, help="flag the N likeliest")


def execute(run: Run, args: argparse.Namespace) -> None:
    if vars(args)["screen.beta"] is not None and run.settings.screen.budget:
        raise InputError("--beta and a budget each choose the threshold. Give one of them.")
    if args.training and run.settings.ingest.format in ("table", "spark"):
        raise InputError("--training takes files. With Spark's tables, give the negatives in --labels.")
    if args.training and run.settings.ingest.platforms:
        raise InputError("--training cannot go with --platform. Give the negatives in --labels.")
    run.outputs.protect(run.place(args.labels))
    labels = read_labels(run.place(args.labels), run.settings.ingest)
    labels["account"] = labels["account"].map(run.privacy.stored_name)
    labels = labels.drop(labels.index[labels["account"].map(digest).isin(run.privacy.forgotten.accounts)])
    negatives_implied = labels.attrs["positives_only"] or args.training
    check_classes(labels["label"], args.labels, (1,) if negatives_implied else (1, 0))

    ingested = ingest(run, [*args.inputs, *args.training])
    labels["account"] = labels["account"].map(run.privacy.stored_name)  # The posts may have shown a rename.
    labels = labels.sort_values(["account", "label"]).drop_duplicates("account", keep="last")
    training = discover(args.training, run.place, run.folder)
    inputs = discover(args.inputs, run.place, run.folder) if args.training else []
    learnt = screen.learn(run, ingested, labels, inputs, training)
    flagged = screen.flag(run, ingested, learnt, screen.rank(run, ingested, learnt))
    run.outputs.add(flagged, *filter(flagged.has, screen.OUTPUTS))
    facts = flagged.facts
    say(
        f"Flagged {facts['flagged']:,} of {facts['screened']:,} participants. In cross-validation this threshold had "
        f"precision {facts['precision']:.2f} and recall {facts['recall']:.2f}. See {run.folder / screen.REPORT}"
    )
