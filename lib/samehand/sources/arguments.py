"""The flags of every command that reads posts."""

import argparse
from typing import Any

from samehand.sources.settings import FIELDS, FORMATS


class _ChooseColumn(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: Any, flag: Any = None) -> None:
        field, equals, name = value.partition("=")
        if not equals or field.strip() not in FIELDS:
            parser.error(f"--column takes FIELD=NAME, not {value!r}; the fields are {', '.join(FIELDS)}")
        setattr(args, f"ingest.columns.{field.strip()}", name)


def add_input_arguments(parser: argparse.ArgumentParser, nargs: str = "+", *, stored: bool = True) -> None:
    """Adds INPUT and how it is read. Only posts that get `stored` can have profiles, or be pseudonymised."""
    parser.add_argument("inputs", nargs=nargs, metavar="INPUT", help="files, folders or globs, local or by URI")
    flags = parser.add_argument_group("input options")
    flags.add_argument("--format", dest="ingest.format", metavar="NAME", help=f"one of {', '.join(FORMATS)}")
    flags.add_argument(
        "--column",
        action=_ChooseColumn,
        metavar="FIELD=NAME",
        help=f"the column, by name or position from 1, that holds one of {', '.join(FIELDS)}; repeatable",
    )
    flags.add_argument("--encoding", dest="ingest.encoding", metavar="NAME", help="of text files (default: utf-8)")
    flags.add_argument("--since", dest="ingest.since", metavar="DATE", help="keep posts from this date or time on")
    flags.add_argument("--until", dest="ingest.until", metavar="DATE", help="keep posts before this date or time")
    if not stored:
        return
    flags.add_argument("--profiles", dest="ingest.profiles", metavar="FILE", help="a table of account profiles")
    flags.add_argument(
        "--pseudonymise",
        dest="ingest.pseudonymise",
        action="store_const",
        const=True,
        help="put keyed hashes in the place of names, in this and all later runs on the folder",
    )
