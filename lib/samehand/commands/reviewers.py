"""`samehand reviewers`: makes, lists and revokes the review desk's tokens. Starts no Spark."""

import argparse

from samehand.errors import InputError
from samehand.record.reviewers import READER, REVIEWER
from samehand.runtime.folder.places import local_place
from samehand.runtime.progress import say
from samehand.runtime.spark.settings import SparkSettings
from samehand.steps.opening import opened_record

WRITES_OUTPUT = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the local output folder that the desk serves")
    parser.add_argument("action", nargs="?", choices=["list", "add", "revoke"], default="list", help="default: list")
    parser.add_argument("name", metavar="NAME", nargs="?", help="the reviewer, as the decision log will name them")
    parser.add_argument("--proxy", action="store_true", help="with add: the token of a proxy that names the reviewers")
    parser.add_argument("--read-only", action="store_true", help="with add: the token can change nothing")


def execute(args: argparse.Namespace) -> None:
    with opened_record(local_place(args.folder).path, SparkSettings()) as record:
        reviewers = record.reviewers
    if args.action == "list":
        for reviewer in (listed := reviewers.listed()):
            marks = ["proxy"] * reviewer.proxy + ["read-only"] * (reviewer.role == READER)
            print(reviewer.name, f"since {reviewer.since}", *marks, sep="\t")
        if not listed:
            say(f"Nobody has a token yet. `samehand reviewers {args.folder} add NAME` makes one.")
    elif args.name is None:
        raise InputError(f"Name the reviewer: `samehand reviewers {args.folder} {args.action} NAME`.")
    elif args.action == "add":
        print(reviewers.add(args.name, proxy=args.proxy, role=READER if args.read_only else REVIEWER))
        say(f"That is the token of {args.name}, who enters it at the desk. It cannot be shown again.")
    else:
        reviewers.revoke(args.name)
        say(f"The token of {args.name} no longer works. Their decisions stay in the log.")
