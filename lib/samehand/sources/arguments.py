"""The flags of every command that reads posts."""

import argparse
from typing import Any

from samehand.errors import InputError
from samehand.sources.settings import FIELDS, FORMATS, PLATFORM_NAME, IngestSettings


class _ChooseColumn(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: Any, flag: Any = None) -> None:
        field, equals, name = value.partition("=")
        if not equals or field.strip() not in FIELDS:
            parser.error(f"--column takes FIELD=NAME, not {value!r}; the fields are {', '.join(FIELDS)}")
        setattr(args, f"ingest.columns.{field.strip()}", name)


class _AddPlatform(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: Any, flag: Any = None) -> None:
        name, _, given = value.partition("=")
        if not given or not PLATFORM_NAME.fullmatch(name.strip()):
            parser.error(f"--platform takes NAME=INPUT, not {value!r}; a name has letters, digits, - and _")
        key = f"ingest.platforms.{name.strip()}"
        setattr(args, key, [*getattr(args, key, ()), given])


def all_inputs(args: argparse.Namespace, settings: IngestSettings) -> list[str]:
    """Returns INPUT and the inputs of each platform, for a command that has `add_input_arguments`."""
    inputs = [*args.inputs, *(given for own in settings.platforms.values() for given in own)]
    if args.needs_input and not inputs:
        raise InputError("Name at least one INPUT: a file, a folder or a glob. Or give --platform NAME=INPUT.")
    return list(dict.fromkeys(inputs))


def add_input_arguments(parser: argparse.ArgumentParser, nargs: str = "+", *, stored: bool = True) -> None:
    """Adds INPUT and how it is read. Only posts that get `stored` can have profiles, or be pseudonymised."""
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="files, folders or globs, local or by URI")
    parser.set_defaults(needs_input=nargs == "+")
    flags = parser.add_argument_group("input options")
    flags.add_argument(
        "--platform",
        action=_AddPlatform,
        metavar="NAME=INPUT",
        help="an input whose accounts and post ids are that platform's own, as in NAME:account; repeatable",
    )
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
