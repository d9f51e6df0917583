"""`samehand pseudonyms`: which pseudonym stands for which of the accounts that you know. Starts no Spark."""

import argparse
import sys
from pathlib import Path

import pandas as pd

from samehand.errors import InputError
from samehand.privacy.pseudonyms import required_key
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.spreadsheet import to_csv
from samehand.sources.side.side_tables import read_accounts
from samehand.text.names import PSEUDONYM

WRITES_OUTPUT = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="accounts, or pseudonyms to look up (default: all)")
    parser.add_argument("--accounts", metavar="FILE", type=Path, help="one account a line, or a table with that column")


def execute(args: argparse.Namespace) -> None:
    if not args.names and not args.accounts:
        raise InputError("Name an account, or give a list of them with --accounts FILE.")
    key = required_key()
    listed = read_accounts(LocalPlace(args.accounts)) if args.accounts else []
    known = {key.pseudonym(name): name for name in [*listed, *args.names] if not PSEUDONYM.fullmatch(name)}
    wanted = [key.pseudonym(name) for name in args.names] or list(known)
    if missing := [pseudonym for pseudonym in wanted if pseudonym not in known]:
        raise InputError(
            f"None of the {len(known):,} accounts given has the pseudonym {missing[0]} under this key. "
            "A pseudonym cannot be reversed: list the accounts that it may be with --accounts FILE."
        )
    sys.stdout.write(to_csv(pd.DataFrame({"account": [known[name] for name in wanted], "pseudonym": wanted})))
