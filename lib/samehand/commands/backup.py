"""`samehand backup`: copies a folder's record to a file."""

import argparse
from pathlib import Path

from samehand.commands.common_arguments import add_settings_arguments, settings_of
from samehand.privacy.terms import KEY
from samehand.runtime.progress import say
from samehand.steps.backing_up import back_up
from samehand.steps.opening import opened_record

WRITES_OUTPUT = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the output folder or URI")
    parser.add_argument("file", metavar="FILE", type=Path, help="a local file, which may be an earlier backup")
    add_settings_arguments(parser)


def execute(args: argparse.Namespace) -> None:
    with opened_record(args.folder, settings_of(args).spark) as record:
        back_up(record, args.file)
        needs_key = record.facts.get(KEY) or record.signals.keys()
    say(f"The record is in {args.file}." + " It lacks the key, so keep a copy of that elsewhere." * bool(needs_key))
