"""`samehand restore`: puts a backup in the place of a folder's record."""

import argparse
from pathlib import Path

from samehand.commands.common_arguments import add_settings_arguments, settings_of
from samehand.runtime.progress import say
from samehand.steps.backing_up import restore
from samehand.steps.opening import opened_record

WRITES_OUTPUT = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="what `samehand backup` wrote")
    parser.add_argument("folder", metavar="DIR", help="the output folder or URI, which may be a new one")
    add_settings_arguments(parser)


def execute(args: argparse.Namespace) -> None:
    with opened_record(args.folder, settings_of(args).spark, restoring=True) as record:
        restore(args.file, record)
    say(f"{record.folder} has the record of {args.file}. The next `samehand link` there brings the results into line.")
