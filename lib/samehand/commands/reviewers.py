"""`samehand reviewers`: makes, lists and revokes the review desk's tokens. Starts no Spark."""

import argparse

from samehand.errors import InputError
from samehand.review.desk.reviewers import Reviewers
from samehand.runtime.folder.places import local_place
from samehand.runtime.folder.stages import STAGES
from samehand.runtime.progress import say

WRITES_OUTPUT = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the local output folder that the desk serves")
    parser.add_argument("action", nargs="?", choices=["list", "add", "revoke"], default="list", help="default: list")
    parser.add_argument("name", metavar="NAME", nargs="?", help="the reviewer, as the decision log will name them")
    parser.add_argument("--proxy", action="store_true", help="with add: the token of a proxy that names the reviewers")


def execute(args: argparse.Namespace) -> None:
    folder = local_place(args.folder).path
    if not (folder / STAGES).is_dir():
        raise InputError(f"{folder} holds no run. Run `samehand link INPUT --out {folder}` first.")
    reviewers = Reviewers(folder)
    if args.action == "list":
        for reviewer in (listed := reviewers.listed()):
            print(f"{reviewer.name}\tsince {reviewer.since}" + "\tproxy" * reviewer.proxy)
        if not listed:
            say(f"Nobody has a token yet. `samehand reviewers {args.folder} add NAME` makes one.")
    elif args.name is None:
        raise InputError(f"Name the reviewer: `samehand reviewers {args.folder} {args.action} NAME`.")
    elif args.action == "add":
        print(reviewers.add(args.name, proxy=args.proxy))
        say(f"That is the token of {args.name}, who enters it at the desk. It cannot be shown again.")
    else:
        reviewers.revoke(args.name)
        say(f"The token of {args.name} no longer works. Their decisions stay in the log.")
