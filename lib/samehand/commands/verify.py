"""`samehand verify`: tells whether two texts, or sets of texts, are by one hand."""

import argparse

from samehand.report.wording import percent, weight_of_evidence
from samehand.runtime.progress import say
from samehand.steps.run import Run
from samehand.steps.texts import verify as step


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Both land in args.inputs, which run.json records.
    parser.add_argument(
        "inputs", metavar="A", action="append", help="a text file, or a folder or table of one person's texts"
    )
    parser.add_argument("inputs", metavar="B", action="append", help="the same for the other side")
    parser.add_argument(
        "--background",
        metavar="DIR",
        help="texts by other people: a file or folder each, a table, or a folder of link",
    )
    parser.add_argument(
        "--prior",
        dest="verify.prior",
        metavar="P",
        type=float,
        help="the probability of one hand before the texts are compared (default: 0.5)",
    )
    parser.add_argument("--encoding", help="of every file (default: detected for a text, UTF-8 for a table)")


def execute(run: Run, args: argparse.Namespace) -> None:
    stage = step.verified(run, args.inputs, args.encoding, args.background)
    run.outputs.add(stage, step.TABLE, step.PAGE)
    facts = stage.facts
    rough = "" if facts["calibrated"] else ", by a rule of thumb"
    say(f"The probability of one hand is {percent(facts['probability'])}{rough}. {weight_of_evidence(facts)}")
    say(f"This is a lead, not proof. See {run.folder / step.PAGE} and {step.TABLE} beside it.")
