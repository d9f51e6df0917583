"""`samehand forget`: remove an account from an output folder, and keep it out."""

import argparse

from samehand.errors import InputError
from samehand.steps import forget as step
from samehand.steps.run import Run

NAMES_ITS_FOLDER = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="DIR", help="the output folder or URI")
    parser.add_argument("accounts", metavar="ACCOUNT", nargs="*", help="a name or a pseudonym")
    parser.add_argument("--unseen", action="store_true", help="go on even if the stored posts do not have the account")
    parser.add_argument("--at-once", action="store_true", help="delete the results in place of building them again")
    parser.add_argument("--readmit", action="store_true", help="without ACCOUNT: let all forgotten accounts back")


def execute(run: Run, args: argparse.Namespace) -> None:
    if args.readmit == bool(args.accounts):
        raise InputError("Name at least one ACCOUNT, or else give --readmit.")
    if args.readmit:
        step.readmit(run)
    else:
        step.forget(run, args.accounts, unseen=args.unseen, at_once=args.at_once)
