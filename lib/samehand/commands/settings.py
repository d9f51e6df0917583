"""`samehand settings`: shows, sets and unsets the settings that a folder remembers."""

import argparse

from samehand.commands.common_arguments import add_settings_arguments, settings_of
from samehand.errors import InputError
from samehand.record.signals import SOURCES
from samehand.runtime.progress import say
from samehand.steps.opening import opened_record
from samehand.steps.remembering import as_toml, given_values, is_remembered

WRITES_OUTPUT = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the output folder or URI")
    parser.add_argument(
        "--unset", metavar="KEY", action="append", default=[], help="return a setting to its default; repeatable"
    )
    add_settings_arguments(parser)


def execute(args: argparse.Namespace) -> None:
    settings = settings_of(args)
    # Spark's settings serve to reach a remote folder.
    values = {key: value for key, value in given_values(settings).items() if not key.startswith("spark.")}
    if passing := [key for key in values if not is_remembered(key)]:
        raise InputError(f"A folder does not remember {passing[0]}. Give it to the command that needs it.")
    with opened_record(args.folder, settings.spark) as record:
        if values or args.unset:
            with record.writing():
                if unknown := [key for key in args.unset if key not in record.settings.all()]:
                    raise InputError(f"{unknown[0]} is not set. `samehand settings {args.folder}` lists what is.")
                record.settings.unset(args.unset)
                record.settings.set(values)
                for source in set(SOURCES).intersection(args.unset):
                    record.signals.replace(source)
        stored = record.settings.all()
    for line in as_toml(stored):
        print(line)
    if not stored:
        say(f"{record.folder} remembers no setting, so all have their defaults.")
