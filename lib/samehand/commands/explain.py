"""`samehand explain`: an account's likeliest partners, or the evidence for one pair. Starts no Spark."""

import argparse

from samehand.errors import InputError
from samehand.review.finished_run import FinishedRun
from samehand.review.terminal import account_view, pair_view, show

WRITES_OUTPUT = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the local output folder of a finished `link` or `demo`")
    parser.add_argument("account", metavar="ACCOUNT", help="the account whose likeliest partners to list")
    parser.add_argument("other", metavar="OTHER", nargs="?", help="a second account: show the evidence for this pair")


def execute(args: argparse.Namespace) -> None:
    run = FinishedRun.open(args.folder)
    account = run.account(args.account)
    if args.other is None:
        view = account_view(run, account)
    else:
        other = run.account(args.other)
        if other["account"] == account["account"]:
            raise InputError(f"{args.account!r} is given twice. Name two accounts, or one to list its partners.")
        view = pair_view(run, account, other)
    show(view)
