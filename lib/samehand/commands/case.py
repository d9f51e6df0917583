"""`samehand case`: one printable file on one pair. Starts no Spark."""

import argparse

from samehand.errors import InputError
from samehand.review.case_file import case_file, file_name
from samehand.review.finished_run import FinishedRun
from samehand.review.pairs import Pairs
from samehand.review.terms import Terms
from samehand.runtime.folder.places import LocalPlace, local_place
from samehand.runtime.folder.publishing import published_outputs

WRITES_OUTPUT = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the local output folder of a finished `link` or `demo`")
    parser.add_argument("a", metavar="A", help="one account")
    parser.add_argument("b", metavar="B", help="the other")
    parser.add_argument(
        "--out", metavar="FILE", default=".", help="an .html file, or a folder for it (default: case-A-B.html, here)"
    )


def execute(args: argparse.Namespace) -> None:
    run = FinishedRun.open(args.folder)
    Terms(run.folder).check()
    pairs = Pairs(run)
    pair, target = pairs.named(args.a, args.b), local_place(args.out)
    if target.path.suffix.lower() not in (".html", ".htm"):
        target /= file_name(pair)
    if target.name in published_outputs(LocalPlace(target.path.parent)):
        raise InputError(f"{target} is the result of a run. Choose another --out.")
    page = case_file(run, pairs, pair)
    try:
        target.write_bytes(page.encode())
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}. Choose another --out.") from None
    print(f"The case file is {target}. Read it before you pass it on: a nickname or a misspelt name is not hidden.")
