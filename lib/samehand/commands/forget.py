"""`samehand forget`: remove an account from an output folder, and keep it out."""

import argparse

from samehand.steps import forget as step
from samehand.steps.run import Run

NAMES_ITS_FOLDER = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="DIR", help="the output folder or URI")
    parser.add_argument("accounts", metavar="ACCOUNT", nargs="+", help="a name or a pseudonym")
    parser.add_argument("--unseen", action="store_true", help="go on even if the stored posts do not have the account")


def execute(run: Run, args: argparse.Namespace) -> None:
    step.forget(run, args.accounts, unseen=args.unseen)
